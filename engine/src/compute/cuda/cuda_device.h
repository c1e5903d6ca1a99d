// The parts of the CUDA backend, which cuda_device.cpp puts together.
#pragma once

#include "compute/cuda/driver.h"
#include "compute/device.h"

namespace heddle::compute {

class CudaGuards;

std::unique_ptr<Module> load_cuda_module(CudaContext& cuda, CudaGuards& guards, const ModuleImage& image);
std::unique_ptr<Texture> make_cuda_texture(Device& device, CudaContext& cuda, const simulator::Texture& description,
                                           unsigned rank, const std::string& what);
std::unique_ptr<GlBridge> make_gl_bridge(CudaContext& cuda);
/// Loads CUPTI. Throws, with the remedy, if it is missing or not permitted.
std::unique_ptr<CounterReader> open_cupti(CudaContext& cuda);

}  // namespace heddle::compute

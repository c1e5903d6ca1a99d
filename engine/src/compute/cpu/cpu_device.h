#pragma once

#include "compute/device.h"

namespace heddle::compute {

namespace cpu_guards {
struct DeviceMemory;
}

std::unique_ptr<Device> open_cpu();
/// If one of the module's kernels faults, its launch describes that in `fault` and throws.
std::unique_ptr<Module> load_cpu_module(const ModuleImage& image, std::string& fault);
std::unique_ptr<Module> load_guarded_module(const ModuleImage& image, cpu_guards::DeviceMemory& memory);

/// Guards are written in x86-64's assembly. Elsewhere, a checked build only turns its faults into findings.
#ifdef __x86_64__
inline constexpr bool has_cpu_guards = true;
#else
inline constexpr bool has_cpu_guards = false;
#endif

/// The widest instruction set that this machine runs. HEDDLE_CPU=baseline or avx2 lowers it.
detail::CpuLevel cpu_level();
/// What to build of a user's file for the CPU. HEDDLE_CPU=simulator makes that PTX, even if C++ would do.
BuildJob::Product cpu_product();
/// The processor, with the threads and instruction set that kernels use.
std::string describe_cpu();

}  // namespace heddle::compute

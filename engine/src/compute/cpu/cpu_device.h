#pragma once

#include "compute/device.h"

namespace heddle::compute {

std::unique_ptr<Device> open_cpu();

/// The processor, with the threads and instruction set that kernels use.
std::string describe_cpu();

}  // namespace heddle::compute

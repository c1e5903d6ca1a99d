#pragma once

#include "compute/cuda/driver.h"
#include "compute/device.h"

namespace heddle::compute {

/// Loads CUPTI. Throws, with the remedy, if it is missing or not permitted.
std::unique_ptr<CounterReader> open_cupti(CudaContext& cuda);

}  // namespace heddle::compute

// Counts what each line of a kernel costs a GPU, by watching it in the warp simulator.
#pragma once

#include <heddle/explanation.h>

#include <cstdint>

#include "compute/analysis/simulated_launch.h"

namespace heddle::compute {

/// Simulates the whole launch if it fits in about `budget` warp instructions, and otherwise a sample of its blocks. But
/// for `simulated_ms`, the result is the same on every run. Its `subject` and `items` are left empty. The module should
/// have no red zones.
Explanation explain(const SimulatedLaunch& simulated, std::uint64_t budget);

}  // namespace heddle::compute

// Finds a kernel's mistakes by watching it in the warp simulator.
#pragma once

#include <heddle/defect.h>

#include <cstdint>

#include "compute/analysis/simulated_launch.h"

namespace heddle::compute {

/// Simulates the whole launch if it fits in about `budget` warp instructions, and otherwise a sample of its blocks. The
/// result is the same on every run, and its `subject` is left empty. The module should have red zones. Different
/// `seed`s sample different blocks, besides the first and the last.
Examination examine(const SimulatedLaunch& simulated, std::uint64_t budget, unsigned seed = 0);

}  // namespace heddle::compute

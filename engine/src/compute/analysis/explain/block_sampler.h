// Stratified sampling of a launch's blocks. It chooses and runs as many as a budget allows, and says how many blocks
// each one that ran stands for.
#pragma once

#include <cstdint>

#include "compute/analysis/explain/counter.h"
#include "compute/analysis/explain/strata.h"
#include "compute/analysis/simulated_launch.h"

namespace heddle::compute {

struct BlockSample {
    ByStratum<double> weights = {1, 1, 1};
    std::uint64_t blocks_run = 0;
    bool is_complete = true;                ///< False if what was counted is only the start of a block.
    std::uint64_t thread_instructions = 0;  ///< That were simulated, whether or not they were counted.
};

/// `budget` is in units of Counter::work. Blocks that are too long for it may take it to four times as much.
BlockSample sample_blocks(const SimulatedLaunch& simulated, std::uint64_t budget, Counter& counter);

}  // namespace heddle::compute

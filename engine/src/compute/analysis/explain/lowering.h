// A model of the assembler, ptxas. A kernel's PTX goes in, and out comes what each instruction becomes in the GPU's
// machine code, as far as it changes the counts: expansion, if-conversion, vectorised shared accesses and
// warp-aggregated atomics.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "compute/simulator/simulator.h"

namespace heddle::compute {

struct Lowered {
    std::uint8_t slots = 1;     ///< Machine instructions. Most moves need none, and a division needs many.
    std::uint8_t special = 0;   ///< Those of them for the special function unit.
    std::uint8_t doubles = 0;   ///< Those for the double-precision unit.
    bool widens_float = false;  ///< It converts a float to a double.

    bool is_branch = false;        ///< A conditional one, or a jump through a table.
    bool is_bounds_check = false;  ///< A branch to the kernel's end, for threads whose index is out of range.
    /// The index of a short branch around it, which became a predicate. Every warp that comes there then issues it.
    std::optional<std::uint32_t> predicated_by = {};

    /// For a shared access that was merged with its neighbours, the size of them all. The first stands for the rest.
    std::uint8_t merged_bytes = 0;
    bool is_merged_away = false;
    bool is_indirect = false;     ///< Its address depends on data that each lane loaded.
    std::uint8_t block_axes = 0;  ///< A bit for each of `blockIdx.x`, `y` and `z` that its address may depend on.

    bool is_aggregated = false;  ///< An atomic whose lanes surely have one address, and which one lane does for all.
    bool counts_lanes = false;   ///< An atomic that adds 1 and returns nothing. Shared memory does a word's at once.
};

/// One for each of `kernel.instructions()`.
std::vector<Lowered> lower(const simulator::Kernel& kernel);

}  // namespace heddle::compute

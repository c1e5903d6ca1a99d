// What is counted for each instruction, and what is known of it at the end.
#pragma once

#include <heddle/explanation.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "compute/analysis/explain/lowering.h"
#include "compute/simulator/instruction.h"

namespace heddle::compute {

enum class Count : std::uint8_t {
    executions,
    active_lanes,
    enabled_lanes,  ///< Those whose guard is true.

    // For a branch.
    splits,
    warps_reached,
    warps_split,
    split_slots,  ///< Instructions that were issued before its lanes met again.
    split_lanes,  ///< The same, each times its active lanes.
    idle_slots,   ///< The same, each times the part of the warp that this branch left idle.

    // For global memory.
    global_requests,
    requested_bytes,
    sectors,
    ideal_sectors,
    packed_sectors,  ///< What would be left if they were coalesced. Gaps that idle lanes leave would stay.
    cache_lines,
    l2_sectors,  ///< All that are stored, and those loaded that L1 lacks.

    shared_requests,
    wavefronts,
    ideal_wavefronts,

    atomic_requests,
    atomic_turns,
    atomic_repeats,     ///< Sectors sent again, since lanes have one address.
    atomic_wavefronts,  ///< The part of `wavefronts` that is due to that.

    local_bytes,
    local_loads,
    local_lines,
    size,
};

class Tally {
public:
    double& operator[](Count count) { return values_[static_cast<std::size_t>(count)]; }
    double operator[](Count count) const { return values_[static_cast<std::size_t>(count)]; }
    void add(const Tally& other, double weight = 1) {
        for (std::size_t i = 0; i < values_.size(); ++i) values_[i] += other.values_[i] * weight;
    }

private:
    std::array<double, static_cast<std::size_t>(Count::size)> values_ = {};
};

/// An instruction, as reached through certain calls, with its totals for the whole launch.
struct Site {
    const simulator::Instruction* instruction = nullptr;
    Lowered lowered = {};
    SourceLine place = {};
    Tally tally = {};
    /// How often it is issued, and to how many lanes in all. If it is predicated, that is more than `tally` says.
    double issues = 0, issued_lanes = 0;
    std::optional<WarpRequest> global_example = {}, shared_example = {};
    std::size_t element_bytes = 0;  ///< Of the global example's array, if that is known.
    /// Its part of the sectors that its array moves to or from memory, and of those that hold nothing that is used.
    double memory_sectors = 0, unused_sectors = 0;
};

}  // namespace heddle::compute

// What the explain study counts by running a kernel in the warp simulator. These are facts about a GPU, on any machine.
// docs/explain.md is the manual.
#pragma once

#include <heddle/source_line.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace heddle {

/// One warp's request to memory, as an example to draw.
struct WarpRequest {
    bool is_shared = false;  ///< Otherwise it is to global memory.
    bool is_write = false;
    std::uint32_t size_bytes = 0;  ///< For each lane.
    std::uint32_t lanes = 0;       ///< A bit for each lane that took part.
    /// A lane's sector is `address / 32`, and its bank is `address / 4 % 32`. They are the same in every run.
    std::array<std::uint64_t, 32> addresses = {};
    std::string array = {};  ///< The name of the buffer or variable, if it is known.
};

/// Totals for a whole launch, scaled up from the blocks that were simulated. A request is one warp's access.
struct WarpCounts {
    /// Nsight Compute's "Avg. Active Threads Per Warp". A short branch becomes a predicate, and then all are active.
    [[nodiscard]] double active_lanes() const { return ratio(thread_instructions, warp_instructions); }
    /// The active lanes that no predicate turns off. This is the one that shows a short `if`.
    [[nodiscard]] double working_lanes() const {
        return ratio(thread_instructions - predicated_off, warp_instructions);
    }
    [[nodiscard]] double sectors_per_request() const { return ratio(sectors, global_requests); }
    [[nodiscard]] double wavefronts_per_request() const { return ratio(wavefronts, shared_requests); }
    [[nodiscard]] double atomic_contention() const { return ratio(atomic_turns, atomic_requests); }
    [[nodiscard]] double bank_conflicts() const { return wavefronts - ideal_wavefronts; }

    double warp_instructions = 0, thread_instructions = 0;  ///< Of machine code, as estimated from the PTX.
    double predicated_off = 0;                              ///< Those of `thread_instructions` that do nothing.
    double operations = 0, double_operations = 0;           ///< Floating point, for each thread. A multiply-add is two.
    double branches = 0, divergent_branches = 0;

    double global_requests = 0, requested_bytes = 0;
    double sectors = 0;        ///< Of 32 bytes, that those requests touch. An atomic sends one for each turn.
    double ideal_sectors = 0;  ///< How many would hold each request's distinct bytes.
    double local_bytes = 0;    ///< Arrays that are indexed at run time, and so are in memory and not in registers.

    double shared_requests = 0;
    double wavefronts = 0;        ///< Passes through the 32 banks.
    double ideal_wavefronts = 0;  ///< With no bank conflict.

    double atomic_requests = 0;
    double atomic_turns = 0;  ///< For each request, the most lanes that have one address.

private:
    static double ratio(double total, double count) { return count > 0 ? total / count : 0; }
};

struct LineCounts {
    SourceLine place;
    WarpCounts counts = {};
    double share = 0;                         ///< Its estimated part of the launch's time on a GPU, from 0 to 1.
    std::optional<WarpRequest> example = {};  ///< A typical request of its most wasteful access.
};

/// A line that costs more than it need.
struct HotSpot {
    enum class Kind { uncoalesced, bank_conflict, divergence, atomic_contention, local_memory, double_precision };

    Kind kind = Kind::uncoalesced;
    SourceLine place = {};
    std::string label = {};  ///< A few words, as in "32-way bank conflict".
    std::string cause = {}, cure = {};
    double waste = 0;  ///< The estimated part of the launch's time that the cure would save, from 0 to 1.
};

struct Explanation {
    std::string subject;  ///< The plain kernel's name, or a variant's.
    std::uint64_t items = 0;
    std::uint64_t blocks = 0, blocks_run = 0;
    /// False if not even one block ended in the time allowed. The counts are then too low, though their ratios hold.
    bool is_complete = true;
    WarpCounts total = {};
    /// Distinct bytes of global memory that the launch reads, and that it writes. Memory has to move these, in whole
    /// sectors. Caches can serve the rest of `total.requested_bytes`.
    double distinct_read_bytes = 0, distinct_written_bytes = 0;
    std::vector<LineCounts> lines = {};   ///< In order of place.
    std::vector<HotSpot> hot_spots = {};  ///< The few that matter, worst first.
    /// The simulator's own work: the PTX instructions of all the threads that it ran, and the time that that took.
    std::uint64_t simulated_instructions = 0;
    double simulated_ms = 0;
};

}  // namespace heddle

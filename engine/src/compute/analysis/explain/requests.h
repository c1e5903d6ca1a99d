// What one warp's request to memory costs a GPU: coalescing, bank conflicts and atomic contention. Lanes' addresses go
// in. The rules are those measured on an H100: see docs/explain.md.
#pragma once

#include <array>
#include <cstdint>

#include "compute/simulator/lanes.h"

namespace heddle::compute {

inline constexpr unsigned sector_bytes = 32, cache_line_bytes = 128, bank_count = 32, bank_bytes = 4;

/// A request to global memory.
struct Coalescing {
    std::array<std::uint64_t, simulator::warp_size> sectors;  ///< Each one's address / 32, in rising order.
    unsigned sector_count = 0, cache_lines = 0;
    unsigned ideal_sectors = 0;     ///< How many would hold its distinct bytes.
    unsigned turns = 1;             ///< The most lanes that have one address.
    unsigned sector_turns = 0;      ///< The same for each sector, summed. An atomic sends a sector once for each turn.
    bool is_in_lane_order = false;  ///< Lane i has element i of some array, so any gaps are idle lanes.
};

/// Each address is a multiple of `size_bytes`, which is at most a sector. `lanes` is not empty.
Coalescing coalesce(const simulator::Lanes& addresses, simulator::LaneMask lanes, unsigned size_bytes);

/// A request to shared memory takes passes through the banks, each of which serves one word of each bank.
struct Wavefronts {
    unsigned count = 0;
    unsigned ideal = 0;  ///< With no bank conflict.
};

enum class BankUse : std::uint8_t {
    load,    ///< Lanes that read one word share it: a broadcast.
    store,   ///< One of the lanes that write a word wins.
    update,  ///< An atomic: lanes that have one word take turns.
};

/// An address is rounded down to a multiple of `size_bytes`.
Wavefronts count_wavefronts(const simulator::Lanes& addresses, simulator::LaneMask lanes, unsigned size_bytes,
                            BankUse use);

}  // namespace heddle::compute

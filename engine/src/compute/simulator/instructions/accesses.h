// What the instructions that reach memory have in common.
#pragma once

#include <cstdint>
#include <vector>

#include "compute/simulator/decoder.h"
#include "compute/simulator/request.h"

namespace heddle::simulator {

/// A load or a store of one register, or of a vector of them.
struct Transfer {
    /// For the warp's running lanes that are in `which`.
    void load(Warp& warp, LaneMask which = all_lanes) const;
    void store(Warp& warp, LaneMask which = all_lanes) const;

    MemoryOperand memory;
    std::vector<Slot> registers;  ///< At most 8.
    bool is_signed = false;       ///< Loads extend the sign.
};

/// A read-modify-write: `update` gives the new value from the old one and the instruction's operands.
struct Atomic {
    using Update = std::uint64_t (*)(std::uint64_t old, std::uint64_t b, std::uint64_t c);

    void perform(Warp& warp) const;

    MemoryOperand memory;
    Update update = nullptr;
    Slot old = sink_slot, b = sink_slot, c = sink_slot;
    Update update_in_global = nullptr;  ///< If that differs.
};

/// Takes `.acquire`, `.gpu` and the like.
void take_ordering(Decoder& d, Ordering& ordering, Scope& scope);
/// Takes the modifiers that only advise a cache. One has an operand, which is then the last.
void take_cache_hints(Decoder& d);

}  // namespace heddle::simulator

// A warp's memory request: an address for each lane goes in, and for each valid one the host's bytes come out. Every
// access of every instruction is checked here, and each bad one is reported as a Fault.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "compute/simulator/code.h"
#include "compute/simulator/observer.h"

namespace heddle::simulator {

/// A decoded `[base+offset]`, and what the instruction does there.
struct MemoryOperand {
    Slot base = sink_slot;
    std::uint64_t offset = 0;
    std::uint64_t address_mask = ~std::uint64_t{0};  ///< A 32-bit base wraps around.
    Space space = Space::generic;
    bool is_parameter = false;     ///< Which an Observer is not told of.
    std::uint32_t size_bytes = 0;  ///< A power of two.
    Access::Kind kind = Access::Kind::load;
    Ordering ordering = Ordering::weak;
    Scope scope = Scope::device;
};

/// Generic addresses may be in several spaces, so a request is served in parts:
///
///     for (Request request(warp, operand); request.next_space();)
///         for (unsigned lane : EachLane{request.lanes}) use(request.memory[lane]);
class Request {
public:
    Request(Warp& warp, const MemoryOperand& operand, LaneMask which = all_lanes);

    bool next_space();
    /// Tells any Observer of this part.
    void announce(std::span<const Lanes* const> values, const Lanes* previous = nullptr) const;

    Space space = Space::generic;
    LaneMask lanes = 0;   ///< The valid ones of this part.
    LaneMask failed = 0;  ///< In all parts so far.
    std::array<std::byte*, warp_size> memory;

private:
    void take_lanes_of_one_space();
    bool resolve_together();
    void resolve(unsigned lane);

    Warp& warp_;
    const MemoryOperand& operand_;
    LaneMask pending_;
    Lanes addresses_;
};

}  // namespace heddle::simulator

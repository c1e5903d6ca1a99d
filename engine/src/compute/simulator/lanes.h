// SIMT's basic types: a value for each of a warp's 32 lanes, and a set of those lanes.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace heddle::simulator {

inline constexpr unsigned warp_size = 32;

/// One register of a warp. A value narrower than 64 bits is in the low bits, and the bits above it mean nothing.
using Lanes = std::array<std::uint64_t, warp_size>;

/// Bit i stands for lane i.
using LaneMask = std::uint32_t;
inline constexpr LaneMask all_lanes = ~LaneMask{0};

constexpr LaneMask lane_bit(unsigned lane) {
    return LaneMask{1} << lane;
}

constexpr unsigned first_lane(LaneMask lanes) {
    return static_cast<unsigned>(std::countr_zero(lanes));
}

constexpr unsigned count_lanes(LaneMask lanes) {
    return lanes == all_lanes ? warp_size : static_cast<unsigned>(std::popcount(lanes));
}

/// For loops: `for (unsigned lane : EachLane{mask})`.
struct EachLane {
    [[nodiscard]] EachLane begin() const { return *this; }
    [[nodiscard]] static EachLane end() { return {0}; }
    unsigned operator*() const { return first_lane(rest); }
    void operator++() { rest &= rest - 1; }
    bool operator==(const EachLane&) const = default;

    LaneMask rest;
};

}  // namespace heddle::simulator

// Turns a function of one thread's values into a loop over a warp's registers, which the compiler can vectorise.
// `[](float a, float b) { return a + b; }` is all that an instruction needs to say.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "compute/simulator/lanes.h"

namespace heddle::simulator {

// PTX's names for them.
using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using s8 = std::int8_t;
using s16 = std::int16_t;
using s32 = std::int32_t;
using s64 = std::int64_t;

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 8, u64,
                                  std::conditional_t<sizeof(T) == 4, u32, std::conditional_t<sizeof(T) == 2, u16, u8>>>;

template <class T>
T from_bits(u64 bits) {
    if constexpr (std::is_same_v<T, bool>)
        return (bits & 1U) != 0;
    else
        return std::bit_cast<T>(static_cast<BitsOf<T>>(bits));
}

/// A signed integer is extended. Arithmetic on floats gives the one NaN that a GPU does.
template <class T>
u64 to_bits(T value) {
    if constexpr (std::is_same_v<T, float>)
        return std::isnan(value) ? 0x7fffffffU : std::bit_cast<u32>(value);
    else if constexpr (std::is_integral_v<T>)
        return static_cast<u64>(value);
    else
        return std::bit_cast<BitsOf<T>>(value);
}

struct LaneFunction {
    using Inputs = std::array<const Lanes*, 5>;

    void (*apply)(const Inputs& inputs, Lanes& output, LaneMask lanes) = nullptr;
    std::size_t arity = 0;
};

template <class Function, class Call = decltype(&Function::operator())>
struct LaneLoop;

template <class Function, class Result, class... Arguments>
struct LaneLoop<Function, Result (Function::*)(Arguments...) const> {
    static constexpr std::size_t arity = sizeof...(Arguments);

    static void apply(const LaneFunction::Inputs& inputs, Lanes& output, LaneMask lanes) {
        loop(inputs, output, lanes, std::index_sequence_for<Arguments...>());
    }

    template <std::size_t... I>
    static void loop(const LaneFunction::Inputs& inputs, Lanes& output, LaneMask lanes, std::index_sequence<I...>) {
        const std::array<const u64*, arity> in{inputs[I]->data()...};
        if (lanes == all_lanes) {
            Lanes all;  // The output may be an input too.
            for (unsigned lane = 0; lane < warp_size; ++lane)
                all[lane] = to_bits(Function()(from_bits<Arguments>(in[I][lane])...));
            output = all;
        } else {
            for (const unsigned lane : EachLane{lanes})
                output[lane] = to_bits(Function()(from_bits<Arguments>(in[I][lane])...));
        }
    }
};

/// For a lambda with no captures. What varies between instructions can be an operand that is a constant.
template <class Function>
constexpr LaneFunction for_each_lane(Function /*function*/) {
    return {LaneLoop<Function>::apply, LaneLoop<Function>::arity};
}

}  // namespace heddle::simulator

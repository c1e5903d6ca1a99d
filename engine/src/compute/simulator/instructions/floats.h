// The steps that floating-point instructions are put together from, so that each modifier is written once.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "compute/simulator/decoder.h"
#include "compute/simulator/small_floats.h"

namespace heddle::simulator {

/// A subnormal number becomes a zero of its sign.
inline u64 flush_to_zero(u64 bits, FloatFormat format) {
    return (bits & format.infinity()) == 0 ? bits & format.sign() : bits;
}

std::optional<Rounding> take_rounding(Decoder& d);
/// Sets the instruction's count for `operations` on each element of the type.
void count_flops(Decoder& d, const Type& type, unsigned operations);
/// Notes an operand for Observer::on_non_finite.
void watch(std::vector<FloatOperand>& list, const Type& type, Slot slot);

// Each of these emits an action, and returns the register that it writes.

/// The function runs with the host's rounding mode set.
void apply_rounded(Decoder& d, Rounding rounding, LaneFunction function, Slot output, std::span<const Slot> inputs);
Slot flushed(Decoder& d, Slot value, FloatFormat format);
/// One element of a register, as a double.
Slot widened(Decoder& d, Slot value, const Type& type, unsigned element, bool flushes);
Slot narrowed(Decoder& d, Slot value, FloatFormat format, Rounding rounding = Rounding::nearest_even,
              bool stays_finite = false);
/// As `.sat` or `.relu` says, if the instruction has one. `value` is a float or a double.
Slot clamped(Decoder& d, Slot value, bool is_double);
Slot paired(Decoder& d, Slot low, Slot high, unsigned element_bits);

}  // namespace heddle::simulator

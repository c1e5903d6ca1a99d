// `cvt`. An integer is first extended to 64 bits and a floating-point number to a double, both exactly, so that each
// type needs one step in and one step out.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <optional>

#include "compute/simulator/instructions/families.h"
#include "compute/simulator/instructions/floats.h"

namespace heddle::simulator {
namespace {

Slot extend_into(Decoder& d, Slot output, Slot value, const Type& type) {
    if (type.size_bytes == 8) {
        d.copy(output, value);
        return output;
    }
    const u64 sign = u64{1} << (type.bits() - 1);
    return d.compute_into(
        output, [](u64 a, u64 mask, u64 s) { return ((a & mask) ^ s) - s; }, value, d.constant(2 * sign - 1),
        d.constant(type.is_signed() ? sign : 0));
}

u64 highest(const Type& type) {
    return ~u64{0} >> (64 - type.bits() + (type.is_signed() ? 1 : 0));
}

u64 lowest(const Type& type) {
    return type.is_signed() ? ~highest(type) : 0;
}

void between_integers(Decoder& d, const Type& to, const Type& from) {
    const bool saturates = d.take("sat");
    // A register that is wider than the type gets the sign.
    const bool is_in_wider = d.register_bytes(d.operand(0)) > to.size_bytes;
    Slot value = d.source(1);
    if (saturates || from.size_bytes < to.size_bytes)
        value = extend_into(d, saturates ? d.temporary() : d.target(0), value, from);
    if (saturates) {
        const auto clamp = [](u64 a, bool is_signed, s64 low, u64 high) {
            return is_signed && static_cast<s64>(a) < 0 ? to_bits(std::max(static_cast<s64>(a), low))
                                                        : std::min(a, high);
        };
        value = d.compute(clamp, value, d.constant(to_bits(from.is_signed())), d.constant(lowest(to)),
                          d.constant(highest(to)));
    }
    if (is_in_wider)
        extend_into(d, d.target(0), value, to);
    else
        d.copy(d.target(0), value);
}

/// Returns `value` itself if the instruction does not round to a whole number.
Slot rounded_to_whole(Decoder& d, Slot value) {
    if (d.take("rni")) return d.compute([](double a) { return std::rint(a); }, value);
    if (d.take("rzi")) return d.compute([](double a) { return std::trunc(a); }, value);
    if (d.take("rmi")) return d.compute([](double a) { return std::floor(a); }, value);
    return d.take("rpi") ? d.compute([](double a) { return std::ceil(a); }, value) : value;
}

/// It always saturates.
void float_to_integer(Decoder& d, const Type& to, const Type& from) {
    d.take("sat");
    Slot value = widened(d, d.source(1), from, 0, d.take("ftz") && from != "f64");
    if (!d.take("rzi")) value = rounded_to_whole(d, value);
    const u64 for_nan = from == "f64" || to.size_bytes == 8 ? (to.is_signed() ? lowest(to) : highest(to) / 2 + 1) : 0;
    const auto truncate = [](double a, s64 low, u64 high, u64 if_nan) {
        if (std::isnan(a)) return if_nan;
        if (a < 0) return to_bits(a <= static_cast<double>(low) ? low : static_cast<s64>(a));
        return a >= 0x1p64 ? high : std::min(static_cast<u64>(a), high);
    };
    d.compute_into(d.target(0), truncate, value, d.constant(lowest(to)), d.constant(highest(to)), d.constant(for_nan));
}

template <class T>
LaneFunction from_integer(const Type& from) {
    if (from == "s32") return for_each_lane([](s32 a) { return static_cast<T>(a); });
    if (from != "u64") return for_each_lane([](s64 a) { return static_cast<T>(a); });
    // Some compilers' code for this gives -0 when rounding down.
    return for_each_lane([](u64 a) { return a == 0 ? T{0} : static_cast<T>(a); });
}

void integer_to_float(Decoder& d, const Type& to, const Type& from) {
    const std::optional<Rounding> rounding = take_rounding(d);
    if (!rounding || to.count > 1 || to == "tf32") d.fail();
    d.take("ftz");
    const Slot value = from == "s32" ? d.source(1) : extend_into(d, d.temporary(), d.source(1), from);
    const Slot output = d.target(0);
    apply_rounded(d, *rounding, to == "f32" ? from_integer<float>(from) : from_integer<double>(from), output,
                  std::array{value});
    const Slot result = clamped(d, output, to != "f32");
    d.copy(output, to == "f32" ? result : narrowed(d, result, *to.format, *rounding));
}

/// A double's NaN keeps its sign and its leading bits in a float.
Slot with_payload(Decoder& d, Slot narrow_value, Slot wide_value) {
    const auto keep = [](u32 rounded, double a) {
        return std::isnan(a) ? std::bit_cast<u32>(static_cast<float>(a)) : rounded;
    };
    return d.compute(keep, narrow_value, wide_value);
}

/// `cvt.rna` only drops the low bits of a NaN.
Slot with_truncated_nan(Decoder& d, Slot tf32_value, Slot float_value) {
    const auto keep = [](u32 rounded, u32 a) { return std::isnan(from_bits<float>(a)) ? a >> 13U : rounded; };
    return d.compute(keep, tf32_value, float_value);
}

void between_floats(Decoder& d, const Type& to, const Type& from) {
    const Rounding rounding =
        d.is("cvt", "rna") && to == "tf32" ? Rounding::nearest_away : take_rounding(d).value_or(Rounding::nearest_even);
    const bool flushes = d.take("ftz"), stays_finite = d.take("satfinite");
    if (from.count > to.count || (to == "f64" && stays_finite)) d.fail();
    Slot whole = sink_slot;
    for (unsigned element = 0; element < to.count; ++element) {
        // A pair is made from a pair, or from two operands of which the first is the upper half.
        const bool has_two_operands = from.count < to.count;
        const Slot input = d.source(has_two_operands ? 2 - element : 1);
        watch(d.step().float_inputs, from, input);
        Slot value = widened(d, input, from, has_two_operands ? 0 : element, flushes && from == "f32");
        if (to.count == 1) value = rounded_to_whole(d, value);
        const Slot exact = clamped(d, value, true);
        value = narrowed(d, exact, *to.format, rounding, stays_finite);
        if (from == "f64" && to == "f32") value = with_payload(d, value, exact);
        if (rounding == Rounding::nearest_away && !stays_finite) value = with_truncated_nan(d, value, input);
        if (flushes && to == "f32") value = flushed(d, value, f32_format);
        if (to == "tf32") value = paired(d, d.constant(0), value, 13);
        whole = element == 0 ? value : paired(d, whole, value, to.format->bits());
    }
    d.copy(d.target(0), whole);
    watch(d.step().float_results, to, d.target(0));
}

}  // namespace

bool decode_conversion(Decoder& d) {
    if (!d.is("cvt")) return false;
    const Type to = d.take_type(), from = d.take_type();
    if (from.is_float() && to.is_float())
        between_floats(d, to, from);
    else if (from.count > 1 || to.count > 1)
        d.fail();
    else if (from.is_float())
        float_to_integer(d, to, from);
    else if (to.is_float())
        integer_to_float(d, to, from);
    else
        between_integers(d, to, from);
    return true;
}

}  // namespace heddle::simulator

#include "compute/simulator/instructions/floats.h"

#include <array>
#include <cfenv>

namespace heddle::simulator {

std::optional<Rounding> take_rounding(Decoder& d) {
    const std::optional<unsigned> index = d.take_index({"rn", "rz", "rm", "rp"});
    return index ? std::optional(static_cast<Rounding>(*index)) : std::nullopt;
}

void count_flops(Decoder& d, const Type& type, unsigned operations) {
    d.instruction().flops = static_cast<u16>(operations * type.count);
    d.instruction().float_bytes = static_cast<u8>(type.size_bytes / type.count);
}

void watch(std::vector<FloatOperand>& list, const Type& type, Slot slot) {
    if (!type.format || type.format->bits() % 16 != 0) return;
    for (unsigned i = 0; i < type.count; ++i) list.push_back({slot, *type.format, i * type.format->bits()});
}

// The function is a separate action, so no compiler can move its arithmetic past the changes of mode.
void apply_rounded(Decoder& d, Rounding rounding, LaneFunction function, Slot output, std::span<const Slot> inputs) {
    if (rounding == Rounding::nearest_even) return d.apply(function, output, inputs);
    const int mode = rounding == Rounding::zero ? FE_TOWARDZERO : rounding == Rounding::down ? FE_DOWNWARD : FE_UPWARD;
    d.emit([mode](Warp&) { std::fesetround(mode); });
    d.apply(function, output, inputs);
    d.emit([](Warp&) { std::fesetround(FE_TONEAREST); });
}

Slot flushed(Decoder& d, Slot value, FloatFormat format) {
    if (format == f32_format)
        return d.compute([](u32 a) { return static_cast<u32>(flush_to_zero(a, f32_format)); }, value);
    return d.compute([](u64 a, FloatFormat f) { return flush_to_zero(a, f); }, value, d.constant(to_bits(format)));
}

Slot widened(Decoder& d, Slot value, const Type& type, unsigned element, bool flushes) {
    if (!type.format || type == "tf32") d.fail();
    if (element > 0)
        value = d.compute([](u64 a, u64 shift) { return a >> shift; }, value, d.constant(type.format->bits()));
    if (flushes) value = flushed(d, value, *type.format);
    if (type == "f64") return value;
    if (type == "f32") return d.compute([](float a) { return double{a}; }, value);
    return d.compute([](u64 a, FloatFormat f) { return widen(a, f); }, value, d.constant(to_bits(*type.format)));
}

Slot narrowed(Decoder& d, Slot value, FloatFormat format, Rounding rounding, bool stays_finite) {
    if (format == f64_format) return value;
    if (format == f32_format && !stays_finite) {
        const Slot result = d.temporary();
        apply_rounded(d, rounding, for_each_lane([](double a) { return static_cast<float>(a); }), result,
                      std::array{value});
        return result;
    }
    return d.compute([](double a, FloatFormat f, Rounding r, bool finite) { return narrow(a, f, r, finite); }, value,
                     d.constant(to_bits(format)), d.constant(to_bits(rounding)), d.constant(to_bits(stays_finite)));
}

// It looks at the statement, since each half of a pair asks.
Slot clamped(Decoder& d, Slot value, bool is_double) {
    const ptx::Statement& statement = *d.instruction().statement;
    d.take_any({"sat", "relu"});
    if (statement.has("sat") && is_double) return d.compute([](double a) { return a > 1 ? 1 : a > 0 ? a : 0; }, value);
    if (statement.has("sat")) return d.compute([](float a) { return a > 1 ? 1 : a > 0 ? a : 0; }, value);
    if (statement.has("relu") && !is_double) d.fail();
    return statement.has("relu") ? d.compute([](double a) { return a <= 0 ? 0 : a; }, value) : value;
}

Slot paired(Decoder& d, Slot low, Slot high, unsigned element_bits) {
    return d.compute([](u64 a, u64 b, u64 shift) { return a | b << shift; }, low, high, d.constant(element_bits));
}

}  // namespace heddle::simulator

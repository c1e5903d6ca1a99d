// Floating-point arithmetic. Floats and doubles use the host's IEEE operations, and halves are worked out as doubles
// and rounded once. An `.approx` instruction gives the host's best answer, which is within the GPU's error of the
// GPU's.
#include <bit>
#include <cmath>
#include <limits>
#include <vector>

#include "compute/simulator/instructions/families.h"
#include "compute/simulator/instructions/floats.h"

namespace heddle::simulator {
namespace {

template <class T>
struct FusedMultiplyAdd {
    T operator()(T a, T b, T c) const { return std::fma(a, b, c); }
};

#ifdef __x86_64__
/// Without the processor's own instruction, each lane would call the C library.
template <class T>
[[gnu::target("avx2,fma"), gnu::flatten]] void apply_native_fma(const LaneFunction::Inputs& inputs, Lanes& output,
                                                                LaneMask lanes) {
    LaneLoop<FusedMultiplyAdd<T>>::apply(inputs, output, lanes);
}
#endif

template <class T>
LaneFunction fused_multiply_add() {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return {apply_native_fma<T>, 3};
#endif
    return for_each_lane(FusedMultiplyAdd<T>());
}

/// For halves, whose product is exact in a double. The sum is rounded to odd, so that rounding it again does no harm.
double fma_to_odd(double a, double b, double c) {
    const double product = a * b, sum = product + c, from_c = sum - product;
    const double error = (product - (sum - from_c)) + (c - from_c);
    if (!std::isfinite(sum) || error == 0 || (std::bit_cast<u64>(sum) & 1U) != 0) return sum;
    return std::nextafter(sum, error * std::numeric_limits<double>::infinity());
}

/// A NaN loses to a number, and -0 is less than 0.
template <class T>
T lesser(T a, T b) {
    return a < b || std::isnan(b) || (a == b && std::signbit(a)) ? a : b;
}

template <class T>
T greater(T a, T b) {
    return a > b || std::isnan(b) || (a == b && std::signbit(b)) ? a : b;
}

/// The hardware's estimates for doubles read and write only the upper word.
double upper_word(double a) {
    return std::bit_cast<double>(std::isnan(a) ? u64{0x7fffffff} << 32U : std::bit_cast<u64>(a) >> 32U << 32U);
}

template <class T>
LaneFunction approximation(Decoder& d, bool flushes) {
    if (sizeof(T) == 8 && flushes) {
        if (d.is("rcp")) return for_each_lane([](double a) { return upper_word(1 / upper_word(a)); });
        if (d.is("rsqrt")) return for_each_lane([](double a) { return upper_word(1 / std::sqrt(upper_word(a))); });
    }
    if (d.is("div")) {  // It multiplies by a reciprocal, which is zero if it would be subnormal.
        return for_each_lane([](T a, T b) { return std::abs(b) > T{0x1p126} ? a * std::copysign(T{0}, b) : a / b; });
    }
    if (d.is("rcp")) return for_each_lane([](T a) { return 1 / a; });
    if (d.is("sqrt")) return for_each_lane([](T a) { return std::sqrt(a); });
    if (d.is("rsqrt")) return for_each_lane([](T a) { return static_cast<T>(1 / std::sqrt(double{a})); });
    if (d.is("sin")) return for_each_lane([](T a) { return std::sin(a); });
    if (d.is("cos")) return for_each_lane([](T a) { return std::cos(a); });
    if (d.is("lg2")) return for_each_lane([](T a) { return std::log2(a); });
    if (d.is("ex2")) return for_each_lane([](T a) { return std::exp2(a); });
    if (d.is("tanh")) return for_each_lane([](T a) { return std::tanh(a); });
    d.fail();
}

template <class T>
LaneFunction operation(Decoder& d, bool flushes) {
    using Bits = BitsOf<T>;
    constexpr Bits sign = Bits{1} << (8 * sizeof(T) - 1);
    if (d.take("approx")) return approximation<T>(d, flushes);
    if (d.is("add")) return for_each_lane([](T a, T b) { return a + b; });
    if (d.is("sub")) return for_each_lane([](T a, T b) { return a - b; });
    if (d.is("mul")) return for_each_lane([](T a, T b) { return a * b; });
    if (d.is_any({"fma", "mad"})) return fused_multiply_add<T>();
    if (d.is("div", "full") || d.is("div")) return for_each_lane([](T a, T b) { return a / b; });
    if (d.is("rcp")) return for_each_lane([](T a) { return 1 / a; });
    if (d.is("sqrt")) return for_each_lane([](T a) { return std::sqrt(a); });
    // A GPU does these by adding, so a NaN comes out as it would from a sum.
    if (d.is("neg")) return for_each_lane([](T a) { return std::isnan(a) ? a + a : -a; });
    if (d.is("abs")) return for_each_lane([](T a) { return std::isnan(a) ? a + a : std::abs(a); });
    if (d.is("copysign")) return for_each_lane([](Bits a, Bits b) { return (a & sign) | (b & ~sign); });
    if (d.is("min", "NaN"))
        return for_each_lane([](T a, T b) { return std::isunordered(a, b) ? a + b : lesser(a, b); });
    if (d.is("max", "NaN"))
        return for_each_lane([](T a, T b) { return std::isunordered(a, b) ? a + b : greater(a, b); });
    if (d.is("min")) return for_each_lane([](T a, T b) { return lesser(a, b); });
    if (d.is("max")) return for_each_lane([](T a, T b) { return greater(a, b); });
    d.fail();
}

Slot emit_for_halves(Decoder& d, const Type& type, LaneFunction function, const std::vector<Slot>& inputs,
                     bool flushes) {
    Slot whole = sink_slot;
    for (unsigned element = 0; element < type.count; ++element) {
        std::vector<Slot> wide = inputs;
        for (Slot& each : wide) each = widened(d, each, type, element, flushes);
        Slot value = d.temporary();
        d.apply(function, value, wide);
        value = narrowed(d, clamped(d, value, true), *type.format);
        if (flushes) value = flushed(d, value, *type.format);
        whole = element == 0 ? value : paired(d, whole, value, 16);
    }
    return whole;
}

}  // namespace

bool decode_floating(Decoder& d) {
    if (!d.is_any({"add", "sub", "mul", "fma", "mad", "div", "rcp", "sqrt", "rsqrt", "sin", "cos", "lg2", "ex2", "tanh",
                   "neg", "abs", "copysign", "min", "max"}) ||
        !d.next_type().value_or(Type{}).is_float())
        return false;
    const Type type = d.take_type();
    const bool is_half = type.format->bits() == 16, is_fused = d.is_any({"fma", "mad"}), flushes = d.take("ftz");
    const Rounding rounding = take_rounding(d).value_or(Rounding::nearest_even);
    if (is_half ? rounding != Rounding::nearest_even : type != "f32" && type != "f64") d.fail();
    const LaneFunction function = type == "f32" ? operation<float>(d, flushes)
                                  : is_half && is_fused
                                      ? for_each_lane([](double a, double b, double c) { return fma_to_odd(a, b, c); })
                                      : operation<double>(d, flushes);
    std::vector<Slot> inputs = d.sources(1, function.arity);
    const Slot output = d.target(0);
    count_flops(d, type, is_fused ? 2 : d.is_any({"neg", "abs", "copysign", "min", "max"}) ? 0 : 1);
    for (const Slot each : inputs) watch(d.step().float_inputs, type, each);
    watch(d.step().float_results, type, output);

    if (is_half) {
        d.copy(output, emit_for_halves(d, type, function, inputs, flushes));
        return true;
    }
    for (Slot& each : inputs) each = flushes ? flushed(d, each, *type.format) : each;
    apply_rounded(d, rounding, function, output, inputs);
    d.copy(output, clamped(d, flushes ? flushed(d, output, *type.format) : output, type == "f64"));
    return true;
}

}  // namespace heddle::simulator

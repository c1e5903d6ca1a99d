// Software conversion between double and the narrow floating-point formats: half, bfloat16, TF32 and the two FP8s.
#pragma once

#include <cstdint>

namespace heddle::simulator {

/// A sign bit, then an exponent and a fraction, as in IEEE 754.
struct FloatFormat {
    [[nodiscard]] constexpr unsigned bits() const { return 1U + exponent_bits + fraction_bits; }
    [[nodiscard]] constexpr std::uint64_t sign() const { return std::uint64_t{1} << (bits() - 1); }
    /// Each magnitude above this one is a NaN.
    [[nodiscard]] constexpr std::uint64_t infinity() const { return sign() - (std::uint64_t{1} << fraction_bits); }
    bool operator==(const FloatFormat&) const = default;

    std::uint8_t exponent_bits, fraction_bits;
};

inline constexpr FloatFormat f64_format{11, 52}, f32_format{8, 23}, tf32_format{8, 10}, f16_format{5, 10},
    bf16_format{8, 7}, e5m2_format{5, 2};
/// It has no infinity, and only the magnitude of all ones is a NaN.
inline constexpr FloatFormat e4m3_format{4, 3};

enum class Rounding : std::uint8_t { nearest_even, zero, down, up, nearest_away };

/// Exact. Bits above the format's are ignored.
double widen(std::uint64_t bits, FloatFormat format);
/// A NaN becomes the GPU's: all ones but the sign. With `stays_finite`, what is too large becomes the largest number.
std::uint64_t narrow(double value, FloatFormat format, Rounding rounding = Rounding::nearest_even,
                     bool stays_finite = false);

}  // namespace heddle::simulator

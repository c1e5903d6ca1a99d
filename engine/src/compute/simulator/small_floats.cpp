#include "compute/simulator/small_floats.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace heddle::simulator {
namespace {

/// That of the smallest normal number.
int min_exponent(FloatFormat format) {
    return 2 - (1 << (format.exponent_bits - 1));
}

std::uint64_t largest_finite(FloatFormat format) {
    return format == e4m3_format ? format.sign() - 2 : format.infinity() - 1;
}

double power_of_two(int exponent) {
    return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52U);
}

}  // namespace

double widen(std::uint64_t bits, FloatFormat format) {
    const std::uint64_t magnitude = bits & (format.sign() - 1), one = std::uint64_t{1} << format.fraction_bits;
    const double sign = (bits & format.sign()) != 0 ? -1 : 1;
    if (magnitude > largest_finite(format)) {
        return magnitude == format.infinity() ? sign * std::numeric_limits<double>::infinity()
                                              : std::numeric_limits<double>::quiet_NaN();
    }
    const auto field = static_cast<int>(magnitude >> format.fraction_bits);
    const std::uint64_t significand = field == 0 ? magnitude : one | (magnitude & (one - 1));
    return sign * static_cast<double>(significand) *
           power_of_two(min_exponent(format) + std::max(field - 1, 0) - format.fraction_bits);
}

std::uint64_t narrow(double value, FloatFormat format, Rounding rounding, bool stays_finite) {
    if (std::isnan(value)) return format.sign() - 1;
    const bool is_negative = std::signbit(value);
    const std::uint64_t sign = is_negative ? format.sign() : 0;
    if (std::isinf(value)) return sign | (stays_finite ? largest_finite(format) : format.infinity());

    // Scale the value so that the last bit that is kept is worth one.
    const int own_exponent = static_cast<int>(std::bit_cast<std::uint64_t>(std::abs(value)) >> 52U) - 1023;
    const int exponent = std::max(own_exponent, min_exponent(format));
    const double scaled = std::abs(value) * power_of_two(format.fraction_bits - exponent);
    const auto kept = static_cast<std::uint64_t>(scaled);
    const double lost = scaled - static_cast<double>(kept);

    const bool is_nearest = rounding == Rounding::nearest_even || rounding == Rounding::nearest_away;
    const bool is_outward = rounding == (is_negative ? Rounding::down : Rounding::up);
    const bool tie_goes_out = rounding == Rounding::nearest_away || kept % 2 == 1;
    const bool goes_out = is_nearest ? lost > 0.5 || (lost == 0.5 && tie_goes_out) : is_outward && lost > 0;
    // The leading one, and any carry from rounding, add to the exponent's field.
    const std::uint64_t magnitude =
        (static_cast<std::uint64_t>(exponent - min_exponent(format)) << format.fraction_bits) + kept +
        (goes_out ? 1 : 0);
    if (magnitude <= largest_finite(format)) return sign | magnitude;
    return sign | (!stays_finite && (is_nearest || is_outward) ? format.infinity() : largest_finite(format));
}

}  // namespace heddle::simulator

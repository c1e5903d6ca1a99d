#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

namespace heddle::frame {

/// With four digits, or as many more as tell apart numbers that are `step` apart.
inline std::string tick_text(double value, double step) {
    const double digits = std::ceil(std::log10(std::abs(value / step))) + 1;
    return fmt::format("{:.{}g}", value + 0.0, static_cast<int>(digits > 4 ? std::min(digits, 17.0) : 4));
}

struct Tick {
    float share;  ///< From 0 at the start of the axis to 1 at its end.
    std::string text;
};

/// At most about `wanted` multiples of 1, 2 or 5 times a power of ten. `from` may be the larger.
inline std::vector<Tick> ticks_between(double from, double to, float wanted) {
    const double rough = std::abs(to / 2 - from / 2) / std::max(wanted / 2, 1.0F);
    if (!std::isnormal(rough)) return {};
    double step = std::pow(10.0, std::floor(std::log10(rough)));
    step *= rough > 5 * step ? 10 : rough > 2 * step ? 5 : rough > step ? 2 : 1;
    std::vector<Tick> ticks;
    const double first = std::ceil(std::min(from, to) / step - 1e-9);
    for (int i = 0; i < 64 && (first + i) * step <= std::max(from, to) + 1e-9 * step; ++i) {
        const double value = (first + i) * step;
        ticks.push_back({static_cast<float>((value / 2 - from / 2) / (to / 2 - from / 2)), tick_text(value, step)});
    }
    return ticks;
}

}  // namespace heddle::frame

#pragma once

#include <heddle/options.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

namespace heddle::frame {

/// Chooses the size at which software GL draws a picture that moves. One that rests is drawn in full.
class DynamicResolution {
public:
    static constexpr double wanted_ms = 50;
    static constexpr int fewest_pixels = 320 * 240;

    /// For the next frame of a picture of that size.
    [[nodiscard]] Size size_for(Size picture) const { return at_step(picture, rests_ ? 0 : step_); }

    /// After each frame: a hash of its pixels, and the time that it took to draw and, before that, to simulate.
    void review(Size picture, std::size_t digest, double drawing_ms, double simulating_ms) {
        const Size drawn = size_for(picture);
        if (const std::optional<std::size_t> last = std::exchange(digest_, digest)) {
            repeats_ = digest == *last ? repeats_ + 1 : 0;
            if (repeats_ == 0 && !rests_) adjust(picture, drawing_ms, simulating_ms);
            rests_ = repeats_ >= (rests_ ? 1 : 2);
        }
        if (size_for(picture) != drawn) forget();
    }

    /// The next frame is drawn in full, even if it has moved.
    void hold() {
        rests_ = true;
        forget();
    }

private:
    /// Each has half the pixels of the one before.
    static constexpr std::array<float, 5> scales{1, 0.7F, 0.5F, 0.35F, 0.25F};

    static Size at_step(Size picture, std::size_t step) {
        const auto side = [&](int full) {
            return std::max(static_cast<int>(std::lround(static_cast<float>(full) * scales[step])), 1);
        };
        const Size size{side(picture.width), side(picture.height)};
        return step == 0 || size.width * size.height >= fewest_pixels ? size : at_step(picture, step - 1);
    }

    // It takes the best of two frames, since one may have built shaders. Blur cannot speed up a slow simulation.
    void adjust(Size picture, double drawing_ms, double simulating_ms) {
        const std::optional<double> before = std::exchange(drawing_ms_, drawing_ms);
        if (!before) return;
        const double least = std::min(*before, drawing_ms), allowed = std::max(wanted_ms, simulating_ms / 2);
        if (least > allowed && step_ + 1 < scales.size() && at_step(picture, step_ + 1) != at_step(picture, step_))
            ++step_;
        else if (2.2 * std::max(*before, drawing_ms) < allowed && step_ > 0)
            --step_;
    }

    void forget() {
        digest_.reset();
        drawing_ms_.reset();
        repeats_ = 0;
    }

    std::size_t step_ = 0;
    bool rests_ = false;
    int repeats_ = 0;
    std::optional<std::size_t> digest_;  ///< The last frame's, if it had the size that the next one will.
    std::optional<double> drawing_ms_;
};

}  // namespace heddle::frame

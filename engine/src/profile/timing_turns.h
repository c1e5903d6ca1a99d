#pragma once

#include <heddle/profile.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace heddle::profile {

/// Samples timings to limit their overhead. Timing a launch costs several microseconds however short it is, so in a
/// frame with many launches, short work that already has enough samples is timed only every `period_frames`.
class TimingTurns {
public:
    static constexpr unsigned crowded_launches = 24;               ///< Of kernels and passes together.
    static constexpr float short_ms = 1, short_launch_ms = 0.02F;  ///< In all, or for each of many launches.
    static constexpr std::size_t known_samples = 32;
    static constexpr std::uint64_t period_frames = 16;

    /// Ask before each launch or pass. A frame's launches are added together, so they all get the same answer.
    bool is_due(const Timing& timing, std::uint64_t frame) {
        if (std::exchange(frame_, frame) != frame) was_crowded_ = std::exchange(launches_, 0) > crowded_launches;
        ++launches_;
        Turn& turn = turns_[&timing];
        if (std::exchange(turn.asked, frame) != frame || timing.size() == 0) {
            const float limit_ms =
                std::max(short_ms, short_launch_ms * static_cast<float>(std::exchange(turn.launches, 0)));
            const bool may_rest = was_crowded_ && timing.size() >= known_samples && timing.now_ms() < limit_ms;
            if (!may_rest || frame >= turn.timed + period_frames) turn.timed = frame;
        }
        ++turn.launches;
        return turn.timed == frame;
    }

private:
    struct Turn {
        std::uint64_t asked = 0, timed = 0;  ///< The last frames in which it ran, and was timed.
        unsigned launches = 0;
    };

    std::unordered_map<const Timing*, Turn> turns_;
    std::uint64_t frame_ = 0;
    std::uint64_t launches_ = 0;
    bool was_crowded_ = false;
};

}  // namespace heddle::profile

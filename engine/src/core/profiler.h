#pragma once

#include <heddle/profile.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <string_view>

namespace heddle::core {

/// At most two frames are in flight, so with four slots the one about to be reused has always finished.
inline constexpr std::size_t frames_in_flight = 2;
inline constexpr std::size_t ring_frames = 4;

using Clock = std::chrono::steady_clock;

inline float elapsed_ms(Clock::time_point from, Clock::time_point to = Clock::now()) {
    return std::chrono::duration<float, std::milli>(to - from).count();
}

/// The timings of one engine, in order of first use. References to them stay valid.
struct Profiler {
    std::deque<Timing> timings;
    std::uint64_t frame = 0;  ///< The frame being recorded. It never restarts.

    Timing& timing(std::string_view name, TimingKind kind) {
        const auto found = std::find_if(timings.begin(), timings.end(),
                                        [&](const Timing& t) { return t.kind() == kind && t.name() == name; });
        return found != timings.end() ? *found : timings.emplace_back(std::string(name), kind);
    }
};

}  // namespace heddle::core

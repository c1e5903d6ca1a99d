#pragma once

#include <chrono>

namespace heddle::core {

using Clock = std::chrono::steady_clock;

inline float elapsed_ms(Clock::time_point from, Clock::time_point to = Clock::now()) {
    return std::chrono::duration<float, std::milli>(to - from).count();
}

}  // namespace heddle::core

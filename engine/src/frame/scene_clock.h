#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

namespace heddle::frame {

/// Simulated time: how far each frame steps, with pause, single step and restart.
struct SceneClock {
    /// A longer frame slows the simulation instead of making it take a step that could be unstable.
    static constexpr float longest_step_seconds = 0.05F;
    static constexpr float usual_step_seconds = 1.0F / 60;

    /// The step that the next frame will take, given how long the last one took.
    [[nodiscard]] float next_dt(float elapsed_seconds) const {
        if (paused && !step_wanted) return 0;
        if (fixed_dt > 0) return fixed_dt;
        const bool follows_clock = !paused && index > 0 && !restart_wanted && elapsed_seconds > 0;
        return follows_clock ? std::min(elapsed_seconds, longest_step_seconds) : usual_step_seconds;
    }

    /// Returns whether this frame simulates. A first frame does even while paused, with no step, to set the scene up.
    bool begin_frame(float elapsed_seconds) {
        dt = next_dt(elapsed_seconds);
        if (std::exchange(restart_wanted, false)) {
            time = std::exchange(restart_time, 0);
            index = 0;
        }
        return !paused || std::exchange(step_wanted, false) || index == 0;
    }

    void end_simulated_frame() {
        time += dt;
        ++index;
    }

    float fixed_dt = 0;
    bool paused = false;
    bool step_wanted = false;
    bool restart_wanted = false;
    double restart_time = 0;

    float dt = 0;
    double time = 0;
    std::uint64_t index = 0;
};

}  // namespace heddle::frame

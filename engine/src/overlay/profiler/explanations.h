// Shows what the warp simulator counted, in the profiler, the editor and the side-by-side window.
#pragma once

#include <heddle/engine.h>

#include <chrono>
#include <functional>
#include <vector>

namespace heddle::overlay {

/// Limits how often a page reads its data from the engine again.
class RefreshTimer {
public:
    explicit RefreshTimer(int period_ms) : period_(period_ms) {}

    bool is_due() {
        const auto now = std::chrono::steady_clock::now();
        if (now < next_) return false;
        next_ = now + period_;
        return true;
    }
    void at_once() { next_ = {}; }

private:
    std::chrono::milliseconds period_;
    std::chrono::steady_clock::time_point next_;
};

/// Asks for an explanation of a wanted kernel that has none, or a stale one. It asks for one at a time, so that frames
/// go on undisturbed. `kernels` must be fresh.
void keep_explained(Engine& engine, const std::vector<KernelProfile>& kernels,
                    const std::function<bool(const KernelProfile&)>& is_wanted);

/// Draws one warp's 32 lanes, each joined to the sector or the bank that it touches.
void draw_request(const WarpRequest& request);
/// How much room that takes.
float request_height();

}  // namespace heddle::overlay

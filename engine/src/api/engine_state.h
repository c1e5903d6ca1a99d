#pragma once

#include <heddle/engine.h>

#include "frame/frame_loop.h"
#include "frame/pacer.h"

namespace heddle::detail {

/// The state of the profiler scopes (`Profiler::scope`) that share one name.
struct ScopeState {
    compute::LaunchTimer& timer;
    Timing& timing;
    std::uint64_t frame = 0;
    std::uint64_t opened = 0, opened_before = 0;  ///< In that frame, and in the last before it that had any.
    std::optional<compute::LaunchTimer::Interval> open = {};
};

/// An Engine's private implementation: the services, and the scene, the display and the frame loop that are built on
/// them. The rest is what only the public classes need. Members are in order of dependence.
class EngineState : public frame::Services {
public:
    explicit EngineState(const EngineOptions& engine_options);
    /// Gets ready to be destroyed. False if that is not safe: the GPU has faulted, or its GL context cannot be entered.
    bool wind_down() noexcept;

    void require_gl(const std::string& attempt) const;

    bool step(const Engine::UpdateCallback& update, const Engine::FrameCallback& callback, Engine& engine);
    bool step_if_due(const Engine::FrameCallback& callback, Engine& engine, float max_per_second);
    void compute_between_frames(const Engine::FrameCallback& callback);

    frame::Scene scene{*this};
    frame::DisplayState display{*this};
    frame::FrameLoop loop{*this, scene, display};

    FilesInUse files_in_use;
    Live live{*this};
    Hud hud{*this};
    Profiler public_profiler{*this};
    Inspector inspector{*this};
    std::vector<Comparison> comparisons;
    std::map<std::string, std::shared_ptr<ScopeState>, std::less<>> scopes;
    /// Goes in the high half of each Span's buffer id, so that a stale span is refused. It is zero between callbacks.
    unsigned callback_stamp = 0;
    compute::KernelState* show_points = nullptr;
    bool are_lists_stale = false;  ///< If so, a pick or a query has overwritten the last frame's visible lists.

private:
    void call_back(const Engine::FrameCallback& callback);

    std::optional<frame::Pacer> pacer_;
    Frame frame_{*this};
    /// The count starts from the clock, so two engines' stamps seldom agree, and each refuses the other's spans.
    unsigned callbacks_ = static_cast<unsigned>(core::Clock::now().time_since_epoch().count() / 1000);
};

}  // namespace heddle::detail

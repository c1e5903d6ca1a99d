#pragma once

#include <atomic>

#include "frame/frame_pipeline.h"
#include "frame/planner.h"

namespace heddle::frame {

/// What surrounds each frame: waiting for the GPU to be at most one frame behind, taking in input, hot reloads and
/// timings, planning, running the pipeline, and trying the raster paths.
class FrameLoop : core::NonCopyable {
public:
    FrameLoop(Services& services, Scene& scene, DisplayState& display)
        : services_(services), scene_(scene), display_(display) {}

    /// Runs one frame. Returns false, without one, once the engine has been stopped.
    bool step(Engine& engine, const Engine::UpdateCallback& on_update, const std::function<void()>& callback);
    /// Draws the last frame's moment again, at that size, with or without its layers and HUD, and reads it back.
    Image draw_figure(Size size, bool has_overlay);
    /// Waits for the GPU, and takes in every timing and message.
    void finish();
    /// Swaps in finished builds, and starts those of files that have changed.
    void reload(bool wait);
    void record_timeline(std::size_t frames);

    /// Before the scene is cleared: drops what the raster paths keep of it.
    void forget_scene() { planner_.emplace(services_, scene_, display_); }
    void add_to(Counts& counts);
    [[nodiscard]] bool is_stepping() const { return is_stepping_; }

    std::atomic<bool> stopped = false;

private:
    bool await_turn();
    void update(Engine& engine, const Engine::UpdateCallback& on_update, float elapsed_seconds);
    /// Returns the last plan.
    FramePlan draw_samples(bool simulates, const std::function<void()>& callback, bool is_presented = true);
    void try_raster_paths(const FramePlan& plan);
    void collect(std::uint64_t oldest_in_flight);
    void align_clocks();

    Services& services_;
    Scene& scene_;
    DisplayState& display_;
    profile::Profiler& profiler_ = services_.profiler;
    Timing& frame_timing_ = profiler_.timing("frame", TimingKind::frame);
    std::optional<Planner> planner_{std::in_place, services_, scene_, display_};
    FramePipeline pipeline_{services_, display_};
    std::array<gl::Fence, profile::frames_in_flight> fences_;
    core::Clock::time_point last_frame_end_, clocks_aligned_;
    std::uint64_t host_bytes_ = 0;
    bool is_stepping_ = false;
};

}  // namespace heddle::frame

#pragma once

#include "frame/display.h"
#include "frame/frame_plan.h"
#include "frame/scene.h"

namespace heddle::frame {

/// The order of a frame. It alternates between phases, in which kernels have every shared buffer mapped, and GL passes.
/// Each switch between CUDA and GL stalls the GPU, so a frame has as few phases as its plan allows: one to three.
class FramePipeline {
public:
    FramePipeline(Services& services, DisplayState& display) : services_(services), display_(display) {}

    /// `callback` launches the program's own kernels, and may be empty.
    void run(Scene& scene, const FramePlan& plan, const std::function<void()>& callback);
    /// After a frame: draws a trial's primitives again, into targets that are finished with.
    void redraw(Scene& scene, const FramePlan& trial);

private:
    enum class Phase { main, late, glow };

    [[nodiscard]] std::uint64_t settings_revision() const;
    template <class Work>
    void phase(Phase which, const FramePlan& plan, const Work& work);
    template <class Work>
    void in_gl(const Work& work);

    Services& services_;
    DisplayState& display_;
};

}  // namespace heddle::frame

#pragma once

#include "frame/display.h"
#include "frame/frame_plan.h"
#include "frame/raster_choice.h"
#include "frame/scene.h"

namespace heddle::frame {

/// The kinds of primitive that either GL or kernels can draw. Their costs differ so much that each is chosen apart.
enum class Primitive { triangles, solid_points, glowing_points };

/// Makes each frame's FramePlan: places the shadow views, decides on occlusion culling, and chooses a raster path
/// for each kind of primitive. It owns what those paths keep between frames, and grows their buffers before a frame.
class Planner : core::NonCopyable {
public:
    Planner(Services& services, Scene& scene, DisplayState& display);

    /// The result is good until the next call.
    FramePlan plan(bool simulates, const render::Sample& sample);
    /// A plan for FramePipeline::redraw, with just a share of one kind of the frame's primitives, by one path.
    FramePlan plan_trial(FramePlan plan, Primitive kind, bool by_kernels, float share);

    /// How many the frame has in all. Zero if only GL can draw them.
    [[nodiscard]] std::uint64_t choosable_count(const FramePlan& plan, Primitive kind) const;
    RasterChoice& choice(Primitive kind) { return choices_[static_cast<std::size_t>(kind)]; }
    void add_to(Counts& counts);

private:
    [[nodiscard]] bool draws_3d(const FramePlan& plan) const { return display_.renderer && !plan.is_flat; }
    void plan_shadows(FramePlan& plan, std::span<scene::FrameLight> lights);
    void plan_culling(FramePlan& plan);
    void plan_points(FramePlan& plan);
    void plan_triangles(FramePlan& plan, bool by_kernels);
    bool chooses_kernels(const FramePlan& plan, Primitive kind);
    visibility::Rasteriser* prepare_rasteriser(const FramePlan& plan);

    Services& services_;
    Scene& scene_;
    DisplayState& display_;
    RasterMemory memory_;
    std::array<RasterChoice, 3> choices_;  ///< By Primitive.
    std::vector<scene::View> views_;
    visibility::LightShadows light_shadows_;
    std::optional<kernels::CullView> frozen_;  ///< The camera's view in the last frame that was not frozen.
    std::optional<visibility::DepthPyramid> pyramid_;
    std::optional<visibility::Rasteriser> rasteriser_;
    bool rasterises_ = false, rasteriser_lacks_room_ = false;
    std::optional<visibility::Outlines> outlines_;
    particles::Splatter splatter_;
    std::optional<SphereShadows> sphere_shadows_;
    std::vector<particles::PointBatch> trial_batches_;
    std::uint64_t splatted_ = 0;
};

}  // namespace heddle::frame

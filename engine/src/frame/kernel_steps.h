#pragma once

#include "frame/frame_plan.h"
#include "frame/scene.h"

namespace heddle::frame {

/// The steps of a frame that launch kernels. Each runs within a phase, and does nothing if the plan has no work for it.
struct KernelSteps {
    Scene& scene;
    const FramePlan& plan;

    /// Those of scene files, and then those that `callback` launches.
    void run_user_kernels(const Input& input, const std::function<void()>& callback) const;
    /// Turns fields into what GL draws. A frame's later samples keep those of its first.
    void extract_fields() const;
    /// Poses characters, moves what is attached to them, and refits the BVH.
    void animate() const;
    /// Takes the views of lights out of the frame, if their shadow maps are still good. `settings` is a number that
    /// changes with anything else that could affect a map.
    void keep_shadow_maps(std::uint64_t settings) const;
    /// Culls the objects for every view, writes GL's draw commands, and skins the characters that are kept.
    void cull_and_skin(CullPass pass) const;
    /// Draws the triangles of those commands into the visibility buffer and the shadow depths.
    void rasterise(CullPass pass) const;
    /// Builds each view's Hi-Z pyramid, from the rasteriser's depths if they are all, or else from the level that GL
    /// wrote.
    void build_hi_z() const;
    void trace_outlines() const;
    /// Leaves the last step of glowing particles to `splat_glow`, which moves and draws them in one kernel.
    void move_particles() const { scene.points->update(); }
    void sort_sprites() const { scene.points->sort(plan.camera.projection()); }
    void splat_solids() const;
    /// It is tested against the visibility buffer, or else any depth that GL has copied for it. Particles move only
    /// once.
    void splat_glow(bool tests_visibility_buffer) const;
};

}  // namespace heddle::frame

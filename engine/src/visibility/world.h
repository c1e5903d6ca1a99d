#pragma once

#include "visibility/depth_pyramid.h"
#include "visibility/fade_watch.h"
#include "visibility/skinned_pool.h"
#include "visibility/view_anchors.h"

namespace heddle::visibility {

/// The GPU-driven pipeline from objects to draw commands: animation, the BVH, culling with LOD selection, and skinning.
/// The host's work in a frame grows with the number of rigged models and attachments, and never with the number of
/// objects.
class World : core::NonCopyable {
public:
    World(interop::BufferManager& buffers, compute::Kernels& kernels, scene::MaterialTable& materials,
          std::size_t max_skinned_vertices);

    /// Throws, with the scene as it was, if there is no room.
    Instances add(const std::shared_ptr<detail::ModelState>& held, std::size_t count);

    /// Between frames: catches up with what was added, changed and removed.
    void prepare();
    /// Before each frame, after `prepare`. If `culls` is false, every frustum holds everything. `error_pixels` is the
    /// screen-space error that a LOD may have for the camera, or below zero for full detail.
    void set_views(std::span<const scene::View> list, bool culls, float error_pixels);
    /// Within a frame's first phase: animates the objects, and refits the BVH.
    void advance(float dt);
    /// The views as the kernels of one pass take them. `pyramid` is null for no occlusion culling.
    [[nodiscard]] kernels::CullViews views_for(CullPass pass, const DepthPyramid* pyramid) const;
    /// Within a phase: runs one pass of the Culler, and skins the characters that it keeps.
    void cull(const kernels::CullViews& pass_views, bool is_last, bool tests_districts);

    /// Before a frame: whether it is likely to have blended surfaces. Kernels may yet fade an object.
    [[nodiscard]] bool may_blend() const;

    void add_to(Counts& counts);

    scene::Objects objects;
    DrawList draws;
    Districts districts;
    Culler culler;
    SkinnedPool skinned;
    FadeWatch fades;
    ViewTable<kernels::CullView> views;
    ViewAnchors anchors;
    std::uint64_t revision = 0;    ///< It grows whenever an object is added, removed, moved, tinted or restyled.
    bool skins_in_shader = false;  ///< For the next `prepare`.

private:
    interop::BufferManager& buffers_;
    bool culls_ = true;
};

/// Follows the last frame's draw commands through the buffers that GL read, in order of object and part.
Mesh read_drawn_triangles(const World& world);

}  // namespace heddle::visibility

#pragma once

#include "fields/panels.h"
#include "frame/sphere_shadows.h"
#include "render/passes/host_pass.h"
#include "render/passes/supersampler.h"
#include "scene/drawable.h"
#include "scene/lights.h"
#include "visibility/cascades.h"
#include "visibility/light_shadows.h"
#include "visibility/outlines.h"
#include "visibility/rasteriser.h"

namespace heddle::frame {

using visibility::CullPass;

/// What one frame draws, and by which paths. The Planner makes it, and the buffers that its kernels need, before the
/// frame starts. The pipeline only reads it.
struct FramePlan {
    scene::CameraView camera;
    std::span<const scene::View> views;  ///< The camera's, and then the shadow views.
    std::span<const scene::Drawable* const> drawables = {};
    visibility::World* world = nullptr;  ///< Null if there is no object to draw.
    std::optional<visibility::Cascades> cascades = {};
    std::span<const scene::FrameLight> lights = {};     ///< Directional ones first.
    visibility::LightShadows* light_shadows = nullptr;  ///< Null if no point or spot light casts a shadow.
    const render::HostTarget* host = nullptr;  ///< Null unless the picture goes into a host program's framebuffer.
    fields::Drawings fields = {};
    bool is_flat = false;  ///< It shows images and plots, and has no 3D passes.
    bool is_presented = true;
    bool has_ambient_occlusion = false;
    bool simulates = false;  ///< False while the scene is paused.

    bool occlusion = false;                        ///< Whether there is a late pass.
    visibility::DepthPyramid* pyramid = nullptr;   ///< Set with `occlusion`, and while culling is frozen.
    visibility::Rasteriser* rasteriser = nullptr;  ///< Null if GL draws every triangle.
    /// Whether the rasteriser draws every opaque triangle. Kernels then need no depth from GL, which saves phases.
    bool kernels_hold_depth = false;
    visibility::Outlines* outlines = nullptr;  ///< Null unless a debug view has them.
    bool outlines_joints = false;              ///< Or else bounding spheres.

    particles::PointWork points = {};
    particles::Splatter* splatter = nullptr;  ///< Null if there is no GL.
    SphereShadows* sphere_shadows = nullptr;  ///< Null unless splatted spheres cast shadows.
    bool glow_needs_depth = false;            ///< Whether solids or layers may hide splatted glow.
    bool glow_has_layers = false;             ///< Whether splatted glow reads the transmittance of the layers.
    kernels::Shares shares = {};  ///< Of the objects' triangles and points. They are less than all only in a trial.
    bool is_trial = false;
    render::Sample sample = {};
    Size shown_size = camera.size;  ///< Of the picture on the display, which dynamic resolution may draw smaller.

    /// For the mouse and for text, which are in the display's pixels.
    [[nodiscard]] scene::CameraView shown_camera() const {
        scene::CameraView shown = camera;
        shown.size = shown_size;
        return shown;
    }
    [[nodiscard]] bool is_last(CullPass pass) const { return pass == CullPass::late || !occlusion; }
    [[nodiscard]] bool has_late_phase() const { return occlusion && !kernels_hold_depth; }
    [[nodiscard]] bool has_glow_phase() const { return glow_needs_depth && (glow_has_layers || needs_gl_for_depth()); }
    /// Whether the visibility buffer lacks some of the depth.
    [[nodiscard]] bool needs_gl_for_depth() const {
        return kernels_hold_depth ? find(&particles::PointBatch::is_solid) != nullptr : has_solids();
    }
    /// The camera's and the sun's. They come first, and only they have occlusion culling.
    [[nodiscard]] std::span<const scene::View> main_views() const {
        return {views.begin(), std::ranges::find_if(views, &scene::View::is_local)};
    }
    [[nodiscard]] std::span<const scene::View> sun_views() const { return main_views().subspan(1); }
    [[nodiscard]] std::span<const scene::View> light_views() const { return views.subspan(main_views().size()); }
    /// False for a light's view whose map is still good. It is known once the frame's objects have moved.
    [[nodiscard]] bool draws(const scene::View& view) const {
        return !view.is_local() || !light_shadows->is_kept(view);
    }
    [[nodiscard]] bool has_host_depth() const { return host != nullptr && host->depth_format != 0; }
    [[nodiscard]] bool has(scene::Drawable::Stage stage) const {
        return std::ranges::any_of(drawables, [&](auto* each) { return each->is_drawn_in(stage); });
    }
    /// The first batch of points of that kind, or null.
    [[nodiscard]] const particles::PointBatch* find(bool (particles::PointBatch::*is_of_kind)() const) const {
        const auto found = std::ranges::find_if(points.batches, std::mem_fn(is_of_kind));
        return found != points.batches.end() ? &*found : nullptr;
    }
    /// Whether anything writes depth.
    [[nodiscard]] bool has_solids() const {
        return world != nullptr || has_host_depth() || has(scene::Drawable::Stage::gbuffer) ||
               find(&particles::PointBatch::is_solid) != nullptr;
    }
};

}  // namespace heddle::frame

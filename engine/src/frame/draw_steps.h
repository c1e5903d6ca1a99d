#pragma once

#include "frame/frame_plan.h"
#include "frame/hud_list.h"
#include "frame/scene.h"
#include "render/renderer.h"

namespace heddle::frame {

/// The steps of a frame that run in GL. Each gives a pass of render/passes its inputs and its target, times it, and
/// does nothing if the plan has no work for it.
class DrawSteps {
public:
    DrawSteps(render::Renderer& renderer, const Scene& scene, const FramePlan& plan)
        : renderer_(renderer), scene_(scene), plan_(plan) {}

    /// Uploads the frame's uniforms, lights and dynamic textures, and prefilters the sky for image-based lighting if it
    /// has changed.
    void prepare();
    /// The early pass clears its targets, and the late one adds to them.
    void shadow_maps(CullPass pass);
    void gbuffer(CullPass pass);
    /// Writes the first level of each view's Hi-Z pyramid.
    void reduce_depth();
    /// Adds what kernels drew to the shadow maps, which are then finished.
    void merge_shadow_maps();
    /// Merges the compute rasteriser's pixels with GL's, and turns their triangle ids into G-buffer values.
    void resolve_visibility_buffer();
    void solid_points();

    void cull_lights();
    void ambient_occlusion();
    void deferred_lighting();
    void liquid();
    /// The first half of `liquid`, which is all that depends on the raster path.
    void liquid_depth();
    /// Blended surfaces and sprites, sorted together.
    void transparency();
    void copy_depth_for_glow();
    void additive_points();
    void outlines();

    void effects();
    void bloom();
    void tone_map();
    void anti_alias();
    void volumes();
    /// Adds this picture to the frame's samples.
    void supersample();
    /// In place of all the steps above.
    void images();
    /// Equal pictures give equal numbers. It waits for GL.
    [[nodiscard]] std::size_t hash_picture() const;
    /// Under dynamic resolution, to the size that the picture is shown at.
    void enlarge();
    /// Legends, axes and plots. `hud` keeps their text between frames.
    void annotations(HudList& hud);
    /// `corner` is where the picture is within the display.
    void ui(const Canvas& canvas, int2 corner);
    /// Copies the finished picture to the window, or blends it into the host's framebuffer.
    void present();

    /// In place of all the rest, for a plan whose view is one pixel.
    render::PickTarget::Nearest pick();

private:
    void upload_uniforms();
    void bind_target(const gl::Object& framebuffer, bool uses_depth);
    /// Whether GL draws anything but objects into the shadow maps.
    [[nodiscard]] bool has_other_casters() const;
    /// The rasteriser if it draws every shadow, but for those that the splatter does.
    [[nodiscard]] const visibility::Rasteriser* sole_shadow_rasteriser() const;
    render::ShadowMaps& maps_for(const scene::View& view);
    void draw_drawables(scene::Drawable::Stage stage, const scene::View& view);
    [[nodiscard]] render::MeshPass::Selection selection(CullPass pass) const;
    [[nodiscard]] bool has(scene::Shading shading) const {
        return plan_.world != nullptr && renderer_.meshes->has(shading);
    }
    [[nodiscard]] bool uses_fxaa() const { return settings_.anti_aliasing() && !plan_.sample.jitter; }
    [[nodiscard]] bool uses_lists() const;
    [[nodiscard]] render::LightingInputs lighting() const;

    render::Renderer& renderer_;
    const Scene& scene_;
    const FramePlan& plan_;
    gl::PassContext& context_ = renderer_.context;
    gl::Api& gl_ = context_.gl;
    gl::PassTimer& timer_ = renderer_.timer;
    render::Targets& targets_ = renderer_.targets;
    const render::Settings& settings_ = renderer_.settings;
};

}  // namespace heddle::frame

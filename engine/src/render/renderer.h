#pragma once

#include "gl/pass_timer.h"
#include "render/passes/canvas_pass.h"
#include "render/passes/effect_pass.h"
#include "render/passes/host_pass.h"
#include "render/passes/liquid_pass.h"
#include "render/passes/oit_lists.h"
#include "render/passes/pick_target.h"
#include "render/passes/post_passes.h"
#include "render/passes/supersampler.h"
#include "render/passes/visibility_pass.h"
#include "render/screen.h"
#include "render/settings.h"

namespace heddle::render {

/// Owns the render targets, and those GL passes that keep something between frames. It does not know their order, which
/// is in frame/frame_pipeline.cpp. The optional passes are made when a frame first needs them.
struct Renderer : core::NonCopyable {
    Renderer(gl::Api& gl, profile::Profiler& profiler, Tunables& tunables, core::Workspace& workspace,
             const core::Log& log, const EngineOptions& options, Size size)
        : settings(tunables),
          timer(gl, profiler),
          context(gl, workspace, log,
                  options.display != Display::host ? ""
                  : options.host.draws_sky         ? "#define IN_HOST\n#define DRAWS_SKY\n"
                                                   : "#define IN_HOST\n"),
          targets(gl, size) {}

    /// Allocates the targets if the size has changed much, or with `fits_exactly` at all. On failure they stay as they
    /// were.
    void resize(Size size, bool fits_exactly) {
        const Size room = fits_exactly ? size : room_for(size, targets.room);
        if (size == targets.size && room == targets.room) return;
        supersampler.reset();
        if (room != targets.room) {
            // These are made again when needed, and a small card may need their room now.
            liquid.reset();
            oit.reset();
            ambient_occlusion.reset();
            Targets made(context.gl, room);
            post = PostPasses(context, room);
            targets = std::move(made);
        }
        targets.use(context.gl, size);
        post.clear();
    }

    [[nodiscard]] Output drawn() const { return {targets.shown, targets.shown_framebuffer, targets.size}; }
    /// At the size that it is shown at.
    [[nodiscard]] Output picture() const { return enlarged ? enlarged->output() : drawn(); }
    /// The picture with any margins.
    [[nodiscard]] Output display() const { return has_margins ? screen->output() : picture(); }

    /// The pictures that the next frame is drawn as.
    std::vector<Sample> next_samples() {
        if (settings.supersample() == 1 && !settings.refines()) {
            supersampler.reset();
            return {Sample{}};
        }
        if (!supersampler) supersampler.emplace(context, targets.size);
        return supersampler->next_samples(settings.supersample());
    }

    /// See Materials::add.
    void add_materials(std::span<scene::SceneMaterial* const> added) {
        if (!meshes) meshes.emplace(context);
        meshes->materials.add(added);
    }

    /// Before a frame's draws: brings dynamic textures up to date, and frees what is no longer used.
    void update_textures(const scene::WrittenTextures& written) {
        points.textures.prepare(written);
        canvas.textures.prepare(written);
        if (!meshes) return;
        meshes->materials.textures.collect();
        for (const auto& [image, entry] : written.all)
            meshes->materials.textures.refresh(image, entry.pixels.gl_name(), entry.revision);
    }

    /// Detaches every buffer from GL's textures and vertex arrays. Passes attach what they read again.
    void release_buffers() {
        context.release_buffers();
        if (meshes) meshes->release_buffers();
    }

    /// Drops what was uploaded for the scene.
    void forget_scene() {
        meshes.reset();
        oit.reset();
        shadows.reset();
        light_shadows.reset();
        has_had_lights = false;
        targets.merged_depth = {};
        targets.is_depth_merged = false;
        liquid.reset();
        effects.clear();
        release_buffers();
    }

    Settings settings;
    gl::PassTimer timer;
    gl::PassContext context;
    bool is_in_software = gl::is_software(context.gl);
    std::string defines;  ///< GLSL macros that say which lighting features the frame uses.
    bool has_had_lights = false;

    Targets targets;
    std::optional<Screen> enlarged, screen;
    bool has_margins = false;  ///< Whether `screen` is in use.
    Ibl ibl{context};
    LightList lights{context};
    std::optional<ShadowMaps> shadows, light_shadows;
    std::optional<MeshPass> meshes;
    VisibilityPass visibility{context};
    PointPass points{context};
    std::optional<AmbientOcclusion> ambient_occlusion;
    std::optional<LiquidPass> liquid;
    std::optional<OitLists> oit;
    EffectPass effects{context};
    PostPasses post{context, targets.size};
    std::optional<Supersampler> supersampler;
    CanvasPass canvas{context};
    HostPass host{context};
    std::optional<PickTarget> pick_target;
};

}  // namespace heddle::render

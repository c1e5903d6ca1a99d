#pragma once

#include "render/canvas_pass.h"
#include "render/drawing_pass.h"
#include "render/frame_uniforms.h"
#include "render/layer_lists.h"
#include "render/mesh_pass.h"
#include "render/post_passes.h"
#include "render/shadow_maps.h"
#include "render/surroundings.h"

namespace heddle::render {

/// What one frame shows.
struct Picture {
    const systems::View& view;
    const Lighting& lighting;
    const std::optional<systems::Cascades>& cascades;  ///< None for no shadows.
    const systems::Objects* objects;                   ///< Null if there are none.
    const std::vector<systems::PointCloud>& clouds;
    std::span<const systems::Drawing> drawings;
    const interop::Storage* outlines;  ///< Null unless a debug view has them.
    const Canvas& canvas;
};

/// The GL passes of a frame: shadows, then meshes, light, transparency and points in linear HDR with reversed depth,
/// then post-processing and layers.
class Renderer : core::Pinned {
public:
    Renderer(gl::Api& gl, core::Profiler& profiler, Tunables& tunables, core::Workspace& workspace,
             const core::Log& log);

    /// Allocates the targets if the size has changed. On failure they stay as they were.
    void resize(Size size);
    /// Uploads a model's textures. Throws if there is no room.
    void add_textures(const std::vector<assets::BakedPart>& parts);
    /// None if the settings or the lighting leave no shadows.
    [[nodiscard]] std::optional<systems::Cascades> plan_shadows(const systems::View& view,
                                                                const Lighting& lighting) const;
    void draw(const Picture& picture);
    /// Copies the last picture to the window.
    void present();
    [[nodiscard]] Image read_pixels() const;

    /// Drops what was uploaded for the scene's objects.
    void forget_scene();
    gl::PassTimer& timer() { return timer_; }
    Shaders& shaders() { return shaders_; }
    [[nodiscard]] const Settings& settings() const { return settings_; }

private:
    struct Targets {
        Size size;
        gl::Object appearances, hdr, depth, shown;
        gl::Object mesh_framebuffer, scene_framebuffer, shown_framebuffer;
        std::optional<PostPasses> post;
    };

    void prepare(const Picture& picture);
    void draw_shadows(const Picture& picture);
    void draw_meshes(const Picture& picture);
    void light();
    void draw_scene(const Picture& picture);

    gl::Api& gl_;
    Settings settings_;
    gl::PassTimer timer_;
    Shaders shaders_;
    FrameUniforms uniforms_;
    Surroundings surroundings_;
    int shadow_side_;
    std::optional<ShadowMaps> shadows_;
    std::optional<MeshPass> meshes_;
    std::optional<LayerLists> layers_;
    DrawingPass drawings_;
    CanvasPass canvas_;
    Targets targets_;
    std::string defines_;  ///< What this frame has.
    bool has_objects_ = false;
};

}  // namespace heddle::render

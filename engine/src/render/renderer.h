#pragma once

#include <heddle/tunables.h>

#include "gl/pass_timer.h"
#include "render/canvas_pass.h"
#include "render/drawing_pass.h"
#include "render/mesh_pass.h"
#include "systems/particles.h"
#include "systems/view.h"

namespace heddle::render {

/// What one frame shows.
struct Picture {
    const systems::View& view;
    const Lighting& lighting;
    const systems::Objects* objects;  ///< Null if there are none.
    const std::vector<systems::PointCloud>& clouds;
    std::span<const systems::Drawing> drawings;
    const Canvas& canvas;
};

/// The GL passes of a frame: meshes, sky and points in linear HDR with reversed depth, then tone mapping and layers.
class Renderer : core::Pinned {
public:
    Renderer(gl::Api& gl, core::Profiler& profiler, Tunables& tunables, core::Workspace& workspace,
             const core::Log& log);

    /// Allocates the targets if the size has changed. On failure they stay as they were.
    void resize(Size size);
    void draw(const Picture& picture);
    /// Copies the last picture to the window.
    void present();
    [[nodiscard]] Image read_pixels() const;

    /// Drops what was uploaded for the scene's objects.
    void forget_scene() { meshes_.reset(); }
    gl::PassTimer& timer() { return timer_; }
    Shaders& shaders() { return shaders_; }

private:
    struct Targets {
        Size size;
        gl::Object hdr, depth, shown;
        gl::Object scene_framebuffer, shown_framebuffer;
    };

    void upload_uniforms(const Picture& picture);
    void draw_meshes(const Picture& picture);
    void run_per_pixel(const char* shader, const gl::Object& source, const gl::Object& target, GLenum target_format);

    gl::Api& gl_;
    const Tunable& exposure_;
    gl::PassTimer timer_;
    Shaders shaders_;
    std::optional<MeshPass> meshes_;
    DrawingPass drawings_;
    CanvasPass canvas_;
    gl::Object uniforms_;
    Targets targets_;
};

}  // namespace heddle::render

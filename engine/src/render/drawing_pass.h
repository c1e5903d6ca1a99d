#pragma once

#include <span>

#include "render/shaders.h"
#include "systems/drawing.h"
#include "systems/particles.h"

namespace heddle::render {

/// Draws buffers just as kernels wrote them.
class DrawingPass {
public:
    DrawingPass(gl::Api& gl, Shaders& shaders);

    /// Each draws those of its kind.
    void draw_meshes(std::span<const systems::Drawing> drawings);
    void draw_shadows(std::span<const systems::Drawing> drawings, unsigned cascade);
    void draw_glowing(const std::vector<systems::PointCloud>& clouds, std::span<const systems::Drawing> drawings);
    /// Over everything else.
    void draw_outlines(const interop::Storage& ends);
    /// Over the finished picture, so that their colours are shown as given.
    void draw_images(std::span<const systems::Drawing> drawings, const gl::Object& picture, Size size);

private:
    void draw_triangles(const systems::Drawing& mesh);
    void draw_glowing(GLenum primitive, const interop::Storage& points, const PointLook& look);
    void view(GLuint unit, GLenum format, const interop::Storage& buffer);

    gl::Api& gl_;
    Shaders& shaders_;
    gl::Object point_array_;
    gl::Object mesh_array_;
    std::array<gl::Object, 2> views_;
};

}  // namespace heddle::render

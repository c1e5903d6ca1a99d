#pragma once

#include <fmt/core.h>
#include <heddle/error.h>
#include <heddle/written_mesh.h>

#include "interop/pool.h"
#include "scene/drawable.h"
#include "scene/shadow_view.h"

namespace heddle::scene {

/// A dynamic mesh: kernels write its vertices, and perhaps its indices, and it is drawn into the G-buffer and the
/// shadow maps. The vertex shader clamps each index, so a wrong one is safe.
class MeshDrawable final : public Drawable {
public:
    using Storage = std::shared_ptr<interop::Storage>;

    /// GL's names for a colour map, and for each vertex's level in it.
    struct Levels {
        GLuint levels = 0, table = 0;
        bool is_lit = false;
    };

    /// With no `indices`, each three vertices are a triangle. `colors` may be null. `look` is read in each frame.
    MeshDrawable(Storage vertices, Storage indices, Storage colors, std::shared_ptr<const MeshLook> look)
        : vertices_(std::move(vertices)),
          indices_(std::move(indices)),
          colors_(std::move(colors)),
          look_(std::move(look)) {}
    /// Makes the buffers for `Engine::add_mesh`, and the handle to them.
    static std::pair<std::unique_ptr<MeshDrawable>, WrittenMesh> make(interop::BufferManager& buffers,
                                                                      const MeshOptions& options) {
        const std::string name = fmt::format("a mesh of {} vertices", options.vertex_count);
        if (options.vertex_count == 0 || options.triangle_count == 0)
            throw Error(Blame::input, "add a mesh", "`vertex_count` and `triangle_count` must be above zero");
        buffers.require_room(0,
                             static_cast<double>(options.vertex_count) * sizeof(Vertex) * (options.has_colors ? 2 : 1) +
                                 static_cast<double>(options.triangle_count) * sizeof(uint3),
                             name);
        const auto look = std::make_shared<MeshLook>(options.look);
        const interop::Role role = interop::Role::to_gl;
        const interop::Pool<Vertex> vertices(buffers, name, role, options.vertex_count);
        const interop::Pool<uint3> triangles(buffers, "triangles of " + name, role, options.triangle_count);
        Buffer<float4> colors;
        if (options.has_colors)
            colors = interop::Pool<float4>(buffers, "colours of " + name, role, options.vertex_count).buffer();
        const WrittenMesh handle(vertices.buffer(), triangles.buffer(), colors, look);
        return {std::make_unique<MeshDrawable>(handle.vertices().bytes().state, handle.triangles().bytes().state,
                                               handle.colors().bytes().state, look),
                handle};
    }

    [[nodiscard]] bool is(const WrittenMesh& handle) const { return look_.get() == &handle.look(); }
    [[nodiscard]] bool is_drawn_in(Stage stage) const override {
        return stage == Stage::gbuffer || (stage == Stage::shadow_maps && look_->casts_shadow);
    }
    void draw(gl::PassContext& context, Stage stage, const View& view, Pictures /*pictures*/) const override {
        gl::Api& gl = context.gl;
        const std::shared_ptr<const Levels> mapped = levels.lock();
        context.use("written_mesh.glsl", {},
                    stage == Stage::shadow_maps ? "#define FOR_SHADOW\n"
                    : mapped                    ? "#define HAS_LEVELS\n"
                                                : "");
        if (stage == Stage::shadow_maps) {
            set_shadow_view(context, view);
        } else if (mapped) {
            gl.Uniform2f(1, look_->metallic, look_->roughness);
            gl.Uniform1i(2, mapped->is_lit ? 1 : 0);
            context.bind_buffer(gl::slot::drawable_colors_unit, GL_R16I, mapped->levels);
            context.bind_buffer(gl::slot::color_map_unit, GL_RGBA32F, mapped->table);
        } else {
            gl.Uniform3f(0, look_->color.x, look_->color.y, look_->color.z);
            gl.Uniform2f(1, look_->metallic, look_->roughness);
            gl.Uniform1i(2, colors_ ? 1 : 0);
            context.bind_buffer(gl::slot::drawable_colors_unit, GL_RGBA32F, (colors_ ? colors_ : vertices_)->gl_name());
        }
        gl.Uniform1i(3, static_cast<GLint>(vertex_count()));
        context.bind_buffer(gl::slot::drawable_unit, GL_RGBA32UI, vertices_->gl_name());
        context.draw(GL_TRIANGLES, static_cast<GLsizei>(3 * triangle_count()), indices_ ? indices_->gl_name() : 0);
    }

    [[nodiscard]] std::size_t vertex_count() const { return vertices_->used_bytes / sizeof(Vertex); }
    [[nodiscard]] std::size_t triangle_count() const override {
        return indices_ ? indices_->used_bytes / sizeof(uint3) : vertex_count() / 3;
    }

    std::weak_ptr<const Levels> levels;  ///< While they exist, they colour it.

private:
    Storage vertices_, indices_, colors_;
    std::shared_ptr<const MeshLook> look_;
};

}  // namespace heddle::scene

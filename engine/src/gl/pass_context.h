#pragma once

#include <map>

#include "gl/bindings.h"
#include "gl/shaders.h"

namespace heddle::gl {

/// What every pass draws with: the GL functions, the shader programs, and the calls that bind a pass's inputs to the
/// slots of shaders/include/bindings.glsl. A pass binds all that it reads, and relies on no other pass's bindings.
class PassContext : core::NonCopyable {
public:
    PassContext(Api& api, core::Workspace& workspace, const core::Log& given_log, std::string common_defines)
        : gl(api),
          log(given_log),
          shaders(api, workspace, log, std::move(common_defines)),
          no_attributes_(make_vertex_array(api)) {}

    /// Makes a file of shaders/passes current (see Shaders::use), and binds the frame's uniforms.
    void use(const char* file, std::string_view defines = {}, std::string_view variant = {},
             std::span<const os::Path> inserted = {}) {
        shaders.use(file, defines, variant, inserted);
        gl.BindBufferBase(GL_UNIFORM_BUFFER, slot::frame_block, frame_uniforms.get());
    }

    void bind_texture(GLuint unit, const Object& texture) const { gl.BindTextureUnit(unit, texture.get()); }
    void bind_storage(GLuint block, GLuint buffer) const { gl.BindBufferBase(GL_SHADER_STORAGE_BUFFER, block, buffer); }
    /// As a buffer texture. Those reach 2 GiB, where llvmpipe's storage blocks stop at 128 MiB.
    void bind_buffer(GLuint unit, GLenum format, GLuint buffer) {
        Object& view = views_[{unit, format}];
        if (!view) view = make_buffer_texture(gl);
        gl.TextureBuffer(view.get(), format, buffer);
        bind_texture(unit, view);
    }
    /// A buffer's memory is not freed while a buffer texture or a vertex array refers to it.
    void release_buffers() {
        views_.clear();
        gl.VertexArrayElementBuffer(no_attributes_.get(), 0);
    }

    /// Draws with no vertex attributes: the shader fetches by gl_VertexID.
    void draw(GLenum mode, GLsizei count, GLuint index_buffer = 0) const {
        gl.VertexArrayElementBuffer(no_attributes_.get(), index_buffer);
        gl.BindVertexArray(no_attributes_.get());
        index_buffer != 0 ? gl.DrawElements(mode, count, GL_UNSIGNED_INT, nullptr) : gl.DrawArrays(mode, 0, count);
    }
    /// The same for triangles, by the DrawArraysIndirectCommand at that place.
    void draw_indirect(GLuint buffer, std::size_t offset_bytes) const {
        gl.BindVertexArray(no_attributes_.get());
        gl.BindBuffer(GL_DRAW_INDIRECT_BUFFER, buffer);
        gl.DrawArraysIndirect(GL_TRIANGLES, as_offset(offset_bytes));
    }
    void draw_full_screen() const { draw(GL_TRIANGLES, 3); }
    /// Runs the current compute shader for each pixel, with one level of `target` as its image.
    void fill(const Object& target, GLenum access, GLenum format, Size size, int level = 0) const {
        gl.BindImageTexture(slot::target_image, target.get(), level, GL_TRUE, 0, access, format);
        dispatch_per_pixel(gl, size);
    }

    Api& gl;
    const core::Log& log;
    Shaders shaders;
    Object frame_uniforms;  ///< See render/frame_uniforms.h.
    Object lights;          ///< See render/passes/light_list.h.

private:
    Object no_attributes_;
    std::map<std::pair<GLuint, GLenum>, Object> views_;  ///< By unit and format.
};

}  // namespace heddle::gl

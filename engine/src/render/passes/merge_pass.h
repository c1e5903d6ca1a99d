#pragma once

#include "gl/pass_context.h"
#include "render/targets.h"

namespace heddle::render {

/// Depth-tests what a kernel drew into the G-buffer and the depth buffer. See shaders/include/merge.glsl.
class MergePass {
public:
    explicit MergePass(gl::PassContext& context) : context_(context) {}

    /// `words` is a buffer of 64 bits for each pixel, which the shader in `file` decodes.
    void merge(const char* file, GLuint words, const Targets& targets) {
        const auto [width, height] = targets.size;
        const std::size_t size_bytes = sizeof(float) * pixels_in(targets.room);
        if (size_bytes != size_bytes_) depths_ = gl::make_buffer(gl_, "merged depths", size_bytes, nullptr, 0);
        size_bytes_ = size_bytes;
        context_.use(file);
        context_.bind_buffer(gl::slot::kernel_pixels_unit, GL_RG32UI, words);
        context_.bind_texture(gl::slot::depth_unit, targets.depth);
        context_.bind_storage(gl::slot::output_block, depths_.get());
        context_.fill(targets.gbuffer, GL_WRITE_ONLY, GL_RGBA32UI, targets.size);
        gl_.MemoryBarrier(GL_PIXEL_BUFFER_BARRIER_BIT);
        gl_.BindBuffer(GL_PIXEL_UNPACK_BUFFER, depths_.get());
        gl_.TextureSubImage2D(targets.depth.get(), 0, 0, 0, width, height, GL_DEPTH_COMPONENT, GL_FLOAT, nullptr);
        gl_.BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    }

private:
    gl::PassContext& context_;
    gl::Api& gl_ = context_.gl;
    gl::Object depths_;
    std::size_t size_bytes_ = 0;
};

}  // namespace heddle::render

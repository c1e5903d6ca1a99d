#pragma once

#include "gl/pass_context.h"
#include "render/targets.h"

namespace heddle::render {

/// Screen-space ambient occlusion (SSAO), as a compute pass at half resolution. Deferred lighting filters the result.
class AmbientOcclusion {
public:
    AmbientOcclusion(gl::PassContext& context, Size room)
        : context_(context), visibilities_(gl::make_texture(context.gl, "ambient occlusion", GL_R32UI, half_of(room))) {
        gl::use_nearest(context.gl, visibilities_);
    }

    void run(const Targets& targets, float radius, float strength) {
        context_.use("ambient_occlusion.glsl");
        context_.gl.Uniform2f(0, radius, strength);
        context_.bind_texture(gl::slot::gbuffer_unit, targets.gbuffer);
        context_.bind_texture(gl::slot::depth_unit, targets.depth());
        context_.fill(visibilities_, GL_WRITE_ONLY, GL_R32UI, half_of(targets.size));
    }

    void bind() const { context_.bind_texture(gl::slot::source_unit, visibilities_); }

private:
    static Size half_of(Size size) { return {(size.width + 1) / 2, (size.height + 1) / 2}; }

    gl::PassContext& context_;
    gl::Object visibilities_;
};

}  // namespace heddle::render

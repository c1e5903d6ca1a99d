#pragma once

#include "gl/pass_context.h"
#include "scene/view.h"

namespace heddle::scene {

/// Gives the current shader, which includes shaders/include/shadow_view.glsl, the view to draw.
inline void set_shadow_view(gl::PassContext& context, const View& view) {
    context.gl.UniformMatrix4fv(8, 1, GL_FALSE, &view.to_clip[0].x);
    context.gl.Uniform1i(9, view.light);
    context.bind_storage(gl::slot::lights_block, context.lights.get());
}

}  // namespace heddle::scene

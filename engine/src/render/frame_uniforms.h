#pragma once

#include "gl/pass_context.h"
#include "scene/lights.h"
#include "visibility/cascades.h"

namespace heddle::render {

/// The values that a user's own shaders can read.
struct CustomUniforms {
    std::array<float4, 4> values = {};
    double seconds = 0;
};

/// Fills the uniform block of shaders/include/frame.glsl: the camera, the sky, the cascades and the lights. It
/// comes after the main phase, since a compute shader then moves the lights that are attached to objects.
void upload_frame_uniforms(gl::PassContext& context, const scene::CameraView& view, const Lighting& lighting,
                           const scene::Lights& added, const std::optional<visibility::Cascades>& cascades,
                           float exposure, const CustomUniforms& custom);

}  // namespace heddle::render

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

/// Fills the uniform block of shaders/include/frame.glsl: the camera, the sky, the cascades and the count of lights.
void upload_frame_uniforms(gl::PassContext& context, const scene::CameraView& view, const Lighting& lighting,
                           std::span<const scene::FrameLight> lights,
                           const std::optional<visibility::Cascades>& cascades, float exposure,
                           const CustomUniforms& custom, std::optional<uchar4> background);

}  // namespace heddle::render

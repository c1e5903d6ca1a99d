#pragma once

#include "gl/pass_context.h"
#include "scene/lights.h"

namespace heddle::render {

/// The frame's punctual lights (shaders/include/lights.glsl), and the masks that clustered culling makes of them
/// (shaders/include/light_clusters.glsl).
class LightList {
public:
    explicit LightList(gl::PassContext& context) : context_(context) {}

    /// After the frame's uniforms and its main phase, since a compute shader moves the lights that are attached to
    /// objects.
    void upload(std::span<const scene::FrameLight> lights, float3 eye, float white);
    void cull();
    void bind() const;

private:
    gl::PassContext& context_;
    gl::Api& gl_ = context_.gl;
    gl::Object masks_;
    std::size_t count_ = 0, capacity_ = 0;
};

}  // namespace heddle::render

#include "render/frame_uniforms.h"

#include <cmath>
#include <numbers>

namespace heddle::render {
namespace {

struct ShaderLight {
    float3 from_eye;
    float inverse_range;
    float3 intensity;
    float cone_scale;
    float3 direction;
    float cone_offset;
};

/// `FrameUniforms` in shaders/include/frame.glsl, in the std140 layout.
struct Block {
    float3 eye;
    float is_orthographic;
    float3 right;
    float slope_x;
    float3 up;
    float slope_y;
    float3 forward;
    float exposure;
    float3 towards_sun;
    float fog_per_metre;
    float4 sun, zenith, horizon, ground;
    float2 size, depth;
    std::array<Transform, 3> to_cascades = {};
    std::array<float, 4> cascade_ends = {}, cascade_texels = {};
    float floor_above_eye = 0, floor_opacity = 0;
    unsigned directional_count = 0, light_count = 0;
    std::array<float4, 4> values = {};
    float seconds = 0;
    alignas(16) std::array<ShaderLight, Lighting::max_lights> lights = {};
};
static_assert(offsetof(Block, sun) == 80 && offsetof(Block, to_cascades) == 160 && offsetof(Block, lights) == 432 &&
              sizeof(ShaderLight) == 48);

ShaderLight to_shader(Light light, float3 eye, float white) {
    light.intensity /= white;
    const float3 direction = normalize(light.direction);
    if (light.kind == Light::Kind::directional) return {-direction, 0, light.intensity, 0, {}, 1};
    ShaderLight result{light.position - eye, light.range > 0 ? 1 / light.range : 0, light.intensity, 0, direction, 1};
    if (light.kind == Light::Kind::spot) {
        result.cone_scale = 1 / std::max(std::cos(light.inner_radians) - std::cos(light.outer_radians), 1e-3F);
        result.cone_offset = -std::cos(light.outer_radians) * result.cone_scale;
    }
    return result;
}

}  // namespace

void upload_frame_uniforms(gl::PassContext& context, const scene::CameraView& view, const Lighting& lighting,
                           const scene::Lights& added, const std::optional<visibility::Cascades>& cascades,
                           float exposure, const CustomUniforms& custom) {
    Block block{view.eye,
                view.is_orthographic ? 1.0F : 0.0F,
                view.right,
                view.slope.x,
                view.up,
                view.slope.y,
                view.forward,
                exposure * lighting.white,
                normalize(lighting.towards_sun),
                lighting.fog_per_metre,
                with_w(lighting.sun / lighting.white, 0),
                with_w(lighting.zenith, 0),
                with_w(lighting.horizon, 0),
                with_w(lighting.ground, 0),
                {static_cast<float>(view.size.width), static_cast<float>(view.size.height)},
                view.depth_scales()};
    for (std::size_t i = 0; cascades && i < cascades->size(); ++i) {
        const std::array<float4, 4>& rows = (*cascades)[i].view.to_clip;
        block.to_cascades[i] = {rows[0], rows[1], rows[2]};
        block.cascade_ends[i] = (*cascades)[i].end_distance;
        block.cascade_texels[i] = (*cascades)[i].texel_size;
    }
    block.floor_above_eye = lighting.shadow_floor.value_or(0) - view.eye.y;
    block.values = custom.values;
    // A float soon loses precision, so the time wraps. At a multiple of 2 pi, sin(n * seconds) has no jump for whole n.
    block.seconds = static_cast<float>(std::fmod(custom.seconds, 2000 * std::numbers::pi));
    block.floor_opacity = lighting.shadow_floor ? 1 : 0;
    std::array<int, Lighting::max_lights> anchors{};
    const scene::Anchor* any_anchor = nullptr;
    for (const bool directional : {true, false}) {
        const auto add = [&](const Light& light, const scene::Anchor* anchor) {
            if ((light.kind == Light::Kind::directional) != directional || block.light_count == anchors.size()) return;
            anchors[block.light_count] = anchor != nullptr ? static_cast<int>(anchor->index()) : -1;
            block.lights[block.light_count++] =
                to_shader(light, anchor != nullptr ? float3{} : view.eye, lighting.white);
            if (anchor != nullptr) any_anchor = anchor;
        };
        for (const auto& each : added) add(each->light, each->anchor.get());
        for (const Light& light : lighting.lights) add(light, nullptr);
        if (directional) block.directional_count = block.light_count;
    }
    if (!context.frame_uniforms) context.frame_uniforms = gl::make_buffer(context.gl, "frame uniforms", sizeof(Block));
    context.gl.NamedBufferSubData(
        context.frame_uniforms.get(), 0,
        static_cast<GLsizeiptr>(offsetof(Block, lights) + block.light_count * sizeof(ShaderLight)), &block);
    if (any_anchor == nullptr) return;

    context.use("attach_lights.glsl");
    context.gl.Uniform3f(0, view.eye.x, view.eye.y, view.eye.z);
    context.gl.Uniform2i(1, static_cast<GLint>(block.directional_count), static_cast<GLint>(block.light_count));
    context.gl.Uniform4iv(2, anchors.size() / 4, anchors.data());
    context.bind_buffer(gl::slot::transforms_unit, GL_RGBA32F, any_anchor->pool().gl_name());
    context.bind_storage(gl::slot::output_block, context.frame_uniforms.get());
    context.gl.DispatchCompute(1, 1, 1);
    context.gl.MemoryBarrier(GL_UNIFORM_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
}

}  // namespace heddle::render

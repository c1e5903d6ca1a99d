#include "render/frame_uniforms.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/srgb.h"

namespace heddle::render {
namespace {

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
    float near_distance = 0;
    float2 jitter = {};
    float4 background = {0, 0, 0, -1};
};
static_assert(offsetof(Block, sun) == 80 && offsetof(Block, to_cascades) == 160 && sizeof(Block) == 448);

}  // namespace

void upload_frame_uniforms(gl::PassContext& context, const scene::CameraView& view, const Lighting& lighting,
                           std::span<const scene::FrameLight> lights,
                           const std::optional<visibility::Cascades>& cascades, float exposure,
                           const CustomUniforms& custom, std::optional<uchar4> background) {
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
    block.jitter = view.jitter;
    if (background) block.background = background->w > 0 ? with_w(core::from_srgb(*background), 1) : float4{};
    block.near_distance = view.near_distance;
    block.light_count = static_cast<unsigned>(lights.size());
    block.directional_count = static_cast<unsigned>(std::ranges::count(
        lights, Light::Kind::directional, [](const scene::FrameLight& each) { return each.light.kind; }));
    if (!context.frame_uniforms) context.frame_uniforms = gl::make_buffer(context.gl, "frame uniforms", sizeof(Block));
    context.gl.NamedBufferSubData(context.frame_uniforms.get(), 0, sizeof(Block), &block);
}

}  // namespace heddle::render

#include "visibility/cascades.h"

#include <cmath>

namespace heddle::visibility {
namespace {

/// Where each cascade ends, as a fraction of the shadow distance.
constexpr std::array<float, 3> split_fractions{0.13F, 0.38F, 1};
/// A cascade takes over from the one before within that one's last tenth; see shaders/include/shadow.glsl.
constexpr float overlap = 0.9F;
/// How many texels beyond a slice its shading can read, because of the filter's radius and the normal offset.
constexpr float margin_texels = 6;

double exact_dot(float3 a, float3 b) {
    return 1.0 * a.x * b.x + 1.0 * a.y * b.y + 1.0 * a.z * b.z;
}

Cascade fit_cascade(const scene::CameraView& view, float3 towards_sun, float from, float to, float side, int layer) {
    // The smallest sphere around the slice has its centre on the camera's axis.
    const float near_reach = length(view.half_size_at(from)), far_reach = length(view.half_size_at(to));
    const float ahead =
        std::min((from + to) / 2 + (far_reach - near_reach) * (far_reach + near_reach) / (2 * (to - from)), to);
    const float radius = std::hypot(to - ahead, far_reach) * side / (side - 2 * margin_texels - 2),
                texel = 2 * radius / side;

    const float3 across =
        normalize(cross(std::abs(towards_sun.y) < 0.99F ? float3{0, 1, 0} : float3{1, 0, 0}, towards_sun));
    const std::array<float3, 3> axes{across, cross(towards_sun, across), towards_sun};
    std::array<float, 3> centre{}, low{3e38F, 3e38F, 3e38F},
        high{-3e38F, -3e38F, -3e38F};  // Along the axes, from the eye.
    for (std::size_t k = 0; k < 3; ++k) {
        const double eye = exact_dot(axes[k], view.eye);
        centre[k] = static_cast<float>(std::round((eye + dot(axes[k], view.forward) * ahead) / texel) * texel - eye);
        for (const float depth : {from, to}) {
            const float2 half = view.half_size_at(depth);
            const float middle = dot(axes[k], view.forward) * depth;
            const float reach = std::abs(dot(axes[k], view.right)) * half.x + std::abs(dot(axes[k], view.up)) * half.y +
                                margin_texels * texel;
            low[k] = std::min(low[k], middle - reach);
            high[k] = std::max(high[k], middle + reach);
        }
    }
    const auto above = [&](std::size_t k) { return with_w(axes[k], -dot(axes[k], view.eye) - low[k]); };
    const auto below = [&](std::size_t k) { return with_w(-axes[k], dot(axes[k], view.eye) + high[k]); };
    const auto row = [&](std::size_t k) { return with_w(axes[k], -centre[k]) / radius; };
    const auto to_uv = [&](const std::array<float, 3>& along, std::size_t k) {
        return clamp((along[k] - centre[k]) / (2 * radius) + 0.5F, 0.0F, 1.0F);
    };
    const kernels::Projection projection{.eye = view.eye,
                                         .forward = -towards_sun,
                                         .right = axes[0] / texel,
                                         .up = axes[1] / texel,
                                         .pixels_per_metre = 1 / texel,
                                         .depth = {-0.5F / radius, 0.5F - 0.5F * centre[2] / radius},
                                         .centre = float2{-centre[0], -centre[1]} / texel + side / 2,
                                         .near_distance = -3e38F,
                                         .far_distance = 3e38F,
                                         .fog_per_metre = 0,
                                         .size = {static_cast<int>(side), static_cast<int>(side)},
                                         .is_orthographic = true,
                                         .is_lamp = false};
    // Depth clamping flattens casters in front of the sphere onto the near plane, so the frustum is open to the sun.
    return {{.frustum = {{above(0), below(0), above(1), below(1), above(2)}},
             .projection = projection,
             .target = layer,
             .min_radius = texel,
             .to_clip = {row(0), row(1), row(2) * 0.5F + float4{0, 0, 0, 0.5F}, {0, 0, 0, 1}},
             .used = {to_uv(low, 0), to_uv(low, 1), to_uv(high, 0), to_uv(high, 1)}},
            to,
            texel};
}

}  // namespace

Cascades place_cascades(const scene::CameraView& view, float3 towards_sun, float distance, int side) {
    Cascades cascades{};
    for (std::size_t i = 0; i < cascades.size(); ++i)
        cascades[i] = fit_cascade(view, towards_sun, i == 0 ? 0 : split_fractions[i - 1] * distance * overlap,
                                  split_fractions[i] * distance, static_cast<float>(side), static_cast<int>(i));
    return cascades;
}

}  // namespace heddle::visibility

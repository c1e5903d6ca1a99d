#pragma once

#include <heddle/scene.h>

#include <algorithm>
#include <cmath>

#include "scene/view.h"

namespace heddle::scene {

/// A camera's basis and projection for one size of picture. Its frustum, View and picking rays come from here.
struct CameraView {
    static constexpr float no_far_plane = 3e38F;

    /// Gives a usable view for any camera, even one that looks straight down or at itself.
    CameraView(const Camera& camera, Size picture)
        : eye(camera.eye),
          near_distance(std::max(camera.near_distance, 1e-12F)),
          size(picture),
          is_orthographic(camera.orthographic_height > 0) {
        forward = normalize(camera.target - camera.eye);
        if (!(dot(forward, forward) > 0)) forward = {0, 0, -1};
        for (const float3 upwards : {camera.up, float3{0, 0, forward.y < 0 ? -1.0F : 1.0F}, float3{0, 1, 0}}) {
            if (!(dot(right, right) > 0)) right = normalize(cross(forward, upwards));
        }
        up = cross(right, forward);
        const float rise =
            is_orthographic ? camera.orthographic_height / 2 : std::tan(clamp(camera.fov_radians, 1e-3F, 3.0F) / 2);
        const float shape = static_cast<float>(picture.width) / static_cast<float>(picture.height);
        slope = {rise * static_cast<float>(picture.width) / static_cast<float>(picture.height), rise};
        if (camera.aspect > shape && camera.aspect < 1e6F) slope *= camera.aspect / shape;
        const float far = is_orthographic           ? camera.orthographic_far
                          : camera.far_distance > 0 ? camera.far_distance
                                                    : no_far_plane;
        far_distance = std::min(std::max(far, 1.001F * near_distance), no_far_plane);
    }

    /// Half the frustum's width and height at that distance ahead.
    [[nodiscard]] float2 half_size_at(float ahead) const { return is_orthographic ? slope : slope * ahead; }

    /// Reversed Z: clip z is the distance ahead times x, plus y.
    [[nodiscard]] float2 depth_scales() const {
        const float range = far_distance - near_distance;
        if (is_orthographic) return {-1 / range, far_distance / range};
        return far_distance < no_far_plane ? float2{-near_distance / range, near_distance * (far_distance / range)}
                                           : float2{0, near_distance};
    }

    /// `pixel` is from the top left.
    [[nodiscard]] Ray ray_through(float2 pixel) const {
        const float3 aside = right * ((2 * pixel.x / static_cast<float>(size.width) - 1) * slope.x) +
                             up * ((1 - 2 * pixel.y / static_cast<float>(size.height)) * slope.y);
        return is_orthographic ? Ray{eye + aside, forward} : Ray{eye, normalize(forward + aside)};
    }

    /// The inverse of `ray_through`. None for a point that is not beyond the near plane.
    [[nodiscard]] std::optional<float2> to_screen(float3 position) const {
        const float3 offset = position - eye;
        const float ahead = dot(offset, forward);
        if (!(ahead >= near_distance)) return std::nullopt;
        const float2 across = float2{dot(offset, right), -dot(offset, up)} / half_size_at(ahead);
        return (across + 1.0F) * float2{static_cast<float>(size.width), static_cast<float>(size.height)} / 2;
    }

    /// A view whose frustum covers just that pixel, for picking.
    [[nodiscard]] CameraView of_pixel(float2 pixel) const {
        const Ray ray = ray_through(pixel);
        CameraView narrow = *this;
        narrow.eye = ray.start;
        narrow.forward = ray.direction;
        narrow.right = normalize(cross(ray.direction, up));
        narrow.up = cross(narrow.right, ray.direction);
        narrow.slope = float2{slope.y, slope.y} / static_cast<float>(size.height);
        narrow.near_distance /= dot(ray.direction, forward);
        narrow.far_distance = std::min(far_distance / dot(ray.direction, forward), no_far_plane);
        narrow.size = {1, 1};
        return narrow;
    }

    /// Linearises a value from the depth buffer.
    [[nodiscard]] float distance_ahead(float depth) const {
        const float2 scales = depth_scales();
        return is_orthographic ? (depth - scales.y) / scales.x : scales.y / (depth - scales.x);
    }

    [[nodiscard]] kernels::Frustum frustum() const {
        const auto side = [&](float3 inwards, float half) {
            const float3 normal = is_orthographic ? inwards : normalize(forward * half + inwards);
            return with_w(normal, (is_orthographic ? half : 0) - dot(normal, eye));
        };
        return {{side(right, slope.x), side(-right, slope.x), side(up, slope.y), side(-up, slope.y),
                 with_w(forward, -dot(forward, eye) - near_distance)}};
    }

    [[nodiscard]] kernels::Projection projection(float fog_per_metre = 0) const {
        const float2 pixels{static_cast<float>(size.width), static_cast<float>(size.height)};
        const float pixels_per_metre = pixels.y / (2 * slope.y);
        return {eye,
                forward,
                right * pixels_per_metre,
                up * pixels_per_metre,
                pixels_per_metre,
                depth_scales(),
                pixels / 2 + jitter,
                near_distance,
                far_distance,
                fog_per_metre,
                {size.width, size.height},
                is_orthographic,
                false};
    }

    [[nodiscard]] View view() const { return {frustum(), projection()}; }

    float3 eye, right{}, up{}, forward{};
    float2 slope{};   ///< The tangents of half the fields of view, or if it is orthographic, half its size.
    float2 jitter{};  ///< How far the picture is moved, in pixels, for one sample of a supersampled frame.
    float near_distance;
    float far_distance = 0;
    Size size;
    bool is_orthographic;
};

}  // namespace heddle::scene

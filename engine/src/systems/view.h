#pragma once

#include <heddle/scene.h>

#include "kernels/cull_args.h"

namespace heddle::systems {

/// A camera and a picture size, in the form that culling and drawing both start from.
struct View {
    /// Gives a usable view for any camera, even one that looks straight down or at itself.
    View(const Camera& camera, Size picture)
        : eye(camera.eye), near_distance(std::max(camera.near_distance, 1e-12F)), size(picture) {
        forward = normalize(camera.target - camera.eye);
        if (!(dot(forward, forward) > 0)) forward = {0, 0, -1};
        right = normalize(cross(forward, {0, 1, 0}));
        if (!(dot(right, right) > 0)) right = {1, 0, 0};
        up = cross(right, forward);
        const float rise = std::tan(clamp(camera.fov_radians, 1e-3F, 3.0F) / 2);
        slope = {rise * static_cast<float>(picture.width) / static_cast<float>(picture.height), rise};
    }

    [[nodiscard]] kernels::Frustum frustum() const {
        const auto through_eye = [&](float3 inwards) {
            const float3 normal = normalize(inwards);
            return with_w(normal, -dot(normal, eye));
        };
        return {{through_eye(forward * slope.x + right), through_eye(forward * slope.x - right),
                 through_eye(forward * slope.y + up), through_eye(forward * slope.y - up),
                 through_eye(forward) - float4{0, 0, 0, near_distance}}};
    }

    /// A frustum that holds everything.
    static kernels::Frustum everything() {
        constexpr float4 far_away{0, 0, 0, 3e38F};
        return {{far_away, far_away, far_away, far_away, far_away}};
    }

    float3 eye, right{}, up{}, forward{};
    float2 slope{};  ///< The tangents of half the fields of view.
    float near_distance;
    Size size;
};

}  // namespace heddle::systems

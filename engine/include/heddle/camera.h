// Plain data, in metres and radians. The engine reads its own Camera in `step`: change that on its thread.
#pragma once

#include <heddle/vector_types.h>

namespace heddle {

/// A look-at camera, which the mouse and keys move unless `control` is `none`.
struct Camera {
    enum class Control { orbit, fly, none };

    float3 eye = {0, 3, 12};
    float3 target = {0, 1, 0};
    float fov_radians = 0.85F;  ///< The vertical field of view.
    float near_distance = 0.05F;
    Control control = Control::orbit;
    float3 up = {0, 1, 0};
    float orthographic_height = 0;  ///< If above zero, the projection is orthographic and shows this height.
    float orthographic_far = 1000;
    float far_distance = 0;  ///< In perspective: if above zero, nothing farther ahead is drawn.
    /// If above zero, the width over the height that must be in view. A narrower picture then shows more above and
    /// below.
    float aspect = 0;
};

struct Ray {
    float3 start;
    float3 direction;  ///< A unit vector.
};

}  // namespace heddle

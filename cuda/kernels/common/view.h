// The table of views that kernels read: the camera's view first, and then any number of shadow views.
#pragma once

#include <heddle/span.h>
#include <heddle/transform.h>

namespace heddle::kernels {

/// A perspective or orthographic projection, as in shaders/include/frame.glsl. Pixels count from the bottom left.
struct Projection {
    float3 eye, forward;
    float3 right, up;        ///< Their length is `pixels_per_metre`.
    float pixels_per_metre;  ///< At a distance of one metre, or at any if it is orthographic.
    float2 depth;            ///< Clip z is the distance ahead times x, plus y.
    float2 centre;           ///< The pixel that is straight ahead.
    float near_distance, far_distance;
    float fog_per_metre;
    int2 size;
    bool is_orthographic;
    bool is_lamp;  ///< Whether it is from a point or spot light.
};

/// The depth buffer's value for a point at view-space distance `ahead`. It is reversed Z, so nearer is larger.
HEDDLE_FN float depth_at(const Projection& projection, float ahead) {
    return projection.is_orthographic ? ahead * projection.depth.x + projection.depth.y
                                      : projection.depth.x + projection.depth.y / ahead;
}

/// The inverse of `depth_at`.
HEDDLE_FN float distance_at(const Projection& projection, float depth) {
    return projection.is_orthographic ? (depth - projection.depth.y) / projection.depth.x
                                      : projection.depth.y / (depth - projection.depth.x);
}

/// A view frustum, for culling: four sides, and a near plane or, for a light, a far one.
struct Frustum {
    float4 planes[5];  ///< Unit normals that point inwards, and offsets.
};

/// The sphere-frustum test. A sphere that is NaN fails every comparison, and so is culled.
HEDDLE_FN bool intersects(const Frustum& frustum, float4 sphere) {
    bool inside = true;
    for (const float4& plane : frustum.planes) inside &= dot(xyz(plane), xyz(sphere)) + plane.w >= -sphere.w;
    return inside;
}

HEDDLE_FN void translate(Frustum& frustum, float3 by) {
    for (float4& plane : frustum.planes) plane.w -= dot(xyz(plane), by);
}

/// A Hi-Z pyramid holds the farthest depth in each tile of 4 pixels a side, then of 16, 64, 256 and 1024.
inline constexpr unsigned pyramid_levels = 5;

HEDDLE_FN constexpr int tile_of(int pixel, unsigned level) {
    return pixel >> (2 * level + 2);
}
HEDDLE_FN constexpr int2 tiles_in(int2 size, unsigned level) {
    return {tile_of(size.x - 1, level) + 1, tile_of(size.y - 1, level) + 1};
}

/// One view as culling sees it: its frustum, its thresholds, and its part of the Hi-Z pyramids.
struct CullView {  // NOLINT(clang-analyzer-optin.performance.Padding): there are few
    Frustum frustum;
    Projection projection;
    float error_pixels;  ///< The screen-space error that a LOD may have. Below zero for full detail.
    float min_radius;    ///< A smaller object would cast less than a texel of shadow.
    bool has_earlier;
    Projection earlier;                   ///< The last frame's projection, valid if `has_earlier`.
    unsigned first_tile[pyramid_levels];  ///< By level: where this view's tiles start, in either pyramid.
};

/// The views of one pass of two-pass occlusion culling. The early pass draws what the last frame's Hi-Z pyramid,
/// `earlier_depths`, does not hide. The late pass tests the rest against `depths`, built from what the early one drew.
struct CullViews {
    Span<const CullView> all;  ///< The camera's, and then any number of shadow views.
    bool culls;
    bool is_late;
    Span<const float> earlier_depths, depths;
};

}  // namespace heddle::kernels

// The Hi-Z occlusion test and the small-feature test, for districts, objects and meshlets. Both are conservative.
#pragma once

#include <heddle/kernel.cuh>

#include "../common/view.h"

namespace heddle::kernels {

/// A bounding volume: an axis-aligned box, grown by a radius. A sphere has a `half_size` of zero.
struct Bounds {
    float3 centre, half_size;
    float radius;

    /// Returns its half-extent along a vector whose length is `size`.
    [[nodiscard]] __device__ float reach(float3 along, float size = 1) const {
        return dot(float3{fabsf(along.x), fabsf(along.y), fabsf(along.z)}, half_size) + radius * size;
    }
};

__device__ inline Bounds bounds_of(float4 sphere) {
    return {xyz(sphere), {}, sphere.w};
}

/// The screen-space rectangle of some bounds, and their nearest depth, which is huge if they reach the near plane.
struct Footprint {
    float2 low, high;
    float depth;
};

__device__ inline Footprint project_bounds(const Projection& projection, Bounds bounds) {
    const float3 offset = bounds.centre - projection.eye;
    const float ahead = dot(offset, projection.forward);
    // The margin exceeds a vertex's rounding error, which grows with its distance from the eye and from the origin.
    bounds.radius += 1e-5F * fabsf(ahead) + 5e-7F * Bounds{{}, {1, 1, 1}, 0}.reach(bounds.centre);
    const float nearest = ahead - bounds.reach(projection.forward), farthest = ahead + bounds.reach(projection.forward);
    if (!(nearest > projection.near_distance)) return {{-3e38F, -3e38F}, {3e38F, 3e38F}, 3e38F};
    const float max_scale = projection.is_orthographic ? 1 : 1 / nearest,
                min_scale = projection.is_orthographic ? 1 : 1 / farthest;
    const float2 middle{dot(offset, projection.right), dot(offset, projection.up)};
    const float2 half{bounds.reach(projection.right, projection.pixels_per_metre),
                      bounds.reach(projection.up, projection.pixels_per_metre)};
    const auto outwards = [&](float pixels) { return pixels * (pixels > 0 ? max_scale : min_scale); };
    return {projection.centre - float2{outwards(half.x - middle.x), outwards(half.y - middle.y)},
            projection.centre + float2{outwards(half.x + middle.x), outwards(half.y + middle.y)},
            // This bias covers the rounding of a shadow map's 16 bits.
            depth_at(projection, nearest) + (projection.is_orthographic ? 0x1p-15F : 0)};
}

/// The small-feature test: true if no pixel centre is covered. Snapping moves a corner by up to 1/512 of a pixel.
__device__ inline bool falls_between_pixels(const Footprint& f) {
    return ceilf(f.low.x - 0.51F) > f.high.x - 0.49F || ceilf(f.low.y - 0.51F) > f.high.y - 0.49F;
}

/// The Hi-Z test: true if every tile under `f` is nearer than it, at the finest level where it is about `span` tiles.
__device__ inline bool is_occluded(Span<const float> pyramid, const CullView& cull_view, const Footprint& f, int span) {
    const int2 size = cull_view.projection.size;
    const float2 last{static_cast<float>(size.x - 1), static_cast<float>(size.y - 1)};
    if (!(f.depth < 1 && f.high.x > 0 && f.high.y > 0 && f.low.x < last.x + 1 && f.low.y < last.y + 1)) return false;
    // One more pixel on each side allows for the width of lines.
    const int2 low{static_cast<int>(fmaxf(f.low.x - 1, 0)), static_cast<int>(fmaxf(f.low.y - 1, 0))};
    const int2 high{static_cast<int>(fminf(f.high.x + 1, last.x)), static_cast<int>(fminf(f.high.y + 1, last.y))};
    unsigned level = 0;
    while (level + 1 < pyramid_levels && tile_of(max(high.x - low.x, high.y - low.y), level) >= span) ++level;
    const int first = static_cast<int>(cull_view.first_tile[level]), columns = tiles_in(size, level).x;
    // Rows go from the top, where the sky is likeliest to end the test early.
    for (int y = tile_of(high.y, level); y >= tile_of(low.y, level); --y) {
        float farthest = 1;
        for (int x = tile_of(low.x, level); x <= tile_of(high.x, level); ++x)
            farthest = fminf(farthest, pyramid[first + y * columns + x]);
        if (farthest <= f.depth) return false;
    }
    return true;
}

/// Tests against the last frame's pyramid. The result only decides whether the early or the late pass handles it.
__device__ inline bool was_hidden(const CullViews& views, const CullView& view, const Bounds& bounds, int span = 5) {
    return view.has_earlier && is_occluded(views.earlier_depths, view, project_bounds(view.earlier, bounds), span);
}

/// Tests against this frame's pyramid, which exists only in the late pass.
__device__ inline bool is_hidden(const CullViews& views, const CullView& view, const Bounds& bounds, int span = 5) {
    return is_occluded(views.depths, view, project_bounds(view.projection, bounds), span);
}

}  // namespace heddle::kernels

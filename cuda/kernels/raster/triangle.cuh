// Triangle rasterisation by edge functions (Pineda, "A Parallel Algorithm for Polygon Rasterization", 1988): from three
// vertices to the pixels that they cover. It is in fixed point, so triangles that share an edge leave no cracks.
#pragma once

#include <heddle/kernel.cuh>

#include "raster_args.h"

namespace heddle::kernels {

/// Corners snap to 1/256 of a pixel, as they do in GL.
constexpr int subpixels = 256;
/// Up to this many pixels in its box, a triangle's edge functions fit 32 bits.
constexpr int max_box_pixels = 4096;

/// A projected vertex in fixed point.
struct ScreenVertex {
    static constexpr int clipped = -0x7FFFFFFF;

    int x, y;  ///< In subpixels. x is `clipped` if it is past the near or far plane, or outside the guard band.
    float depth;
};

/// Transforms into view space. `fmaf` fixes the rounding, so a vertex lands on the same subpixel in every cluster.
__device__ inline float3 transform_fma(const Transform& t, float3 p) {
    const auto row = [&](float4 r) { return fmaf(r.x, p.x, fmaf(r.y, p.y, fmaf(r.z, p.z, r.w))); };
    return {row(t.x), row(t.y), row(t.z)};
}

__device__ inline ScreenVertex snap(const Projection& projection, float3 p) {
    const float inv_w = projection.is_orthographic ? 1 : __fdividef(1, p.z);
    const float x = fmaf(p.x, inv_w, projection.centre.x), y = fmaf(p.y, inv_w, projection.centre.y);
    if (!(p.z >= projection.near_distance && p.z <= projection.far_distance && fabsf(x) + fabsf(y) < 0x1p20F))
        return {ScreenVertex::clipped, 0, 0};
    return {__float2int_rn(x * subpixels), __float2int_rn(y * subpixels),
            fmaf(p.z, projection.depth.x, projection.depth.y) * inv_w};
}

enum class TriangleClass { dropped, filled, large };

/// A projected triangle, and whether it is culled, filled here or left to large_triangles.cu.
struct Triangle {
    TriangleClass kind;
    int2 first, size;      ///< The pixels of the target whose centres are in its bounding box.
    ScreenVertex a, b, c;  ///< Anticlockwise, if it is to be filled.
};

/// Culls a triangle, or picks its rasteriser. The cheapest test is first: most small boxes hold no pixel centre.
__device__ inline Triangle classify(const Projection& projection, Facing facing, int max_pixels, ScreenVertex a,
                                    ScreenVertex b, ScreenVertex c) {
    const int2 low{min(a.x, min(b.x, c.x)), min(a.y, min(b.y, c.y))},
        high{max(a.x, max(b.x, c.x)), max(a.y, max(b.y, c.y))};
    const int2 first{(low.x + 127) >> 8, (low.y + 127) >> 8}, end{(high.x + 128) >> 8, (high.y + 128) >> 8};
    Triangle t{TriangleClass::dropped, first, {end.x - first.x, end.y - first.y}, a, b, c};
    if (low.x == ScreenVertex::clipped) t.kind = TriangleClass::large;
    if (t.kind == TriangleClass::large || t.size.x <= 0 || t.size.y <= 0) return t;

    const long long area = 1LL * (b.x - a.x) * (c.y - a.y) - 1LL * (b.y - a.y) * (c.x - a.x);
    if (area == 0 || facing == (area > 0 ? Facing::clockwise : Facing::anticlockwise)) return t;
    if (end.x <= 0 || end.y <= 0 || first.x >= projection.size.x || first.y >= projection.size.y) return t;
    t.kind = 1LL * t.size.x * t.size.y > max_pixels ? TriangleClass::large : TriangleClass::filled;
    t.first = {max(first.x, 0), max(first.y, 0)};
    t.size = {min(end.x, projection.size.x) - t.first.x, min(end.y, projection.size.y) - t.first.y};
    t.b = area > 0 ? b : c;
    t.c = area > 0 ? c : b;
    return t;
}

/// An edge function: twice the signed area between an edge and a pixel's centre. It is positive inside.
struct Edge {
    Edge() = default;
    __device__ Edge(ScreenVertex from, ScreenVertex to, int2 first)
        : per_column((from.y - to.y) * subpixels),
          per_row((to.x - from.x) * subpixels),
          at_first((from.y - to.y) * (first.x * subpixels + 128 - from.x) +
                   (to.x - from.x) * (first.y * subpixels + 128 - from.y)),
          // The fill rule: a centre that is exactly on an edge belongs to the triangle to its right, or else above.
          min_inside(per_column > 0 || (per_column == 0 && per_row > 0) ? 0 : 1) {}

    [[nodiscard]] __device__ int at(int column, int row) const {
        return at_first + per_column * column + per_row * row;
    }

    int per_column, per_row, at_first, min_inside;
};

/// A triangle's three edge functions, and its depth as a function of the barycentrics.
struct Coverage {
    Coverage() = default;
    __device__ explicit Coverage(const Triangle& t)
        : bc(t.b, t.c, t.first), ca(t.c, t.a, t.first), ab(t.a, t.b, t.first), depth(t.a.depth) {
        const float inverse_area = __fdividef(1, static_cast<float>(bc.at_first + ca.at_first + ab.at_first));
        depth_per_b = (t.b.depth - depth) * inverse_area;
        depth_per_c = (t.c.depth - depth) * inverse_area;
    }

    /// Calls `plot` with the depth there, if the triangle covers that pixel of its box. Depth is linear on screen.
    template <class Plot>
    __device__ void test(int column, int row, Plot plot) const {
        const int w_a = bc.at(column, row), w_b = ca.at(column, row), w_c = ab.at(column, row);
        if (w_a >= bc.min_inside && w_b >= ca.min_inside && w_c >= ab.min_inside)
            plot(fmaf(static_cast<float>(w_b), depth_per_b, fmaf(static_cast<float>(w_c), depth_per_c, depth)));
    }

    Edge bc, ca, ab;
    float depth, depth_per_b, depth_per_c;
};

}  // namespace heddle::kernels

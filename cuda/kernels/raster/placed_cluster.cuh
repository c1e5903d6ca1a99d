#pragma once

#include "triangle.cuh"

namespace heddle::kernels {

/// A view-space point as a corner of a LargeTriangle. It is snapped if it can be, so that small and large triangles
/// agree on the edges that they share.
__device__ inline float4 homogeneous(const Projection& projection, float3 p) {
    const ScreenVertex snapped = snap(projection, p);
    if (snapped.x != ScreenVertex::clipped)
        return {static_cast<float>(snapped.x), static_cast<float>(snapped.y), snapped.depth, 1};
    const float w = projection.is_orthographic ? 1 : p.z;
    return {fmaf(projection.centre.x, w, p.x) * subpixels, fmaf(projection.centre.y, w, p.y) * subpixels,
            fmaf(p.z, projection.depth.x, projection.depth.y), w};
}

/// The pixels that a triangle may cover. An edge that passes the eye runs off the screen, the way that it points there.
__device__ inline ushort4 box_around(const LargeTriangle& t, int2 size) {
    float2 low{3e38F, 3e38F}, high = -low;
    const auto include = [&](float x, float y) {
        low = {fminf(low.x, x), fminf(low.y, y)};
        high = {fmaxf(high.x, x), fmaxf(high.y, y)};
    };
    for (const float4& p : t.corners) {
        if (!(p.w > 0)) continue;
        include(p.x / p.w, p.y / p.w);
        for (const float4& q : t.corners) {
            if (q.w <= 0) include(copysignf(3e38F, q.x * p.w - p.x * q.w), copysignf(3e38F, q.y * p.w - p.y * q.w));
        }
    }
    const auto pixel = [](float at, float margin, int limit) {
        return static_cast<unsigned short>(clamp(at / subpixels + margin, 0.F, static_cast<float>(limit)));
    };
    return {pixel(low.x, 0.4F, size.x), pixel(low.y, 0.4F, size.y), pixel(high.x, 0.6F, size.x),
            pixel(high.y, 0.6F, size.y)};
}

/// One meshlet instance, ready to rasterise: its vertices, its model-view transform, and its first triangle's id.
struct PlacedCluster {
    PlacedCluster() = default;
    __device__ PlacedCluster(const RasterArgs& a, unsigned index) : first_id(index * Cluster::max_triangles) {
        const ClusterEntry entry = a.entries[index];
        view = entry.draw / a.scene.sources.size;
        const DrawSource& source = a.scene.sources[entry.draw % a.scene.sources.size];
        const Cluster& cluster = a.scene.clusters[entry.cluster];
        facing = a.views[view].projection.is_lamp ? source.lamp_facing : source.facing;
        first_vertex = cluster.first_vertex;
        first_triangle = cluster.first_triangle;
        vertex_count = cluster.vertex_count;
        triangle_count = cluster.triangle_count;
        is_skinned = source.first_rest_vertex >= 0;
        base_vertex = source.base_vertex;
        if (is_skinned) base_vertex += a.first_skinned[entry.object] - static_cast<unsigned>(source.first_rest_vertex);

        // The eye is subtracted first (camera-relative rendering), so precision does not fall far from the origin.
        const Projection& projection = a.views[view].projection;
        Transform object = a.scene.transforms[entry.object];
        object.x.w -= projection.eye.x;
        object.y.w -= projection.eye.y;
        object.z.w -= projection.eye.z;
        to_view = combine({with_w(projection.right, 0), with_w(projection.up, 0), with_w(projection.forward, 0)},
                          combine(object, a.scene.part_transforms[entry.copy]));
    }

    [[nodiscard]] __device__ float3 load(const RasterArgs& a, unsigned v) const {
        const unsigned index = base_vertex + a.cluster_vertices[first_vertex + v];
        const Vertex& vertex = is_skinned ? a.skinned[index] : a.vertices[index];
        return transform_fma(to_view, xyz(*reinterpret_cast<const float4*>(&vertex)));
    }

    /// Appends a triangle to its view's list of large ones.
    __device__ void list_large(const RasterArgs& a, unsigned triangle, uchar4 vertices) const {
        const RasterView& own = a.views[view];
        const Projection& projection = own.projection;
        const float3 p = load(a, vertices.x), q = load(a, vertices.y), r = load(a, vertices.z);
        if (!(fmaxf(p.z, fmaxf(q.z, r.z)) > projection.near_distance &&
              fminf(p.z, fminf(q.z, r.z)) < projection.far_distance))
            return;
        const LargeTriangle t{{homogeneous(projection, p), homogeneous(projection, q), homogeneous(projection, r)},
                              first_id + triangle};
        // `classify` cannot cull a triangle that has a clipped corner, so that is done here, in view space.
        const auto is_clipped = [&](float3 corner) { return snap(projection, corner).x == ScreenVertex::clipped; };
        const float3 normal = cross(q - p, r - p);
        const float winding = projection.is_orthographic ? normal.z : dot(normal, p);
        if ((is_clipped(p) || is_clipped(q) || is_clipped(r)) &&
            facing == (winding > 0 ? Facing::clockwise : Facing::anticlockwise))
            return;
        const ushort4 box = box_around(t, projection.size);
        if (box.x >= box.z || box.y >= box.w) return;

        const unsigned slot = atomicAdd(&a.scene.large_lists[view].count, 1U);
        if (slot >= own.large_room) return a.scene.leave_all_to_gl();
        a.large[own.first_large + slot] = t;
        a.large_boxes[own.first_large + slot] = box;
    }

    Transform to_view;
    unsigned first_id, view;
    Facing facing;
    unsigned first_vertex, first_triangle, base_vertex;
    unsigned short vertex_count, triangle_count;
    bool is_skinned;
};
static_assert(sizeof(PlacedCluster) == 80, "at this stride, lanes that read different ones use different banks");

}  // namespace heddle::kernels

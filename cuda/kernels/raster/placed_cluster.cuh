#pragma once

#include "triangle.cuh"

namespace heddle::kernels {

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

    /// Appends a triangle to GL's list. GL gets the snapped corners, so the two rasterisers agree on shared edges.
    __device__ void leave_to_gl(const RasterArgs& a, unsigned triangle, uchar4 vertices) const {
        const Projection& projection = a.views[view].projection;
        const float3 p[] = {load(a, vertices.x), load(a, vertices.y), load(a, vertices.z)};
        Corner corners[3];
        bool is_clipped = false;
        for (unsigned k = 0; k < 3; ++k) {
            const ScreenVertex snapped = snap(projection, p[k]);
            const float w = projection.is_orthographic ? 1 : p[k].z;
            const auto to_clip = [&](int fixed, float offset, float centre, int size) {
                const float half = static_cast<float>(size) / 2;
                return (snapped.x == ScreenVertex::clipped ? fmaf(centre - half, w, offset)
                                                           : (static_cast<float>(fixed) / subpixels - half) * w) /
                       half;
            };
            corners[k] = {to_clip(snapped.x, p[k].x, projection.centre.x, projection.size.x),
                          to_clip(snapped.y, p[k].y, projection.centre.y, projection.size.y), p[k].z,
                          first_id + triangle};
            is_clipped |= snapped.x == ScreenVertex::clipped;
        }
        // `classify` cannot cull a triangle that has a clipped corner, so that is done here, in view space.
        const float3 normal = cross(p[1] - p[0], p[2] - p[0]);
        const float winding = projection.is_orthographic ? normal.z : dot(normal, p[0]);
        if (is_clipped && (!(fmaxf(p[0].z, fmaxf(p[1].z, p[2].z)) > projection.near_distance) ||
                           facing == (winding > 0 ? Facing::clockwise : Facing::anticlockwise)))
            return;

        CornerList& list = a.scene.corner_lists[view];
        const unsigned slot = atomicAdd(&list.count, 3U);
        if (slot + 3 <= a.scene.room_of(view)) {
            const Span<Corner> all = view < a.scene.first_lamp_view ? a.corners : a.lamp_corners;
            for (unsigned k = 0; k < 3; ++k) all[a.scene.first_corner(view) + slot + k] = corners[k];
            return;
        }
        atomicSub(&list.count, 3U);
        atomicAdd(&list.refused, 3U);
        a.scene.leave_all_to_gl();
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

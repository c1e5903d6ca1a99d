#pragma once

#include <heddle/mesh.h>

#include <optional>
#include <span>

namespace heddle::assets {

/// Where a query met a triangle.
struct TriangleHit {
    float3 position;
    float3 normal;  ///< A unit vector, on the query's side.
    float distance;
};

/// A bounding volume hierarchy (BVH) over one mesh's triangles, by median splits, for ray casts and closest-point
/// queries on the host. A query is at the origin, and `placed` moves the mesh: it may stretch, mirror or flatten it.
class TriangleBvh {
public:
    TriangleBvh(std::vector<float3> positions, std::span<const unsigned> indices);

    /// Moves the vertices, and keeps the tree's shape.
    void refit(std::span<const float3> positions);

    /// The first hit, on either side of a triangle, along a unit direction.
    [[nodiscard]] std::optional<TriangleHit> cast(const Transform& placed, float3 direction, float max_distance) const;
    [[nodiscard]] std::optional<TriangleHit> closest(const Transform& placed, float max_distance) const;

private:
    /// An inner node's first child follows it.
    struct Node {
        Bounds bounds;
        unsigned first;  ///< A leaf's first triangle, or an inner node's second child.
        unsigned count;  ///< Zero for an inner node.
    };

    void split(std::size_t first, std::size_t count);
    void bound_nodes();
    /// `to_box(centre, half_size)` gives a lower bound on the distance of what a box holds.
    template <class ToBox, class ToTriangle>
    std::optional<TriangleHit> search(const Transform& placed, float max_distance, const ToBox& to_box,
                                      const ToTriangle& to_triangle) const;

    std::vector<float3> positions_;
    std::vector<uint3> triangles_;
    std::vector<Node> nodes_;
};

}  // namespace heddle::assets

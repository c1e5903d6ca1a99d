#include "assets/triangle_bvh.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "assets/geometry.h"
#include "kernels/visibility/query_args.h"

namespace heddle::assets {
namespace {

/// The Möller-Trumbore test. Triangles are a little too large, so that no ray slips between two neighbours.
std::optional<TriangleHit> intersect(float3 direction, float3 a, float3 b, float3 c) {
    constexpr float margin = 1e-4F;
    const float3 ab = b - a, ac = c - a, across = cross(direction, ac), aside = cross(-a, ab);
    const float slant = dot(ab, across);
    const float u = dot(-a, across) / slant, v = dot(direction, aside) / slant, distance = dot(ac, aside) / slant;
    if (!(u >= -margin && v >= -margin && u + v <= 1 + margin && distance >= 0)) return std::nullopt;
    return TriangleHit{direction * distance, normalize(cross(ab, ac)) * std::copysign(1.0F, slant), distance};
}

float3 closest_on_edge(float3 a, float3 b) {
    return mix(a, b, clamp(-dot(a, b - a) / dot(b - a, b - a), 0.0F, 1.0F));
}

/// The closest point is within the face if the origin is over that, and otherwise on an edge.
std::optional<TriangleHit> closest_to_origin(float3 a, float3 b, float3 c) {
    const float3 normal = normalize(cross(b - a, c - a));
    const auto is_inside = [&](float3 from, float3 to) { return dot(cross(to - from, -from), normal) >= 0; };
    if (dot(normal, normal) > 0 && is_inside(a, b) && is_inside(b, c) && is_inside(c, a)) {
        const float height = dot(a, normal);
        return TriangleHit{normal * height, height > 0 ? -normal : normal, std::abs(height)};
    }
    const float3 point = std::min({closest_on_edge(a, b), closest_on_edge(b, c), closest_on_edge(c, a)},
                                  [](float3 p, float3 q) { return dot(p, p) < dot(q, q); });
    return TriangleHit{point, length(point) > 0 ? normalize(-point) : normal, length(point)};
}

}  // namespace

TriangleBvh::TriangleBvh(std::vector<float3> positions, std::span<const unsigned> indices)
    : positions_(std::move(positions)) {
    triangles_.reserve(indices.size() / 3);
    for (std::size_t i = 0; i < indices.size(); i += 3)
        triangles_.push_back({indices[i], indices[i + 1], indices[i + 2]});
    split(0, triangles_.size());
    bound_nodes();
}

void TriangleBvh::split(std::size_t first, std::size_t count) {
    constexpr std::size_t leaf_triangles = 6;
    const std::size_t index = nodes_.size();
    nodes_.push_back({{}, static_cast<unsigned>(first), static_cast<unsigned>(count)});
    if (count <= leaf_triangles) return;
    const std::span own = std::span(triangles_).subspan(first, count);
    Bounds bounds = no_bounds;
    for (const uint3& triangle : own) enclose(bounds, positions_[triangle.x]);
    const float3 size = bounds.high - bounds.low;
    const auto axis = size.x >= std::max(size.y, size.z) ? &float3::x : size.y >= size.z ? &float3::y : &float3::z;
    std::nth_element(own.begin(), own.begin() + static_cast<std::ptrdiff_t>(count / 2), own.end(),
                     [&](uint3 a, uint3 b) { return positions_[a.x].*axis < positions_[b.x].*axis; });
    split(first, count / 2);
    nodes_[index] = {{}, static_cast<unsigned>(nodes_.size()), 0};
    split(first + count / 2, count - count / 2);
}

void TriangleBvh::refit(std::span<const float3> positions) {
    std::copy_n(positions.begin(), positions_.size(), positions_.begin());
    bound_nodes();
}

void TriangleBvh::bound_nodes() {
    for (std::size_t index = nodes_.size(); index-- > 0;) {
        Node& node = nodes_[index];
        if (node.count == 0) {
            const Bounds &one = nodes_[index + 1].bounds, &other = nodes_[node.first].bounds;
            node.bounds = {lower(one.low, other.low), upper(one.high, other.high)};
            continue;
        }
        node.bounds = no_bounds;
        for (const uint3& triangle : std::span(triangles_).subspan(node.first, node.count)) {
            for (const unsigned corner : {triangle.x, triangle.y, triangle.z}) enclose(node.bounds, positions_[corner]);
        }
    }
}

template <class ToBox, class ToTriangle>
std::optional<TriangleHit> TriangleBvh::search(const Transform& placed, float max_distance, const ToBox& to_box,
                                               const ToTriangle& to_triangle) const {
    const auto magnitude = [](float4 row) { return upper(xyz(row), -xyz(row)); };
    const float3 x = magnitude(placed.x), y = magnitude(placed.y), z = magnitude(placed.z);
    const auto entry_for = [&](unsigned index) {
        const auto& [low, high] = nodes_[index].bounds;
        const float3 centre = transform_point(placed, (low + high) / 2), half = (high - low) / 2;
        const float3 reach{dot(x, half), dot(y, half), dot(z, half)};
        return std::pair(to_box(centre, reach + 2e-4F * length(reach) + 1e-6F * length(centre)), index);
    };

    std::optional<TriangleHit> best;
    std::array<std::pair<float, unsigned>, 40> stack{entry_for(0)};
    for (std::size_t depth = 1; depth > 0;) {
        const auto [at_least, index] = stack[--depth];
        if (!(at_least <= max_distance)) continue;
        const Node& node = nodes_[index];
        if (node.count == 0) {
            const auto one = entry_for(index + 1), other = entry_for(node.first);
            stack[depth++] = one.first < other.first ? other : one;
            stack[depth++] = one.first < other.first ? one : other;
            continue;
        }
        for (const uint3& triangle : std::span(triangles_).subspan(node.first, node.count)) {
            const auto corner = [&](unsigned v) { return transform_point(placed, positions_[v]); };
            const std::optional<TriangleHit> hit =
                to_triangle(corner(triangle.x), corner(triangle.y), corner(triangle.z));
            if (!hit || !(hit->distance <= max_distance)) continue;
            best = hit;
            max_distance = hit->distance;
        }
    }
    return best;
}

std::optional<TriangleHit> TriangleBvh::cast(const Transform& placed, float3 direction, float max_distance) const {
    return search(
        placed, max_distance, [&](float3 centre, float3 half) { return kernels::enter_box(direction, centre, half); },
        [&](float3 a, float3 b, float3 c) { return intersect(direction, a, b, c); });
}

std::optional<TriangleHit> TriangleBvh::closest(const Transform& placed, float max_distance) const {
    return search(placed, max_distance, kernels::distance_to_box, closest_to_origin);
}

}  // namespace heddle::assets

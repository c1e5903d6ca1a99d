// Geometry helpers for the loaders and for baking: bounds, recentring, triangulation and vertex normals.
#pragma once

#include <cmath>
#include <span>

#include "assets/model_data.h"

namespace heddle::assets {

inline constexpr Bounds no_bounds{{3e38F, 3e38F, 3e38F}, {-3e38F, -3e38F, -3e38F}};

inline void enclose(Bounds& bounds, float3 point) {
    bounds = {lower(bounds.low, point), upper(bounds.high, point)};
}

/// Whether it has enough non-uniform scale or shear to tilt a normal by a tenth of a degree.
inline bool is_stretched(const Transform& t) {
    const float3 a = xyz(t.x), b = xyz(t.y), c = xyz(t.z);
    const float unequal = std::abs(dot(a, a) - dot(b, b)) + std::abs(dot(a, a) - dot(c, c));
    return unequal + std::abs(dot(a, b)) + std::abs(dot(b, c)) + std::abs(dot(c, a)) > 2e-3F * dot(a, a);
}

Bounds bounds_of(std::span<const float3> positions);

/// The bounds without any few points that lie far from the rest, as a scanner's stray returns do.
Bounds bounds_without_outliers(std::span<const float3> positions);

/// Returns the centre and, in w, the radius, which is negative for `no_bounds`.
float4 bounding_sphere(const Bounds& bounds);

/// Converts positions from doubles to floats. If the model is small compared with its distance from zero, this sets
/// `origin` near its middle and subtracts that, to keep precision. Throws Invalid for a position that is out of range.
std::vector<float3> recentre(const std::vector<Origin>& positions, Origin& origin);

/// Triangulates a polygon, by ear clipping if it is concave. Appends indices into `polygon`, which indexes `positions`.
void triangulate(std::span<const unsigned> polygon, std::span<const float3> positions, std::vector<unsigned>& corners);

/// Area-weighted vertex normals for a mesh of indexed triangles. They are not normalised.
std::vector<float3> smooth_normals(const Mesh& mesh);

/// Gives a cloud with no colours or normals a colour by height, so that its shape can be seen.
void color_by_height(Mesh& cloud);

}  // namespace heddle::assets

// The inputs and results of ray casts and sphere overlaps, in metres and world coordinates. See docs/objects.md.
#pragma once

#include <heddle/scene.h>

#include <limits>
#include <vector>

namespace heddle {

struct Sphere {
    float3 centre;
    float radius;
};

/// Where a ray or a sphere meets an object's triangles.
struct SurfaceHit {
    float3 position;
    float3 normal;     ///< A unit vector: the triangle's, on the ray's side; or towards the sphere's centre.
    float distance;    ///< From the ray's start, or the sphere's centre.
    Instances object;  ///< The one instance.
    std::size_t node;  ///< The index, in `Model::nodes`, of the node whose mesh it is.
};

struct QueryOptions {
    std::vector<Instances> ignored = {};  ///< Such as the character that asks.
    float max_distance = std::numeric_limits<float>::infinity();
};

}  // namespace heddle

#pragma once

#include "../animation/skin_args.h"
#include "district_args.h"

namespace heddle::kernels {

/// A ray, which reaches `reach` along a unit direction; or, with no direction, a sphere of that radius.
struct Query {
    float3 start;
    float reach;
    float3 direction;

    [[nodiscard]] HEDDLE_FN bool is_ray() const { return dot(direction, direction) > 0; }
};

/// An object whose bounding sphere a query touches.
struct Candidate {
    Transform transform;
    unsigned query, object;
    float distance;  ///< No point of the object that the query touches is nearer than this.
};

/// The slab test: how far a ray from the origin goes before it is in a box. Infinite for a miss.
HEDDLE_FN float enter_box(float3 direction, float3 centre, float3 half_size) {
    float enters = 0, leaves = 3e38F;
    const auto slab = [&](float along, float middle, float half) {
        if (along == 0) {
            leaves = fabsf(middle) <= half ? leaves : -1;
            return;
        }
        enters = fmaxf(enters, (middle - copysignf(half, along)) / along);
        leaves = fminf(leaves, (middle + copysignf(half, along)) / along);
    };
    slab(direction.x, centre.x, half_size.x);
    slab(direction.y, centre.y, half_size.y);
    slab(direction.z, centre.z, half_size.z);
    return enters <= leaves ? enters : INFINITY;
}

HEDDLE_FN float distance_to_box(float3 centre, float3 half_size) {
    return length(upper(upper(centre, -centre) - half_size, float3{0, 0, 0}));
}

/// The arguments of `find_candidates`.
struct QueryArgs {
    Span<const Query> queries;
    Span<const District> districts;
    Span<const float4> spheres;  ///< These two are by slot.
    Span<const unsigned> object_at;
    Span<const Transform> transforms;
    Span<Candidate> candidates;
    Span<unsigned> count;  ///< Zero at launch. It counts on past the end of `candidates`.
};

/// The arguments of `pose_positions`.
struct PositionArgs {
    SkinArgs skin;
    unsigned character;
    Span<float3> positions;
};

}  // namespace heddle::kernels

// The broad phase of ray casts and sphere overlaps: tests each query against the BVH's districts, then against the
// bounding spheres of their objects, and lists the pairs that touch. The host tests those objects' triangles.
#include "../animation/skinning.cuh"
#include "query_args.h"

using kernels::District, kernels::Query;

// A lower bound on the distance at which the query meets a sphere, or infinity. A NaN sphere is never met.
__device__ float distance_to_sphere(const Query& query, float4 sphere) {
    const float3 offset = xyz(sphere) - query.start;
    const float radius = 1.001F * fabsf(sphere.w) + 1e-6F * length(offset);
    if (!query.is_ray()) return length(offset) - radius;
    const float along = dot(offset, query.direction);
    return length(offset - query.direction * along) <= radius && along >= -radius ? along - radius : INFINITY;
}

// One thread does one district for one query.
extern "C" __global__ void find_candidates(kernels::QueryArgs a) {
    for (auto i : items(a.queries.size * a.districts.size)) {
        const District district = a.districts[i % a.districts.size];
        const Query query = a.queries[i / a.districts.size];
        if (district.present == 0) continue;
        const float3 centre = district.centre - query.start, half_size = district.half_size * 1.001F;
        if (!((query.is_ray() ? kernels::enter_box(query.direction, centre, half_size)
                              : kernels::distance_to_box(centre, half_size)) <= query.reach))
            continue;
        for (unsigned slot = district.first_slot; slot < district.first_slot + district.count; ++slot) {
            const float distance = distance_to_sphere(query, a.spheres[slot]);
            if (!(distance <= query.reach)) continue;
            const unsigned entry = append(a.count[0]), object = a.object_at[slot];
            if (entry < a.candidates.size)
                a.candidates[entry] = {a.transforms[object], i / a.districts.size, object, distance};
        }
    }
}
COST(find_candidates, .bytes = sizeof(District), .operations = 40);
COMPARE(find_candidates, unordered(a.candidates));

// Skins one character's positions at full detail, whether or not it is in view. One thread does one vertex.
extern "C" __global__ void pose_positions(kernels::PositionArgs a) {
    for (auto v : items(a.positions.size)) {
        float3 position = a.skin.rest[v].position;
        TangentFrame unused{};
        morph(a.skin, a.character, v, position, unused);
        a.positions[v] = transform_point(skin_matrix(a.skin, a.character, v), position);
    }
}
COST(pose_positions, .bytes = sizeof(Vertex) + sizeof(float3), .operations = 120);

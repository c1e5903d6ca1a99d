// Decides which objects the camera can see, and writes the commands that make GL draw exactly those. The host never
// learns which they were.
#include <heddle/kernel.cuh>

#include "cull_args.h"

using kernels::BoundArgs, kernels::CullArgs, kernels::Group;

TUNABLE(float, margin, 0.F, -20.F, 20.F);  // Metres added around the view. Below zero, you can watch objects go

// One thread for each object that moved. Spheres are an array of their own so that `cull` reads 16 bytes an object
// rather than a 48-byte transform.
extern "C" __global__ void bound_objects(BoundArgs a) {
    for (auto i : items(a.spheres.size)) {
        const Transform transform = a.transforms[i];
        a.spheres[i] = transform_sphere(transform, a.model_spheres[a.model_spheres.size == 1 ? 0 : i]);
        a.counter_of[i] = 2 * a.group + (determinant(transform) < 0 ? 1 : 0);
    }
}
COST(bound_objects, .bytes = sizeof(Transform) + sizeof(float4) + sizeof(unsigned), .operations = 75);

// A sphere that is NaN fails every comparison, and so is dropped.
__device__ bool in_view(const kernels::Frustum& frustum, float4 sphere) {
    bool inside = true;
    for (const float4& plane : frustum.planes) inside &= dot(xyz(plane), xyz(sphere)) + plane.w >= -sphere.w - margin;
    return inside;
}

// One thread for each object: load, test, append.
extern "C" __global__ void cull(CullArgs a) {
    for (auto i : items(a.spheres.size)) {
        if (!in_view(a.frustum, a.spheres[i])) continue;

        const unsigned counter = a.counter_of[i];
        const Group group = a.groups[counter / 2];
        const unsigned slot = append(a.counters[counter]);
        a.visible[group.first_object + (counter % 2 == 0 ? slot : group.object_count - 1 - slot)] = i;
        if (group.skinned_vertices > 0)
            a.first_skinned[i] = atomicAdd(&a.totals[0].skinned_vertices, group.skinned_vertices);
    }
}

__device__ inline float share_kept(const CullArgs& a) {
    unsigned kept = 0;
    for (unsigned i = 0; i < a.counters.size; ++i) kept += a.counters[i];
    return static_cast<float>(kept) / static_cast<float>(a.spheres.size);
}
COST(cull, .bytes = sizeof(float4) + share_kept(a) * 2 * sizeof(unsigned), .operations = 40);
// Threads take their places in the list and in the skinned pool in any order.
COMPARE(cull, unordered(a.visible), ignored(a.first_skinned));

// One thread for each draw command: a part of a model, with one of the two windings.
extern "C" __global__ void write_draws(CullArgs a) {
    for (auto i : items(a.commands.size)) {
        kernels::DrawCommand& command = a.commands[i];
        const Group group = a.groups[command.counter / 2];
        const unsigned count = a.counters[command.counter];
        command.instance_count = count;
        command.base_instance = group.first_object + (command.counter % 2 == 0 ? 0 : group.object_count - count);
        if (count > 0) atomicAdd(&a.totals[0].triangles_drawn, 1ULL * count * (command.index_count / 3));
    }
    for (auto i : items(a.counters.size)) atomicAdd(&a.totals[0].objects_drawn, a.counters[i]);
}
COST(write_draws, .bytes = 2 * sizeof(kernels::DrawCommand) + sizeof(Group), .operations = 10);

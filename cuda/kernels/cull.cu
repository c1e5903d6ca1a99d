// Decides which objects the camera can see and which can shade them, and writes the commands that make GL draw exactly
// those. The host never learns which they were.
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

// A bit for each view that needs the object.
__device__ unsigned views_of(const kernels::Views& views, float4 sphere) {
    unsigned mask = 0;
    for (unsigned v = 0; v < kernels::Views::most; ++v) {
        if (v < views.count && sphere.w >= views.least_radii[v] &&
            kernels::touches(views.frusta[v], sphere + float4{0, 0, 0, margin}))
            mask |= 1U << v;
    }
    return mask;
}

// One thread for each object: load, test, append.
extern "C" __global__ void cull(CullArgs a) {
    for (auto i : items(a.spheres.size)) {
        unsigned mask = views_of(a.views, a.spheres[i]);
        if (mask == 0) continue;

        const unsigned counter = a.counter_of[i];
        const Group group = a.groups[counter / 2];
        if (group.casts_shadows == 0) mask &= 1U;
        for (unsigned v = 0; v < a.views.count; ++v) {
            if ((mask >> v & 1U) == 0) continue;
            const unsigned slot = append(a.counters[v * 2 * a.groups.size + counter]);
            a.visible[v * a.spheres.size + group.first_object +
                      (counter % 2 == 0 ? slot : group.object_count - 1 - slot)] = i;
        }
        // A character is skinned once, however many views draw it.
        if (mask == 0 || group.skinned_vertices == 0) continue;
        a.wanted[group.first_object + append(a.wanted_counts[counter / 2])] = i - group.first_object;
        a.first_skinned[i] = atomicAdd(&a.totals[0].skinned_vertices, group.skinned_vertices);
    }
}

__device__ inline float entries_an_object(const CullArgs& a) {
    unsigned entries = 0;
    for (unsigned i = 0; i < a.counters.size; ++i) entries += a.counters[i];
    return static_cast<float>(entries) / static_cast<float>(a.spheres.size);
}
COST(cull, .bytes = sizeof(float4) + entries_an_object(a) * 2 * sizeof(unsigned), .operations = 40 * a.views.count);
// Threads take their places in the lists and in the skinned pool in any order.
COMPARE(cull, unordered(a.visible), unordered(a.wanted), ignored(a.first_skinned));

// One thread for each draw command: a part of a model, with one of the two windings, in one view.
extern "C" __global__ void write_draws(CullArgs a) {
    for (auto i : items(a.commands.size)) {
        kernels::DrawCommand& command = a.commands[i];
        const Group group = a.groups[command.counter / 2];
        const unsigned view = i / (a.commands.size / a.views.count),
                       count = a.counters[view * 2 * a.groups.size + command.counter];
        command.instance_count = count * command.copies;
        command.base_instance =
            view * a.spheres.size + group.first_object + (command.counter % 2 == 0 ? 0 : group.object_count - count);
        if (view == 0 && count > 0)
            atomicAdd(&a.totals[0].triangles_drawn, 1ULL * command.instance_count * command.triangles);
    }
    for (auto i : items(2 * a.groups.size)) atomicAdd(&a.totals[0].objects_drawn, a.counters[i]);
}
COST(write_draws, .bytes = 2 * sizeof(kernels::DrawCommand) + sizeof(Group), .operations = 10);

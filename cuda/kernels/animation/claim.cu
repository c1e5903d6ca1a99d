// A bump allocator for skinned vertices. It reads the visible lists, gives each character in them a range of the pool,
// and lists the character for `skin`. If the pool cannot hold every character at full detail, the first three kernels
// run before culling, and find the smallest LOD bias at which those in view fit. The coarsest LODs always do.
#include "../visibility/cull_object.cuh"
#include "claim_args.h"

using kernels::AllocateArgs, kernels::CullResult, kernels::DemandArgs, kernels::District, kernels::max_lods;

// Builds a histogram of the LODs that the characters in view want. One thread does one character.
extern "C" __global__ void weigh_demand(DemandArgs a) {
    for (auto i : items(a.object_of.size)) {
        if (a.object_of[i] == kernels::no_object) continue;
        const unsigned place = a.place_of[a.object_of[i]];
        const District& district = a.districts[place / District::max_objects];
        const float4 stored = a.spheres[district.first_slot + place % District::max_objects];
        // The sphere is a little too large, so that rounding cannot make `cull` ask for more than is counted here.
        const float4 sphere = with_w(xyz(stored), 1.001F * fabsf(stored.w) + 1e-6F * length(xyz(stored)));
        const unsigned lod = select_shared_lod(a.views, a.batches[district.batch], sphere);
        if (lod < max_lods) append(a.lod_counts[min(lod, a.coarsest_lod)]);
    }
}
COST(weigh_demand, .bytes = sizeof(float4) + 2 * sizeof(unsigned), .operations = 50 * a.views.all.size);
COMPARE(weigh_demand, within(a.lod_counts, 1e-2, 0.02));

// Each thread adds up the vertices that the histogram needs at one bias.
extern "C" __global__ void add_demand(DemandArgs a) {
    for (auto bias : items(max_lods)) {
        for (unsigned lod = 0; lod <= a.coarsest_lod; ++lod) {
            a.budget.demand[bias] += 1ULL * a.lod_counts[lod] * a.lods[min(lod + bias, a.coarsest_lod)].vertex_count;
            if (bias == 0 && lod < a.coarsest_lod) a.budget.totals[0].stand_ins += a.lod_counts[lod];
        }
    }
}
COST(add_demand, .bytes = 16, .operations = 3 * max_lods);

// One thread chooses the bias.
extern "C" __global__ void ration_pool(kernels::SkinBudget a) {
    for (auto only : items(1)) {
        unsigned bias = 0;
        while (bias + 1 < max_lods && a.demand[bias] > a.pool_vertices) ++bias;
        a.lod_bias[only] = bias;
        if (bias == 0) a.totals[only].stand_ins = 0;
    }
}
COST(ration_pool, .bytes = max_lods * 8, .operations = max_lods);

// Allocates a character's vertices, once a frame, however many views and passes draw it.
__device__ void allocate(const AllocateArgs& a, unsigned object, unsigned lod) {
    const unsigned character = a.character_of[object];
    if (atomicExch(&a.allocated_in[character], a.frame) == a.frame) return;
    const auto [first_vertex, count] = a.lods[lod];
    // Only an edit of the culling kernels can ask for too much, and even that must not write past the pool.
    const unsigned first = min(atomicAdd(&a.totals[0].skinned_vertices, count), a.pool_vertices - count);
    a.first_skinned[character] = a.first_skinned_by_object[object] = first - first_vertex;
    a.wanted[lod * a.first_skinned.size + append(a.wanted_counts[lod])] = character;
}

// Allocates for each visible character of one batch. One thread does one entry of the batch's visible lists.
extern "C" __global__ void claim_vertices(AllocateArgs a) {
    for (unsigned view = 0; view < a.view_count; ++view) {
        const auto start = [&](unsigned list) { return a.starts[view * a.stride + list]; };
        for (auto i : items(start(CullResult::list_count) - start(0))) {
            unsigned list = 0;
            while (start(list + 1) <= start(0) + i) ++list;
            allocate(a, a.visible[start(0) + i], CullResult::lod_of(list));
        }
    }
}
COST(claim_vertices, .bytes = 6 * sizeof(unsigned), .operations = 30);
// Threads append to the lists, and allocate from the pool, in any order.
COMPARE(claim_vertices, unordered(a.wanted), ignored(a.first_skinned), ignored(a.first_skinned_by_object));

// GPU-driven culling and LOD selection: from bounding spheres to a CullResult for each object in each view. It tests
// the BVH's districts first, and then the objects of those that pass. Two-pass Hi-Z occlusion culling runs it twice a
// frame (Haar and Aaltonen, "GPU-Driven Rendering Pipelines", 2015). lists.cu turns the results into indirect draws.
#include "cull_object.cuh"

using kernels::CullArgs, kernels::District, kernels::Lists, kernels::CullResult, kernels::CullView, kernels::Visit;

TUNABLE(float, margin, 0.F, -20.F, 20.F);  // Metres added around the view. Below zero, you can watch objects go

// Each thread tests one district's box against one view's frustum and Hi-Z pyramid, and appends a Visit if it passes.
extern "C" __global__ void cull_districts(CullArgs a) {
    constexpr int span = 16;  // Districts are few and large, so it pays to read many Hi-Z tiles for each.
    const Lists& lists = a.lists;
    for (auto i : items(a.views.all.size * lists.districts.size)) {
        const unsigned view = i / lists.districts.size, index = i % lists.districts.size;
        const District district = lists.districts[index];
        const kernels::Batch& batch = a.batches[district.batch];
        if (district.present == 0 || (view > 0 && batch.casts_shadows == 0)) continue;

        const kernels::Bounds box{district.centre, district.half_size, 0};
        const CullView& seen = a.views.all[view];
        bool is_outside = false;
        for (const float4& plane : seen.frustum.planes)
            is_outside |= a.tests_districts && dot(xyz(plane), box.centre) + plane.w < -box.reach(xyz(plane)) - margin;
        const bool is_postponed =
            a.tests_districts && !is_outside && batch.has_points == 0 && was_hidden(a.views, seen, box, span);
        if (!is_outside && !(is_postponed && (!a.views.is_late || is_hidden(a.views, seen, box, span)))) {
            lists.visits[append(lists.visit_count())] = {index, view, is_postponed ? 1U : 0U, 0};
        } else if (view == 0 && lists.is_last) {
            add_up(is_outside ? lists.totals[0].in_outside_districts : lists.totals[0].in_hidden_districts,
                   district.present);
        }
    }
}
COST(cull_districts, .bytes = sizeof(District), .operations = 80);
COMPARE(cull_districts, unordered(a.lists.visits), within(a.lists.totals, 1e-2));

// Each thread culls one object of one Visit: load, test, append. It stores the result, and its rank in that list.
extern "C" __global__ void cull(CullArgs a) {
    const Lists& lists = a.lists;
    for (auto i : items(lists.visit_count() * District::max_objects)) {
        Visit& visit = lists.visits[i / District::max_objects];
        const District& district = lists.districts[visit.district];
        if (i % District::max_objects >= district.count) continue;
        const unsigned slot = district.first_slot + i % District::max_objects;
        const unsigned result =
            cull_object(a, visit, a.views.all[visit.view], a.batches[district.batch], a.spheres[slot], margin);
        const unsigned rank = append(lists.counters[lists.first_counter(visit.view, district.batch) + result]);
        lists.places[visit.view * lists.slot_count + slot] = rank * CullResult::count + result;
        if (result < CullResult::list_count) atomicExch(&visit.keeps_any, 1U);
    }
}
COST(cull, .items = a.lists.visit_count() * District::max_objects, .bytes = sizeof(float4) + sizeof(unsigned),
     .operations = a.views.all[0].has_earlier ? 150 : 50);
// Threads take their ranks in any order, and rounding can change the result for an object that is on a boundary.
COMPARE(cull, ignored(a.lists.places), within(a.lists.counters, 1e-2, 0.02), within(a.lists.visits, 0, 0.01));

// Atomics on one counter contend, so one thread counts a whole district, then does one atomic for each kind of result.
extern "C" __global__ void cull_by_thread(CullArgs a) {
    const Lists& lists = a.lists;
    for (auto i : items(lists.visit_count())) {
        const Visit visit = lists.visits[i];
        const District district = lists.districts[visit.district];
        unsigned counts[CullResult::count]{}, places[District::max_objects], kept = 0;
        for (unsigned k = 0; k < district.count; ++k) {
            const unsigned result = cull_object(a, visit, a.views.all[visit.view], a.batches[district.batch],
                                                a.spheres[district.first_slot + k], margin);
            places[k] = counts[result]++ * CullResult::count + result;
            kept |= result < CullResult::list_count ? 1U : 0U;
        }
        for (unsigned v = 0; v < CullResult::count; ++v) {
            if (counts[v] > 0)
                counts[v] = atomicAdd(&lists.counters[lists.first_counter(visit.view, district.batch) + v], counts[v]);
        }
        lists.visits[i].keeps_any = kept;
        for (unsigned k = 0; kept != 0 && k < district.count; ++k)
            lists.places[visit.view * lists.slot_count + district.first_slot + k] =
                places[k] + counts[places[k] % CullResult::count] * CullResult::count;
    }
}
VARIANT(cull_by_thread, cull, cpu);

constexpr unsigned block_warps = 8, each_lane = District::max_objects / 32;

// Warp-aggregated atomic: lanes with the same result take their ranks with one atomic, since those on one address
// queue.
__device__ inline unsigned take_rank(unsigned* counts, unsigned result) {
    const unsigned peers = __match_any_sync(__activemask(), result), lane = threadIdx.x % 32;
    const int leader = __ffs(peers) - 1;
    const auto before = static_cast<unsigned>(__popc(peers & ((1U << lane) - 1)));
    const unsigned first = before == 0 ? atomicAdd(&counts[result], static_cast<unsigned>(__popc(peers))) : 0;
    return __shfl_sync(peers, first, leader) + before;
}

// Whether `cull_object` would find all of one lane's spheres outside.
__device__ inline bool are_outside(const kernels::Frustum frustum, const float4* spheres, unsigned lane) {
    bool all = true;
#pragma unroll 2
    for (unsigned k = lane; k < District::max_objects; k += 32) {
        const float4 sphere = spheres[k];
        all &= !intersects(frustum, with_w(xyz(sphere), fabsf(sphere.w) + margin)) && dot(sphere, sphere) >= 0;
    }
    return all;
}

// Does the same with a warp for each district, and with its view and counts in shared memory. Loads now coalesce, and
// each lane has eight in flight before it needs the first.
extern "C" __global__ void __launch_bounds__(32 * block_warps) cull_by_warp(CullArgs a) {
    __shared__ unsigned all_counts[block_warps][CullResult::count];
    __shared__ float4 all_spheres[block_warps][District::max_objects];
    __shared__ CullView views[block_warps];
    const Lists& lists = a.lists;
    const unsigned warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    unsigned* counts = all_counts[warp];
    float4* spheres = all_spheres[warp];
    // Atomics on one address queue, so a warp adds up its districts that are wholly outside.
    unsigned outside = 0, outside_counter = 0;
    const auto add_outside = [&] {
        if (lane == 0 && outside > 0) atomicAdd(&lists.counters[outside_counter], outside);
        outside = 0;
    };
    for (unsigned i = blockIdx.x * block_warps + warp; i < lists.visit_count(); i += gridDim.x * block_warps) {
        const Visit visit = lists.visits[i];
        const District district = lists.districts[visit.district];
#pragma unroll
        for (unsigned k = 0; k < each_lane; ++k)
            spheres[32 * k + lane] = __ldcs(&a.spheres[district.first_slot + min(32 * k + lane, district.count - 1)]);
        // If districts are not tested, most turn out to be wholly outside, and then need no ranks.
        if (!a.tests_districts && __all_sync(~0U, are_outside(a.views.all[visit.view].frustum, spheres, lane))) {
            const unsigned counter = lists.first_counter(visit.view, district.batch) + CullResult::outside;
            if (counter != outside_counter) add_outside();
            outside_counter = counter;
            outside += district.count;
            continue;
        }
        for (unsigned v = lane; v < CullResult::count; v += 32) counts[v] = 0;
        for (unsigned k = lane; k < sizeof(CullView) / sizeof(float4); k += 32)
            reinterpret_cast<float4*>(&views[warp])[k] = reinterpret_cast<const float4*>(&a.views.all[visit.view])[k];
        __syncwarp();

        // Each object's rank and result overwrite its sphere's x.
        bool keeps = false;
#pragma unroll 1
        for (unsigned k = lane; k < district.count; k += 32) {
            const unsigned result = cull_object(a, visit, views[warp], a.batches[district.batch], spheres[k], margin);
            spheres[k].x = __uint_as_float(take_rank(counts, result) * CullResult::count + result);
            keeps |= result < CullResult::list_count;
        }
        __syncwarp();
        for (unsigned v = lane; v < CullResult::count; v += 32) {
            if (counts[v] > 0)
                counts[v] = atomicAdd(&lists.counters[lists.first_counter(visit.view, district.batch) + v], counts[v]);
        }
        __syncwarp();
        if (!__any_sync(~0U, keeps)) continue;
        if (lane == 0) lists.visits[i].keeps_any = 1;
        for (unsigned k = lane; k < district.count; k += 32) {
            const unsigned place = __float_as_uint(spheres[k].x);
            lists.places[visit.view * lists.slot_count + district.first_slot + k] =
                place + counts[place % CullResult::count] * CullResult::count;
        }
        __syncwarp();
    }
    add_outside();
}
VARIANT(cull_by_warp, cull);

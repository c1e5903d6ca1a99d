// Stream compaction: packs `cull`'s results into visible lists, and writes indirect draw commands, with no readback.
#include <heddle/kernel.cuh>

#include "cull_args.h"

using kernels::District, kernels::ListArgs, kernels::Lists, kernels::CullResult;

// Each thread allocates one batch's lists for one view. They are adjacent, so one command can span several LODs.
extern "C" __global__ void place_lists(ListArgs a) {
    const Lists& lists = a.lists;
    kernels::CullTotals& totals = lists.totals[0];
    for (auto i : items(lists.view_count * lists.batch_count)) {
        const unsigned first = i * CullResult::count;
        unsigned counts[CullResult::count], listed = 0;
#pragma unroll
        for (unsigned v = 0; v < CullResult::count; ++v) {
            counts[v] = lists.counters[first + v];
            listed += v < CullResult::list_count ? counts[v] : 0;
        }
        unsigned start = atomicAdd(&totals.listed, listed);
        for (unsigned v = 0; v <= CullResult::list_count; start += counts[v++]) a.starts[first + v] = start;

        if (i >= lists.batch_count) continue;
        atomicAdd(&totals.drawn[lists.pass], listed);
        if (!lists.is_last) continue;
        atomicAdd(&totals.outside, counts[CullResult::outside]);
        atomicAdd(&totals.too_small, counts[CullResult::too_small]);
        atomicAdd(&totals.hidden, counts[CullResult::hidden]);
    }
}
COST(place_lists, .bytes = 2 * CullResult::count * sizeof(unsigned), .operations = 70);
// Batches allocate their ranges in any order.
COMPARE(place_lists, ignored(a.starts));

// This many threads share a Visit, so that each thread's loads are independent and a warp's loads coalesce.
constexpr unsigned lanes = 32;

// Scatters each visible object's index to its rank in its list.
extern "C" __global__ void list_objects(ListArgs a) {
    const Lists& lists = a.lists;
    for (auto i : items(lists.visit_count() * lanes)) {
        const kernels::Visit visit = lists.visits[i / lanes];
        if (visit.keeps_any == 0) continue;
        const District& district = lists.districts[visit.district];
        const unsigned first = lists.first_counter(visit.view, district.batch), count = district.count;
        unsigned places[District::max_objects / lanes], objects[District::max_objects / lanes];
#pragma unroll
        for (unsigned k = 0; k < District::max_objects / lanes; ++k) {
            const unsigned own = k * lanes + i % lanes, slot = district.first_slot + own;
            places[k] = own < count ? lists.places[visit.view * lists.slot_count + slot] : CullResult::passed_over;
            objects[k] = own < count ? a.object_at[slot] : 0;
        }
#pragma unroll
        for (unsigned k = 0; k < District::max_objects / lanes; ++k) {
            const unsigned result = places[k] % CullResult::count;
            if (result < CullResult::list_count)
                a.visible[__ldg(&a.starts[first + result]) + places[k] / CullResult::count] = objects[k];
        }
    }
}
COST(list_objects, .items = a.lists.visit_count() * District::max_objects, .bytes = 3 * sizeof(unsigned),
     .operations = 6);

// Each thread writes one indirect draw command, for one DrawSource in one view.
extern "C" __global__ void write_draws(kernels::DrawArgs a) {
    for (auto i : items(a.commands.size)) {
        const unsigned view = i / a.sources.size;
        const kernels::DrawSource source = a.sources[i % a.sources.size];
        const unsigned first = a.lists.first_counter(view, source.batch), start = a.starts[first + source.first_list];
        const unsigned objects = view == 0 || source.casts_shadow != 0 ? a.starts[first + source.end_list] - start : 0;
        kernels::DrawCommand command{source.index_count, objects * source.copies, source.first_index,
                                     source.base_vertex, start};
        if (a.shares.triangles < 1 && objects > 0 && source.has_faces != 0) {
            // A time trial draws fewer instances and, if those are few already, fewer triangles of each.
            const float wanted = a.shares.triangles * static_cast<float>(command.instance_count), taken = ceilf(wanted);
            const unsigned triangles = source.index_count / 3;
            command.instance_count = min(static_cast<unsigned>(taken), command.instance_count);
            const float kept = static_cast<float>(triangles) * wanted / fmaxf(taken, 1) + 0.9F;
            command.index_count = 3 * min(static_cast<unsigned>(kept), triangles);
        }
        if (a.shares.points < 1 && source.is_plain_points != 0)
            command.index_count = static_cast<unsigned>(a.shares.points * static_cast<float>(source.index_count));
        a.commands[i] = command;
        kernels::CullTotals& totals = a.lists.totals[0];
        if (objects > 0 && source.has_faces != 0)
            atomicAdd(view == 0 ? &totals.triangles : &totals.shadow_triangles,
                      1ULL * command.instance_count * (command.index_count / 3));
    }
}
COST(write_draws, .bytes = sizeof(kernels::DrawCommand) + sizeof(kernels::DrawSource), .operations = 10);

// A block's barriers, and memory fences.
#include <cstddef>

#include "compute/simulator/block.h"
#include "compute/simulator/instructions/accesses.h"
#include "compute/simulator/instructions/families.h"

namespace heddle::simulator {
namespace {

void decode_fence(Decoder& d) {
    // Asynchronous copies are made at once, so there is nothing for a proxy's fence to wait for.
    if (d.take("proxy")) {
        if (d.take_any({"async", "alias"}).empty()) d.fail();
        d.take_space();
        return;
    }
    d.take("mbarrier_init");
    Ordering ordering = d.is("membar") ? Ordering::sequential : Ordering::acquire_release;
    Scope scope = Scope::device;
    take_ordering(d, ordering, scope);
    d.emit([=](Warp& warp) {
        warp.core.fence(scope);
        if (warp.observer != nullptr) warp.observer->on_fence(warp.event(), ordering, scope);
    });
}

/// `bar.sync a, b`, `bar.arrive a, b` or `bar.red.op d, a, b, c`, where the count of threads, b, may be left out.
void decode_block_barrier(Decoder& d) {
    d.take("cta");
    const bool is_aligned = d.take("aligned") || d.is("bar");
    const std::string_view mode = d.take_any({"sync", "arrive", "red"});
    if (mode.empty()) d.fail();
    const bool reduces = mode == "red", waits = mode != "arrive";
    const auto reduction = static_cast<Block::Reduction>(reduces ? d.take_index({"popc", "and", "or"}).value_or(0) : 0);
    if (reduces) d.take_type();

    const std::size_t first = reduces ? 1 : 0;
    const bool has_count = d.operand_count() > (reduces ? 3 : 1);
    const Slot number = d.source(first), count = has_count ? d.source(first + 1) : d.constant(0);
    const Slot result = reduces ? d.target(0) : sink_slot, vote = reduces ? d.source(has_count ? 3 : 2) : sink_slot;
    d.emit([=](Warp& warp) {
        const unsigned lane = first_lane(warp.lanes());
        const Arrival arrival{from_bits<u32>(warp.read(number)[lane]), from_bits<u32>(warp.read(count)[lane]), waits,
                              is_aligned};
        if (arrival.barrier >= Block::cluster_barrier || arrival.thread_count % warp_size != 0)
            return warp.halt(Fault::Kind::bad_barrier);
        if (waits) warp.wait(warp.lanes(), result);
        warp.block.arrive(warp, arrival, reduction, reduces ? warp.test(vote) & warp.lanes() : 0);
    });
}

/// Cooperative groups have this in the `sync` of any group whose kind is only known at run time.
void decode_cluster_barrier(Decoder& d) {
    const Arrival arrival{Block::cluster_barrier, 0, false, d.take("aligned")};
    d.take_any({"release", "acquire", "relaxed"});
    if (d.take("arrive"))
        d.emit([arrival](Warp& warp) { warp.block.arrive(warp, arrival, Block::Reduction::count, 0); });
    else if (d.take("wait"))
        d.emit([](Warp& warp) { warp.block.wait_for(warp, Block::cluster_barrier); });
    else
        d.fail();
}

}  // namespace

bool decode_barrier(Decoder& d) {
    if (d.is_any({"membar", "fence"}))
        decode_fence(d);
    else if (d.is("barrier", "cluster"))
        decode_cluster_barrier(d);
    else if (d.is_any({"bar", "barrier"}) && !d.instruction().statement->has("warp"))
        decode_block_barrier(d);
    else
        return false;
    return true;
}

}  // namespace heddle::simulator

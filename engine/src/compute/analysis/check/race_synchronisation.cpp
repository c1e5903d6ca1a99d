// How the RaceDetector follows barriers, fences, flags and asynchronous copies.
#include <vector>

#include "compute/analysis/check/race_detector.h"

namespace heddle::compute::check {

using simulator::EachLane, simulator::Event, simulator::LaneMask, simulator::Ordering, simulator::warp_size;

void RaceDetector::on_block_start(std::uint64_t block) {
    const std::uint64_t warps = (report_.simulated.launch.block.count() + warp_size - 1) / warp_size;
    blocks_.start(block, static_cast<std::uint32_t>(block_numbers_.size()), static_cast<std::uint32_t>(warps));
    block_numbers_.push_back(block);
}

void RaceDetector::on_fence(const Event& event, Ordering ordering, simulator::Scope scope) {
    if (ordering == Ordering::acquire) return;
    requests_.emplace_back();  // It takes time, so that it is after a barrier just before it.
    HappensBefore& order = blocks_[event.block].order;
    for (const unsigned lane : EachLane{event.lanes}) order.fence(event.thread(lane), scope, now());
}

void RaceDetector::on_arrival(const Event& event, const simulator::Arrival& arrival) {
    blocks_[event.block].order.arrive(event, arrival, now());
}

void RaceDetector::on_barrier(std::uint64_t block, std::uint32_t barrier, std::span<const LaneMask> arrived) {
    blocks_[block].order.open_barrier(barrier, arrived, now());
}

void RaceDetector::on_warp_sync(const Event& event, LaneMask met, bool orders_memory) {
    blocks_[event.block].order.sync_warp(event.warp, met, orders_memory, now());
}

void RaceDetector::acquire(const Visit& visit) {
    const ByAddress<Released>& all = visit.where.space == simulator::Space::shared ? visit.block.released : released_;
    if (const auto found = all.find(visit.where.address); found != all.end())
        visit.block.order.acquire(visit.thread, found->second);
}

void RaceDetector::release(const Visit& visit, const simulator::Access& access) {
    ByAddress<Released>& all = visit.where.space == simulator::Space::shared ? visit.block.released : released_;
    HappensBefore& order = visit.block.order;
    if (order.has_fenced(visit.thread)) order.release_fenced(visit.thread, all[visit.where.address]);
    if (access.ordering >= Ordering::release)
        order.release(visit.thread, access.scope, now(), all[visit.where.address]);
}

void RaceDetector::follow_copies(const Event& event) {
    Block& block = blocks_[event.block];
    const Facts::Role role = code_[*event.instruction].role;
    const std::int64_t may_remain =
        role == Facts::Role::await_groups ? event.instruction->statement->operands[0].value : -1;
    Time finished = 0;
    for (const unsigned lane : EachLane{event.lanes}) {
        std::vector<Copy>& copies = block.copies[event.thread(lane)];
        if (role == Facts::Role::commit_copies) {
            for (Copy& copy : copies) ++copy.age;
            continue;
        }
        auto copy = copies.begin();
        for (; copy != copies.end() && copy->age > may_remain; ++copy) finish_copy(block, *copy, finished);
        copies.erase(copies.begin(), copy);
    }
}

// A copy in flight is ordered before nothing. Once awaited, it is a store that its thread has just made. `finished` is
// the last request made for this wait, which neighbouring lanes can share.
void RaceDetector::finish_copy(Block& block, const Copy& copy, Time& finished) {
    Request request = request_of(copy.stamp);
    if (finished == 0 || requests_[finished].site != request.site) {
        request.kind.is_in_flight = false;
        finished = now();
        requests_.push_back(request);
    }
    const auto renew = [&](Stamp& stamp) {
        if (stamp == copy.stamp) stamp = finished * warp_size + stamp % warp_size;
    };
    ShadowMemory::Page& page = block.shared.page_for(copy.address, copy.size_bytes);
    for (std::size_t i = 0; i < copy.size_bytes >> page.cell_shift; ++i) {
        Writes& writes = block.shared.make(page, page.writes, page.cell_of(copy.address) + i);
        renew(writes.change);
        renew(writes.repeats.latest);
        renew(writes.repeats.other);
    }
}

}  // namespace heddle::compute::check

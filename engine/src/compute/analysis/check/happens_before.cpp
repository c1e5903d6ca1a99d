#include "compute/analysis/check/happens_before.h"

#include <algorithm>
#include <cstddef>
#include <numeric>

namespace heddle::compute::check {
namespace {

using simulator::EachLane, simulator::LaneMask, simulator::Scope, simulator::warp_size;

// A clock has keys for each block's threads, then for its warps, and then for the whole block.
VectorClock::Key thread_key(ThreadId id) {
    return VectorClock::Key{id.block} << 11U | id.thread;
}

VectorClock::Key warp_key(ThreadId id) {
    return thread_key({id.block, 1024 + id.warp()});
}

VectorClock::Key block_key(std::uint32_t block) {
    return thread_key({block, 2047});
}

}  // namespace

bool HappensBefore::has_acquired(std::uint32_t thread, ThreadId other, Time time) const {
    const VectorClock& clock = threads_[thread].acquired;
    return !clock.is_empty() && (time < clock.at(block_key(other.block)) || time < clock.at(warp_key(other)) ||
                                 time < clock.at(thread_key(other)));
}

bool HappensBefore::has_met(std::uint32_t thread, ThreadId other, Time time) const {
    if (warps_.empty() || other.block != block_ || other.warp() != thread / warp_size) return false;
    const Warp& warp = warps_[other.warp()];
    return time < warp.last_meeting[thread % warp_size] &&
           (warp.last_met[thread % warp_size] & simulator::lane_bit(other.lane())) != 0;
}

HappensBefore::Thread& HappensBefore::state_of(std::uint32_t thread) {
    threads_.resize(std::size_t{warp_count_} * warp_size);
    has_news_ = true;
    return threads_[thread];
}

HappensBefore::Snapshot HappensBefore::snapshot(std::uint32_t thread, Time now) const {
    return {now, warps_.empty() ? 0 : warps_[thread / warp_size].last_sync[thread % warp_size], barrier_time_,
            threads_.empty() ? VectorClock() : threads_[thread].acquired};
}

// Neighbouring threads mostly join the same two clocks.
void HappensBefore::join(VectorClock& into, const VectorClock& other) {
    if (other.is_empty() || into == other) return;
    if (into != last_join_.a || other != last_join_.b) {
        last_join_ = {into, other, into};
        last_join_.result.join(other);
    }
    into = last_join_.result;
}

void HappensBefore::publish(std::uint32_t thread, const Snapshot& known, VectorClock& to) {
    if (to != last_publication_.result || known.acquired != last_publication_.b) to.join(known.acquired);
    to.raise(block_key(block_), known.barrier_time);
    if (known.warp_time > known.barrier_time) to.raise(warp_key({block_, thread}), known.warp_time);
    if (known.time > std::max(known.warp_time, known.barrier_time)) to.raise(thread_key({block_, thread}), known.time);
    last_publication_ = {{}, known.acquired, to};
}

// The group has just synchronised, so each gets what any had acquired. A fence that one made since `since` now serves
// them all, as in the usual `__threadfence(); __syncthreads(); if (threadIdx.x == 0) atomicInc(...)`.
void HappensBefore::share(std::span<const std::uint32_t> group, Time since, Time now) {
    VectorClock all, previous;
    std::array<bool, 2> is_fenced{};
    for (const std::uint32_t thread : group) {
        const Thread& state = threads_[thread];
        if (state.acquired != previous) all.join(previous = state.acquired);
        for (unsigned scope = 0; scope < 2; ++scope) is_fenced[scope] |= state.fences[scope].time > since;
    }
    for (const std::uint32_t thread : group) {
        threads_[thread].acquired = all;
        for (unsigned scope = 0; scope < 2; ++scope) {
            if (is_fenced[scope]) threads_[thread].fences[scope] = {now, now, barrier_time_, all};
        }
    }
}

void HappensBefore::arrive(const simulator::Event& event, const simulator::Arrival& arrival, Time now) {
    if (arrival.thread_count == 0) return;
    NamedBarrier& barrier = named_[arrival.barrier];
    if (arrival.waits) barrier.waiting[event.warp] |= event.lanes;
    for (const unsigned lane : EachLane{event.lanes}) {
        Snapshot known = snapshot(event.thread(lane), now);
        known.warp_time = now;  // A barrier counts whole warps.
        publish(event.thread(lane), known, barrier.released);
    }
}

void HappensBefore::open_barrier(std::uint32_t number, std::span<const LaneMask> arrived, Time now) {
    if (const auto named = named_.find(number); named != named_.end()) {
        NamedBarrier& barrier = named->second;
        std::vector<std::uint32_t> group;
        for (std::uint32_t warp = 0; warp < arrived.size(); ++warp) {
            for (const unsigned lane : EachLane{arrived[warp] & barrier.waiting[warp]})
                join(state_of(group.emplace_back(warp * warp_size + lane)).acquired, barrier.released);
            barrier.waiting[warp] &= ~arrived[warp];
        }
        share(group, barrier_time_, now);
        if (std::ranges::all_of(barrier.waiting, [](LaneMask lanes) { return lanes == 0; })) named_.erase(named);
        return;
    }
    const Time since = barrier_time_;
    barrier_time_ = now;
    if (!has_news_) return;
    std::vector<std::uint32_t> everyone(threads_.size());
    std::iota(everyone.begin(), everyone.end(), 0U);
    share(everyone, since, now);
    has_news_ = false;
}

void HappensBefore::sync_warp(std::uint32_t warp, LaneMask met, bool orders_memory, Time now) {
    warps_.resize(warp_count_);
    Warp& state = warps_[warp];
    const unsigned first = simulator::first_lane(met);
    const Time since = std::max({barrier_time_, state.last_sync[first], orders_memory ? 0 : state.last_meeting[first]});
    if (orders_memory) {
        LaneTimes known{};
        for (const unsigned lane : EachLane{met == simulator::all_lanes ? 0 : met}) {
            for (unsigned other = 0; other < warp_size; ++other)
                known[other] = std::max(known[other], state.synced[lane][other]);
        }
        for (const unsigned lane : EachLane{met}) known[lane] = state.last_sync[lane] = now;
        for (const unsigned lane : EachLane{met}) state.synced[lane] = known;
    } else {
        for (const unsigned lane : EachLane{met}) {
            state.last_meeting[lane] = now;
            state.last_met[lane] = met;
        }
    }
    // Even a shuffle passes on what one lane acquired for its warp. Cooperative groups rely on that.
    if (!has_news_) return;
    std::vector<std::uint32_t> group;
    for (const unsigned lane : EachLane{met}) group.push_back(warp * warp_size + lane);
    share(group, since, now);
}

void HappensBefore::fence(std::uint32_t thread, Scope scope, Time now) {
    Thread& state = state_of(thread);
    state.fences[0] = snapshot(thread, now);
    if (scope != Scope::block) state.fences[1] = state.fences[0];
}

void HappensBefore::acquire(std::uint32_t thread, const Released& from) {
    VectorClock& acquired = state_of(thread).acquired;
    join(acquired, from.to_device);
    if (from.block == block_) join(acquired, from.to_block);
}

VectorClock& HappensBefore::block_clock(Released& released) const {
    if (released.block != block_) released.to_block = {};
    released.block = block_;
    return released.to_block;
}

void HappensBefore::release_fenced(std::uint32_t thread, Released& to) {
    const auto& [any, device] = threads_[thread].fences;
    if (device.time != 0) publish(thread, device, to.to_device);
    if (any.time > device.time) publish(thread, any, block_clock(to));
}

void HappensBefore::release(std::uint32_t thread, Scope scope, Time now, Released& to) {
    publish(thread, snapshot(thread, now), scope == Scope::block ? block_clock(to) : to.to_device);
}

}  // namespace heddle::compute::check

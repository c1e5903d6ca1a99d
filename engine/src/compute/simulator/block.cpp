#include "compute/simulator/block.h"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

namespace heddle::simulator {

Block::Block(Core& runner) : core(runner) {
    const Code& code = core.grid.code;
    const Launch& launch = core.grid.launch;
    storage_ = allocate_zeroed(code.dynamic_shared_address + launch.shared_bytes);
    std::vector<Region> regions;
    const auto add = [&](std::uint64_t address, std::uint64_t size_bytes) {
        regions.push_back({address, size_bytes, storage_.get() + address});
    };
    if (code.uses_reserved_shared) add(0, reserved_shared_bytes);
    for (const Symbol& variable : code.shared_variables) add(variable.address, variable.size_bytes);
    add(code.dynamic_shared_address, launch.shared_bytes);
    shared_ = AddressSpace(std::move(regions));
    for (std::uint32_t warp = 0; warp < align_up(launch.block.count(), warp_size) / warp_size; ++warp)
        warps_.emplace_back(*this, warp);
}

void Block::start(std::uint64_t number) {
    number_ = number;
    index_ = core.grid.launch.grid.index_of(number);
    shared_.fill_with_zeros();
    for (Barrier& barrier : barriers_) {
        if (barrier.arrivals > 0) barrier = {};
    }
    for (Warp& warp : warps_) warp.start(number);
    if (core.grid.observer != nullptr) core.grid.observer->on_block_start(number);
}

bool Block::take_turn() {
    for (Warp& warp : warps_) {
        if (!core.has_launch_ended()) warp.run();
    }
    if (!core.has_launch_ended()) {
        if (std::ranges::any_of(warps_, &Warp::can_run)) return true;
        // Whoever is left waits for another who waits too.
        for (Warp& warp : warps_) warp.report_deadlock();
    }
    if (core.grid.observer != nullptr) core.grid.observer->on_block_end(number_);
    return false;
}

void Block::arrive(Warp& warp, const Arrival& arrival, Reduction reduction, LaneMask votes) {
    if (warp.observer != nullptr) warp.observer->on_arrival(warp.event(), arrival);
    Barrier& barrier = barriers_[arrival.barrier];
    barrier.arrived[warp.event().warp] |= warp.lanes();
    if (arrival.waits) barrier.waiting[warp.event().warp] |= warp.lanes();
    barrier.expected = arrival.thread_count;
    barrier.reduction = reduction;
    barrier.arrivals += count_lanes(warp.lanes());
    barrier.votes += count_lanes(votes);
    open_if_complete(arrival.barrier);
}

void Block::wait_for(Warp& warp, std::uint32_t number) {
    Barrier& barrier = barriers_[number];
    const LaneMask early = warp.lanes() & barrier.arrived[warp.event().warp];
    warp.wait(early);
    barrier.waiting[warp.event().warp] |= early;
}

void Block::note_exit() {
    for (std::uint32_t number = 0; number < barrier_count; ++number) {
        if (barriers_[number].arrivals > 0) open_if_complete(number);
    }
}

void Block::open_if_complete(std::uint32_t number) {
    Barrier& barrier = barriers_[number];
    // A barrier counts whole warps. One has arrived when each of its lanes has, or has exited.
    std::array<LaneMask, max_warps> whole{};
    std::uint32_t present = 0, absent = 0;
    for (const Warp& warp : warps_) {
        const std::uint32_t w = warp.event().warp;
        if ((warp.live() & ~barrier.arrived[w]) != 0) {
            ++absent;
        } else if (barrier.arrived[w] != 0) {
            whole[w] = barrier.arrived[w];
            ++present;
        }
    }
    if (barrier.expected == 0 ? absent > 0 : present * warp_size < barrier.expected) return;

    if (core.grid.observer != nullptr)
        core.grid.observer->on_barrier(number_, number, std::span(whole).first(warps_.size()));
    Lanes result;
    result.fill(barrier.reduction == Reduction::count ? barrier.votes
                : barrier.reduction == Reduction::all ? static_cast<unsigned>(barrier.votes == barrier.arrivals)
                                                      : static_cast<unsigned>(barrier.votes > 0));
    barrier.votes = 0;
    barrier.arrivals = 0;
    for (std::size_t w = 0; w < warps_.size(); ++w) {
        warps_[w].wake(barrier.waiting[w] & whole[w], result);
        barrier.waiting[w] &= ~whole[w];
        barrier.arrived[w] &= ~whole[w];
        barrier.arrivals += count_lanes(barrier.arrived[w]);
    }
}

}  // namespace heddle::simulator

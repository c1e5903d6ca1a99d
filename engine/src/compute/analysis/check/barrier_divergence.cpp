#include "compute/analysis/check/barrier_divergence.h"

#include <fmt/core.h>

#include <string>

namespace heddle::compute::check {

using simulator::Event, simulator::first_lane, simulator::LaneMask, simulator::warp_size;

void BarrierDivergence::on_branch(const Event& event, LaneMask taken) {
    if (taken != 0 && code_[*event.instruction].jumps_over_barrier)
        blocks_[event.block].jumped[report_.site_of(event)][event.warp] |= taken;
}

void BarrierDivergence::on_arrival(const Event& event, const simulator::Arrival& arrival) {
    // Warps may reach a named barrier from anywhere, and so may the threads of a cooperative group.
    if (!arrival.is_aligned || arrival.thread_count != 0 || arrival.barrier != 0) return;
    const Waiter waiter{report_.site_of(event), event.thread(first_lane(event.lanes))};
    std::optional<Waiter>& first = blocks_[event.block].first;
    if (!first)
        first = waiter;
    else if (!code_.have_same_source(report_.instruction_at(first->site), *event.instruction))
        report(event.block, *first, waiter, true);
}

void BarrierDivergence::on_barrier(std::uint64_t block, std::uint32_t barrier, std::span<const LaneMask> arrived) {
    if (barrier != 0) return;
    Block& state = blocks_[block];
    for (const auto& [branch, jumped] : state.jumped) {
        if (!state.first) break;
        std::optional<std::uint32_t> jumper, stayer;
        for (std::uint32_t warp = 0; warp < arrived.size(); ++warp) {
            const LaneMask stayed = arrived[warp] & ~jumped[warp];
            if (!jumper && jumped[warp] != 0) jumper = warp * warp_size + first_lane(jumped[warp]);
            if (!stayer && stayed != 0) stayer = warp * warp_size + first_lane(stayed);
        }
        if (jumper && stayer &&
            code_.bypasses(report_.instruction_at(branch), report_.instruction_at(state.first->site)))
            report(block, {state.first->site, *stayer}, {branch, *jumper}, false);
    }
    state = {};
}

// Once a block's threads are out of step, they meet wrongly at every later barrier, so only the first is reported.
void BarrierDivergence::report(std::uint64_t block, Waiter waiter, Waiter other, bool other_waits) {
    if (has_reported_ || report_.has_misled()) return;
    has_reported_ = true;
    Defect defect{Defect::Kind::synchronisation, report_.line_of(waiter.site)};
    const std::string there = Report::name_line(report_.line_of(other.site), defect.place);
    defect.message = fmt::format("{} waits at this __syncthreads(), but {} {} {}",
                                 report_.name_thread(block, waiter.thread), report_.name_thread(block, other.thread),
                                 other_waits ? "waits at another, at" : "goes round it from", there);
    defect.advice =
        "Every thread of a block must reach the same __syncthreads(), or it may hang or let threads through early. "
        "Move it out of the if, and give a loop that holds one the same count for every thread";
    report_.add({defect});
}

}  // namespace heddle::compute::check

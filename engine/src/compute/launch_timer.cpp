#include "compute/launch_timer.h"

#include <iterator>

namespace heddle::compute {

LaunchTimer::Interval LaunchTimer::begin(Timing& timing, std::uint64_t items) {
    if (spare_.empty()) spare_.push_back({device_.make_marker(), device_.make_marker()});
    Interval interval = std::move(spare_.back());
    spare_.pop_back();
    interval.timing = &timing;
    interval.items = items;
    interval.is_sample = true;
    interval.start->record();
    return interval;
}

void LaunchTimer::end(Interval interval) {
    interval.end->record();
    Slot& slot = slots_[profiler_.frame % profile::ring_frames];
    slot.frame = profiler_.frame;
    slot.intervals.push_back(std::move(interval));
    // A program may launch for ever without starting a frame.
    if (slot.intervals.size() >= 1U << 14U) collect(profiler_.frame + 1);
}

void LaunchTimer::publish(Slot& slot) {
    for (const Interval& each : slot.intervals) {
        if (each.is_sample) each.timing->add(slot.frame, each.end->ms_since(*each.start), each.items);
        if (profiler_.timeline.records(slot.frame))
            profiler_.timeline.add(slot.frame, Track::kernels, each.timing->name().c_str(), each.start->when(),
                                   each.end->when());
    }
    std::ranges::move(slot.intervals, std::back_inserter(spare_));
    slot.intervals.clear();
}

void LaunchTimer::collect(std::uint64_t oldest_in_flight) {
    for (std::size_t step = 1; step <= profile::ring_frames; ++step) {
        Slot& slot = slots_[(profiler_.frame + step) % profile::ring_frames];
        if (slot.intervals.empty()) continue;
        const Marker& last = *slot.intervals.back().end;
        if (slot.frame < oldest_in_flight)
            last.wait();
        else if ((slot.frame == profiler_.frame && oldest_in_flight < profiler_.frame) || !last.reached())
            return;
        publish(slot);
    }
}

}  // namespace heddle::compute

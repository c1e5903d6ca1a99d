#pragma once

#include "compute/device.h"

namespace heddle::compute {

/// Times launches with pooled pairs of events. It reads them a few frames later, so timing never stalls the device.
class LaunchTimer {
public:
    struct Interval {
        std::unique_ptr<Marker> start, end;
        Timing* timing = nullptr;
        std::uint64_t items = 0;
        bool is_sample = true;
    };

    LaunchTimer(Device& device, profile::Profiler& profiler) : device_(device), profiler_(profiler) {}

    Interval begin(Timing& timing, std::uint64_t items);
    void end(Interval interval);

    template <class Work>
    void time(Timing& timing, std::uint64_t items, const Work& work) {
        const profile::Range range(profiler_, timing.name().c_str());
        if (!profiler_.is_due(timing)) return work();
        Interval interval = begin(timing, items);
        work();
        end(std::move(interval));
    }

    /// Only puts the work on the timeline, under the timing's name.
    template <class Work>
    void trace(Timing& timing, const Work& work) {
        const profile::Range range(profiler_, timing.name().c_str());
        if (!profiler_.enabled || !profiler_.timeline.records(profiler_.frame)) return work();
        Interval interval = begin(timing, 0);
        interval.is_sample = false;
        work();
        end(std::move(interval));
    }

    /// Publishes the frames that have finished. Waits only for those before `oldest_in_flight`.
    void collect(std::uint64_t oldest_in_flight);

private:
    struct Slot {
        std::vector<Interval> intervals;
        std::uint64_t frame = 0;
    };

    void publish(Slot& slot);

    Device& device_;
    profile::Profiler& profiler_;
    std::array<Slot, profile::ring_frames> slots_;
    std::vector<Interval> spare_;
};

}  // namespace heddle::compute

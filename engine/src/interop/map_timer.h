#pragma once

#include "compute/device.h"
#include "gl/pass_timer.h"

namespace heddle::interop {

/// Times the mapping and unmapping of a phase in shared mode: the gap that GL sees, less the time that CUDA's stream
/// was at work. The calls themselves return at once. The cost is the GPU's switch between the two contexts.
class MapTimer {
public:
    MapTimer(gl::Api& gl, compute::Device& device, profile::Profiler& profiler, Timing& timing)
        : profiler_(profiler), timing_(timing) {
        for (std::size_t i = 0; i < profile::ring_frames; ++i)
            slots_.push_back({gl::Interval(gl), device.make_marker(), device.make_marker()});
    }

    void before_map() {
        is_timed_ = profiler_.is_due(timing_);
        if (!is_timed_) return;
        if (started_ - collected_ == slots_.size()) publish(slots_[collected_++ % slots_.size()]);
        current().gap.start();
    }
    void after_map() {
        if (is_timed_) current().first->record();
    }
    void before_unmap() {
        if (is_timed_) current().last->record();
    }
    void after_unmap() {
        if (!is_timed_) return;
        current().gap.end();
        current().frame = profiler_.frame;
        ++started_;
    }

    void collect() {
        while (collected_ < started_ && slots_[collected_ % slots_.size()].gap.ready())
            publish(slots_[collected_++ % slots_.size()]);
    }

private:
    struct Slot {
        gl::Interval gap;
        std::unique_ptr<compute::Marker> first, last;
        std::uint64_t frame = 0;
    };

    Slot& current() { return slots_[started_ % slots_.size()]; }

    void publish(const Slot& slot) {
        slot.last->wait();
        timing_.add(slot.frame, std::max(slot.gap.elapsed_ms() - slot.last->ms_since(*slot.first), 0.0F));
        if (!profiler_.timeline.records(slot.frame)) return;
        const auto [start, end] = slot.gap.when(profiler_);
        profiler_.timeline.add(slot.frame, Track::map, "map", start, slot.first->when());
        profiler_.timeline.add(slot.frame, Track::map, "unmap", slot.last->when(), end);
    }

    profile::Profiler& profiler_;
    Timing& timing_;
    bool is_timed_ = false;
    std::vector<Slot> slots_;
    std::size_t started_ = 0;
    std::size_t collected_ = 0;
};

}  // namespace heddle::interop

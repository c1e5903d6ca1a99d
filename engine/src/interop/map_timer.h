#pragma once

#include "compute/device.h"
#include "gl/pass_timer.h"

namespace heddle::interop {

/// Measures what a shared phase costs beyond its kernels: the gap that GL sees, less the time that CUDA's stream was
/// at work. The calls themselves return at once; the cost is the GPU's switch from one context to the other and back.
class MapTimer {
public:
    MapTimer(gl::Api& gl, compute::Device& device, Timing& timing) : timing_(timing) {
        for (std::size_t i = 0; i < core::ring_frames; ++i)
            slots_.push_back({gl::Interval(gl), device.make_marker(), device.make_marker()});
    }

    void before_map() {
        if (started_ - collected_ == slots_.size()) publish(slots_[collected_++ % slots_.size()]);
        current().gap.start();
    }
    void after_map() { current().first->record(); }
    void before_unmap() { current().last->record(); }
    void after_unmap(std::uint64_t frame) {
        current().gap.end();
        current().frame = frame;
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
    }

    Timing& timing_;
    std::vector<Slot> slots_;
    std::size_t started_ = 0;
    std::size_t collected_ = 0;
};

}  // namespace heddle::interop

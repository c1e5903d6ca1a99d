#include "compute/launch_timer.h"

namespace heddle::compute {

void LaunchTimer::collect(std::uint64_t oldest_in_flight) {
    for (std::size_t age = 0; age < core::ring_frames; ++age) {
        Slot& slot = slots_[(profiler_.frame + age) % core::ring_frames];
        if (slot.used == 0) continue;
        const Marker& last = *slot.entries[slot.used - 1].end;
        if (slot.frame < oldest_in_flight)
            last.wait();
        else if (!last.reached())
            return;
        for (const Entry& entry : std::span(slot.entries).first(std::exchange(slot.used, 0))) {
            entry.timing->add(slot.frame, entry.end->ms_since(*entry.start), entry.items);
            if (profiler_.timeline.records(slot.frame))
                profiler_.timeline.add(slot.frame, Track::kernels, entry.timing->name().c_str(), entry.start->when(),
                                       entry.end->when());
        }
    }
}

}  // namespace heddle::compute

#pragma once

#include "compute/device.h"
#include "core/profiler.h"

namespace heddle::compute {

/// Times work on a device's stream with pooled markers, and reads them frames later, when that costs no wait.
class LaunchTimer {
public:
    LaunchTimer(Device& device, core::Profiler& profiler) : device_(device), profiler_(profiler) {}

    template <class Work>
    void time(Timing& timing, std::uint64_t items, const Work& work) {
        const core::Range range(profiler_, timing.name().c_str());
        if (!profiler_.enabled) return work();
        Slot& slot = slots_[profiler_.frame % core::ring_frames];
        if (slot.used == slot.entries.size()) slot.entries.push_back({device_.make_marker(), device_.make_marker()});
        Entry& entry = slot.entries[slot.used];
        entry.timing = &timing;
        entry.items = items;
        entry.start->record();
        work();
        entry.end->record();
        slot.frame = profiler_.frame;
        ++slot.used;
    }

    /// Publishes the frames that have finished. Waits only for those before `oldest_in_flight`.
    void collect(std::uint64_t oldest_in_flight);

private:
    struct Entry {
        std::unique_ptr<Marker> start, end;
        Timing* timing = nullptr;
        std::uint64_t items = 0;
    };
    struct Slot {
        std::vector<Entry> entries;
        std::size_t used = 0;
        std::uint64_t frame = 0;
    };

    Device& device_;
    core::Profiler& profiler_;
    std::array<Slot, core::ring_frames> slots_;
};

}  // namespace heddle::compute

#pragma once

#include "compute/live/full_builds.h"
#include "compute/live/versions.h"

namespace heddle::compute {

/// Says whether an edit changed a kernel's answer. It replays one launch with the new build and with the last good one,
/// each on copies of the same input, and compares them as a check does. The old build always runs with guards, since
/// it may be given input that it never saw.
class EditHistory : core::NonCopyable {
public:
    EditHistory(Device& device, const profile::Profiler& profiler, Console& console, Guards& guards, FaultGuard& faults,
                FullBuilds& full_builds)
        : device_(device),
          profiler_(profiler),
          console_(console),
          guards_(guards),
          faults_(faults),
          full_builds_(full_builds) {}

    /// Call it before the real launch of a kernel that awaits a comparison. It may leave that to a later launch.
    void compare(KernelState& kernel, const Work& work, Arguments arguments, bool is_scenes);

    bool compares = false;

private:
    /// Null while it is being built.
    Module* guarded_last_good(KernelFile& file);
    void replay_both(KernelState& kernel, Module& old, const Work& work, Arguments arguments);

    Device& device_;
    const profile::Profiler& profiler_;
    Console& console_;
    Guards& guards_;
    FaultGuard& faults_;
    FullBuilds& full_builds_;
};

}  // namespace heddle::compute

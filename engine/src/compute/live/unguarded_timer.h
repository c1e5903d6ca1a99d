#pragma once

#include "compute/console.h"
#include "compute/kernel_library.h"
#include "compute/launch_timer.h"

namespace heddle::compute {

/// Gives a guarded kernel the time of its fully optimised, unguarded build. Now and then it keeps a launch's input, and
/// if the guards pass that launch, it times the unguarded build on the same input in the same memory. It then puts the
/// guarded result back, so the scene never depends on when it measures.
class UnguardedTimer : core::NonCopyable {
public:
    /// A kernel's later launches in a frame are taken to be like these, item for item.
    static constexpr unsigned timed_launches = 16;

    UnguardedTimer(Device& device, const Tunables& tunables, const profile::Profiler& profiler,
                   const KernelLibrary& library, LaunchTimer& timer, Console& console)
        : device_(device),
          tunables_(tunables),
          profiler_(profiler),
          library_(library),
          timer_(timer),
          console_(console) {}

    /// Calls `launch`, which makes the guarded launch, and adds to the kernel's timing if a sample is due.
    void time(KernelState& kernel, const Work& work, Arguments arguments, const std::function<void()>& launch);

private:
    [[nodiscard]] bool is_due(KernelState& kernel) const;
    void measure(KernelState& kernel, const Work& work, Arguments arguments, const std::function<void()>& launch);
    void prepare_unguarded(const KernelFile& file);
    float time_ms(const std::function<void()>& work);

    Device& device_;
    const Tunables& tunables_;
    const profile::Profiler& profiler_;
    const KernelLibrary& library_;
    LaunchTimer& timer_;
    Console& console_;
    std::unique_ptr<Marker> start_, end_;
    Device::Memory ignored_log_;
};

}  // namespace heddle::compute

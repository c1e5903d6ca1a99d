#pragma once

#include <atomic>

#include "compute/console.h"
#include "compute/kernel_library.h"
#include "compute/mapped_buffer.h"

namespace heddle::compute {

/// The engine's side of guarded launches. It tells the device which memory is valid and how long a launch may take,
/// decides when a long launch is interrupted, and turns the findings into messages. The checks themselves are compiled
/// into the kernels, by compute/ptx for a GPU and compute/cpu for the CPU.
class Guards : core::NonCopyable {
public:
    Guards(Device& device, const profile::Profiler& profiler, core::Workspace& workspace, const KernelLibrary& library,
           Console& console, float deadline_seconds);
    ~Guards() { device_.guards.should_interrupt = nullptr; }

    /// Call it before a guarded launch. `is_scenes` says that a scene file made the arguments.
    void prepare(const KernelState& kernel, bool is_scenes);

    /// Zero is none. A display's watchdog may shorten it.
    [[nodiscard]] float deadline_seconds() const { return deadline_seconds_; }
    void set_deadline(float seconds);
    /// Whether a launch has been interrupted since the last call. Its finding may not have arrived yet.
    bool take_interruption() { return std::exchange(has_interrupted_, false); }

    std::function<std::vector<MappedBuffer>()> list_buffers;
    /// Appends the same buffers' ranges, which is much quicker.
    std::function<void(std::vector<MemoryRange>&)> list_ranges;
    std::function<bool()> is_window_closed;
    std::atomic<bool> is_run_interrupted = false;

private:
    void take(const detail::GuardFinding& finding);
    bool should_interrupt(float waited_seconds);

    Device& device_;
    const profile::Profiler& profiler_;
    core::Workspace& workspace_;
    const KernelLibrary& library_;
    Console& console_;
    float deadline_seconds_ = 0;
    std::optional<float> max_deadline_seconds_ = device_.max_deadline_seconds();

    std::vector<MemoryRange> ranges_;
    std::vector<MappedBuffer> buffers_;  ///< As of the last launch, to name them in findings that arrive later.
    std::uint64_t listed_frame_ = 0;

    float waited_seconds_ = 0, usual_wait_seconds_ = 0;  ///< The current or last wait, and the longest before it.
    bool has_interrupted_ = false;
};

}  // namespace heddle::compute

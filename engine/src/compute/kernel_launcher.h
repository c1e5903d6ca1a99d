#pragma once

#include "compute/analysis/cost_sampler.h"
#include "compute/live/edit_history.h"
#include "compute/live/guards.h"
#include "compute/live/unguarded_timer.h"

namespace heddle::compute {

/// Validates and launches kernels. Every launch goes through here, so this is also where pending studies, the timer,
/// the cost sampler, the guards and the checkpoint see it.
class KernelLauncher : core::NonCopyable {
public:
    KernelLauncher(Device& device, const Tunables& tunables, profile::Profiler& profiler, const KernelLibrary& library,
                   LaunchTimer& timer, Console& console, Guards& guards, FaultGuard& faults, Checkpoint& checkpoint,
                   Studies& studies, BuildSwapper& swapper, FullBuilds& full_builds, EditHistory& history);

    /// Throws if the kernel is another engine's, or if its scene no longer has it.
    void require_launchable(const KernelState& kernel) const;
    /// Checks the arguments' types and launches. With no items, or an empty grid, nothing runs.
    void launch(KernelState& kernel, const Work& work, std::span<const detail::Argument> arguments,
                bool knows_all_memory = false);
    /// Skips the type check, for arguments that a scene file made from the kernel's own parameter list.
    void launch_matched(KernelState& kernel, const Work& work, Arguments arguments) {
        submit(kernel, work, arguments, true);
    }

    /// Brings the file's tunables up to date, as each launch does. If one has changed, what was held runs again.
    void send_tunables(KernelFile& file);

    /// Call it after a frame's last launch. It starts the readback of that frame's messages and costs.
    void end_frame();
    /// Takes in the times, costs and messages that have arrived. Waits only for frames before `oldest_in_flight`.
    void collect(std::uint64_t oldest_in_flight);

private:
    void submit(KernelState& kernel, const Work& work, Arguments arguments, bool is_scenes);

    Device& device_;
    const Tunables& tunables_;
    profile::Profiler& profiler_;
    const KernelLibrary& library_;
    LaunchTimer& timer_;
    Console& console_;
    Guards& guards_;
    FaultGuard& faults_;
    Checkpoint& checkpoint_;
    Studies& studies_;
    BuildSwapper& swapper_;
    FullBuilds& full_builds_;
    EditHistory& history_;
    UnguardedTimer unguarded_timer_;
    CostSampler costs_;
    unsigned launches_ = 0;
};

}  // namespace heddle::compute

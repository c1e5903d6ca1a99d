#pragma once

#include <heddle/profiler.h>

#include "compute/analysis/cpu_reference_builds.h"
#include "compute/analysis/probe.h"
#include "compute/analysis/reference.h"
#include "compute/analysis/simulations.h"
#include "compute/analysis/tuning_store.h"
#include "compute/live/guards.h"

namespace heddle::compute {

/// The kernel profiler. A study replays a kernel's next launch to check it, explain it, autotune it, or read hardware
/// counters. This class runs them, applies the choice of variant and block size, and makes each kernel's report.
class Studies : core::NonCopyable {
public:
    Studies(Device& device, const profile::Profiler& profiler, const KernelLibrary& library, Console& console,
            const Guards& guards, FaultGuard& faults, core::Log& log, const EngineOptions& options);

    static void request(KernelState& kernel, Study study, unsigned frames);
    /// Checks any kernel that is loaded within that many frames, for the rest of them.
    void check_new_kernels(unsigned frames) { checked_until_frame_ = profiler_.frame + frames; }
    void cancel();
    static bool are_pending(const KernelState& kernel) {
        return kernel.check.pending || kernel.sweep.pending || kernel.counters.pending ||
               (kernel.explanation.pending && !kernel.is_being_explained);
    }
    /// Call it before the real launch. What cannot be done is noted in the kernel's findings. Only a fault throws.
    void carry_out(KernelState& kernel, const Work& work, Arguments arguments);
    /// Collects what the simulator has found, and counts down the frames of each pending check.
    void end_frame();
    void await_explanations() { simulations_.collect(true); }
    const std::string& simulator_obstacle() { return simulations_.obstacle(); }

    /// Sets a kernel's variant and block size. Throws if it cannot have them.
    void choose(KernelState& kernel, const Choice& choice) const;
    /// The same for the kernel that has this label, or else for the next one to get it.
    void choose_ahead(std::string_view label, const Choice& choice);

    /// Gives a newly loaded kernel any choice or check that was asked for in advance.
    void add(KernelState& kernel);
    /// Call it for each new build. It drops the last build's findings, and looks up stored tuning.
    void adopt(KernelState& kernel) const;
    void forget_tuning(KernelState& kernel);

    const Ceilings& measure_ceilings();
    [[nodiscard]] const std::optional<Ceilings>& ceilings() const { return ceilings_; }
    /// Reports on a kernel, which must have been launched.
    [[nodiscard]] KernelProfile profile(const KernelState& kernel) const;

private:
    void examine(KernelState& kernel, const Work& work, Arguments arguments);
    void check(KernelState& kernel, Replay& replay);
    void check_on_cpu(KernelState& kernel, const Capture& capture, const Reference& reference);
    void tune(KernelState& kernel, Replay& replay);
    void count(KernelState& kernel, Replay& replay);
    [[nodiscard]] TuningStore::Key key_of(const KernelState& kernel) const;

    Device& device_;
    std::string device_name_ = device_.name();
    const profile::Profiler& profiler_;
    const KernelLibrary& library_;
    Console& console_;
    const Guards& guards_;
    FaultGuard& faults_;
    TuningStore store_;
    std::optional<Ceilings> ceilings_;
    std::optional<CpuReferenceBuilds> cpu_builds_;
    std::unique_ptr<CounterReader> counters_;
    std::map<std::string, Choice> awaited_choices_;  ///< By label.
    std::uint64_t checked_until_frame_ = 0;
    Simulations simulations_{device_};
};

}  // namespace heddle::compute

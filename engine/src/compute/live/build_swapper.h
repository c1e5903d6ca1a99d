#pragma once

#include "compute/analysis/studies.h"
#include "compute/live/checkpoint.h"

namespace heddle::compute {

/// What the console calls a scene's steps.
inline constexpr const char* steps_name = "steps";

/// Puts loaded builds into service between frames, and takes them out again. It refuses a build that the program could
/// not launch, binds the kernels to one that it accepts, and goes back to the last good one when a launch is stopped.
class BuildSwapper : core::NonCopyable {
public:
    BuildSwapper(Device& device, Tunables& tunables, const profile::Profiler& profiler, core::Workspace& workspace,
                 core::Log& log, KernelLibrary& library, Console& console, FaultGuard& faults, Checkpoint& checkpoint,
                 Studies& studies);

    /// Loads `image` as a build of new text, and runs it unless it is refused. `build` describes it.
    void swap_in(KernelFile& file, const ModuleImage& image, LoadedBuild build);
    /// These take another build of the running text: the optimised guarded one, and the unguarded one for timing.
    void replace_quick(KernelFile& file, const ModuleImage& image);
    void add_unguarded(KernelFile& file, std::unique_ptr<Module> module);
    /// Unloads all of a file's builds.
    void unload(KernelFile& file);
    /// Marks the file's current text as failed.
    void fail(KernelFile& file, std::vector<Diagnostic> diagnostics);

    /// If one of the file's kernels has newly been stopped, goes back to the last good build or else leaves it held.
    void answer_stops(KernelFile& file);
    /// Lets the file's held kernels run again.
    void resume(KernelFile& file);

    /// Returns a kernel of an open file, and adds it to the library on first use.
    const std::shared_ptr<KernelState>& kernel_in(KernelFile& file, const std::string& name);
    [[nodiscard]] std::uint64_t reloads() const { return reloads_; }

private:
    struct Stop {
        std::string_view name;
        std::optional<Diagnostic>* reason;
    };

    /// For its steps and each of its kernels, whether or not they have been stopped.
    [[nodiscard]] std::vector<Stop> stops_of(KernelFile& file) const;
    [[nodiscard]] std::vector<KernelState*> kernels_of(const KernelFile& file) const;
    [[nodiscard]] std::vector<Diagnostic> find_refusals(const KernelFile& file, const Module& module) const;
    [[nodiscard]] std::vector<Diagnostic> find_mismatches(const KernelFile& file, const Module& module) const;
    [[nodiscard]] bool can_go_back(const KernelFile& file) const;
    LoadedBuild install(KernelFile& file, LoadedBuild build);
    void bind(KernelState& kernel);
    void bind_code(KernelState& kernel);

    Device& device_;
    Tunables& tunables_;
    const profile::Profiler& profiler_;
    core::Workspace& workspace_;
    core::Log& log_;
    KernelLibrary& library_;
    Console& console_;
    FaultGuard& faults_;
    Checkpoint& checkpoint_;
    Studies& studies_;
    std::uint64_t reloads_ = 0;
};

}  // namespace heddle::compute

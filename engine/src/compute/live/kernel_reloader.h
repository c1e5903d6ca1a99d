#pragma once

#include "compute/live/full_builds.h"
#include "compute/live/guards.h"

namespace heddle::compute {

/// Hot reload for kernel files. It opens files into the library, rebuilds them in the background when their text
/// changes, and swaps each new build in between frames. If a build fails, the last good one keeps running.
class KernelReloader : core::NonCopyable {
public:
    KernelReloader(Device& device, core::Workspace& workspace, KernelLibrary& library, Console& console, Guards& guards,
                   BuildSwapper& swapper, FullBuilds& full_builds, const EngineOptions& options);

    /// Opens `file` and returns one of its kernels. Throws if the file has no build that can run.
    const std::shared_ptr<KernelState>& load(const os::Path& file, std::string_view name,
                                             const KernelOptions& options = {});
    /// Loads `file` if this engine has not yet, and waits for any build. One that fails stays open and is watched.
    KernelFile& open(const os::Path& file, const KernelOptions& options, BuildListener* listener = nullptr,
                     bool waits = true);
    /// Unloads a file that was opened with a listener.
    void close(KernelFile& file);

    /// Starts builds of the files that have changed, and swaps in those that have finished. Call it between frames.
    /// With `wait`, every file ends up with its full builds.
    void refresh(bool wait);
    /// Rebuilds whatever reads `path`, and lets the result run even if the same text has faulted before.
    void retry(const os::Path& path);
    /// Gives up each build of an edit that is under way.
    void cancel();
    /// Lets each text whose launch was stopped run again.
    void retry_stopped();
    void set_mode(BuildMode mode);
    [[nodiscard]] BuildMode mode() const { return mode_; }
    /// Loads the compiler in the background, so that the first edit does not wait for that.
    void warm_up();

private:
    void adopt_embedded(KernelFile& file, const detail::EmbeddedKernels& embedded);
    void start_build(KernelFile& file, bool is_quick, bool is_retry = false);
    void finish_build(KernelFile& file);
    void note_simulation(KernelFile& file, Diagnostic refusal);
    void await_build(KernelFile& file);
    void run_embedded(KernelFile& file);

    Device& device_;
    core::Workspace& workspace_;
    KernelLibrary& library_;
    Console& console_;
    Guards& guards_;
    BuildSwapper& swapper_;
    FullBuilds& full_builds_;
    BuildMode mode_;
    bool retries_faults_;
    Builder builder_;
};

}  // namespace heddle::compute

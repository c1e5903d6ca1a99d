#pragma once

#include "compute/live/build_swapper.h"

namespace heddle::compute {

/// Tiered compilation. An edit first runs as a quick guarded build. This follows it with two more of the same text: the
/// optimised guarded build, which replaces it, and the unguarded one, which is only timed. They have a thread of their
/// own, so that the next edit never waits for them.
class FullBuilds : core::NonCopyable {
public:
    FullBuilds(Device& device, const core::Log& log, BuildSwapper& swapper)
        : device_(device), log_(log), swapper_(swapper), builder_(device.compiler_maker()) {}

    /// Starts those that the file's running build lacks, and takes in those that are ready. Call it between frames.
    void advance(KernelFile& file, bool wait);
    /// Waits for the unguarded build, if one is to come. It may be called within a frame.
    void await_unguarded(KernelFile& file);
    /// Adds any other build that no edit should wait for.
    std::shared_ptr<Builder::Task> submit(BuildJob job) { return builder_.submit(std::move(job)); }

private:
    void start(KernelFile& file);
    void finish(const KernelFile& file, Builder::Task& task, const std::function<void(const ModuleImage&)>& use);

    Device& device_;
    const core::Log& log_;
    BuildSwapper& swapper_;
    Builder builder_;
};

}  // namespace heddle::compute

#pragma once

#include "compute/kernel_launcher.h"
#include "compute/live/kernel_reloader.h"

namespace heddle::compute {

/// Owns the parts that load, hot-reload, launch and profile one engine's kernels. Each uses only those above it.
struct Kernels : core::NonCopyable {
    Kernels(Device& device, Tunables& tunables, profile::Profiler& own_profiler, core::Workspace& workspace,
            core::Log& log, const EngineOptions& options)
        : profiler(own_profiler),
          library(device, profiler),
          timer(device, profiler),
          console(device, log),
          guards(device, profiler, workspace, library, console, options.deadline_seconds),
          faults(device, log),
          checkpoint(device),
          studies(device, profiler, library, console, guards, faults, log, options),
          swapper(device, tunables, profiler, workspace, log, library, console, faults, checkpoint, studies),
          full_builds(device, log, swapper),
          reloader(device, workspace, library, console, guards, swapper, full_builds, options),
          history(device, profiler, console, guards, faults, full_builds),
          launcher(device, tunables, profiler, library, timer, console, guards, faults, checkpoint, studies, swapper,
                   full_builds, history) {
        console.name_kernel = [this](unsigned id) { return library.label_of(id); };
    }

    /// Loads a kernel from one of the engine's own files, by its path within cuda/kernels.
    KernelState& load_own(const std::string& file, std::string_view name) {
        KernelState& kernel = *reloader.load("cuda/kernels/" + file, name);
        kernel.file.is_engines = true;
        kernel.timing.topic = file.substr(0, file.find('/'));
        return kernel;
    }

    /// Launches a kernel that takes one struct of arguments.
    template <class Args>
    void run(KernelState& kernel, const Work& work, const Args& args) {
        const detail::Argument argument{&args, detail::argument_type(args)};
        launcher.launch(kernel, work, {&argument, 1});
    }
    template <class Args>
    void run(KernelState& kernel, std::size_t count, const Args& args) {
        run(kernel, Work{count}, args);
    }

    profile::Profiler& profiler;
    KernelLibrary library;
    LaunchTimer timer;
    Console console;
    Guards guards;
    FaultGuard faults;
    Checkpoint checkpoint;
    Studies studies;
    BuildSwapper swapper;
    FullBuilds full_builds;
    KernelReloader reloader;
    EditHistory history;
    KernelLauncher launcher;
};

}  // namespace heddle::compute

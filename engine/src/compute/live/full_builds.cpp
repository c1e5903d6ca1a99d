#include "compute/live/full_builds.h"

#include <fmt/core.h>

#include <exception>

namespace heddle::compute {
namespace {

/// Saves that come in a burst are not worth following.
constexpr float calm_ms = 100;

}  // namespace

void FullBuilds::start(KernelFile& file) {
    const LoadedBuild& build = file.running;
    const auto submit_as = [&](BuildMode mode) {
        BuildJob job = *build.request;
        job.mode = mode;
        job.is_quick = false;
        job.product = BuildJob::Product::machine_code;
        return builder_.submit(std::move(job));
    };
    if (build.is_quick && !file.full_task) file.full_task = submit_as(BuildMode::checked);
    if (build.awaits_unguarded && !file.unguarded_task) file.unguarded_task = submit_as(BuildMode::fast);
}

void FullBuilds::finish(const KernelFile& file, Builder::Task& task,
                        const std::function<void(const ModuleImage&)>& use) try {
    Build build = task.result.get();
    if (build.binary.empty()) throw Error(Blame::input, "build it", build.log);
    use({build.binary, nullptr, build.file, std::move(build.manifest)});
} catch (const std::exception& error) {
    if (device_.has_faulted()) throw;
    log_.write(LogLevel::warning,
               fmt::format("{} runs, but has no optimised build: {}", file.path.filename().string(), error.what()));
}

void FullBuilds::await_unguarded(KernelFile& file) {
    if (!file.running.awaits_unguarded) return;
    start(file);
    file.running.awaits_unguarded = false;
    std::unique_ptr<Module> module;
    finish(file, *std::exchange(file.unguarded_task, nullptr),
           [&](const ModuleImage& image) { module = device_.load(image); });
    swapper_.add_unguarded(file, std::move(module));
}

void FullBuilds::advance(KernelFile& file, bool wait) {
    if (wait || (!file.task && core::elapsed_ms(file.task_start) > file.unit.build_ms + calm_ms)) start(file);
    if (file.full_task && (wait || file.full_task->is_done())) {
        file.running.is_quick = false;
        finish(file, *std::exchange(file.full_task, nullptr),
               [&](const ModuleImage& image) { swapper_.replace_quick(file, image); });
    }
    if (file.unguarded_task && (wait || file.unguarded_task->is_done())) await_unguarded(file);
}

}  // namespace heddle::compute

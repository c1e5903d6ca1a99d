#include "compute/live/build_swapper.h"

#include <fmt/core.h>

#include <algorithm>

#include "compute/launch_checks.h"
#include "compute/live/versions.h"
#include "core/diagnostics.h"
#include "core/text.h"

namespace heddle::compute {
namespace {

void cancel_full_builds(KernelFile& file) {
    for (auto* task : {&file.full_task, &file.unguarded_task}) {
        if (*task) std::exchange(*task, nullptr)->cancelled = true;
    }
}

void forget_last_good(KernelFile& file) {
    if (file.guarded_task) std::exchange(file.guarded_task, nullptr)->cancelled = true;
    file.guarded_last_good.reset();
    file.last_good_work.clear();
}

}  // namespace

BuildSwapper::BuildSwapper(Device& device, Tunables& tunables, const profile::Profiler& profiler,
                           core::Workspace& workspace, core::Log& log, KernelLibrary& library, Console& console,
                           FaultGuard& faults, Checkpoint& checkpoint, Studies& studies)
    : device_(device),
      tunables_(tunables),
      profiler_(profiler),
      workspace_(workspace),
      log_(log),
      library_(library),
      console_(console),
      faults_(faults),
      checkpoint_(checkpoint),
      studies_(studies) {}

const std::shared_ptr<KernelState>& BuildSwapper::kernel_in(KernelFile& file, const std::string& name) {
    for (const auto& kernel : library_.kernels()) {
        if (kernel->name == name && &kernel->file == &file) return kernel;
    }
    const std::shared_ptr<KernelState>& added = library_.add(file, name);
    studies_.add(*added);
    bind(*added);
    return added;
}

std::vector<KernelState*> BuildSwapper::kernels_of(const KernelFile& file) const {
    std::vector<KernelState*> found;
    for (const auto& kernel : library_.kernels()) {
        if (&kernel->file == &file) found.push_back(kernel.get());
    }
    return found;
}

std::vector<Diagnostic> BuildSwapper::find_mismatches(const KernelFile& file, const Module& module) const {
    std::vector<Diagnostic> found;
    for (const auto& running : file.running.module->functions) {
        const std::string& name = running->name();
        if (running->entry().is_companion()) continue;
        const bool is_loaded = std::ranges::any_of(library_.kernels(), [&](const auto& k) {
            return !k->variants.empty() && k->variants[0].function == running.get();
        });
        const Function* replacement = module.find(name);
        if (replacement == nullptr && is_loaded)
            found.push_back({file.path, 0, true, "the program launches the kernel " + name + ", which is gone"});
        // A kernel that is built in may be asked for later, so each of those counts as in use.
        if (replacement == nullptr || (!is_loaded && file.embedded == nullptr)) continue;
        const std::optional<std::string> change = parameter_change(*running, *replacement);
        if (!change) continue;
        const source::Place place = replacement->entry().place;
        found.push_back({module.manifest.files[place.file], place.line, true,
                         fmt::format("the arguments of {} have changed: {}. The running program passes the old ones: "
                                     "undo this, or rebuild it",
                                     name, *change)});
    }
    return found;
}

std::vector<Diagnostic> BuildSwapper::find_refusals(const KernelFile& file, const Module& module) const {
    if (file.listener != nullptr) return file.listener->adopt(module);
    return file.running.module ? find_mismatches(file, module) : std::vector<Diagnostic>();
}

void BuildSwapper::swap_in(KernelFile& file, const ModuleImage& image, LoadedBuild build) {
    // Running kernels finish first, so that what they did is not blamed on the new build.
    if (file.running.module) console_.flush();
    build.module = device_.load(image);
    build.writes_to_log = build.is_guarded() || image.manifest.prints();
    if (build.writes_to_log) build.module->set_log(console_.address());
    if (std::vector<Diagnostic> refusals = find_refusals(file, *build.module); !refusals.empty())
        return fail(file, std::move(refusals));

    const bool is_edit = file.running.module && profiler_.frame > 0;
    reloads_ += is_edit ? 1 : 0;
    // After a bad edit the buffers may be spoilt, so the copies from before it are the ones to keep.
    const bool has_better_copies = std::exchange(file.last_edit_was_bad, false) && checkpoint_.follows(file);
    if (is_edit && !file.is_engines && !has_better_copies) checkpoint_.restart(file);

    const bool is_new = number_version(file, build);
    if (!file.running.has_findings) {
        forget_last_good(file);
        for (const KernelState* kernel : kernels_of(file)) file.last_good_work[kernel->name] = kernel->launches.largest;
    }
    LoadedBuild replaced = install(file, std::move(build));
    if (!replaced.has_findings) file.last_good = std::move(replaced);
    if (is_new && file.last_good.module) {
        file.versions.back().compared_with = file.last_good.version;
        file.edit_frame = profiler_.frame;
        for (KernelState* kernel : kernels_of(file)) kernel->awaits_comparison = true;
    }
    file.unit.state = file.running.mode ? LiveUnit::State::live : LiveUnit::State::built_in;
    file.unit.build_ms = file.running.mode ? core::elapsed_ms(file.task_start) : 0;
}

LoadedBuild BuildSwapper::install(KernelFile& file, LoadedBuild build) {
    cancel_full_builds(file);
    for (KernelState* kernel : kernels_of(file)) kernel->awaits_comparison = false;
    update_version(file, library_);
    if (file.running.module) console_.forget_problems();
    LoadedBuild replaced = file.install(std::move(build), tunables_);
    file.steps_stopped.reset();
    for (KernelState* kernel : kernels_of(file)) bind(*kernel);
    if (file.listener != nullptr) {
        for (const std::string& name : file.listener->kernel_names()) kernel_in(file, name);
    }
    return replaced;
}

void BuildSwapper::replace_quick(KernelFile& file, const ModuleImage& image) {
    console_.flush();
    std::unique_ptr<Module> module = device_.load(image);
    module->set_log(console_.address());
    LoadedBuild build = std::exchange(file.running, {});
    std::swap(build.module, module);
    file.install(std::move(build), tunables_);
    for (KernelState* kernel : kernels_of(file)) bind_code(*kernel);
}

void BuildSwapper::add_unguarded(KernelFile& file, std::unique_ptr<Module> module) {
    file.running.unguarded = std::move(module);
    for (KernelState* kernel : kernels_of(file)) {
        if (file.running.unguarded)
            kernel->unguarded_variants = find_variants(*file.running.unguarded, kernel->name, kernel->on_gpu);
        else
            kernel->start_afresh(profiler_.frame);
    }
}

void BuildSwapper::unload(KernelFile& file) {
    cancel_full_builds(file);
    if (checkpoint_.follows(file)) checkpoint_.clear();
    update_version(file, library_);
    console_.forget_problems();
    file.retire_tunables(tunables_);
    for (KernelState* kernel : kernels_of(file)) {
        kernel->variants.clear();
        kernel->unguarded_variants.clear();
        kernel->stopped.reset();
    }
    file.steps_stopped.reset();
    file.running = {};
    file.last_good = {};
    forget_last_good(file);
}

void BuildSwapper::bind_code(KernelState& kernel) {
    const LoadedBuild& build = kernel.file.running;
    kernel.variants = find_variants(*build.module, kernel.name, kernel.on_gpu);
    kernel.unguarded_variants.clear();
    if (build.unguarded) kernel.unguarded_variants = find_variants(*build.unguarded, kernel.name, kernel.on_gpu);
    kernel.spans.reset();
}

void BuildSwapper::bind(KernelState& kernel) {
    const LoadedBuild& build = kernel.file.running;
    bind_code(kernel);
    kernel.stopped.reset();
    kernel.may_fault = build.mode && !build.is_guarded();
    for (const KernelVariant& variant : kernel.variants) {
        const std::string& gap = variant.function->entry().unguarded;
        if (gap.empty()) continue;
        kernel.may_fault = true;
        console_.add_notice(kernel.timing.name(), gap, "Heddle cannot guard " + gap);
    }
    kernel.start_afresh(profiler_.frame);
    studies_.adopt(kernel);
    if (!build.mode) return;
    std::vector<std::string> places;
    for (const source::SourceFile& source : build.sources.files) {
        const os::Path kept = workspace_.kept_at(source.path);
        if (places.empty() || kept != source.path) places.push_back(kept.string());
    }
    faults_.describe(kernel.id, {kernel.name, build.hash, "Your text is in " + core::join(places, " and ") + '.',
                                 build.mode == BuildMode::debug});
}

void BuildSwapper::fail(KernelFile& file, std::vector<Diagnostic> diagnostics) {
    file.unit.state = LiveUnit::State::failed;
    file.unit.diagnostics = std::move(diagnostics);
    // With nothing to fall back on, the errors are thrown instead. At the start, a scene's are shown in the editor.
    if (!file.running.module && (profiler_.frame == 0 || file.listener == nullptr)) return;
    log_.write(LogLevel::warning, fmt::format("{} was not reloaded{}:\n{}", file.path.filename().string(),
                                              file.running.module ? ", and its last good build still runs" : "",
                                              core::list_errors(file.unit.diagnostics)));
}

std::vector<BuildSwapper::Stop> BuildSwapper::stops_of(KernelFile& file) const {
    std::vector<Stop> stops{{steps_name, &file.steps_stopped}};
    for (KernelState* kernel : kernels_of(file)) stops.push_back({kernel->timing.name(), &kernel->stopped});
    return stops;
}

void BuildSwapper::answer_stops(KernelFile& file) {
    for (const auto& [name, stopped] : stops_of(file)) {
        // A stop that has been answered is an error.
        if (!*stopped || (*stopped)->is_error) continue;
        console_.flush();
        const Diagnostic stop = **stopped;
        (*stopped)->is_error = true;
        // If a slider has moved, that is the likelier cause, and moving it back resumes the kernel.
        const bool goes_back = file.last_good.module && !file.running.was_retuned && can_go_back(file);
        if (goes_back) install(file, std::exchange(file.last_good, {}));
        file.unit.diagnostics.push_back({stop.file, stop.line, true, stop.message});
        if (!file.task) file.unit.state = LiveUnit::State::failed;
        const std::string outcome = goes_back
                                        ? "the last good build of " + file.path.filename().string() + " runs again"
                                        : "it is held until its file or one of its tunables changes";
        console_.add_notice(std::string(name), "stopped", outcome);
    }
}

bool BuildSwapper::can_go_back(const KernelFile& file) const try {
    return find_refusals(file, *file.last_good.module).empty();
} catch (const Error& error) {
    // A scene may have no room for the buffers that it had.
    if (error.blame() != Blame::input) throw;
    return false;
}

void BuildSwapper::resume(KernelFile& file) {
    for (const Stop& held : stops_of(file)) {
        if (!*held.reason) continue;
        const Diagnostic stop = *std::exchange(*held.reason, std::nullopt);
        for (const auto& function : file.running.module->functions) function->resume();
        console_.forget_problems();
        std::erase_if(file.unit.diagnostics, [&](const Diagnostic& each) { return each.message == stop.message; });
        if (file.unit.state == LiveUnit::State::failed &&
            std::ranges::none_of(file.unit.diagnostics, &Diagnostic::is_error))
            file.unit.state = LiveUnit::State::live;
    }
}

}  // namespace heddle::compute

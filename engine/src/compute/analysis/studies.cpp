#include "compute/analysis/studies.h"

#include <fmt/core.h>

#include <cmath>

#include "compute/analysis/model.h"
#include "compute/analysis/notes.h"
#include "compute/analysis/tuner.h"
#include "compute/launch_checks.h"
#include "core/text.h"

namespace heddle::compute {
namespace {

constexpr unsigned checked_launches = 8;

/// How many of a kernel's launches in a frame are simulated.
unsigned examined_launches(const KernelFile& file) {
    return file.is_engines ? 1 : file.running.mode ? checked_launches : 2;
}

/// What one launched item costs, by the kernel's COST or else by the simulator's counts.
std::optional<detail::Cost> cost_of(const KernelState& kernel, bool is_declared) {
    const std::optional<Explanation>& counted = kernel.explanation.result;
    if (is_declared || !counted || !counted->is_complete) return kernel.cost;
    const auto items = static_cast<double>(counted->items);
    return detail::Cost{1, (counted->distinct_read_bytes + counted->distinct_written_bytes) / items,
                        (counted->total.operations - counted->total.double_operations) / items,
                        counted->total.double_operations / items};
}

}  // namespace

Studies::Studies(Device& device, const profile::Profiler& profiler, const KernelLibrary& library, Console& console,
                 const Guards& guards, FaultGuard& faults, core::Log& log, const EngineOptions& options)
    : device_(device),
      profiler_(profiler),
      library_(library),
      console_(console),
      guards_(guards),
      faults_(faults),
      store_(options.tuning_file, log) {}

void Studies::request(KernelState& kernel, Study study, unsigned frames) {
    if (study == Study::counters) kernel.counters = {true};
    if (study == Study::tune) kernel.sweep = {true};
    if (study == Study::explain) kernel.explanation.pending = true;
    if (study != Study::check) return;
    kernel.check = {true};
    kernel.examinations = {};
    kernel.examined_launches = 0;
    kernel.check_frames = std::max(frames, 1U);
}

void Studies::cancel() {
    checked_until_frame_ = 0;
    for (const auto& kernel : library_.kernels())
        kernel->check.pending = kernel->sweep.pending = kernel->counters.pending = false;
}

void Studies::end_frame() {
    simulations_.collect(false);
    for (const auto& kernel : library_.kernels()) {
        if (kernel->check.pending && kernel->launches.frame == profiler_.frame)
            kernel->check.pending = --kernel->check_frames > 0;
    }
}

void Studies::choose(KernelState& kernel, const Choice& choice) const {
    const KernelVariant* variant = kernel.find_variant(choice.variant);
    if (variant == nullptr && !choice.variant.empty()) {
        std::vector<std::string> names;
        for (const KernelVariant& each : kernel.variants) names.push_back(each.function->name());
        throw Error(Blame::input, fmt::format("run {} as '{}'", kernel.name, choice.variant), "it has no such variant",
                    "Choose from: " + core::join(names, ", "));
    }
    const unsigned max_threads = (variant != nullptr ? *variant : kernel.variants[0]).function->max_block_threads();
    if (choice.block % 32 != 0 || choice.block > max_threads)
        throw Error(Blame::input, fmt::format("run {} in blocks of {}", kernel.name, choice.block),
                    fmt::format("it takes a multiple of 32, up to {}", max_threads));
    if (std::exchange(kernel.chosen, choice) != choice) kernel.start_afresh(profiler_.frame);
}

void Studies::choose_ahead(std::string_view label, const Choice& choice) {
    if (KernelState* kernel = library_.find_labelled(label))
        choose(*kernel, choice);
    else
        awaited_choices_[std::string(label)] = choice;
}

void Studies::add(KernelState& kernel) {
    if (const auto awaited = awaited_choices_.extract(kernel.timing.name())) kernel.chosen = awaited.mapped();
    if (profiler_.frame < checked_until_frame_)
        request(kernel, Study::check, static_cast<unsigned>(checked_until_frame_ - profiler_.frame));
}

TuningStore::Key Studies::key_of(const KernelState& kernel) const {
    return {device_name_, kernel.file.running.hash, kernel.name};
}

void Studies::adopt(KernelState& kernel) const {
    kernel.sweep = {kernel.sweep.pending};
    kernel.check = {kernel.check.pending};
    kernel.examinations = {};
    kernel.gpu_errors.clear();
    kernel.tuned = store_.find(key_of(kernel));
}

void Studies::forget_tuning(KernelState& kernel) {
    kernel.sweep = {};
    store_.store(key_of(kernel), kernel.tuned = {});
}

void Studies::carry_out(KernelState& kernel, const Work& work, Arguments arguments) {
    const profile::MemoryTracker::Owner owner(device_.memory_tracker, "profiler");
    const auto replay_for = [&](const char* what, std::vector<std::string>& left_out,
                                void (Studies::*study)(KernelState&, Replay&)) {
        attempt(device_, what, left_out, [&] {
            const Capture capture(kernel, work, arguments, guards_.list_buffers(), device_);
            const KernelFile& file = kernel.file;
            Replay replay(capture, device_, device_, *file.running.module,
                          file.running.writes_to_log ? console_.address() : nullptr,
                          kernel.may_fault ? &faults_ : nullptr);
            (this->*study)(kernel, replay);
        });
    };
    if (kernel.check.pending && kernel.launches.count <= examined_launches(kernel.file))
        examine(kernel, work, arguments);
    if (kernel.check.pending && kernel.launches.count <= checked_launches)
        replay_for("the check", kernel.check.left_out, &Studies::check);
    if (kernel.check.pending && kernel.launches.count == checked_launches + 1)
        note(kernel.check.left_out, "launches after the eighth in a frame");

    // Of several launches in a frame, the largest is the most informative.
    if (work.items * 10 < kernel.launches.largest_before * 9) return;
    if (std::exchange(kernel.sweep.pending, false)) replay_for("tuning", kernel.sweep.left_out, &Studies::tune);
    if (std::exchange(kernel.counters.pending, false))
        replay_for("the counters", kernel.counters.left_out, &Studies::count);
    if (!kernel.explanation.pending || kernel.is_being_explained) return;
    std::vector<std::string> left_out;
    attempt(device_, "the simulation", left_out, [&] {
        simulations_.start_explaining(kernel, Capture(kernel, work, arguments, guards_.list_buffers(), device_));
    });
    if (!left_out.empty()) kernel.explanation = {false, std::nullopt, left_out};
}

void Studies::examine(KernelState& kernel, const Work& work, Arguments arguments) {
    std::vector<std::string>& left_out = kernel.examinations.left_out;
    if (const std::string& obstacle = simulations_.obstacle(); !obstacle.empty())
        return note(left_out,
                    "the search for races, bad indices, unset shared memory and barriers that hang: " + obstacle);
    // If the whole budget went on a few long blocks, later launches would add much time and little else.
    const auto has_long_blocks = [](const Examination& each) {
        return each.blocks_run < each.blocks && each.blocks_run <= 4ULL * each.launches;
    };
    if (kernel.examinations.result && std::ranges::any_of(*kernel.examinations.result, has_long_blocks)) return;
    attempt(device_, "the simulation", left_out, [&] {
        simulations_.start_examining(kernel, Capture(kernel, work, arguments, guards_.list_buffers(), device_));
    });
}

void Studies::check(KernelState& kernel, Replay& replay) {
    std::vector<std::string>& left_out = kernel.check.left_out;
    if (!kernel.on_gpu) note(left_out, "CUDA against the CPU: kernels are running on the CPU");
    if (const std::string plain = kernel.file.running.module->manifest.plain_form_of(kernel.name); !plain.empty())
        note(left_out,
             plain + ": it is the plain form, and is not launched. In VARIANT, the launched kernel comes second");
    const Reference reference(replay, kernel.variants[0], kernel.name + (kernel.on_gpu ? " on CUDA" : ""),
                              kernel.variants.size() > 1);
    if (!kernel.check.result) kernel.check.result.emplace();
    for (const std::string& buffer : reference.ignored())
        note(left_out, "the buffer " + buffer + ": COMPARE ignores it");
    for (const KernelVariant& variant : std::span(kernel.variants).subspan(1)) {
        if (can_launch(variant, replay.capture.work))
            add_trial(kernel.check, reference.try_variant(replay, variant, 0, variant.function->name()));
        else
            note(left_out, variant.function->name() + ": this launch is too large for it");
    }
    if (const auto running = kernel.running(replay.capture.work); running.block != 0) {
        const std::string subject = running.variant.function->name() + " in blocks of " + std::to_string(running.block);
        add_trial(kernel.check, reference.try_variant(replay, running.variant, running.block, subject));
    }
    if (kernel.on_gpu) {
        replay.restore();  // The CPU's replay copies the variables from where these runs have changed them.
        attempt(device_, "CUDA against the CPU", left_out, [&] { check_on_cpu(kernel, replay.capture, reference); });
    }
    // Without the simulator, a second run can still show a race. It also reports a fault that no guard will.
    const bool has_unreported_fault = !reference.problem().empty() && !kernel.file.running.is_guarded();
    if (kernel.variants.size() == 1 && !kernel.on_gpu && (!simulations_.obstacle().empty() || has_unreported_fault))
        add_trial(kernel.check, reference.try_variant(replay, kernel.variants[0], 0, "a second run"));
}

void Studies::check_on_cpu(KernelState& kernel, const Capture& capture, const Reference& reference) {
    Module& module = (cpu_builds_ ? *cpu_builds_ : cpu_builds_.emplace()).module_for(kernel.file);
    const std::vector<KernelVariant> variants = find_variants(module, kernel.name, false);
    if (variants.empty()) throw Error(Blame::input, "run it on the CPU", "#if leaves the kernel out there");
    if (const auto change = parameter_change(*kernel.variants[0].function, *variants[0].function))
        throw Error(Blame::input, "run it on the CPU", "#if gives it other arguments there: " + *change);
    // The launch is sized for a GPU.
    cpu_builds_->device().guards.deadline_seconds = 100 * guards_.deadline_seconds();
    const HostTextures textures(device_.textures);
    cpu_builds_->device().guards.textures = textures.all;
    Replay replay(capture, device_, cpu_builds_->device(), module, nullptr, nullptr);
    if (!module.manifest.is_simulated)
        return add_trial(kernel.check, reference.try_variant(replay, variants[0], 0, kernel.name + " on the CPU"));
    for (const KernelVariant& variant : variants) {
        if (can_launch(variant, capture.work))
            add_trial(kernel.check,
                      reference.try_variant(replay, variant, 0, variant.function->name() + " in the simulator"));
    }
}

void Studies::tune(KernelState& kernel, Replay& replay) {
    Probe probe(device_);
    const Sweep& found = kernel.sweep.result.emplace(sweep(replay, probe, kernel.sweep.left_out));
    const auto shape_now = [&] {
        const auto running = kernel.running(replay.capture.work);
        return std::pair(&running.variant,
                         volume(shape_for(running.variant, replay.capture.work, running.block).block));
    };
    const auto before = shape_now();
    kernel.chosen = {};
    kernel.tuned = found.winner.choice;
    // Times with guards say little about another run's code.
    if (found.points.size() == 1 && kernel.variants.size() == 1)
        kernel.tuned = {};
    else if (!kernel.file.running.is_guarded() || kernel.file.running.unguarded)
        store_.store(key_of(kernel), kernel.tuned);
    if (shape_now() == before) return;
    kernel.timing.clear();  // The sweep itself shows the time before.
    kernel.start_afresh(kernel.launches.frame);
}

void Studies::count(KernelState& kernel, Replay& replay) {
    if (!counters_) counters_ = device_.open_counters();
    Probe probe(device_);
    const auto running = kernel.running(replay.capture.work);
    replay.clear_for_measuring(running.variant, running.block);
    const auto prepare = [&] {
        replay.restore();
        probe.invalidate_caches();
        device_.finish();
    };
    kernel.counters.result =
        counters_->read(prepare, [&] { replay.run(kernel.unguarded(running.variant), running.block); });
    kernel.counters.result->items = replay.capture.work.items;
}

const Ceilings& Studies::measure_ceilings() {
    const profile::MemoryTracker::Owner owner(device_.memory_tracker, "profiler");
    return ceilings_.emplace(Probe(device_).measure_ceilings());
}

KernelProfile Studies::profile(const KernelState& kernel) const {
    const Work& work = kernel.launches.largest;
    const auto running = kernel.running(work);
    KernelProfile profile;
    profile.timing = &kernel.timing;
    const source::Place place = running.variant.function->entry().place;
    profile.place = {kernel.file.running.module->manifest.files[place.file], place.line};
    profile.is_engines = kernel.file.is_engines;
    for (const KernelVariant& variant : kernel.variants) profile.forms.push_back(variant.function->name());
    profile.running = running.variant.function->name();
    profile.chosen_by = running.chooser;
    profile.launches = kernel.launches.count;
    profile.shape = shape_for(kernel.unguarded(running.variant), work, running.block);
    profile.block_sizes = block_sizes(running.variant, work);
    profile.occupancy = kernel.unguarded(running.variant).function->occupancy(profile.shape);
    profile.has_cost = running.variant.cost != nullptr;
    profile.counters = kernel.counters;
    profile.sweep = kernel.sweep;
    profile.check = kernel.check;
    profile.examinations = kernel.examinations;
    profile.gpu_errors = kernel.gpu_errors;
    profile.explanation = kernel.explanation;
    profile.h100_occupancy = kernel.h100_occupancy;
    profile.is_explanation_stale =
        kernel.explanation.result && kernel.explained_tunables != kernel.file.tunable_values();
    const std::optional<detail::Cost> each_item = cost_of(kernel, profile.has_cost);
    if (each_item && ceilings_ && kernel.timing.size() > 0) {
        const auto total = [&](detail::Amount each) {
            return std::isfinite(each.value) ? std::max(each.value, 0.0) * static_cast<double>(kernel.launches.items)
                                             : 0;
        };
        const detail::Cost cost{total(each_item->items), total(each_item->bytes), total(each_item->operations),
                                total(each_item->double_operations)};
        const auto launched = static_cast<double>(volume(profile.shape.grid) * volume(profile.shape.block));
        const double threads =
            std::min(launched, cost.items.value * running.variant.threads_per_item / kernel.launches.count);
        const double resident = profile.occupancy ? static_cast<double>(profile.occupancy->resident_threads) : 0;
        profile.prediction =
            predict({cost, kernel.launches.count, kernel.timing.median_ms(), threads, resident}, *ceilings_);
    }
    judge(profile);
    return profile;
}

}  // namespace heddle::compute

#include "compute/kernel_launcher.h"

#include <fmt/core.h>

#include "compute/launch_checks.h"

namespace heddle::compute {

KernelLauncher::KernelLauncher(Device& device, const Tunables& tunables, profile::Profiler& profiler,
                               const KernelLibrary& library, LaunchTimer& timer, Console& console, Guards& guards,
                               FaultGuard& faults, Checkpoint& checkpoint, Studies& studies, BuildSwapper& swapper,
                               FullBuilds& full_builds, EditHistory& history)
    : device_(device),
      tunables_(tunables),
      profiler_(profiler),
      library_(library),
      timer_(timer),
      console_(console),
      guards_(guards),
      faults_(faults),
      checkpoint_(checkpoint),
      studies_(studies),
      swapper_(swapper),
      full_builds_(full_builds),
      history_(history),
      unguarded_timer_(device, tunables, profiler, library, timer, console),
      costs_(device) {}

void KernelLauncher::require_launchable(const KernelState& kernel) const {
    if (kernel.owner != &library_)
        throw Error(Blame::input, "launch " + kernel.name, "it belongs to another engine", "Load it in this one too.");
    if (kernel.variants.empty()) throw Error(Blame::input, "launch " + kernel.name, "its scene no longer has it");
}

void KernelLauncher::launch(KernelState& kernel, const Work& work, std::span<const detail::Argument> arguments,
                            bool knows_all_memory) {
    require_launchable(kernel);
    check_arguments(*kernel.variants[0].function, arguments);
    std::array<const void*, detail::max_parameters> values{};
    for (std::size_t i = 0; i < arguments.size(); ++i) values[i] = arguments[i].data;
    submit(kernel, work, std::span(values).first(arguments.size()), knows_all_memory);
}

void KernelLauncher::send_tunables(KernelFile& file) {
    if (!file.send_tunables(tunables_)) return;
    file.running.was_retuned = true;
    swapper_.resume(file);
}

void KernelLauncher::submit(KernelState& kernel, const Work& work, Arguments arguments, bool is_scenes) {
    require_launchable(kernel);
    const Function& plain = *kernel.variants[0].function;
    if (work.shape) check_shape(plain, *work.shape);
    if (!work.shape && work.items > 0x7FFFFFFFU)
        throw Error(Blame::input, "launch " + kernel.name,
                    fmt::format("{} items is over the limit of 2147483647", work.items), "Launch it in parts.");
    if (work.items == 0) return;
    KernelFile& file = kernel.file;
    send_tunables(file);
    if (kernel.stopped) return;
    kernel.note_launch(profiler_.frame, work);
    const bool is_guarded = file.running.is_guarded();
    if (is_guarded) guards_.prepare(kernel, is_scenes);
    if (kernel.frames_run == 1 && checkpoint_.follows(file)) checkpoint_.save(plain, arguments, guards_.list_buffers());
    if (kernel.sweep.pending || kernel.counters.pending) full_builds_.await_unguarded(file);
    if (Studies::are_pending(kernel))
        profile::trace(profiler_, "study", [&] { studies_.carry_out(kernel, work, arguments); });
    if (kernel.awaits_comparison) history_.compare(kernel, work, arguments, is_scenes);

    const auto running = kernel.running(work);
    const unsigned number = ++launches_ << 16U | kernel.id;
    const auto launch = [&] { launch_variant(running.variant, work, running.block, addresses_of(arguments).data()); };
    if (file.running.writes_to_log) console_.begin_launch(number);
    const bool may_fault = kernel.may_fault;
    if (may_fault) faults_.enter(number);
    if (is_guarded && !file.running.is_simulated()) {
        unguarded_timer_.time(kernel, work, arguments, launch);
    } else {
        timer_.time(kernel.timing, work.items, launch);
    }
    if (profiler_.enabled && !kernel.stopped) costs_.sample(kernel, running.variant, work.items, arguments);
    if (may_fault) faults_.leave();
    if (const std::string problem = running.variant.function->take_problem(); !problem.empty())
        console_.add_problem(kernel.timing.name(), "", problem);
    // New code is the likeliest to loop for ever, and only here can the wait for it be interrupted for certain.
    if (is_guarded && kernel.frames_run == 1 && kernel.launches.count == 1) device_.finish();
}

void KernelLauncher::end_frame() {
    console_.end_frame();
    costs_.end_frame(profiler_.frame);
    studies_.end_frame();
}

void KernelLauncher::collect(std::uint64_t oldest_in_flight) {
    timer_.collect(oldest_in_flight);
    costs_.collect();
    console_.collect();
}

}  // namespace heddle::compute

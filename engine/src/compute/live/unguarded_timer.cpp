#include "compute/live/unguarded_timer.h"

#include "compute/live/launch_snapshot.h"

namespace heddle::compute {
namespace {

using Basis = Timing::Basis;

/// The first samples are taken in consecutive frames. The next take a fifth of the run's time, and the rest 3%.
constexpr unsigned prompt_samples = 5, early_samples = 15;
constexpr float early_pause = 4, late_pause = 32, min_late_pause_ms = 250;

}  // namespace

bool UnguardedTimer::is_due(KernelState& kernel) const {
    KernelState::Sampling& sampling = kernel.sampling;
    if (!kernel.file.running.unguarded) return false;
    // A slider may have changed the time, which the user is waiting to see.
    if (std::exchange(sampling.tunables_revision, tunables_.revision()) != tunables_.revision() &&
        kernel.file.running.was_retuned)
        sampling.samples = std::min(sampling.samples, early_samples - 3);
    if (sampling.samples < prompt_samples) return true;

    float cost_ms = 0;
    for (const auto& each : library_.kernels()) {
        if (each->timing.is_current(profiler_.frame)) cost_ms += each->sampling.cost_ms;
    }
    return core::elapsed_ms(sampling.time) > (sampling.samples < early_samples
                                                  ? early_pause * cost_ms
                                                  : std::max(late_pause * cost_ms, min_late_pause_ms));
}

void UnguardedTimer::time(KernelState& kernel, const Work& work, Arguments arguments,
                          const std::function<void()>& launch) {
    KernelState::Sampling& sampling = kernel.sampling;
    if (profiler_.enabled && kernel.launches.count == 1 && is_due(kernel))
        sampling = {
            .frame = profiler_.frame, .samples = sampling.samples + 1, .tunables_revision = tunables_.revision()};

    if (!profiler_.enabled || sampling.frame != profiler_.frame)
        return kernel.timing.checked() ? timer_.time(kernel.timing, work.items, launch)
                                       : timer_.trace(kernel.timing, launch);
    if (kernel.launches.count > timed_launches) {
        timer_.trace(kernel.timing, launch);
        const double ms = sampling.ms * static_cast<double>(work.items) / sampling.items;
        return kernel.timing.add(profiler_.frame, static_cast<float>(ms), work.items);
    }
    const core::Clock::time_point start = core::Clock::now();
    measure(kernel, work, arguments, launch);
    sampling.time = core::Clock::now();
    sampling.cost_ms += core::elapsed_ms(start, sampling.time);
}

float UnguardedTimer::time_ms(const std::function<void()>& work) {
    if (!start_) start_ = device_.make_marker(), end_ = device_.make_marker();
    start_->record();
    work();
    end_->record();
    end_->wait();
    return end_->ms_since(*start_);
}

void UnguardedTimer::prepare_unguarded(const KernelFile& file) {
    Module& module = *file.running.unguarded;
    file.copy_tunables(module);
    if (module.manifest.prints()) {
        if (!ignored_log_) ignored_log_ = device_.allocate(sizeof(detail::KernelLog), "the log of a timed launch");
        device_.clear(ignored_log_.get().address, offsetof(detail::KernelLog, lines));
        module.set_log(static_cast<detail::KernelLog*>(ignored_log_.get().address));
    }
    for (const VariablePair& pair : pair_variables(file.running.module->variables(), module.variables()))
        device_.copy(pair.to.address(), pair.from.address(), pair.to.size_bytes);
}

void UnguardedTimer::measure(KernelState& kernel, const Work& work, Arguments arguments,
                             const std::function<void()>& launch) {
    const profile::MemoryTracker::Owner owner(device_.memory_tracker, "profiler");
    const auto running = kernel.running(work);
    const KernelVariant& unguarded = kernel.unguarded(running.variant);
    console_.flush_within_launch();
    const auto before = std::pair(console_.problem_count, console_.stray_count);

    std::optional<LaunchSnapshot> snapshot;
    const std::string& gap = running.variant.function->entry().unguarded;
    std::string obstacle = gap.empty() ? "" : "Heddle cannot guard " + gap;
    try {
        if (&unguarded == &running.variant) obstacle = "the optimised build does not have it";
        if (volume(shape_for(unguarded, work, running.block).block) > unguarded.function->max_block_threads())
            obstacle = "the optimised build needs too many registers for a block of this size";
        if (obstacle.empty())
            snapshot.emplace(device_, *kernel.file.running.module, *running.variant.function, arguments);
        if (obstacle.empty()) prepare_unguarded(kernel.file);
    } catch (const Error& error) {
        if (error.blame() != Blame::input) throw;
        obstacle = error.cause();
    }

    float ms = time_ms([&] { timer_.trace(kernel.timing, launch); });
    console_.flush_within_launch();
    if (obstacle.empty() && (console_.stray_count != before.second || kernel.may_fault))
        obstacle = "it uses the heap, a function pointer or memory beyond its arguments, which a rerun could not undo";
    if (console_.problem_count != before.first) obstacle = "its guards found a mistake, so it cannot run without them";

    if (obstacle.empty()) {
        snapshot->rewind();
        try {
            ArgumentAddresses addresses = addresses_of(snapshot->arguments());
            ms = time_ms([&] { launch_variant(unguarded, work, running.block, addresses.data()); });
            static_cast<void>(unguarded.function->take_problem());
        } catch (const Error&) {
            // A race can take the two builds different ways. Only the CPU can go on after a fault.
            if (kernel.on_gpu || !device_.take_fault()) throw;
            obstacle = "it faulted without its guards, which suggests a race";
        }
        snapshot->put_back();
    }

    kernel.timing.set_basis(profiler_.frame, obstacle.empty() ? Basis::real : Basis::checked, obstacle);
    kernel.timing.add(profiler_.frame, ms, work.items);
    kernel.sampling.ms += ms;
    kernel.sampling.items += static_cast<double>(work.items);
    if (obstacle.empty()) return;
    kernel.sampling.frame = ~std::uint64_t{0};
    kernel.sampling.samples = std::max(kernel.sampling.samples, early_samples);
}

}  // namespace heddle::compute

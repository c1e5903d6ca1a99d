#include "compute/kernel_state.h"

namespace heddle {

const compute::KernelVariant* detail::KernelState::find_variant(const std::string& variant_name) const {
    for (const compute::KernelVariant& variant : variants) {
        if (variant.function->name() == variant_name) return &variant;
    }
    return nullptr;
}

detail::KernelState::Running detail::KernelState::running(const compute::Work& work) const {
    using Chooser = KernelProfile::Chooser;
    const compute::KernelVariant *by_user = find_variant(chosen.variant), *by_tuning = find_variant(tuned.variant);
    // Most variants are written for the GPU, and would run as fibers on the CPU.
    const auto suits_device = [&](const compute::KernelVariant& each) { return on_gpu || each.suits_cpu; };
    const compute::KernelVariant* variant = by_user != nullptr ? by_user : by_tuning;
    if (variant == nullptr) variant = &*std::find_if(variants.rbegin(), variants.rend(), suits_device);
    if (!compute::can_launch(*variant, work)) variant = &variants.front();
    if (compute::takes_block(*variant, work, chosen.block)) return {*variant, chosen.block, Chooser::user};
    const unsigned block = variant == by_tuning && compute::takes_block(*variant, work, tuned.block) ? tuned.block : 0;
    if (variant == by_user) return {*variant, block, Chooser::user};
    return {*variant, block, variant == by_tuning ? Chooser::tuning : Chooser::engine};
}

const compute::KernelVariant& detail::KernelState::unguarded(const compute::KernelVariant& variant) const {
    for (const compute::KernelVariant& other : unguarded_variants) {
        if (other.function->name() == variant.function->name()) return other;
    }
    return variant;
}

void detail::KernelState::note_launch(std::uint64_t frame, const compute::Work& work) {
    timing.note_run(frame);
    if (launches.frame != frame) {
        launches = {.frame = frame, .largest_before = launches.largest.items};
        ++frames_run;
    }
    ++launches.count;
    launches.items += work.items;
    if (work.items > launches.largest.items) launches.largest = work;
}

void detail::KernelState::start_afresh(std::uint64_t frame) {
    timing.start_new_build(frame);
    if (file.running.awaits_unguarded || file.running.unguarded)
        timing.set_basis(frame, Timing::Basis::provisional, "the optimised build has not been timed yet");
    else if (file.running.is_guarded() && !file.running.is_simulated())
        timing.set_basis(frame, Timing::Basis::checked,
                         file.running.mode == BuildMode::debug ? "it is a debug build" : "its optimised build failed");
    using Emulation = Timing::Emulation;
    const bool waits = !on_gpu && !variants.empty() && running(launches.largest).variant.function->facts().waits;
    timing.emulation = file.running.is_simulated() ? Emulation::simulator : waits ? Emulation::fibers : Emulation::none;
    sampling = {};
    first_frame = frame;
    frames_run = launches.frame == frame ? 1 : 0;
    cost.reset();
    counters = {counters.pending};
    explanation = {explanation.pending};
    h100_occupancy.reset();
    ++generation;
}

compute::ArgumentAddresses compute::addresses_of(Arguments arguments, void* last) {
    ArgumentAddresses addresses{};
    for (std::size_t i = 0; i < arguments.size(); ++i) addresses[i] = const_cast<void*>(arguments[i]);
    addresses[arguments.size()] = last;
    return addresses;
}

}  // namespace heddle

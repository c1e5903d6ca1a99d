// The public Profiler: timings, studies of kernels and the timeline.
#include "api/engine_state.h"

namespace heddle {

bool Profiler::enabled() const {
    return engine_.profiler.enabled;
}

void Profiler::set_enabled(bool enabled) {
    engine_.enter_between_frames("switch timing");
    engine_.profiler.enabled = enabled;
}

const Ceilings& Profiler::measure_ceilings() {
    engine_.enter_between_frames("measure the ceilings");
    return engine_.blaming_faults([&]() -> const Ceilings& {
        engine_.loop.finish();
        return engine_.kernels->studies.measure_ceilings();
    });
}

const std::optional<Ceilings>& Profiler::ceilings() const {
    return engine_.kernels->studies.ceilings();
}

std::vector<KernelProfile> Profiler::kernels() const {
    engine_.enter();
    std::vector<KernelProfile> all;
    for (const auto& kernel : engine_.kernels->library.kernels()) {
        if (!kernel->variants.empty() && kernel->launches.count > 0)
            all.push_back(engine_.kernels->studies.profile(*kernel));
    }
    return all;
}

KernelProfile Profiler::kernel(std::string_view name) const {
    engine_.enter();
    const compute::KernelState& found = engine_.kernels->library.labelled(name);
    if (found.launches.count == 0) throw Error(Blame::input, "profile " + found.name, "it has not been launched yet");
    return engine_.kernels->studies.profile(found);
}

void Profiler::request(Study study, std::string_view kernel, unsigned frames) {
    engine_.enter_between_frames("ask for a study");
    if (!kernel.empty()) return compute::Studies::request(engine_.kernels->library.labelled(kernel), study, frames);
    for (const auto& each : engine_.kernels->library.kernels()) {
        if (study != Study::explain || !each->file.is_engines) compute::Studies::request(*each, study, frames);
    }
    if (study == Study::check) engine_.kernels->studies.check_new_kernels(frames);
}

void Profiler::cancel_studies() {
    engine_.enter_between_frames("cancel the studies");
    engine_.kernels->studies.cancel();
}

void Profiler::await_explanations() {
    engine_.enter_between_frames("wait for explanations");
    engine_.blaming_faults([&] { engine_.kernels->studies.await_explanations(); });
}

const std::string& Profiler::simulator_obstacle() const {
    engine_.require_thread();
    return engine_.kernels->studies.simulator_obstacle();
}

void Profiler::choose(std::string_view kernel, const Choice& choice) {
    engine_.enter_between_frames("choose how a kernel runs");
    engine_.kernels->studies.choose(engine_.kernels->library.labelled(kernel), choice);
}

void Profiler::choose_ahead(std::string_view kernel, const Choice& choice) {
    engine_.enter_between_frames("choose how a kernel runs");
    engine_.kernels->studies.choose_ahead(kernel, choice);
}

void Profiler::forget_times(std::string_view kernel) {
    engine_.enter_between_frames("forget a kernel's times");
    engine_.kernels->library.labelled(kernel).start_afresh(engine_.profiler.frame);
}

void Profiler::forget_tuning(std::string_view kernel) {
    engine_.enter_between_frames("forget tuning");
    compute::KernelState& found = engine_.kernels->library.labelled(kernel);
    engine_.kernels->studies.forget_tuning(found);
    found.start_afresh(engine_.profiler.frame);
}

void Profiler::record_timeline(std::size_t frames) {
    engine_.enter_between_frames("record a timeline");
    engine_.blaming_faults([&] { engine_.loop.record_timeline(frames); });
}

std::size_t Profiler::timeline_capacity() const {
    return engine_.profiler.timeline.capacity();
}

const std::deque<TimelineFrame>& Profiler::timeline() const {
    return engine_.profiler.timeline.frames();
}

Scope::~Scope() {
    const std::shared_ptr<detail::ScopeState> state = timed_.lock();
    if (!state || !state->open) return;
    try {
        state->timer.end(*std::exchange(state->open, std::nullopt));
    } catch (const Error&) {
        // The device has faulted, and the next frame says so.
    }
}

Scope Profiler::scope(std::string_view name, std::uint64_t items) {
    engine_.require_thread();
    auto found = engine_.scopes.find(name);
    if (found == engine_.scopes.end()) {
        detail::ScopeState made{engine_.kernels->timer, engine_.profiler.timing(name, TimingKind::program)};
        found = engine_.scopes.emplace(name, std::make_shared<detail::ScopeState>(std::move(made))).first;
    }
    detail::ScopeState& state = *found->second;
    if (std::exchange(state.frame, engine_.profiler.frame) != engine_.profiler.frame)
        state.opened_before = std::exchange(state.opened, 0);
    // Only the middle scope of a frame is timed. The first would include the wait for the last frame's drawing.
    if (state.opened++ != state.opened_before / 2 || state.open || !enabled()) return Scope({});
    engine_.device->activate();
    state.open = state.timer.begin(state.timing, items);
    return Scope(found->second);
}

void Profiler::add_time(std::string_view name, float elapsed_ms) {
    engine_.require_thread();
    engine_.profiler.timing(name, TimingKind::program).add(engine_.profiler.frame, elapsed_ms);
}

void Profiler::add_comparison(Comparison comparison) {
    engine_.require_thread();
    engine_.comparisons.push_back(std::move(comparison));
}

const std::vector<Comparison>& Profiler::comparisons() const {
    return engine_.comparisons;
}

std::optional<float> Profiler::median_ms(const Comparison::Side& side) const {
    const std::deque<Timing>& timings = engine_.profiler.timings;
    float sum_ms = 0;
    for (const std::string& name : side.timings) {
        const auto is_wanted = [&](const Timing& timing) { return timing.name() == name && timing.size() > 0; };
        const auto found = std::ranges::find_if(timings, is_wanted);
        if (found == timings.end()) return std::nullopt;
        sum_ms += found->median_ms();
    }
    return sum_ms;
}

}  // namespace heddle

// Benchmarks of the profiler itself.
#include <fmt/core.h>
#include <heddle/overlay.h>

#include "measure.h"
#include "samples.h"

namespace bench {
namespace {

using namespace heddle;

/// The showcase, with timing off or on, and the profiler closed, or open with the mouse moving.
struct Contender {
    Contender(const Setup& setup, bool times, bool profiles)
        : engine(setup.options), callback(samples::showcase(engine, {})), moves_mouse(profiles) {
        engine.profiler().set_enabled(times);
        add_overlay(engine, {profiles ? std::optional(ProfilerPage::kernels) : std::nullopt});
    }

    /// The mean, since what the profiler does only now and then must count too.
    double frame_ms(int frames) {
        return time_ms([&] {
                   for (int frame = 0; frame < frames; ++frame) {
                       if (moves_mouse) hover_over_panels(engine);
                       engine.step(callback);
                       engine.finish();
                   }
               }) /
               frames;
    }

    Engine engine;
    Engine::FrameCallback callback;
    bool moves_mouse;
};

/// Of a kernel in real frames, by its own timer.
double time_choice(Engine& engine, const Engine::FrameCallback& callback, const std::string& kernel,
                   const Choice& choice, int frames) {
    engine.profiler().choose(kernel, choice);
    engine.clear_timings();
    for (int frame = 0; frame < frames; ++frame) engine.step(callback);
    engine.finish();
    return timing_of(engine, kernel).median_ms();
}

/// How much slower tuning's choice is than the best of all, in percent, and the same for no tuning.
std::pair<double, double> judge_tuning(Engine& engine, const Engine::FrameCallback& callback,
                                       const std::string& kernel) {
    const int frames = engine.info().backend == Backend::cuda ? 15 : 3;
    const double untuned_ms = time_choice(engine, callback, kernel, {}, 4 * frames);
    engine.profiler().request(Study::tune, kernel);
    engine.step(callback);
    const KernelProfile tuned = engine.profiler().kernel(kernel);
    require(tuned.sweep.result.has_value(), "a kernel was not tuned");

    std::pair<double, Choice> best{1e30, {}};
    for (const std::string& form : tuned.forms) {
        engine.profiler().choose(kernel, {form});
        std::vector<unsigned> blocks = engine.profiler().kernel(kernel).block_sizes;
        if (blocks.empty()) blocks = {0};
        for (const unsigned block : blocks) {
            const double ms = time_choice(engine, callback, kernel, {form, block}, frames);
            if (ms < best.first) best = {ms, {form, block}};
        }
    }
    // The least of many noisy times is too low, so the best is timed afresh.
    const double best_ms = time_choice(engine, callback, kernel, best.second, 4 * frames);
    const double tuned_ms = time_choice(engine, callback, kernel, tuned.sweep.result->winner.choice, 4 * frames);
    return {100 * (tuned_ms / best_ms - 1), 100 * (untuned_ms / best_ms - 1)};
}

}  // namespace

Result profiler_cost(const Setup& setup) {
    Contender off(setup, false, false), closed(setup, true, false), open(setup, true, true);
    const int frames = setup.info.software_gl ? 1 : 32, turns = setup.info.software_gl ? 5 : 21;
    std::vector<double> off_ms, closed_ms, open_ms, percents;
    for (int turn = -2; turn < turns; ++turn) {
        const double without = off.frame_ms(frames), timed = closed.frame_ms(frames), with = open.frame_ms(frames);
        if (turn < 0) continue;
        off_ms.push_back(without);
        closed_ms.push_back(timed);
        open_ms.push_back(with);
        percents.push_back(100 * (with / without - 1));
    }
    require(open.engine.profiler().kernel("move_particles").prediction.has_value(),
            "the profiler showed no prediction");
    require(off.engine.profiler().kernel("move_particles").timing->size() == 0, "timing was not off");
    return {spread_of(percents),
            "% slower",
            "the showcase with the profiler's page of kernels open, against timing off",
            {{"timing off", spread_of(off_ms).value, "ms"},
             {"timing on, the profiler closed", spread_of(closed_ms).value, "ms"},
             {"the profiler open", spread_of(open_ms).value, "ms"}}};
}

Result autotune(const Setup& setup) {
    Result result{
        {}, "% slower than the best", "the worst of five kernels, against every variant and block size in real frames"};
    std::vector<double> percents;
    const auto add = [&](Engine& engine, const Engine::FrameCallback& callback, const std::string& kernel) {
        const auto [tuned, untuned] = judge_tuning(engine, callback, kernel);
        percents.push_back(tuned);
        result.baselines.push_back({kernel + ", tuned", tuned, "%"});
        result.baselines.push_back({kernel + ", not tuned", untuned, "%"});
    };
    EngineOptions options = setup.options;
    options.display = Display::none;
    {
        Engine engine(options);
        const Engine::FrameCallback callback = samples::lab(engine, {});
        for (const auto& [experiment, kernel] : {std::pair(2, "coalesced"), std::pair(4, "looked_up")}) {
            engine.tunables().set("lab.only", experiment);
            add(engine, callback, kernel);
        }
    }
    Engine engine(options);
    engine.add_particles({.emitters = {{.count = setup.has_gpu() ? 1U << 24U : 1U << 18U}}});
    engine.add_instances(engine.load_model("builtin:creature.glb"), setup.has_gpu() ? 10'000 : 20);
    for (const char* kernel : {"move_particles", "skin", "pose"}) add(engine, {}, kernel);
    const auto [least, most] = std::minmax_element(percents.begin(), percents.end());
    result.spread = {*most, *least, *most};
    return result;
}

}  // namespace bench

// What guards cost a played kernel, and how close the time shown for it is to that of an unguarded build.
#include <fmt/core.h>
#include <heddle/files.h>
#include <heddle/inspector.h>
#include <heddle/overlay.h>

#include <cmath>

#include "measure.h"
#include "workloads.h"

namespace bench {
namespace {

using namespace heddle;

struct Played {
    double shown_ms, frame_ms;
    std::vector<double> results;
};

Played play(Engine& engine, const std::filesystem::path& file, int frames) {
    engine.clear_scene();
    engine.add_scene_file(file);
    engine.live().settle();
    engine.restart();
    const Spread frame = time_steps(engine, {}, frames);
    const Timing& timing = timing_of(engine, "work");
    require(!timing.checked() && engine.counts().kernel_problems == 0, "a time includes guards");
    const std::size_t middle = engine.inspector().buffer("out").count / 2;
    return {timing.median_ms(), frame.value, engine.inspector().values("out", middle, 1000)};
}

/// Plays each workload by default and with `--build fast`, and gives the worst `figure` with all the others.
Result compare_builds(const Setup& setup, const char* unit, double (*figure)(const Played&, const Played&)) {
    EngineOptions options = setup.options;
    if (setup.info.software_gl) options.size = {320, 180};
    Engine by_default(options);
    add_overlay(by_default);
    options.build_mode = BuildMode::fast;
    Engine unguarded(options);
    add_overlay(unguarded);

    const ScratchFolder folder;
    Result result{{}, unit, "the worst of four played kernels, each with pointers and with Span, against --build fast"};
    std::vector<double> figures;
    for (const Workload& workload : workloads) {
        for (const bool uses_spans : {false, true}) {
            const std::filesystem::path file = folder.path / fmt::format("scene-{}.cu", figures.size());
            save_file(file, scene_of(workload, uses_spans, setup.has_gpu()));
            const int frames = setup.has_gpu() ? 100 : 10;
            const Played guarded = play(by_default, file, frames), fast = play(unguarded, file, frames);
            for (std::size_t i = 0; i < fast.results.size(); ++i)
                require(std::abs(guarded.results[i] - fast.results[i]) <= 1e-3 * (1 + std::abs(fast.results[i])),
                        "the guards changed a result");
            figures.push_back(figure(guarded, fast));
            result.baselines.push_back(
                {fmt::format("{}, {}: {:.3f} ms", workload.name, uses_spans ? "Span" : "pointers", fast.shown_ms),
                 figures.back(), unit});
        }
    }
    const auto [least, most] = std::ranges::minmax(figures);
    result.spread = {most, least, most};
    return result;
}

}  // namespace

Result live_times(const Setup& setup) {
    return compare_builds(setup, "% off", [](const Played& guarded, const Played& fast) {
        return 100 * std::abs(guarded.shown_ms / fast.shown_ms - 1);
    });
}

Result live_frame(const Setup& setup) {
    return compare_builds(setup, "x",
                          [](const Played& guarded, const Played& fast) { return guarded.frame_ms / fast.frame_ms; });
}

}  // namespace bench

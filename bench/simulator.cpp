// How fast the warp simulator runs, and how long a user waits for its answer.
#include <fmt/core.h>
#include <heddle/files.h>

#include <cstdlib>
#include <optional>

#include "measure.h"
#include "samples.h"
#include "workloads.h"

namespace bench {
namespace {

using namespace heddle;

/// Makes builds start from nothing, as a first question does.
class EmptyCache {
public:
    EmptyCache() {
        if (const char* value = std::getenv(name)) usual_ = value;
        setenv(name, folder_.path.c_str(), 1);
    }
    EmptyCache(const EmptyCache&) = delete;
    EmptyCache& operator=(const EmptyCache&) = delete;
    ~EmptyCache() { usual_ ? setenv(name, usual_->c_str(), 1) : unsetenv(name); }

private:
    static constexpr const char* name = "XDG_CACHE_HOME";
    ScratchFolder folder_;
    std::optional<std::string> usual_;
};

struct Answer {
    Explanation explanation;
    double wait_ms, frame_ms;  ///< The second is of the frame in which the launch was copied.
};

/// None if the kernel was not launched.
std::optional<Answer> ask(Engine& engine, const Engine::FrameCallback& callback, const std::string& kernel) {
    engine.profiler().request(Study::explain, kernel);
    const double frame_ms = time_ms([&] {
        engine.step(callback);
        engine.finish();
    });
    const double wait_ms = frame_ms + time_ms([&] { engine.profiler().await_explanations(); });
    const Finding<Explanation> found = engine.profiler().kernel(kernel).explanation;
    if (found.pending) return std::nullopt;
    if (!found.result) throw Error(Blame::input, "explain " + kernel, found.left_out.at(0));
    return Answer{*found.result, wait_ms, frame_ms};
}

EngineOptions options_of(const Setup& setup) {
    EngineOptions options = setup.options;
    if (setup.info.software_gl) options.size = {320, 180};
    return options;
}

}  // namespace

Result simulator(const Setup& setup) {
    EngineOptions options = options_of(setup);
    options.build_mode = BuildMode::fast;
    Engine engine(options);
    const ScratchFolder folder;
    Result result{{}, "M thread instructions/s", "the slowest of four kernels, on one core, counted by line"};
    for (const Workload& workload : workloads) {
        const std::filesystem::path file = folder.path / fmt::format("scene-{}.cu", result.baselines.size());
        save_file(file, scene_of(workload, false, setup.has_gpu()));
        engine.clear_scene();
        engine.add_scene_file(file);
        engine.restart();
        std::vector<double> rates;
        for (int run = 0; run < 5; ++run) {
            const Explanation found = ask(engine, {}, "work").value().explanation;
            require(found.total.global_requests > 0 && found.total.operations > 0, "nothing was counted");
            rates.push_back(static_cast<double>(found.simulated_instructions) / found.simulated_ms / 1000);
        }
        const Spread rate = spread_of(rates);
        if (result.baselines.empty() || rate.value < result.spread.value) result.spread = rate;
        result.baselines.push_back({workload.name, rate.value, result.unit});
    }
    return result;
}

Result explain(const Setup& setup) {
    Result result{{}, "ms", {}};
    std::vector<double> waits, frames, engines_own;
    for (const samples::Sample& sample : samples::all()) {
        const EmptyCache cache;
        Engine engine(options_of(setup));
        const Engine::FrameCallback callback = sample.set_up(engine, {});
        time_steps(engine, callback, 10);
        const double usual_ms = time_steps(engine, callback, 5).value;
        std::optional<Baseline> slowest;
        for (const KernelProfile& kernel : engine.profiler().kernels()) {
            if (kernel.is_engines && setup.is_quick) continue;
            const std::optional<Answer> answer = ask(engine, callback, kernel.timing->name());
            if (!answer) continue;
            require(!answer->explanation.lines.empty(), "an explanation has no lines");
            (kernel.is_engines ? engines_own : waits).push_back(answer->wait_ms);
            frames.push_back(answer->frame_ms - usual_ms);
            if (!kernel.is_engines && (!slowest || answer->wait_ms > slowest->value))
                slowest = {fmt::format("{}: {}", sample.name, kernel.timing->name()), answer->wait_ms, "ms"};
        }
        if (slowest) result.baselines.push_back(*slowest);
    }
    const auto [least, most] = std::ranges::minmax(waits);
    result.spread = {most, least, most};
    result.work = fmt::format("the slowest of the samples' {} kernels, with NVRTC's build and no cache", waits.size());
    if (!engines_own.empty())
        result.baselines.push_back({"the slowest of the engine's own", std::ranges::max(engines_own), "ms"});
    result.baselines.push_back({"added to the frame that asks: median", spread_of(frames).value, "ms"});
    result.baselines.push_back({"added to the frame that asks: most", std::ranges::max(frames), "ms"});
    return result;
}

}  // namespace bench

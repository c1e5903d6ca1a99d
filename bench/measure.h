// What the benchmarks share.
#pragma once

#include <heddle/engine.h>

#include <algorithm>
#include <chrono>

namespace bench {

/// The median, with the 5th and 95th percentiles.
struct Spread {
    double value = 0, low = 0, high = 0;
};

struct Baseline {
    std::string name;
    double value;
    std::string unit;
};

struct Result {
    Spread spread;
    std::string unit;
    std::string work;  ///< What was run, with its sizes.
    std::vector<Baseline> baselines = {};
};

/// The machine, and the options that make a headless 1920x1080 engine on it with fixed steps.
struct Setup {
    heddle::EngineOptions options;
    heddle::SystemInfo info;
    bool is_quick = false;  ///< Leaves out the baselines that take longest.

    [[nodiscard]] bool has_gpu() const { return info.backend == heddle::Backend::cuda; }
    [[nodiscard]] bool is_full_size() const { return has_gpu() && !info.software_gl; }
    [[nodiscard]] heddle::EngineOptions with(heddle::Backend backend,
                                             heddle::Interop interop = heddle::Interop::automatic) const {
        heddle::EngineOptions changed = options;
        changed.backend = backend;
        changed.interop = interop;
        return changed;
    }
};

Result frame_empty(const Setup& setup);
Result showcase(const Setup& setup);
Result particles_update(const Setup& setup);
Result cpu_particles(const Setup& setup);
Result particles_frame(const Setup& setup);
Result particles_dense(const Setup& setup);
Result particles_packed(const Setup& setup);
Result nbody(const Setup& setup);
Result spheres(const Setup& setup);
Result fluid(const Setup& setup);
Result nbody_each(const Setup& setup);
Result cull_each(const Setup& setup);
Result city_100m(const Setup& setup);
Result raster_4g(const Setup& setup);
Result crowd_4m(const Setup& setup);
Result skin(const Setup& setup);
Result animate(const Setup& setup);
Result cull(const Setup& setup);
Result city(const Setup& setup);
Result raster(const Setup& setup);
Result crowd_frame(const Setup& setup);
Result churn(const Setup& setup);
Result lights(const Setup& setup);
Result wind(const Setup& setup);
Result volume(const Setup& setup);
Result isosurface(const Setup& setup);
Result launches(const Setup& setup);
Result serve(const Setup& setup);
Result points(const Setup& setup);
Result load(const Setup& setup);
Result worst_frame(const Setup& setup);
Result reload(const Setup& setup);
Result live_times(const Setup& setup);
Result live_frame(const Setup& setup);
Result simulator(const Setup& setup);
Result explain(const Setup& setup);
Result profiler_cost(const Setup& setup);
Result autotune(const Setup& setup);

/// Milliseconds for each step of the engine, after a fifth as many to warm up. Each is waited for, so none overlaps the
/// next and the time is a full latency. `between` is not timed.
Spread time_steps(heddle::Engine& engine, const heddle::Engine::FrameCallback& callback, int frames,
                  const std::function<void()>& between = {});
/// The same with the overlay. By default there are as many frames as suit the machine.
Spread time_frames(heddle::Engine& engine, const heddle::Engine::FrameCallback& callback, int frames = 0,
                   const std::function<void()>& between = {});

/// Moves the mouse a pixel on, over the panels at the left.
inline void hover_over_panels(heddle::Engine& engine) {
    engine.send(
        {heddle::InputEvent::Type::mouse_move, 0, false, {100, 100 + static_cast<float>(engine.frames_drawn() % 200)}});
}

/// The time that `step` itself takes when the GPU is idle and it does not wait for it.
double host_ms(heddle::Engine& engine, const heddle::Engine::FrameCallback& callback);

/// The share of pixels in which no channel differs by more than 8.
double agreement(const heddle::Image& a, const heddle::Image& b);

inline Spread spread_of(std::vector<double> samples) {
    std::sort(samples.begin(), samples.end());
    const auto at = [&](std::size_t percent) { return samples.at((samples.size() - 1) * percent / 100); };
    return {at(50), at(5), at(95)};
}

inline Spread per_second(double amount, const Spread& ms) {
    return {1000 * amount / ms.value, 1000 * amount / ms.high, 1000 * amount / ms.low};
}

/// A new folder, which is removed afterwards.
struct ScratchFolder {
    ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder();

    std::filesystem::path path;
};

template <class Work>
double time_ms(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

inline const heddle::Timing& timing_of(const heddle::Engine& engine, std::string_view name) {
    for (const heddle::Timing& timing : engine.timings()) {
        if (timing.name() == name && timing.size() > 0) return timing;
    }
    throw heddle::Error(heddle::Blame::system, "trust the benchmark", std::string(name) + " never ran");
}

inline Spread kernel_ms(const heddle::Engine& engine, std::string_view name) {
    const heddle::Timing& timing = timing_of(engine, name);
    return {timing.median_ms(), timing.percentile_ms(5), timing.percentile_ms(95)};
}

/// Adds the longest of the engine's kernels and passes to the result's baselines.
void add_longest_parts(Result& result, const heddle::Engine& engine, std::size_t count);

inline void require(bool holds, const char* otherwise) {
    if (!holds) throw heddle::Error(heddle::Blame::system, "trust the benchmark", otherwise);
}

}  // namespace bench

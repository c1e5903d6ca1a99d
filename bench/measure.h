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

    [[nodiscard]] bool has_gpu() const { return info.backend == heddle::Backend::cuda; }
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
Result reload(const Setup& setup);
Result profiler_cost(const Setup& setup);
Result autotune(const Setup& setup);

inline Spread spread_of(std::vector<double> samples) {
    std::sort(samples.begin(), samples.end());
    const auto at = [&](std::size_t percent) { return samples.at((samples.size() - 1) * percent / 100); };
    return {at(50), at(5), at(95)};
}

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

inline void require(bool holds, const char* otherwise) {
    if (!holds) throw heddle::Error(heddle::Blame::system, "trust the benchmark", otherwise);
}

}  // namespace bench

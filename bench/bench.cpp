#include "bench.h"

#include <fmt/core.h>
#include <heddle/files.h>

#include <nlohmann/json.hpp>

#include <cstdio>

#include "measure.h"

namespace bench {
namespace {

using Json = nlohmann::ordered_json;

struct Benchmark {
    const char* name;
    Result (*measure)(const Setup&);
};

constexpr auto benchmarks = std::to_array<Benchmark>({
    {"frame-empty", frame_empty},
    {"showcase", showcase},
    {"particles-update", particles_update},
    {"cpu-particles", cpu_particles},
    {"reload", reload},
    {"live-times", live_times},
    {"live-frame", live_frame},
    {"simulator", simulator},
    {"explain", explain},
    {"profiler-cost", profiler_cost},
    {"autotune", autotune},
    {"particles-frame", particles_frame},
    {"particles-dense", particles_dense},
    {"particles-packed", particles_packed},
    {"nbody", nbody},
    {"spheres", spheres},
    {"fluid", fluid},
    {"skin", skin},
    {"animate", animate},
    {"cull", cull},
    {"city", city},
    {"raster", raster},
    {"crowd-frame", crowd_frame},
    {"churn", churn},
    {"lights", lights},
    {"wind", wind},
    {"volume", volume},
    {"isosurface", isosurface},
    {"launches", launches},
    {"serve", serve},
    {"points", points},
    {"load", load},
    {"raster-4g", raster_4g},
    {"crowd-4m", crowd_4m},
    {"city-100m", city_100m},
    {"cull-each", cull_each},
    {"nbody-each", nbody_each},
    {"worst-frame", worst_frame},
});

std::vector<Benchmark> choose(const std::vector<std::string>& names) {
    if (names.empty()) return {benchmarks.begin(), benchmarks.end()};
    std::vector<Benchmark> chosen;
    for (const std::string& name : names) {
        const auto* found =
            std::find_if(benchmarks.begin(), benchmarks.end(), [&](const Benchmark& b) { return name == b.name; });
        if (found == benchmarks.end()) {
            std::string known;
            for (const Benchmark& b : benchmarks) known += std::string(known.empty() ? "" : ", ") + b.name;
            throw heddle::Error(heddle::Blame::input, "run the benchmark '" + name + "'", "there is none of that name",
                                "Choose from: " + known);
        }
        chosen.push_back(*found);
    }
    return chosen;
}

Setup prepare(heddle::EngineOptions options, const std::filesystem::path& report, Terminal terminal) {
    options.display = heddle::Display::headless;
    options.size = {1920, 1080};
    options.fixed_dt = 1.0F / 60;
    options.tuning_file = "";
    heddle::Engine engine(options);
    if (!report.empty()) engine.files_in_use().check_output(report);
    Setup setup{options, engine.info()};
    // That engine has explained any fallback. The rest need only report trouble.
    setup.options.log = [terminal](heddle::LogLevel level, std::string_view message) {
        if (level != heddle::LogLevel::info) terminal.say(message);
    };
    return setup;
}

Json publish(const char* name, const Result& result, Terminal terminal) {
    const Spread& spread = result.spread;
    terminal.print(fmt::format("\n{}: {:.4g} {} ({:.4g} to {:.4g})\n  {}\n", name, spread.value, result.unit,
                               spread.low, spread.high, result.work));
    Json baselines = Json::array();
    for (const Baseline& baseline : result.baselines) {
        terminal.print(fmt::format("  {:<52}{:>10.4g} {}\n", baseline.name, baseline.value, baseline.unit));
        baselines.push_back({{"name", baseline.name}, {"value", baseline.value}, {"unit", baseline.unit}});
    }
    return {{"name", name},        {"value", spread.value}, {"unit", result.unit},   {"low", spread.low},
            {"high", spread.high}, {"work", result.work},   {"baselines", baselines}};
}

}  // namespace

void run(const std::vector<std::string>& names, const heddle::EngineOptions& options,
         const std::filesystem::path& report, bool is_quick, Terminal terminal) {
    const std::vector<Benchmark> chosen = choose(names);
    if (!report.empty()) heddle::check_can_save(report);
    Setup setup = prepare(options, report, terminal);
    setup.is_quick = is_quick;
    const heddle::SystemInfo& info = setup.info;
    terminal.print(fmt::format("{}, {} mode; GL on {}\nMedians, with the 5th to 95th percentile.\n", info.device,
                               to_string(info.mode), info.gl_renderer));

    Json results = Json::array();
    std::string refused;
    for (const Benchmark& benchmark : chosen) {
        try {
            results.push_back(publish(benchmark.name, benchmark.measure(setup), terminal));
        } catch (const heddle::Error& error) {
            // One that is too large for this card need not cost the results of the rest.
            if (error.blame() != heddle::Blame::input) throw;
            terminal.print(fmt::format("\n{}: {}\n", benchmark.name, error.what()));
            refused += fmt::format("{}{}", refused.empty() ? "" : ", ", benchmark.name);
        }
    }
    const Json root{{"version", 1},
                    {"device", info.device},
                    {"cpu", info.cpu},
                    {"mode", to_string(info.mode)},
                    {"gl_renderer", info.gl_renderer},
                    {"results", results}};
    if (!report.empty()) heddle::save_file(report, root.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
    if (!refused.empty()) throw heddle::Error(heddle::Blame::input, "run every benchmark", refused + " did not fit");
}

}  // namespace bench

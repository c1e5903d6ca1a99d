// Benchmarks of particles that act on each other, with the samples' own kernels.
#include <fmt/core.h>

#include <cmath>

#include "fluid/fluid.h"
#include "galaxy/bodies.h"
#include "measure.h"

namespace bench {
namespace {

using samples::Filling, samples::Tank;

EngineOptions without_gl(EngineOptions options) {
    options.display = Display::none;
    return options;
}

/// Holds some bodies' pulls to sums in doubles.
void check_pulls(const samples::Bodies& bodies) {
    const std::vector<float4> places = bodies.places.read(), pulls = bodies.pulls.read();
    for (std::size_t i = 0; i < places.size(); i += places.size() / 16 + 1) {
        double x = 0, y = 0, z = 0;
        for (const float4& other : places) {
            const float3 offset = xyz(other) - xyz(places[i]);
            const double strength = other.w / std::pow(dot(offset, offset) + bodies.softening * bodies.softening, 1.5);
            x += offset.x * strength, y += offset.y * strength, z += offset.z * strength;
        }
        require(std::hypot(pulls[i].x - x, pulls[i].y - y, pulls[i].z - z) < 2e-3 * std::hypot(x, y, z),
                "a pull is wrong");
    }
}

/// Billions of interactions a second, over whole steps.
Spread rate_of_bodies(const EngineOptions& options, std::size_t count, const char* variant, int steps) {
    Engine engine(without_gl(options));
    const samples::Bodies bodies(engine, count, 0.05F);
    if (*variant != '\0') engine.profiler().choose("attract", {variant});
    Random random(1);
    std::vector<float4> places(count);
    for (float4& place : places)
        place = with_w(random.direction() * random.uniform(1, 10), random.uniform(1, 2) / static_cast<float>(count));
    bodies.places.write(places);
    const Spread ms = time_steps(
        engine, [&](Frame& frame) { bodies.step(frame, 0.01F); }, steps);
    check_pulls(bodies);
    return per_second(static_cast<double>(count) * static_cast<double>(count) / 1e9, ms);
}

/// Every sphere is in the tank, and by brute force some touch others but none is far inside one.
void check_spheres(const Tank& tank) {
    const std::vector<float4> places = tank.points.positions().read();
    int touching = 0;
    for (std::size_t i = 0; i < places.size(); ++i) {
        const float3 here = xyz(places[i]);
        require(length(lower(upper(here, {}), tank.basin.size) - here) == 0, "a sphere has left the tank");
        for (std::size_t j = 0; j < places.size() && i % (places.size() / 200) == 0; ++j) {
            const float apart = length(xyz(places[j]) - here) / tank.spacing();
            require(j == i || apart > 0.6F, "two spheres have passed into each other");
            touching += j != i && apart < 1 ? 1 : 0;
        }
    }
    require(touching > 200, "the spheres are not in contact");
}

/// Millions of particle steps a second.
Spread rate_of_spheres(const EngineOptions& options, unsigned side, bool is_plain, int batches) {
    constexpr int batch = 20;
    Engine engine(without_gl(options));
    const float metres = 0.05F * static_cast<float>(side);
    const std::size_t count = std::size_t{side} * side * side;
    Tank tank(engine, {count, {metres, metres, metres}, {metres, metres, metres}, 0});
    // They start on a lattice, and are timed once that has collapsed into a pile.
    engine.step([&](Frame& frame) { tank.fill(frame, Filling::spheres); });
    for (int i = 0; i < 75; ++i) engine.step([&](Frame& frame) { tank.step(frame, batch); });
    for (const char* kernel : {"collide", "sum_tiles", "scan_tiles"}) {
        if (is_plain) engine.profiler().choose(kernel, {kernel});
    }
    const Spread ms = time_steps(
        engine, [&](Frame& frame) { tank.step(frame, batch); }, batches);
    check_spheres(tank);
    return per_second(static_cast<double>(count) * batch / 1e6, ms);
}

struct FluidRun {
    Spread frame_ms;
    double worst_compression = 0;
    long steps_a_frame = 0;
};

FluidRun run_fluid(EngineOptions options, std::size_t count, int frames,
                   const std::function<void(Engine&)>& adjust = {}) {
    options.fixed_dt = 1.0F / 120;
    Engine engine(options);
    const auto tank = std::make_shared<Tank>(engine, samples::TankOptions{count});
    const Engine::FrameCallback callback = samples::show_tank(engine, tank);
    if (adjust) adjust(engine);
    FluidRun run{{}, 0, std::lround(1 / (120 * tank->step_seconds()))};
    run.frame_ms = time_frames(engine, callback, frames, [&] {
        if (engine.frames_drawn() % 4 != 0) return;
        double sum = 0;
        for (const float density : tank->densities.read()) sum += density > 1 || std::isnan(density) ? density - 1 : 0;
        require(sum < 0.02 * static_cast<double>(count), "the water is compressed by 2% or more");
        run.worst_compression = std::max(run.worst_compression, sum / static_cast<double>(count));
    });
    const Image picture = engine.screenshot();
    const auto blue = std::count_if(picture.pixels.begin() + std::ssize(picture.pixels) / 3, picture.pixels.end(),
                                    [](uchar4 p) { return p.z > p.x + 50; });
    require(run.worst_compression > 0 && blue > 30'000, "there is no water in the picture");
    return run;
}

}  // namespace

Result nbody(const Setup& setup) {
    const std::size_t count = setup.has_gpu() ? 262'144 : 16'384;
    const char* unit = "G interactions/s";
    Result result{rate_of_bodies(setup.options, count, "", 20), unit,
                  fmt::format("{} bodies, counted as N x N interactions a leapfrog step{}", count,
                              setup.has_gpu() ? "; each pair's distance is worked out once for both" : "")};
    result.baselines.push_back({"the plain kernel", rate_of_bodies(setup.options, count, "attract", 5).value, unit});
    if (!setup.has_gpu()) return result;
    result.baselines.push_back({"CPU backend, vectorised, a quarter as many bodies",
                                rate_of_bodies(setup.with(Backend::cpu), count / 4, "", 3).value, unit});
    return result;
}

Result nbody_each(const Setup& setup) {
    const std::size_t count = setup.has_gpu() ? 262'144 : 16'384;
    return {rate_of_bodies(setup.options, count, setup.has_gpu() ? "attract_in_tiles" : "", 20), "G interactions/s",
            fmt::format("{} bodies, with every ordered pair worked out", count)};
}

Result spheres(const Setup& setup) {
    const unsigned side = setup.has_gpu() ? 64 : 24;
    const char* unit = "M particle steps/s";
    Result result{rate_of_spheres(setup.options, side, false, setup.has_gpu() ? 100 : 10), unit,
                  fmt::format("{} spheres in a pile, in {}^3 cells: bin, scan, reorder, collide and integrate",
                              side * side * side, side)};
    result.baselines.push_back({"the plain kernels", rate_of_spheres(setup.options, side, true, 10).value, unit});
    if (setup.has_gpu() && !setup.is_quick)
        result.baselines.push_back(
            {"CPU backend", rate_of_spheres(setup.with(Backend::cpu), side, false, 5).value, unit});
    return result;
}

Result fluid(const Setup& setup) {
    const std::size_t count = setup.is_full_size() ? 1U << 21U : 1U << 14U;
    const FluidRun run = run_fluid(setup.options, count, setup.is_full_size() ? 500 : 10);
    Result result{run.frame_ms,
                  "ms",
                  fmt::format("a dam break of {} particles, 1/120 s in {} steps a frame, drawn as water", count,
                              run.steps_a_frame),
                  {{"mean compression, at its worst", 100 * run.worst_compression, "%"}}};
    const auto add = [&](const char* name, const EngineOptions& options, const std::function<void(Engine&)>& adjust) {
        if (setup.is_quick) return;
        result.baselines.push_back(
            {fmt::format("{}, in the first frames", name), run_fluid(options, count, 4, adjust).frame_ms.value, "ms"});
    };
    add("the same", setup.options, [](Engine& engine) { engine.set_raster(Raster::compute); });
    add("the plain kernels", setup.options, [](Engine& engine) {
        engine.set_raster(Raster::compute);
        for (const char* kernel : {"press", "push", "sum_tiles", "scan_tiles"})
            engine.profiler().choose(kernel, {kernel});
    });
    add("drawn by GL", setup.options, [](Engine& engine) { engine.set_raster(Raster::gl); });
    if (setup.has_gpu())
        add("CPU backend", setup.with(Backend::cpu), [](Engine& engine) { engine.set_raster(Raster::compute); });
    return result;
}

}  // namespace bench

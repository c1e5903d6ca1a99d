// Benchmarks of whole frames.
#include <fmt/core.h>
#include <heddle/overlay.h>

#include <algorithm>

#include "measure.h"
#include "samples.h"

namespace bench {
namespace {

using namespace heddle;

/// How many pixels to the right of the overlay are much redder than blue, as sparks are and the sky is not.
int count_warm_pixels(const Image& image) {
    int warm = 0;
    for (int y = 0; y < image.size.height; ++y) {
        for (int x = image.size.width / 3; x < image.size.width; ++x)
            warm += image.at(x, y).x > 230 && image.at(x, y).x > image.at(x, y).z + 15 ? 1 : 0;
    }
    return warm;
}

Spread time_circle(const EngineOptions& options) {
    Engine engine(options);
    const Points points = engine.add_points({.count = 1000});
    const Kernel circle = engine.load_kernel("bench.cu", "circle");
    const Spread spread = time_frames(engine, [&](Frame& frame) {
        frame.launch(circle, points.count(), frame.span(points.positions()), static_cast<float>(frame.time()));
    });
    require(count_warm_pixels(engine.screenshot()) > 1000, "the points are not in the picture");
    return spread;
}

Result time_showcase(const EngineOptions& options, bool full_size = false, bool moves_mouse = false) {
    Engine engine(options);
    const Spread spread = time_frames(engine, samples::showcase(engine, {.count = {}, .full_size = full_size}), 0, [&] {
        if (moves_mouse) hover_over_panels(engine);
    });
    const Counts counts = engine.counts();
    require(counts.skinned_vertices > 0 && counts.objects_drawn > 0 && counts.objects_drawn < counts.objects,
            "nothing was skinned or culled");
    require(count_warm_pixels(engine.screenshot()) > 1000, "the fountain is not in the picture");
    Result result{spread, "ms",
                  fmt::format("{} particles, {} characters, {} objects ({} drawn, {} triangles)", counts.particles,
                              counts.characters, counts.objects, counts.objects_drawn, counts.triangles_drawn)};
    add_longest_parts(result, engine, 10);
    return result;
}

}  // namespace

Result frame_empty(const Setup& setup) {
    Result result{time_circle(setup.options), "ms", "one kernel, 1000 points, the overlay"};
    if (setup.info.mode == Mode::shared)
        result.baselines.push_back({"copy mode", time_circle(setup.with(Backend::cuda, Interop::copy)).value, "ms"});
    if (setup.has_gpu()) result.baselines.push_back({"CPU backend", time_circle(setup.with(Backend::cpu)).value, "ms"});
    return result;
}

// python_points.py has the same scene.
Result points(const Setup& setup) {
    const unsigned side = setup.has_gpu() ? 256 : 65, count = side * side * side;
    Engine engine(setup.options);
    const Buffer<float3> positions = engine.make_buffer<float3>(count);
    const Points cloud = engine.add_points({count,
                                            {.style = PointStyle::sphere,
                                             .colors = {{1, 0.3F, 0.1F}},
                                             .sizes = {0.5F / static_cast<float>(side)},
                                             .casts_shadow = false}});
    const Kernel fill = engine.load_kernel("bench.cu", "fill_lattice"), drift = engine.load_kernel("bench.cu", "drift");
    engine.camera() = {.eye = {2, 1.5F, 3.5F}, .target = {0, 0, 0}};
    const Spread spread = time_frames(engine, [&](Frame& frame) {
        if (frame.first()) frame.launch(fill, count, frame.span(positions), side);
        frame.launch(drift, 3 * count / 4, frame.span(positions), count);
        frame.show(cloud, {.position = frame.const_span(positions)});
    });
    const Image picture = engine.screenshot();
    require(std::ranges::count_if(picture.pixels, [](uchar4 c) { return c.x > c.z + 40; }) >
                std::ssize(picture.pixels) / 10,
            "the points are not in the picture");
    return {spread, "ms", fmt::format("{} moving points, as lit spheres, from an array of the program's", count)};
}

Result worst_frame(const Setup& setup) {
    const int frames = setup.is_full_size() ? 1000 : 8;
    EngineOptions options = setup.options;
    if (!setup.is_full_size()) options.size = {480, 270};
    Result result{{}, "ms", ""};
    std::vector<double> worst;
    for (const samples::Sample& sample : samples::all()) {
        if (sample.name == std::string_view("lab")) continue;
        Engine engine(options);
        Engine::UpdateCallback update;
        const Engine::FrameCallback callback = sample.set_up(
            engine, {.count = {}, .set_update = [&](Engine::UpdateCallback given) { update = std::move(given); }});
        add_overlay(engine);
        std::vector<double> times;
        for (int frame = 0; frame < frames; ++frame) {
            Camera& camera = engine.camera();
            camera.eye = transform_point(make_transform(camera.target, rotation_about({0, 1, 0}, pi / 500)),
                                         camera.eye - camera.target);
            // Margins resize the picture, as a drag of the window's edge would.
            if (frame == 3 * frames / 4) engine.set_margins({.right = options.size.width / 6});
            times.push_back(time_ms([&] {
                engine.step(update, callback);
                engine.finish();
            }));
        }
        require(engine.counts().gl_errors == 0, "GL reported errors");
        const auto slowest = std::max_element(times.begin() + 5, times.end());
        worst.push_back(*slowest);
        result.baselines.push_back({fmt::format("{}, in frame {}; its median is {:.3g}", sample.name,
                                                slowest - times.begin() + 1, spread_of(times).value),
                                    *slowest, "ms"});
    }
    const auto [low, high] = std::ranges::minmax(worst);
    result.spread = {high, low, high};
    result.work =
        fmt::format("the slowest frame after the fifth, in {} of each sample, with an orbit and a resize", frames);
    return result;
}

Result showcase(const Setup& setup) {
    Result result = time_showcase(setup.options);
    result.baselines.push_back(
        {"with the mouse moving over the overlay", time_showcase(setup.options, false, true).spread.value, "ms"});
    if (setup.info.mode == Mode::shared && !setup.is_quick)
        result.baselines.push_back(
            {"copy mode", time_showcase(setup.with(Backend::cuda, Interop::copy)).spread.value, "ms"});
    if (setup.has_gpu() && !setup.is_quick)
        result.baselines.push_back(
            {"CPU backend, the same scene", time_showcase(setup.with(Backend::cpu), true).spread.value, "ms"});
    return result;
}

}  // namespace bench

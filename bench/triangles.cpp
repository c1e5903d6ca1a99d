// Benchmarks of frames that are mostly small triangles.
#include <fmt/core.h>

#include <cmath>

#include "crowd/pasture.h"
#include "measure.h"
#include "samples.h"
#include "shapes.h"

namespace bench {
namespace {

using namespace heddle;

/// A ball of about unit radius, with ridges.
Part urchin(unsigned rows) {
    return {samples::shapes::sheet(
                2 * rows, rows,
                [](float u, float v) {
                    const float out = std::sin(pi * v);
                    const float3 way{out * std::sin(2 * pi * u), -std::cos(pi * v), out * std::cos(2 * pi * u)};
                    return way * (1 + 0.07F * std::sin(9 * way.x) * std::sin(9 * way.y) * std::sin(9 * way.z));
                }),
            {.base_color = {0.8F, 0.45F, 0.2F, 1}, .roughness = 0.4F}};
}

/// A grid of them on a black wall, each turned its own way. A finer grid has smaller ones, and covers as much.
void add_urchins(Engine& engine, unsigned rows, int across = 25, int down = 16) {
    engine.camera() = {.eye = {0, 0, 100}, .target = {}, .fov_radians = 2 * std::atan(0.18F)};
    engine.lighting() = {
        .towards_sun = {0.2F, 0.3F, 1},
        .zenith = {},
        .horizon = {},
        .ground = {},
        .lights = {{.intensity = {1, 1, 1}, .kind = Light::Kind::directional, .direction = {0, 0, -1}}}};
    engine.tunables().set("picture.shadows", 0);
    engine.set_lod(false);
    engine.set_culling(Culling::frustum);
    std::vector<Transform> transforms;
    const float size = 16 / static_cast<float>(down);
    const auto offset = [](int cell, int cells) {
        return (static_cast<float>(cell) + 0.5F) / static_cast<float>(cells) - 0.5F;
    };
    for (int i = 0; i < across * down; ++i) {
        const float3 place{63 * offset(i % across, across), 35.52F * offset(i / across, down), 0};
        transforms.push_back(make_transform(place,
                                            rotation_about(normalize(place + float3{0, 0, 9}), place.x + 7 * place.y),
                                            float3{0.97F, 0.97F, 0.97F} * size));
    }
    engine.add_instances(engine.make_model({urchin(rows)}), transforms.size()).transforms().write(transforms);
}

Image picture_by(Engine& engine, Raster raster) {
    engine.set_raster(raster);
    engine.step();
    return engine.screenshot();
}

Result time_crowd(const EngineOptions& options, std::size_t count, int frames, Raster raster, Culling culling) {
    Engine engine(options);
    engine.set_raster(raster);
    engine.set_culling(culling);
    const Engine::FrameCallback callback = samples::crowd(engine, {.count = count});
    // The sample looks in from the edge. From here, a little over half are in view.
    const float3 inwards{0, 0, -0.12F * engine.camera().eye.z};
    const auto above_ground = [](float3 p, float height) {
        return float3{p.x, pasture_height(p.x, p.z) + height, p.z};
    };
    engine.camera().eye = above_ground(engine.camera().eye + inwards, 6);
    engine.camera().target = engine.camera().eye + float3{0, -3, -20};
    const Spread ms = time_frames(engine, callback, frames);
    const Counts counts = engine.counts();
    const std::uint64_t outside = counts.culled.in_outside_districts + counts.culled.outside;
    require(counts.characters == count && counts.stand_ins == 0 && counts.shadow_triangles > 0 &&
                2 * outside <= counts.objects,
            "fewer than half of the crowd are in view, in their own poses");
    return {
        ms, "ms",
        fmt::format("{} characters of {} vertices, with shadows; {}% of objects in view and {} drawn, {} vertices "
                    "skinned, {} triangles",
                    count, engine.load_model("builtin:creature.glb").vertex_count, 100 - 100 * outside / counts.objects,
                    counts.objects_drawn, counts.skinned_vertices, counts.triangles_drawn)};
}

}  // namespace

Result raster(const Setup& setup) {
    const unsigned rows = setup.is_full_size() ? 500 : 25;
    Engine engine(setup.options);
    add_urchins(engine, rows);
    const Image by_gl = picture_by(engine, Raster::gl), by_kernels = picture_by(engine, Raster::compute);
    const auto lit =
        std::count_if(by_kernels.pixels.begin(), by_kernels.pixels.end(), [](uchar4 p) { return p.x > 24; });
    const double covered = static_cast<double>(lit) / static_cast<double>(by_gl.pixels.size());
    require(covered >= 0.5 && agreement(by_gl, by_kernels) >= 0.99, "the picture is not GL's, or is too empty");

    engine.set_raster(Raster::automatic);
    Result result{time_frames(engine, {}), "ms",
                  fmt::format("400 copies of a mesh of {} triangles, covering {:.0f}% of the screen; shaded, with no "
                              "shadows, LOD or occlusion",
                              4 * rows * rows, 100 * covered)};
    require(engine.counts().triangles_drawn == 1600ULL * rows * rows, "not every triangle was drawn");
    const auto add = [&](const char* name, Raster path) {
        engine.set_raster(path);
        result.baselines.push_back({name, time_steps(engine, {}, 5).value, "ms"});
    };
    add("by kernels", Raster::compute);
    result.baselines.push_back({"`rasterise` alone", kernel_ms(engine, "rasterise").value, "ms"});
    add("by GL alone", Raster::gl);
    if (setup.is_quick || !setup.has_gpu()) return result;
    const auto add_form = [&](const char* name, const Choice& choice) {
        engine.profiler().choose("rasterise", choice);
        add(name, Raster::compute);
    };
    add_form("the plain kernel", {"rasterise"});
    // A large block leaves room for fewer threads at once, and those find more in the caches.
    add_form("the plain kernel in blocks of 512", {"rasterise", 512});
    add_form("with an array of vertices for each thread", {"rasterise_from_array"});
    Engine on_cpu(setup.with(Backend::cpu));
    add_urchins(on_cpu, rows);
    on_cpu.set_raster(Raster::compute);
    result.baselines.push_back({"CPU backend, by kernels", time_frames(on_cpu, {}, 3).value, "ms"});
    return result;
}

Result raster_4g(const Setup& setup) {
    const unsigned rows = setup.is_full_size() ? 500 : 25;
    Engine engine(setup.options);
    add_urchins(engine, rows, 80, 50);
    const Spread ms = time_frames(engine, {}, setup.is_full_size() ? 50 : 3);
    const std::uint64_t triangles = 16'000ULL * rows * rows;
    const Image picture = engine.screenshot();
    require(
        engine.counts().triangles_drawn == triangles &&
            2 * std::ranges::count_if(picture.pixels, [](uchar4 p) { return p.x > 24; }) > std::ssize(picture.pixels),
        "not every triangle was drawn, or the picture is too empty");
    Result result{per_second(static_cast<double>(triangles) / 1e9, ms),
                  "G triangles/s",
                  fmt::format("`raster` with 4,000 copies of a mesh of {} triangles", 4 * rows * rows),
                  {{"a frame", ms.value, "ms"}}};
    add_longest_parts(result, engine, 3);
    return result;
}

Result crowd_4m(const Setup& setup) {
    return time_crowd(setup.options, setup.is_full_size() ? 4'000'000 : 4000, setup.is_full_size() ? 100 : 3,
                      Raster::automatic, Culling::automatic);
}

Result crowd_frame(const Setup& setup) {
    const std::size_t count = setup.is_full_size() ? 100'000 : 1000;
    Result result = time_crowd(setup.options, count, 0, Raster::automatic, Culling::automatic);
    const auto add = [&](const char* name, const EngineOptions& options, Raster path, Culling culling) {
        result.baselines.push_back(
            {name, time_crowd(options, count, setup.is_full_size() ? 20 : 3, path, culling).spread.value, "ms"});
    };
    add("frustum culling alone", setup.options, Raster::automatic, Culling::frustum);
    add("by GL alone", setup.options, Raster::gl, Culling::automatic);
    if (setup.has_gpu() && !setup.is_quick)
        add("CPU backend, drawn by GL", setup.with(Backend::cpu), Raster::gl, Culling::automatic);
    return result;
}

}  // namespace bench

// The benchmark of many lights, indoors.
#include <fmt/core.h>
#include <heddle/random.h>
#include <heddle/shapes.h>

#include "measure.h"

namespace bench {
namespace {

using namespace heddle;

constexpr float hall_metres = 40, hall_height = 5;

/// Cell `i` of a square grid over the hall's floor.
float3 in_grid(int i, int side, float height) {
    const auto along = [&](int cell) {
        return ((static_cast<float>(cell) + 0.5F) / static_cast<float>(side) - 0.5F) * 0.9F * hall_metres;
    };
    return {along(i % side), height, along(i / side)};
}

/// A closed hall with 25 pillars and 100 walking creatures. Each of 16 lamps casts shadows, and the small lights do
/// not.
void add_hall(Engine& engine, int small_lights) {
    const Material stone{.base_color = {0.6F, 0.56F, 0.5F, 1}, .roughness = 0.6F, .double_sided = true};
    std::vector<Part> parts{
        {make_box({hall_metres, hall_height, hall_metres}), stone, make_transform({0, hall_height / 2, 0})}};
    for (int i = 0; i < 25; ++i)
        parts.push_back({make_cylinder(0.4F, hall_height), stone, make_transform(in_grid(i, 5, hall_height / 2))});
    engine.add_instances(engine.make_model(parts));

    const Instances creatures = engine.add_instances(engine.load_model("builtin:creature.glb"), 100);
    std::vector<Transform> places(100);
    for (std::size_t i = 0; i < places.size(); ++i)
        places[i] =
            make_transform(in_grid(static_cast<int>(i), 10, 0), rotation_about({0, 1, 0}, static_cast<float>(i)));
    creatures.transforms().write(places);
    creatures.play("Walk");

    Lighting& lighting = engine.lighting() = {
        .sun = {}, .zenith = {0.05F, 0.06F, 0.08F}, .horizon = {0.05F, 0.05F, 0.05F}, .ground = {0.03F, 0.03F, 0.03F}};
    for (int i = 0; i < 16; ++i)
        lighting.lights.push_back({.position = in_grid(i, 4, 3.5F), .intensity = {20, 16, 11}, .range = 10});
    Random random(1);
    for (int i = 0; i < small_lights; ++i) {
        const float3 place{(random.uniform() - 0.5F) * hall_metres, 0.3F + 4.4F * random.uniform(),
                           (random.uniform() - 0.5F) * hall_metres};
        lighting.lights.push_back({.position = place,
                                   .intensity = Color{random.uniform(), random.uniform(), random.uniform()} * 0.5F,
                                   .range = 2.5F,
                                   .casts_shadow = false});
    }
    engine.camera() = {.eye = {-19, 4, 19}, .target = {0, 0, 0}, .fov_radians = 1};
}

}  // namespace

Result lights(const Setup& setup) {
    EngineOptions options = setup.options;
    if (!setup.is_full_size()) options.size = {640, 360};
    Engine engine(options);
    add_hall(engine, 1024 - 16);
    engine.set_paused(true);
    engine.step();
    const Image shadowed = engine.screenshot();
    engine.tunables().set("picture.shadows", 0);
    engine.step();
    require(agreement(shadowed, engine.screenshot()) < 0.98, "the lamps cast no shadows");
    engine.tunables().set("picture.shadows", 1);
    engine.set_paused(false);

    Result result{time_frames(engine, {}), "ms", ""};
    result.work = fmt::format(
        "a hall at {}x{} with 1,024 lights, 16 of which cast shadows from 100 characters ({} triangles), and ambient "
        "occlusion",
        options.size.width, options.size.height, engine.counts().shadow_triangles);
    add_longest_parts(result, engine, 8);
    const auto add = [&](const char* name) {
        result.baselines.push_back({name, time_steps(engine, {}, setup.is_full_size() ? 50 : 5).value, "ms"});
    };
    engine.set_raster(Raster::gl);
    add("by GL alone");
    engine.set_raster(Raster::automatic);
    engine.tunables().set("picture.shadows", 0);
    add("without shadows");
    engine.lighting().lights.resize(16);
    add("without shadows, and only the 16 lamps");
    return result;
}

}  // namespace bench

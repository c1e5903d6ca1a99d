// A clearing at dusk. Sparks are integrated, deer are posed and skinned, and the forest is culled, all by kernels
// that write into the buffers GL draws.
#include <algorithm>
#include <cmath>

#include "meadow.h"
#include "samples.h"
#include "scenery.h"

namespace samples {
namespace {

struct Scale {
    std::size_t particles, deer, objects;
    float herd_radius, forest_radius;
    int ground_rings;
};

Scale scale_for(const SystemInfo& info, const Options& options) {
    if (info.software_gl || options.is_checked) return {24'000, 8, 2'000, 11, 75, 24};
    if (info.backend == Backend::cpu && !options.full_size) return {250'000, 48, 30'000, 17, 220, 64};
    return {1U << 20U, 300, 1'000'000, 36, 700, 192};
}

/// Scatters copies evenly over a ring of the ground.
void scatter(Engine& engine, const Part& part, std::size_t count, float2 radii, float2 sizes, Random& random) {
    const Instances copies = engine.add_instances(engine.make_model({part}), count);
    std::vector<Transform> transforms;
    std::vector<uchar4> tints;
    for (std::size_t i = 0; i < count; ++i) {
        const float radius = std::sqrt(random.uniform(radii.x * radii.x, radii.y * radii.y)),
                    angle = random.uniform(0, 2 * pi);
        const float x = radius * std::cos(angle), z = radius * std::sin(angle), size = random.uniform(sizes.x, sizes.y);
        transforms.push_back(make_transform({x, ground_height(x, z), z},
                                            rotation_about({0, 1, 0}, random.uniform(0, 2 * pi)),
                                            {size, size * random.uniform(0.85F, 1.25F), size}));
        const auto channel = [&] { return static_cast<unsigned char>(random.uniform(205, 255)); };
        tints.push_back({channel(), channel(), channel(), 255});
    }
    copies.transforms().write(transforms);
    copies.tints().write(tints);
}

void add_landscape(Engine& engine, const Scale& scale, unsigned seed) {
    Random random(seed);
    const float clearing = scale.herd_radius + 2, edge = scale.forest_radius;
    const std::size_t tenth = scale.objects / 10;
    scatter(engine, scenery::pine(), tenth, {clearing + 16, edge}, {0.7F, 1.7F}, random);
    scatter(engine, scenery::rock(), tenth, {clearing, edge}, {0.3F, 1.6F}, random);
    scatter(engine, scenery::crystal(), tenth / 4, {clearing, edge * 0.6F}, {0.5F, 1.5F}, random);
    scatter(engine, scenery::grass(), scale.objects - tenth * 2 - tenth / 4, {2, clearing * 2}, {0.6F, 1.3F}, random);
    engine.add_instances(engine.make_model({scenery::brazier(), scenery::ground(edge * 1.3F, scale.ground_rings)}));
}

/// A tall jet of gold inside a low bell of blue. More particles are smaller, so the fountain's light stays the same.
void add_fountain(Engine& engine, std::size_t count, float herd_radius) {
    const float size = clamp(14 / std::sqrt(static_cast<float>(count) + 1), 0.012F, 0.06F);
    const float brightness = std::min(11 * herd_radius / (size * size * (static_cast<float>(count) + 1)), 6.0F);
    const auto add = [&](std::size_t share, float speed, float spread_radians, float life_seconds,
                         std::vector<Color> colors) {
        engine.add_particles({.emitters = {{.count = share,
                                            .shape = EmitterShape::box,
                                            .position = {0, 1.3F, 0},
                                            .spread_radians = spread_radians,
                                            .half_size = {0.25F, 0.25F, 0.25F},
                                            .speed = {0.35F * speed, speed},
                                            .life_seconds = {life_seconds / 2, life_seconds}}},
                              .look = {.colors = std::move(colors), .sizes = {size}, .brightness = brightness}});
    };
    add(count - count / 3, 15 + herd_radius / 5, 0.36F, 3.4F,
        {{1.2F, 0.5F, 0.11F}, {0.6F, 0.23F, 0.05F}, {0.35F, 0.11F, 0.02F}, {0.2F, 0.05F, 0.01F}});
    add(count / 3, 8 + herd_radius / 6, 0.95F, 1.9F,
        {{0.1F, 0.29F, 0.74F}, {0.06F, 0.15F, 0.42F}, {0.03F, 0.08F, 0.26F}});
}

}  // namespace

Engine::FrameCallback showcase(Engine& engine, const Options& options) {
    const Scale scale = scale_for(engine.info(), options);
    add_fountain(engine, options.count.value_or(scale.particles), scale.herd_radius);
    const Instances deer = engine.add_instances(engine.load_model("builtin:creature.glb"), scale.deer);
    add_landscape(engine, scale, options.seed);

    engine.lighting() = {.towards_sun = {0.95F, 0.42F, -0.1F},
                         .sun = {2.6F, 1.25F, 0.5F},
                         .zenith = {0.004F, 0.009F, 0.04F},
                         .horizon = {0.06F, 0.06F, 0.14F},
                         .ground = {0.04F, 0.045F, 0.04F},
                         .fog_per_metre = 0.006F,
                         .lights = {{.position = {0, 7, 0}, .intensity = {420, 235, 100}, .casts_shadow = false},
                                    {.position = {14, 16, 34}, .intensity = {250, 320, 600}, .casts_shadow = false}}};
    const float distance = scale.herd_radius + 5;
    engine.camera() = {.eye = {distance * 0.4F, 2 + distance * 0.11F, distance * 0.84F},
                       .target = {-distance * 0.14F, 4.2F, distance * 0.06F}};

    const Kernel herd = engine.load_kernel("herd.cu", "herd");
    const auto angles = engine.make_buffer<float>(deer.count(), "the herd's angles");
    return [=](Frame& frame) {
        frame.launch(herd, deer.count(),
                     HerdArgs{frame.span(angles), frame.span(deer.transforms()), frame.span(deer.playback()),
                              scale.herd_radius, options.seed, frame.first(), frame.dt()});
    };
}

}  // namespace samples

#include "props.h"

#include <heddle/random.h>

#include <algorithm>

#include "layout.h"

namespace samples {
namespace {

using namespace heddle;

/// Staggered blocks, each of its own shade, with dark joints between them.
Texture masonry(unsigned columns, unsigned rows, float3 color) {
    constexpr unsigned side = 256;
    Image image{{side, side}, {}};
    for (unsigned i = 0; i < side * side; ++i) {
        const unsigned y = i / side * rows, row = y / side, x = i % side * columns + row % 2 * side / 2;
        const unsigned to_joint =
            std::min(std::min(x % side, side - x % side) / columns, std::min(y % side, side - y % side) / rows);
        const float shade = Random(row, x / side % columns).uniform(0.7F, 1) * Random(i).uniform(0.9F, 1) *
                            mix(0.35F, 1.0F, smoothstep(0, 5, static_cast<float>(to_joint)));
        const auto byte = [&](float channel) { return static_cast<unsigned char>(255 * shade * channel); };
        image.pixels.push_back({byte(color.x), byte(color.y), byte(color.z), 255});
    }
    return {std::make_shared<const Image>(std::move(image))};
}

/// A door of bars, which reaches from its hinge to the middle of the gate.
Part door(const char* name, float side) {
    constexpr float width = MazeLayout::cell_metres / 2 - 0.3F;
    Mesh mesh;
    const auto add = [&](const Mesh& piece, float3 place) {
        for (const unsigned index : piece.indices)
            mesh.indices.push_back(index + static_cast<unsigned>(mesh.positions.size()));
        for (const float3 position : piece.positions) mesh.positions.push_back(position + place);
        mesh.normals.insert(mesh.normals.end(), piece.normals.begin(), piece.normals.end());
    };
    for (const float along : {0.06F, 0.28F, 0.5F, 0.72F, 0.94F})
        add(make_cylinder(0.035F, 1.2F + 0.5F * along, 8), {-side * width * along, 0.6F + 0.25F * along, 0});
    for (const float height : {0.25F, 1.0F}) add(make_box({width, 0.09F, 0.09F}), {-side * width / 2, height, 0});
    return {mesh,
            {.base_color = {0.9F, 0.55F, 0.2F, 1}, .metallic = 0.6F, .roughness = 0.4F},
            make_transform({side * width, 0, 0}),
            name};
}

}  // namespace

MazeProps::MazeProps(Engine& engine) {
    constexpr float cell = MazeLayout::cell_metres;
    const auto above = [](float height) { return make_transform({0, height, 0}); };
    const Material stone{.roughness = 0.9F, .base_color_texture = masonry(4, 4, {0.75F, 0.72F, 0.66F})};
    const Material capping{.base_color = {0.3F, 0.3F, 0.29F, 1}, .roughness = 0.9F};
    const Material iron{.base_color = {0.1F, 0.08F, 0.06F, 1}, .metallic = 0.8F, .roughness = 0.4F};

    floor = engine.make_model({{make_plane({cell, cell}), {.base_color_texture = masonry(4, 6, {0.5F, 0.55F, 0.5F})}}});
    wall = engine.make_model(
        {{make_box({cell, 1.2F, 0.3F}), stone, above(0.6F)}, {make_box({cell, 0.1F, 0.42F}), capping, above(1.25F)}});
    pillar = engine.make_model({{make_cylinder(0.32F, 1.6F, 12), stone, above(0.8F)},
                                {make_box({0.72F, 0.12F, 0.72F}), capping, above(1.66F)},
                                {make_sphere(0.2F, 16), capping, above(1.88F)}});
    gate = engine.make_model({door("left", -1), door("right", 1)});
    Mesh crystal = make_sphere(0.22F, 4);
    crystal.normals.clear();  // So that its faces are flat.
    gem = engine.make_model({{crystal,
                              {.base_color = {0.3F, 0.9F, 1, 1}, .roughness = 0.3F, .emissive = {0.02F, 0.3F, 0.5F}},
                              make_transform({}, {0, 0, 0, 1}, {1, 1.6F, 1})}});
    ground = engine.make_model(
        {{make_plane({600, 600}), {.base_color = {0.04F, 0.09F, 0.04F, 1}, .casts_shadow = false}, above(-0.05F)}});
    portal = engine.make_model(
        {{make_cylinder(0.95F, 0.06F), capping}, {make_cylinder(0.8F, 0.08F), {.emissive = {0.9F, 0.25F, 2}}}});
    Material frame = iron;
    frame.casts_shadow = false;
    lantern = engine.make_model({{make_cylinder(0.02F, 1, 6), frame, above(-0.6F)},
                                 {make_cylinder(0.08F, 0.06F, 6), frame, above(0.17F)},
                                 {make_cylinder(0.12F, 0.04F, 6), frame, above(-0.14F)},
                                 {make_sphere(0.16F, 12), {.emissive = {14, 7, 2}, .casts_shadow = false}}});
}

}  // namespace samples

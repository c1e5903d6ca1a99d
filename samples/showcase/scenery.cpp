#include "scenery.h"

#include <cmath>

#include "meadow.h"
#include "shapes.h"

namespace samples::scenery {
namespace {

using shapes::spin;

/// Value noise that repeats every `cells`.
float noise(float x, float y, unsigned cells) {
    const auto corner = [&](unsigned dx, unsigned dy) {
        return Random(cells, (static_cast<unsigned>(x) + dx) % cells, (static_cast<unsigned>(y) + dy) % cells)
            .uniform();
    };
    const float u = smoothstep(0, 1, fract(x)), v = smoothstep(0, 1, fract(y));
    return mix(mix(corner(0, 0), corner(1, 0), u), mix(corner(0, 1), corner(1, 1), u), v);
}

std::shared_ptr<const Image> turf() {
    constexpr int side = 512;
    auto image = std::make_shared<Image>(Image{{side, side}, {}});
    for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) {
            const auto octave = [&](unsigned cells) {
                return noise(static_cast<float>(x) * static_cast<float>(cells) / side,
                             static_cast<float>(y) * static_cast<float>(cells) / side, cells);
            };
            const float patches = smoothstep(0.3F, 0.7F, 0.6F * octave(5) + 0.4F * octave(19));
            const Color color = mix(Color{74, 104, 62}, Color{116, 122, 70}, patches) *
                                (0.72F + 0.25F * octave(90) + 0.3F * octave(256));
            image->pixels.push_back({static_cast<unsigned char>(color.x), static_cast<unsigned char>(color.y),
                                     static_cast<unsigned char>(color.z), 255});
        }
    }
    return image;
}

}  // namespace

Part ground(float radius, int rings) {
    Part part{.mesh = {}, .material = {.roughness = 0.95F, .base_color_texture = {turf()}, .casts_shadow = false}};
    Mesh& mesh = part.mesh;
    const auto sides = static_cast<unsigned>(rings) * 2;
    for (int ring = 0; ring <= rings; ++ring) {
        const float distance = radius * std::pow(static_cast<float>(ring) / static_cast<float>(rings), 2.2F);
        for (unsigned side = 0; side < sides; ++side) {
            const float angle = 2 * pi * static_cast<float>(side) / static_cast<float>(sides),
                        x = distance * std::sin(angle), z = distance * std::cos(angle);
            const auto here = static_cast<unsigned>(mesh.positions.size()), next = here - side + (side + 1) % sides;
            mesh.positions.push_back({x, ground_height(x, z), z});
            mesh.normals.push_back({ground_height(x - 0.5F, z) - ground_height(x + 0.5F, z), 1,
                                    ground_height(x, z - 0.5F) - ground_height(x, z + 0.5F)});
            mesh.uvs.push_back(float2{x, z} / 14.0F);
            if (ring < rings)
                mesh.indices.insert(mesh.indices.end(), {here, here + sides, next + sides, here, next + sides, next});
        }
    }
    part.name = "ground";
    return part;
}

Part pine() {
    Part part;
    spin(part.mesh, {{0.24F, -0.6F}, {0.15F, 0.4F}, {0, 4}}, 7, {0.09F, 0.05F, 0.03F});
    for (unsigned tier = 0; tier < 8; ++tier) {
        const float up = static_cast<float>(tier) / 8, radius = mix(1.7F, 0.25F, up), bottom = mix(0.8F, 5.9F, up);
        spin(part.mesh, {{0, bottom + 0.35F}, {radius, bottom}, {0.45F * radius, bottom + 0.6F}, {0, bottom + 1.3F}},
             18 - tier, mix(Color{0.03F, 0.11F, 0.07F}, Color{0.05F, 0.18F, 0.09F}, up), 0.24F);
    }
    part.material = {.roughness = 0.9F};
    part.name = "pine";
    return part;
}

Part rock() {
    Part part;
    spin(part.mesh, shapes::half_oval(0.58F, -0.45F, 0.48F, 6), 9, {0.24F, 0.24F, 0.26F}, 0.22F);
    part.name = "rock";
    return part;
}

Part grass() {
    Part part{.mesh = {}, .material = {.roughness = 1}};
    Random random(5);
    for (int blade = 0; blade < 4; ++blade) {
        const float3 root = random.direction() * float3{0.12F, 0, 0.12F},
                     across = normalize(random.direction() * float3{1, 0, 1}) * 0.022F;
        const auto first = static_cast<unsigned>(part.mesh.positions.size());
        part.mesh.positions.insert(
            part.mesh.positions.end(),
            {root - across, root + across, root * 2.2F + float3{0, random.uniform(0.18F, 0.36F), 0}});
        part.mesh.colors.insert(part.mesh.colors.end(),
                                {{0.07F, 0.13F, 0.04F, 1}, {0.07F, 0.13F, 0.04F, 1}, {0.3F, 0.38F, 0.12F, 1}});
        part.mesh.indices.insert(part.mesh.indices.end(), {first, first + 1, first + 2, first + 1, first, first + 2});
    }
    // Lit like the ground under it, from both sides.
    part.mesh.normals.assign(part.mesh.positions.size(), {0, 1, 0});
    part.name = "grass";
    return part;
}

Part crystal() {
    Part part{.mesh = {}, .material = {.roughness = 0.25F, .emissive = {0.12F, 0.35F, 0.9F}}};
    spin(part.mesh, {{0.07F, -0.1F}, {0.13F, 0.5F}, {0, 0.78F}}, 4, {0.3F, 0.6F, 0.9F}, 0.2F);
    part.name = "crystal";
    return part;
}

Part brazier() {
    Part part{.mesh = {}, .material = {.metallic = 0.6F, .roughness = 0.45F}};
    spin(part.mesh,
         {{1.3F, -0.3F}, {1.2F, 0.15F}, {0.45F, 0.3F}, {0.35F, 0.7F}, {1, 1.15F}, {1.05F, 1.3F}, {0.85F, 1.3F}, {0, 1}},
         10, {0.5F, 0.36F, 0.22F});
    part.name = "brazier";
    return part;
}

}  // namespace samples::scenery

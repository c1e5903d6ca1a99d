#include "models.h"
#include "shapes.h"
#include "streets.h"

namespace samples::city_models {

using shapes::add_box, shapes::half_oval, shapes::spin;

constexpr Color iron{0.03F, 0.035F, 0.04F}, stone{0.33F, 0.32F, 0.3F};

Part block() {
    Part part{.mesh = {}, .material = {.roughness = 0.9F, .casts_shadow = false}};
    Mesh& mesh = part.mesh;
    const auto paint = [&](float3 centre, float2 half, Color color) {
        const auto first = static_cast<unsigned>(mesh.positions.size());
        for (const float2 corner : {float2{-1, -1}, {-1, 1}, {1, 1}, {1, -1}})
            mesh.positions.push_back(centre + float3{corner.x * half.x, 0, corner.y * half.y});
        mesh.colors.resize(mesh.positions.size(), with_w(color, 1));
        mesh.indices.insert(mesh.indices.end(), {first, first + 1, first + 2, first, first + 2, first + 3});
    };
    const auto mark_all_sides = [&](float out, float along, float2 half) {
        for (const float side : {-1.0F, 1.0F}) {
            paint({side * out, 0.01F, along}, half, {0.6F, 0.6F, 0.55F});
            paint({along, 0.01F, side * out}, {half.y, half.x}, {0.6F, 0.6F, 0.55F});
        }
    };
    paint({}, {half_block, half_block}, {0.06F, 0.06F, 0.065F});
    add_box(mesh, {}, {to_kerb, pavement_height, to_kerb}, stone);
    for (int i = -3; i <= 3; ++i) {
        const auto step = static_cast<float>(i);
        mark_all_sides(half_block - 0.04F, 5.5F * step, {0.04F, 1.4F});
        for (const float end : {-22.5F, 22.5F}) mark_all_sides(28.4F + step, end, {0.25F, 1.5F});
    }
    part.name = "block";
    return part;
}

Part tree() {
    Part part{.mesh = {}, .material = {.roughness = 0.9F}};
    spin(part.mesh, {{0.24F, 0}, {0.15F, 0.5F}, {0.12F, 2.6F}, {0, 4.5F}}, 8, {0.1F, 0.065F, 0.04F}, 0.1F);
    spin(part.mesh, half_oval(1.6F, 3, 6.6F, 12), 20, {0.07F, 0.2F, 0.04F}, 0.14F);
    spin(part.mesh, half_oval(1.1F, 2.7F, 4.7F, 8), 13, {0.1F, 0.24F, 0.04F}, 0.16F, {0.9F, 0, 0.5F});
    spin(part.mesh, half_oval(1.0F, 3.2F, 5.1F, 8), 12, {0.05F, 0.16F, 0.04F}, 0.16F, {-0.8F, 0, -0.7F});
    part.name = "tree";
    return part;
}

Part shrub() {
    Part part;
    spin(part.mesh, {{0.3F, 0}, {0.42F, 0.5F}, {0, 0.5F}}, 12, {0.35F, 0.14F, 0.07F});
    spin(part.mesh, half_oval(0.5F, 0.45F, 1.5F, 8), 14, {0.06F, 0.17F, 0.05F}, 0.15F);
    part.name = "shrub";
    return part;
}

Part lamp() {
    Part part{.mesh = {}, .material = {.roughness = 0.4F}};
    spin(part.mesh, {{0.2F, 0}, {0.17F, 0.7F}, {0.08F, 1}, {0.05F, 5}, {0.16F, 5.15F}, {0, 5.2F}}, 10, iron);
    spin(part.mesh, half_oval(0.3F, 5.15F, 5.75F, 6), 12, {0.95F, 0.92F, 0.8F});
    part.name = "lamp";
    return part;
}

Part car() {
    Part part{.mesh = {}, .material = {.metallic = 0.2F, .roughness = 0.3F}};
    // Each is spun upright, and then stretched or laid on its side.
    const auto add = [&](const std::vector<float2>& profile, unsigned sides, Color color, const Transform& placed) {
        const std::size_t first = part.mesh.positions.size();
        spin(part.mesh, profile, sides, color);
        for (std::size_t v = first; v < part.mesh.positions.size(); ++v)
            part.mesh.positions[v] = transform_point(placed, part.mesh.positions[v]);
    };
    const auto oblong = [](float z, float wide, float half_length) {
        return combine(make_transform({0, 0, z}, {0, 0, 0, 1}, {wide * 1.414F, 1, half_length * 1.414F}),
                       make_transform({}, rotation_about({0, 1, 0}, pi / 4)));
    };
    add({{0, 0.25F}, {0.95F, 0.25F}, {1, 0.4F}, {1, 0.7F}, {0.93F, 0.88F}, {0, 0.92F}}, 4, {0.9F, 0.9F, 0.9F},
        oblong(0, 0.88F, 2.1F));
    add({{1, 0.88F}, {0.76F, 1.38F}}, 4, {0.02F, 0.03F, 0.04F}, oblong(-0.25F, 0.8F, 1.25F));
    add({{0.76F, 1.38F}, {0.7F, 1.44F}, {0, 1.46F}}, 4, {0.9F, 0.9F, 0.9F}, oblong(-0.25F, 0.8F, 1.25F));
    for (const float3 hub :
         {float3{0.8F, 0.33F, 1.3F}, {-0.8F, 0.33F, 1.3F}, {0.8F, 0.33F, -1.3F}, {-0.8F, 0.33F, -1.3F}}) {
        const Transform sideways = make_transform(hub, rotation_about({0, 0, 1}, hub.x > 0 ? -pi / 2 : pi / 2));
        add({{0, -0.1F}, {0.33F, -0.1F}, {0.33F, 0.1F}, {0.2F, 0.13F}}, 14, iron * 0.5F, sideways);
        add({{0.2F, 0.13F}, {0, 0.15F}}, 14, {0.6F, 0.6F, 0.6F}, sideways);
    }
    part.name = "car";
    return part;
}

Part bench() {
    Part part;
    for (const float step : {0.0F, 0.15F, 0.3F}) {
        add_box(part.mesh, {-step, 0.45F, 0}, {0.06F, 0.02F, 0.9F}, {0.3F, 0.16F, 0.06F});
        add_box(part.mesh, {0.1F, 0.58F + step, 0}, {0.02F, 0.06F, 0.9F}, {0.3F, 0.16F, 0.06F});
    }
    for (const float end : {-0.7F, 0.7F}) {
        add_box(part.mesh, {0.14F, 0.46F, end}, {0.025F, 0.46F, 0.03F}, iron);
        add_box(part.mesh, {-0.12F, 0.215F, end}, {0.22F, 0.215F, 0.02F}, iron);
    }
    part.name = "bench";
    return part;
}

Part hydrant() {
    Part part;
    spin(part.mesh,
         {{0.17F, 0}, {0.17F, 0.06F}, {0.11F, 0.08F}, {0.11F, 0.55F}, {0.15F, 0.58F}, {0.1F, 0.72F}, {0, 0.8F}}, 12,
         {0.55F, 0.03F, 0.02F});
    add_box(part.mesh, {0, 0.44F, 0}, {0.05F, 0.05F, 0.2F}, {0.55F, 0.03F, 0.02F});
    part.name = "hydrant";
    return part;
}

Part bollard() {
    Part part;
    spin(part.mesh, {{0.1F, 0}, {0.07F, 0.12F}, {0.06F, 0.75F}, {0.09F, 0.8F}, {0.07F, 0.9F}, {0, 0.94F}}, 10, iron);
    part.name = "bollard";
    return part;
}

}  // namespace samples::city_models

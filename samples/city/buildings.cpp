#include <algorithm>

#include "models.h"
#include "shapes.h"
#include "streets.h"

namespace samples::city_models {
namespace {

constexpr float storey_height = 3.4F, bay_width = 3;

struct Style {
    std::array<unsigned, 3> storeys;  ///< Of each tier. Each is a bay narrower than the one below.
    Color wall, trim;
    float2 window;  ///< Its share of a bay and of a storey.
    bool has_balconies;
};

constexpr std::array<Style, building_styles> styles{{
    {{5, 0, 0}, {168, 84, 62}, {0.6F, 0.55F, 0.46F}, {0.45F, 0.55F}, true},
    {{7, 1, 0}, {214, 196, 160}, {0.42F, 0.36F, 0.28F}, {0.5F, 0.6F}, true},
    {{4, 0, 0}, {206, 150, 84}, {0.7F, 0.66F, 0.58F}, {0.42F, 0.55F}, false},
    {{8, 5, 3}, {180, 174, 166}, {0.4F, 0.38F, 0.35F}, {0.55F, 0.65F}, false},
    {{3, 19, 2}, {70, 96, 120}, {0.16F, 0.18F, 0.2F}, {0.92F, 0.8F}, false},
    {{6, 2, 0}, {126, 88, 74}, {0.3F, 0.2F, 0.14F}, {0.6F, 0.55F}, true},
    {{11, 0, 0}, {226, 224, 216}, {0.62F, 0.62F, 0.6F}, {0.85F, 0.45F}, true},
    {{5, 1, 0}, {132, 156, 146}, {0.66F, 0.66F, 0.6F}, {0.48F, 0.6F}, false},
}};

/// Four bays by four storeys, so that blinds and panes can differ.
std::shared_ptr<const Image> facade(const Style& style) {
    constexpr unsigned cell = 64, side = 4 * cell;
    auto image = std::make_shared<Image>(Image{{side, side}, {}});
    for (unsigned y = 0; y < side; ++y) {
        for (unsigned x = 0; x < side; ++x) {
            Random pane(style.storeys[0], x / cell, y / cell);
            const float2 at =
                float2{static_cast<float>(x % cell) + 0.5F, static_cast<float>(y % cell) + 0.5F} * (2.0F / cell) - 1.0F;
            const float inside = std::min(style.window.x - std::abs(at.x), style.window.y - std::abs(at.y));
            const Color glass = Color{44, 62, 84} * (pane.uniform(0.6F, 1.5F) - 0.3F * at.y);
            const Color color = inside < 0 ? style.wall * Random(x / 4, y / 2).uniform(0.93F, 1)
                                : inside < 0.05F || std::abs(at.x) < 0.02F ? Color{200, 200, 196}
                                : at.y < pane.uniform(-1.6F, 0.2F)         ? Color{176, 168, 148}
                                                                           : glass;
            image->pixels.push_back({static_cast<unsigned char>(color.x), static_cast<unsigned char>(color.y),
                                     static_cast<unsigned char>(color.z), 255});
        }
    }
    return image;
}

/// `out` is the way that it faces.
void add_wall(Mesh& walls, Mesh& trim, const Style& style, float3 out, unsigned bays, float bottom, unsigned storeys) {
    const float half = bay_width * static_cast<float>(bays) / 2, height = storey_height * static_cast<float>(storeys);
    const float3 along{out.z, 0, -out.x};
    const auto at = [&](float aside, float up) { return out * half + along * aside + float3{0, bottom + up, 0}; };
    const auto size = [&](float wide, float tall, float deep) {
        return upper(along, -along) * wide + upper(out, -out) * deep + float3{0, tall, 0};
    };
    const auto first = static_cast<unsigned>(walls.positions.size());
    const float2 repeats = float2{static_cast<float>(bays), static_cast<float>(storeys)} / 4.0F;
    walls.positions.insert(walls.positions.end(), {at(-half, 0), at(half, 0), at(half, height), at(-half, height)});
    walls.uvs.insert(walls.uvs.end(), {{0, repeats.y}, repeats, {repeats.x, 0}, {0, 0}});
    walls.indices.insert(walls.indices.end(), {first, first + 1, first + 2, first, first + 2, first + 3});

    for (unsigned bay = 0; bay < bays; ++bay) {
        const float left = bay_width * static_cast<float>(bay) - half;
        if (bay > 0) shapes::add_box(trim, at(left, height / 2), size(0.12F, height / 2, 0.14F), style.trim);
        for (unsigned storey = 1; style.has_balconies && bay % 3 == 1 && storey < storeys; ++storey)
            shapes::add_box(trim, at(left + bay_width / 2, storey_height * static_cast<float>(storey) + 0.5F),
                            size(1.15F, 0.42F, 0.7F), style.trim * 0.6F);
    }
}

}  // namespace

std::vector<Part> building(unsigned style_index) {
    const Style& style = styles.at(style_index);
    Part walls{.mesh = {}, .material = {.roughness = 0.55F, .base_color_texture = {facade(style)}}}, trim;
    float bottom = 0;
    for (unsigned tier = 0; tier < style.storeys.size() && style.storeys[tier] > 0; ++tier) {
        const unsigned bays = 6 - tier;
        for (const float3 out : {float3{1, 0, 0}, {0, 0, 1}, {-1, 0, 0}, {0, 0, -1}})
            add_wall(walls.mesh, trim.mesh, style, out, bays, bottom, style.storeys[tier]);
        for (unsigned storey = 1; storey <= style.storeys[tier]; ++storey) {
            const bool is_roof = storey == style.storeys[tier];
            const float half = bay_width * static_cast<float>(bays) / 2 + (is_roof ? 0.5F : 0.2F);
            bottom += storey_height;
            shapes::add_box(trim.mesh, {0, bottom, 0}, {half, is_roof ? 0.3F : 0.09F, half}, style.trim);
        }
    }
    shapes::add_box(trim.mesh, {-2, bottom + 1.3F, 1.5F}, {1.8F, 1.3F, 2.4F}, style.trim * 0.8F);
    shapes::spin(trim.mesh, {{0.5F, 0}, {0.5F, 1.4F}, {1.4F, 1.6F}, {1.4F, 4}, {0, 4.8F}}, 14, {0.2F, 0.13F, 0.08F}, 0,
                 {3, bottom, -2.5F});
    walls.name = "building";
    return {walls, trim};
}

}  // namespace samples::city_models

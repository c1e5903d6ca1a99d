#include <heddle/fields.h>
#include <heddle/points.h>

#include <algorithm>
#include <charconv>

#include "core/srgb.h"
#include "fields/color_tables.h"

namespace heddle {

// None of Heddle's own three starts at black, so that no point vanishes.
std::vector<Color> color_map(ColorMap map) {
    if (map == ColorMap::heat)
        return {
            {0.08F, 0.003F, 0.01F}, {0.45F, 0.02F, 0.01F}, {0.9F, 0.17F, 0.01F}, {1, 0.55F, 0.06F}, {1, 0.95F, 0.75F}};
    if (map == ColorMap::ocean)
        return {{0.06F, 0.01F, 0.16F},
                {0.03F, 0.1F, 0.42F},
                {0.01F, 0.3F, 0.36F},
                {0.14F, 0.58F, 0.14F},
                {0.95F, 0.85F, 0.05F}};
    if (map == ColorMap::diverging)
        return {{0.02F, 0.08F, 0.6F},
                {0.2F, 0.38F, 0.85F},
                {0.7F, 0.7F, 0.7F},
                {0.9F, 0.28F, 0.15F},
                {0.55F, 0.01F, 0.02F}};
    const std::vector<uchar4> table = color_table(map);
    std::vector<Color> colors;
    for (std::size_t i = 0; i <= 12; ++i) colors.push_back(core::from_srgb(table[i * 255 / 12]));
    return colors;
}

std::vector<uchar4> color_table(ColorMap map) {
    if (map >= ColorMap::automatic) map = ColorMap::viridis;
    const std::vector<Color> keys = map < ColorMap::viridis ? color_map(map) : std::vector<Color>();
    std::vector<uchar4> table;
    for (unsigned i = 0; i < 256; ++i) {
        if (!keys.empty()) {
            const float place = static_cast<float>(i * (keys.size() - 1)) / 255;
            const std::size_t key = std::min(static_cast<std::size_t>(place), keys.size() - 2);
            table.push_back(core::to_srgb(mix(keys[key], keys[key + 1], place - static_cast<float>(key))));
            continue;
        }
        unsigned rgb = i * 0x010101U;
        if (map != ColorMap::grey) {
            const auto number = static_cast<std::size_t>(map) - static_cast<std::size_t>(ColorMap::viridis);
            const char* digits = fields::color_tables[number] + std::size_t{6} * i;
            std::from_chars(digits, digits + 6, rgb, 16);
        }
        const auto byte = [&](unsigned shift) { return static_cast<unsigned char>(rgb >> shift); };
        table.push_back({byte(16), byte(8), byte(0), 255});
    }
    return table;
}

const char* to_string(ColorMap map) {
    constexpr std::array names{"heat",  "ocean",   "diverging", "viridis",  "plasma", "inferno",
                               "magma", "cividis", "turbo",     "coolwarm", "grey",   "automatic"};
    return names.at(static_cast<std::size_t>(map));
}

}  // namespace heddle

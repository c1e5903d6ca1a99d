// Rebases a georeferenced model: takes its far offset out of the nodes in double precision, wherever it is among them.
//
// Each node gets a shift, which is subtracted from its position in the world. That is the origin, but for a group far
// from the meshes below it, which goes to zero. So all translations become small, and floats can hold them.
#include <cmath>

#include "assets/gltf/parts.h"

namespace heddle::assets::gltf {
namespace {

/// Within this distance from zero, a float resolves a millimetre.
constexpr double near_metres = 1e4;

Origin plus(const Origin& a, const Origin& b, double scale = 1) {
    return {a[0] + b[0] * scale, a[1] + b[1] * scale, a[2] + b[2] * scale};
}

double distance(const Origin& a, const Origin& b = {}) {
    return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

/// A 3x3 matrix, by columns.
struct Linear {
    [[nodiscard]] Origin times(const Origin& v) const { return plus(plus(plus({}, x, v[0]), y, v[1]), z, v[2]); }
    [[nodiscard]] double determinant() const {
        return x[0] * (y[1] * z[2] - y[2] * z[1]) - y[0] * (x[1] * z[2] - x[2] * z[1]) +
               z[0] * (x[1] * y[2] - x[2] * y[1]);
    }
    /// By Cramer's rule.
    [[nodiscard]] Origin solve(const Origin& v) const {
        return plus({}, {Linear{v, y, z}.determinant(), Linear{x, v, z}.determinant(), Linear{x, y, v}.determinant()},
                    1 / determinant());
    }

    Origin x{1, 0, 0}, y{0, 1, 0}, z{0, 0, 1};
};

Linear linear_of(const Value& node) {
    if (node["matrix"]) {
        const std::vector<double> m = matrix_of(node);
        return {{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}};
    }
    const std::vector<double> q = node["rotation"].numbers({0, 0, 0, 1}), s = node["scale"].numbers({1, 1, 1});
    const double x = q[0], y = q[1], z = q[2], w = q[3], k = 2 / std::max(x * x + y * y + z * z + w * w, 1e-300);
    return {plus({}, {1 - k * (y * y + z * z), k * (x * y + z * w), k * (x * z - y * w)}, s[0]),
            plus({}, {k * (x * y - z * w), 1 - k * (x * x + z * z), k * (y * z + x * w)}, s[1]),
            plus({}, {k * (x * z + y * w), k * (y * z - x * w), 1 - k * (x * x + y * y)}, s[2])};
}

/// What is known of one node, in the world's coordinates.
struct Place {
    Linear linear;
    Origin position{}, shift{};
    const float4* first_key = nullptr;  ///< Of its translation, if a clip has one.
    bool turns = false;  ///< A clip rotates or scales it or an ancestor, so it cannot be moved apart from its children.
    bool is_shown = false, holds_shown = false;
    Origin offset{};  ///< To subtract from its translation.
};

std::vector<Place> find_places(const Value& sources, const ModelData& model, const std::vector<std::size_t>& order) {
    std::vector<Place> places(model.nodes.size());
    for (const Clip& clip : model.clips) {
        for (const Channel& channel : clip.channels) {
            if (channel.property == Property::weights) continue;
            Place& place = places[channel.target];
            place.turns = place.turns || channel.property != Property::translation;
            if (channel.property == Property::translation && place.first_key == nullptr)
                place.first_key = &channel.values[channel.interpolation == kernels::Interpolation::cubic ? 1 : 0];
        }
    }
    for (const Placement& placement : model.placements) places[placement.node].is_shown |= placement.skin < 0;
    for (const Skin& skin : model.skins) {
        for (const unsigned joint : skin.nodes) places[joint].is_shown = true;
    }
    const Place world;
    for (const std::size_t n : order) {
        const Place& above =
            model.nodes[n].parent < 0 ? world : places[static_cast<std::size_t>(model.nodes[n].parent)];
        const Linear own = linear_of(sources.at(n));
        Place& place = places[n];
        const float4* key = place.first_key;
        place.linear = {above.linear.times(own.x), above.linear.times(own.y), above.linear.times(own.z)};
        place.position = plus(above.position, above.linear.times(key != nullptr ? Origin{key->x, key->y, key->z}
                                                                                : translation_of(sources.at(n))));
        place.turns = place.turns || above.turns || !std::isnormal(place.linear.determinant());
    }
    for (std::size_t i = order.size(); i-- > 0;) {
        if (const int parent = model.nodes[order[i]].parent; parent >= 0)
            places[static_cast<std::size_t>(parent)].holds_shown |=
                places[order[i]].is_shown || places[order[i]].holds_shown;
    }
    return places;
}

void subtract_offsets(const Value& sources, const std::vector<Place>& places, ModelData& model) {
    const auto moved = [&](std::size_t n, const Origin& translation) {
        const Origin left = plus(translation, places[n].offset, -1);
        if (!(distance(left) < 1e30)) throw Invalid("its transforms put vertices past the range of a float");
        return float4{static_cast<float>(left[0]), static_cast<float>(left[1]), static_cast<float>(left[2]), 0};
    };
    for (std::size_t n = 0; n < places.size(); ++n) {
        kernels::Node& node = model.nodes[n];
        node.translation = moved(n, translation_of(sources.at(n)));
        node.rest.x.w = node.translation.x;
        node.rest.y.w = node.translation.y;
        node.rest.z.w = node.translation.z;
    }
    for (Clip& clip : model.clips) {
        for (Channel& channel : clip.channels) {
            const std::size_t step = channel.interpolation == kernels::Interpolation::cubic ? 3 : 1;
            for (std::size_t i = step / 2; channel.property == Property::translation && i < channel.values.size();
                 i += step)
                channel.values[i] =
                    moved(channel.target, {channel.values[i].x, channel.values[i].y, channel.values[i].z});
        }
    }
}

}  // namespace

void rebase(const Document& document, ModelData& model) {
    const std::vector<std::size_t> order = parents_first(model.nodes);
    std::vector<Place> places = find_places(document["nodes"], model, order);
    const auto first = std::ranges::find(places, true, &Place::is_shown);
    if (first == places.end()) return;
    double reach = near_metres;
    for (const Place& place : places)
        reach = std::max(reach, place.is_shown ? 16 * distance(place.position, first->position) : 0);
    if (distance(first->position) >= reach) model.origin = first->position;

    const Place world;
    for (const std::size_t n : order) {
        const Place& above =
            model.nodes[n].parent < 0 ? world : places[static_cast<std::size_t>(model.nodes[n].parent)];
        Place& place = places[n];
        const bool is_far_group =
            place.holds_shown && !place.is_shown && !place.turns && distance(place.position, model.origin) > reach;
        place.shift = is_far_group ? place.position : model.origin;
        if (place.shift != above.shift) place.offset = above.linear.solve(plus(place.shift, above.shift, -1));
    }
    subtract_offsets(document["nodes"], places, model);
}

}  // namespace heddle::assets::gltf

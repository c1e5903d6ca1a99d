// Reads the node hierarchy, skins, instances, cameras and lights.
#include <fmt/core.h>

#include <cmath>

#include "assets/gltf/accessors.h"
#include "assets/gltf/parts.h"

namespace heddle::assets::gltf {
namespace {

/// Depth is limited because `link_parents` walks from each node to its root, to find cycles.
constexpr int max_node_depth = 1024;

template <class Numbers>
Transform from_columns(const Numbers& m) {
    const auto row = [&](std::size_t r) {
        return float4{static_cast<float>(m[r]), static_cast<float>(m[4 + r]), static_cast<float>(m[8 + r]),
                      static_cast<float>(m[12 + r])};
    };
    return {row(0), row(1), row(2)};
}

void link_parents(const Value& sources, std::vector<kernels::Node>& nodes) {
    for (std::size_t parent = 0; parent < nodes.size(); ++parent) {
        for (const Value& child : sources.at(parent)["children"].elements()) {
            int& link = nodes[child.index_into(sources)].parent;
            if (link >= 0)
                throw Invalid(
                    fmt::format("node {} is a child of both node {} and node {}", child.whole(), link, parent));
            link = static_cast<int>(parent);
        }
    }
    for (int start = 0; start < std::ssize(nodes); ++start) {
        int depth = 0;
        for (int n = nodes[static_cast<std::size_t>(start)].parent; n >= 0;
             n = nodes[static_cast<std::size_t>(n)].parent) {
            if (n == start) throw Invalid(fmt::format("its nodes form a cycle: node {} is its own ancestor", n));
            if (++depth > max_node_depth)
                throw Invalid(fmt::format("its nodes form a cycle, or nest more than {} deep", max_node_depth));
        }
    }
}

}  // namespace

std::vector<double> matrix_of(const Value& node) {
    return node["matrix"].numbers({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1});
}

Origin translation_of(const Value& node) {
    const std::vector<double> all = node["matrix"] ? matrix_of(node) : node["translation"].numbers({0, 0, 0});
    const std::size_t first = node["matrix"] ? 12 : 0;
    return {all[first], all[first + 1], all[first + 2]};
}

void read_nodes(const Document& document, ModelData& model) {
    const Value sources = document["nodes"];
    require_within(sources.size(), max_placements, "nodes");
    model.nodes.resize(sources.size(), {{}, {}, {}, {}, -1});
    link_parents(sources, model.nodes);
    for (std::size_t n = 0; n < sources.size(); ++n) {
        const Value source = sources.at(n);
        kernels::Node& node = model.nodes[n];
        const Origin place = translation_of(source);
        node.translation = {static_cast<float>(place[0]), static_cast<float>(place[1]), static_cast<float>(place[2]),
                            0};
        node.rotation = normalize(source["rotation"].lanes({0, 0, 0, 1}));
        node.scale = source["scale"].lanes({1, 1, 1});
        node.rest = source["matrix"] ? from_columns(matrix_of(source))
                                     : make_transform(xyz(node.translation), node.rotation, xyz(node.scale));
        model.node_names.push_back(source.name());
    }
}

std::vector<Transform> read_instances(Document& document, const Value& attributes) {
    std::optional<std::size_t> count;
    for (const std::string& name : attributes.members()) {
        const std::size_t own = document.follow(attributes[name], "accessors")["count"].whole();
        if (own != count.value_or(own)) throw Invalid(attributes.where() + " differ in their counts");
        require_within(count.emplace(own), max_placements, "placed meshes");
    }
    const auto read = [&]<class V>(const char* name, V fallback) {
        return attributes[name] ? read_vectors<V>(document, attributes[name])
                                : std::vector(count.value_or(0), fallback);
    };
    const std::vector<float3> translations = read("TRANSLATION", float3{}), scales = read("SCALE", float3{1, 1, 1});
    const std::vector<float4> rotations = read("ROTATION", float4{0, 0, 0, 1});
    std::vector<Transform> instances(std::min({translations.size(), scales.size(), rotations.size()}));
    for (std::size_t i = 0; i < instances.size(); ++i)
        instances[i] = make_transform(translations[i], normalize(rotations[i]), scales[i]);
    return instances;
}

Skin read_skin(Document& document, const Value& source) {
    Skin skin;
    for (const Value& joint : source["joints"].elements())
        skin.nodes.push_back(static_cast<unsigned>(joint.index_into(document["nodes"])));
    skin.inverse_binds.resize(skin.nodes.size(), identity_transform());
    if (!source["inverseBindMatrices"]) return skin;
    const std::vector<Matrix> matrices = read_vectors<Matrix>(document, source["inverseBindMatrices"]);
    if (matrices.size() < skin.nodes.size())
        throw Invalid(
            fmt::format("a skin has {} joints but {} inverse bind matrices", skin.nodes.size(), matrices.size()));
    for (std::size_t j = 0; j < skin.nodes.size(); ++j) skin.inverse_binds[j] = from_columns(matrices[j]);
    return skin;
}

Attached<Camera> read_camera(const Value& source) {
    const std::string type = source["type"].text();
    if (type != "perspective" && type != "orthographic") source["type"].refuse("not perspective or orthographic");
    const Value lens = source[type];
    Camera camera{.eye = {0, 0, 0}, .target = {0, 0, -1}, .near_distance = lens["znear"].clamped(0.05, 0, 1e18)};
    if (type == "perspective") camera.fov_radians = lens["yfov"].clamped(0.85, 1e-3, 3);
    if (type == "orthographic") camera.orthographic_height = 2 * std::abs(lens["ymag"].clamped(1, -1e18, 1e18));
    camera.orthographic_far = lens["zfar"].clamped(1000, 0, 1e18);
    camera.far_distance = lens["zfar"].clamped(0, 0, 1e18);
    camera.aspect = camera.orthographic_height > 0
                        ? 2 * std::abs(lens["xmag"].clamped(0, -1e18, 1e18)) / camera.orthographic_height
                        : lens["aspectRatio"].clamped(0, 0, 1e4);
    return {source.name(), camera};
}

Attached<Light> read_light(const Value& source) {
    const std::string type = source["type"].text();
    if (type != "point" && type != "spot" && type != "directional")
        source["type"].refuse("not point, spot or directional");
    const Color color = lower(upper(xyz(source["color"].lanes({1, 1, 1})), Color{}), Color{1, 1, 1});
    return {source.name(),
            {.intensity = color * source["intensity"].clamped(1, 0, 1e18),
             .kind = type == "point"  ? Light::Kind::point
                     : type == "spot" ? Light::Kind::spot
                                      : Light::Kind::directional,
             .direction = {0, 0, -1},
             .inner_radians = source["spot"]["innerConeAngle"].clamped(0, 0, pi / 2),
             .outer_radians = source["spot"]["outerConeAngle"].clamped(pi / 4, 0, pi / 2),
             .range = source["range"].clamped(0, 0, 1e18)}};
}

}  // namespace heddle::assets::gltf

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "assets/gltf/accessors.h"
#include "assets/gltf/parts.h"
#include "assets/mend.h"

namespace heddle::assets::gltf {
namespace {

enum Mode : std::size_t { points, lines, line_loop, line_strip, triangles, triangle_strip, triangle_fan };

/// Loops, strips and fans become plain lists.
std::vector<unsigned> to_list(std::vector<unsigned> corners, Mode mode) {
    if (mode == points || mode == lines || mode == triangles) return corners;
    if (mode == line_loop && corners.size() > 2) corners.push_back(corners[0]);
    std::vector<unsigned> list;
    for (std::size_t i = 0; i + (mode > triangles ? 2 : 1) < corners.size(); ++i) {
        if (mode == triangle_fan)
            list.insert(list.end(), {corners[i + 1], corners[i + 2], corners[0]});
        else if (mode == triangle_strip)
            list.insert(list.end(), {corners[i], corners[i + 1 + i % 2], corners[i + 2 - i % 2]});
        else
            list.insert(list.end(), {corners[i], corners[i + 1]});
    }
    return list;
}

/// Keeps the eight strongest (weight, joint) pairs, and normalises them. Exporters leave any joint in an unused slot,
/// and write weights that do not sum to 1.
Influences strongest_of(std::vector<std::pair<float, unsigned>>& all) {
    std::ranges::stable_sort(all, [](const auto& a, const auto& b) { return a.first > b.first; });
    if (all[0].first <= 0) all[0].first = 1;
    Influences kept{};
    float sum = 0;
    for (std::size_t i = 0; i < kept.joints.size(); ++i) {
        const bool is_used = i < all.size() && all[i].first > 0;
        kept.joints[i] = static_cast<unsigned short>(std::min(all[is_used ? i : 0].second, 65535U));
        sum += kept.weights[i] = is_used ? all[i].first / all[0].first : 0;
    }
    for (float& weight : kept.weights) weight /= sum;
    return kept;
}

std::vector<Influences> read_influences(Document& document, const Value& attributes, std::size_t count,
                                        ModelData& model) {
    std::vector<std::pair<std::vector<unsigned>, std::vector<float4>>> sets;
    for (std::string n = "0"; attributes["JOINTS_" + n] || attributes["WEIGHTS_" + n];
         n = std::to_string(sets.size())) {
        const auto& [joints, weights] = sets.emplace_back(read_integers(document, attributes["JOINTS_" + n], 4),
                                                          read_vectors<float4>(document, attributes["WEIGHTS_" + n]));
        if (joints.size() != 4 * count || weights.size() != count)
            throw Invalid(fmt::format("a mesh has {} positions, but joints for {} and weights for {}", count,
                                      joints.size() / 4, weights.size()));
    }
    if (sets.size() > 2) model.warn("only the eight strongest joints of a vertex move it");
    std::vector<Influences> influences(sets.empty() ? 0 : count);
    std::vector<std::pair<float, unsigned>> all;
    for (std::size_t v = 0; v < influences.size(); ++v) {
        all.clear();
        for (const auto& [j, w] : sets)
            all.insert(all.end(),
                       {{w[v].x, j[4 * v]}, {w[v].y, j[4 * v + 1]}, {w[v].z, j[4 * v + 2]}, {w[v].w, j[4 * v + 3]}});
        influences[v] = strongest_of(all);
    }
    return influences;
}

std::vector<MorphDelta> read_deltas(Document& document, const Value& targets, std::size_t count, ModelData& model) {
    std::vector<MorphDelta> deltas;
    for (unsigned t = 0; t < targets.size(); ++t) {
        const Value target = targets.at(t);
        const auto read = [&](const char* name, Numbers numbers) {
            std::vector<float3> values =
                target[name] ? read_vectors<float3>(document, target[name], numbers) : std::vector<float3>();
            for (float3& value : values) {
                if (std::isfinite(dot(value, float3{}))) continue;
                value = {};
                model.warn("a morph target's normals or tangents that are NaN or infinite are left out");
            }
            if (target[name] && values.size() != count)
                throw Invalid(
                    fmt::format("a mesh has {} positions, and {} has {}", count, target[name].where(), values.size()));
            return values;
        };
        if (target["TEXCOORD_0"] || target["COLOR_0"])
            model.warn("morph targets do not change colours or texture coordinates");
        const std::vector<float3> positions = read("POSITION", Numbers::finite), normals = read("NORMAL", Numbers::any),
                                  tangents = read("TANGENT", Numbers::any);
        for (unsigned v = 0; v < std::max({positions.size(), normals.size(), tangents.size()}); ++v) {
            const auto at = [v](const std::vector<float3>& values) { return values.empty() ? float3{} : values[v]; };
            const auto moves = [](float3 by) { return by.x != 0 || by.y != 0 || by.z != 0; };
            if (moves(at(positions)) || moves(at(normals)) || moves(at(tangents)))
                deltas.push_back({v, t, at(positions), at(normals), at(tangents)});
        }
        require_within(deltas.size(), max_vertices, "vertices moved by morph targets");
    }
    std::ranges::stable_sort(deltas, {}, &MorphDelta::vertex);
    return deltas;
}

/// Some exporters, assimp among them, write a third coordinate.
std::vector<float2> read_uvs(Document& document, const Value& reference) {
    if (!reference) return {};
    if (component_count(document.follow(reference, "accessors")) != 3)
        return read_vectors<float2>(document, reference, Numbers::any);
    const std::vector<float3> given = read_vectors<float3>(document, reference, Numbers::any);
    std::vector<float2> uvs(given.size());
    std::ranges::transform(given, uvs.begin(), [](float3 uvw) { return float2{uvw.x, uvw.y}; });
    return uvs;
}

}  // namespace

Primitive read_primitive(Document& document, const Value& source, const UvSets& uv_sets, ModelData& model) {
    const Value attributes = source["attributes"];
    if (!attributes) attributes.refuse("");
    if (source["mode"].whole(triangles) > triangle_fan) source["mode"].refuse("which is no mode");
    const auto mode = static_cast<Mode>(source["mode"].whole(triangles));
    if (!attributes["POSITION"]) {
        model.warn("a primitive with no positions is left out");
        return {};
    }
    unpack_draco(document, source);
    Primitive primitive{{read_vectors<float3>(document, attributes["POSITION"])}, {}};
    Mesh& mesh = primitive.mesh;
    const std::size_t count = mesh.positions.size();
    if (const Value a = attributes["NORMAL"]) mesh.normals = read_vectors<float3>(document, a, Numbers::any);
    if (const Value a = attributes["TANGENT"]) mesh.tangents = read_vectors<float4>(document, a, Numbers::any);
    mesh.uvs = read_uvs(document, attributes["TEXCOORD_" + std::to_string(uv_sets[0])]);
    mesh.second_uvs = read_uvs(document, attributes["TEXCOORD_" + std::to_string(uv_sets[1])]);
    if (const Value a = attributes["COLOR_0"]) mesh.colors = read_padded(document, a, 1, Numbers::any);
    mesh.topology = mode == points ? Topology::points : mode < triangles ? Topology::lines : Topology::triangles;

    std::vector<unsigned> corners =
        source["indices"] ? read_integers(document, source["indices"], 1) : std::vector<unsigned>(count);
    if (!source["indices"]) std::iota(corners.begin(), corners.end(), 0U);
    // Draco gives a list of triangles, even for a strip.
    const bool is_list = mode > triangles && source["indices"] && source["extensions"]["KHR_draco_mesh_compression"];
    mesh.indices = to_list(std::move(corners), is_list ? triangles : mode);
    if (mesh.indices.empty()) return {};
    validate_indices(mesh);
    mend_attributes(mesh, model);
    validate(mesh);
    primitive.influences = read_influences(document, attributes, count, model);
    primitive.deltas = read_deltas(document, source["targets"], count, model);
    return primitive;
}

}  // namespace heddle::assets::gltf

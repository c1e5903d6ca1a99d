// Reads a model's file into plain parts, or into one mesh.
#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "assets/bake/rig_builder.h"
#include "assets/geometry.h"
#include "assets/load_model.h"

namespace heddle {
namespace {

using namespace assets;

void transform_vertex(Mesh& mesh, std::size_t v, const Transform& t) {
    mesh.positions[v] = transform_point(t, mesh.positions[v]);
    if (!mesh.normals.empty()) mesh.normals[v] = normalize(transform_normal(t, mesh.normals[v]));
    if (mesh.tangents.empty()) return;
    const float4 tangent = mesh.tangents[v];
    mesh.tangents[v] =
        with_w(normalize(transform_direction(t, xyz(tangent))), determinant(t) < 0 ? -tangent.w : tangent.w);
}

/// Applies the morph targets' rest weights, and the skin if there is one.
Mesh rest_mesh(const ModelData& model, const RestPose& pose, const Placement& placement) {
    const Primitive& primitive = model.primitives[placement.primitive];
    Mesh mesh = primitive.mesh;
    for (const MorphDelta& delta : primitive.deltas) {
        const unsigned index = placement.first_weight + delta.target;
        const float weight = std::bit_cast<std::array<float, 4>>(model.weights[index / 4])[index % 4];
        mesh.positions[delta.vertex] += delta.position * weight;
        if (!mesh.normals.empty()) mesh.normals[delta.vertex] += delta.normal * weight;
    }
    for (std::size_t v = 0; placement.skin >= 0 && v < mesh.positions.size(); ++v) {
        const Skin& skin = model.skins[static_cast<std::size_t>(placement.skin)];
        const auto& [joints, weights] = primitive.influences[v];
        Transform sum{};
        for (std::size_t i = 0; i < joints.size() && weights[i] > 0; ++i) {
            const Transform t = combine(pose.world[skin.nodes[joints[i]]], skin.inverse_binds[joints[i]]);
            sum = {sum.x + t.x * weights[i], sum.y + t.y * weights[i], sum.z + t.z * weights[i]};
        }
        transform_vertex(mesh, v, sum);
    }
    return mesh;
}

std::vector<Part> parts_of(const ModelData& model) {
    std::size_t vertices = 0, indices = 0, placed = 0;
    for (const Placement& placement : model.placements) {
        const Mesh& mesh = model.primitives[placement.primitive].mesh;
        const std::size_t copies = std::max(placement.instance_count, 1U);
        require_within(vertices += copies * mesh.positions.size(), max_vertices, "vertices, counting every copy");
        require_within(indices += copies * mesh.indices.size(), max_indices, "corners, counting every copy");
        require_within(placed += copies, 1'000'000, "placed meshes");
    }
    if (vertices == 0) throw Invalid("it has no triangles, lines or points to show");

    const RestPose pose(model);
    std::vector<Part> parts;
    for (const Placement& placement : model.placements) {
        const Part part{rest_mesh(model, pose, placement), model.primitives[placement.primitive].material,
                        placement.skin >= 0 ? identity_transform() : pose.world[placement.node],
                        model.node_names[placement.node]};
        for (unsigned i = 0; !part.mesh.positions.empty() && i < std::max(placement.instance_count, 1U); ++i) {
            parts.push_back(part);
            if (placement.instance_count > 0 && placement.skin < 0)
                parts.back().transform = combine(part.transform, model.instances[placement.first_instance + i]);
        }
    }
    return parts;
}

/// Appends one attribute. Where only some parts have it, the others get `fallback`.
template <class V>
void join(std::vector<V>& all, const std::vector<V>& more, std::size_t before, std::size_t after, V fallback) {
    if (all.empty() && more.empty()) return;
    all.resize(before, fallback);
    all.insert(all.end(), more.begin(), more.end());
    all.resize(after, fallback);
}

Mesh join(std::vector<Part> parts) {
    Mesh all;
    all.topology = std::ranges::max_element(parts, {}, [](const Part& p) { return p.mesh.topology; })->mesh.topology;
    std::erase_if(parts, [&](const Part& part) { return part.mesh.topology != all.topology; });
    const bool has_faces = all.topology == Topology::triangles;
    const bool has_normals = std::ranges::any_of(parts, [](const Part& p) { return !p.mesh.normals.empty(); });
    const bool has_tangents = std::ranges::none_of(parts, [](const Part& p) { return p.mesh.tangents.empty(); });
    for (Part& part : parts) {
        Mesh& mesh = part.mesh;
        if (mesh.indices.empty()) {
            mesh.indices.resize(mesh.positions.size());
            std::iota(mesh.indices.begin(), mesh.indices.end(), 0U);
        }
        if (has_faces && has_normals && mesh.normals.empty()) mesh.normals = smooth_normals(mesh);
        if (!has_tangents) mesh.tangents.clear();
        for (std::size_t v = 0; v < mesh.positions.size(); ++v) transform_vertex(mesh, v, part.transform);
        for (std::size_t i = 0; has_faces && determinant(part.transform) < 0 && i < mesh.indices.size(); i += 3)
            std::swap(mesh.indices[i + 1], mesh.indices[i + 2]);

        const std::size_t before = all.positions.size(), after = before + mesh.positions.size();
        for (const unsigned index : mesh.indices) all.indices.push_back(static_cast<unsigned>(before) + index);
        join(all.positions, mesh.positions, before, after, {});
        join(all.normals, mesh.normals, before, after, {0, 1, 0});
        join(all.tangents, mesh.tangents, before, after, {});
        join(all.uvs, mesh.uvs, before, after, {});
        join(all.second_uvs, mesh.second_uvs, before, after, {});
        join(all.colors, mesh.colors, before, after, {1, 1, 1, 1});
    }
    return all;
}

}  // namespace

std::vector<Part> load_parts(const std::filesystem::path& path, const ModelOptions& options) {
    Progress unwatched;
    return or_refuse("load " + path.string(), [&] { return parts_of(read_model_file(path, unwatched, options)); });
}

Mesh load_mesh(const std::filesystem::path& path, const ModelOptions& options) {
    return or_refuse("load " + path.string(), [&] { return join(load_parts(path, options)); });
}

}  // namespace heddle

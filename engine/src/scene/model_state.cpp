#include "scene/model_state.h"

#include <fmt/core.h>
#include <heddle/error.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"

namespace heddle::detail {
namespace {

/// Whether the part can be splatted: a colour and a normal describe each point, and a splatted pixel holds no more.
bool is_plain_points(const assets::BakedPart& part, const Material& material) {
    const auto textures = material.textures();
    const bool is_matt =
        material.metallic == 0 && std::abs(material.roughness - 0.65F) < 0.1F && length(material.emissive) == 0;
    return part.topology == Topology::points && part.is_in_order && !part.deforms && material.alpha == Alpha::opaque &&
           scene::shading_of(material) == scene::Shading::plain && (is_matt || material.unlit || !part.has_normals) &&
           std::ranges::none_of(textures, [](const Texture* texture) { return texture->image != nullptr; });
}

std::vector<uchar4> root_colors(const assets::BakedModel& baked, const assets::BakedPart& part) {
    const auto root = [](float value) {
        return static_cast<unsigned char>(std::lrint(255 * std::sqrt(clamp(value, 0.0F, 1.0F))));
    };
    std::vector<uchar4> colors;
    colors.reserve(part.full().index_count);
    for (const assets::VertexDetail& detail :
         std::span(baked.details).subspan(part.full().base_vertex, part.full().index_count)) {
        const Color color = to_float3(detail.color) * xyz(baked.materials[part.material].base_color) / 65535;
        colors.push_back({root(color.x), root(color.y), root(color.z), 255});
    }
    return colors;
}

void move_into(const scene::ModelGeometry& geometry, std::vector<assets::Shape>& shapes) {
    for (assets::Shape& shape : shapes) {
        shape.first_index += geometry.indices.first();
        shape.base_vertex += geometry.vertices.first();
        shape.first_cluster += geometry.clusters.first();
    }
}

template <class NameOf>
unsigned find_named(const NameOrIndex& wanted, std::size_t count, const NameOf& name_of, const std::string& attempt,
                    std::string_view kind) {
    if (wanted.index) {
        if (*wanted.index < count) return static_cast<unsigned>(*wanted.index);
        throw Error(Blame::input, fmt::format("{} {}", attempt, static_cast<std::ptrdiff_t>(*wanted.index)),
                    fmt::format("the model has no {} of that index", kind), fmt::format("Use one below {}.", count));
    }
    std::vector<std::string> names;
    for (unsigned i = 0; i < count; ++i) {
        if (name_of(i) == wanted.name) return i;
    }
    for (unsigned i = 0; i < count && names.size() < 80; ++i) {
        if (!name_of(i).empty()) names.push_back(name_of(i));
    }
    throw Error(Blame::input, fmt::format("{} '{}'", attempt, wanted.name),
                fmt::format("the model has no {} of that name", kind),
                names.empty() ? "None has a name, so use an index." : "It has: " + core::join(names, ", "));
}

Mesh read_mesh(const scene::Geometry& pools, const assets::BakedPart& part) {
    const assets::Shape& shape = part.full();
    Mesh mesh{.positions = {}, .indices = pools.indices.read(shape.first_index, shape.index_count)};
    mesh.topology = part.topology;
    const std::size_t count = mesh.indices.empty() ? 0 : std::ranges::max(mesh.indices) + 1;
    for (const Vertex& vertex : pools.vertices.read(shape.base_vertex, count)) {
        const TangentFrame frame = unpack_frame(vertex.frame);
        mesh.positions.push_back(vertex.position);
        if (part.has_normals) mesh.normals.push_back(frame.normal);
        if (part.has_tangents) mesh.tangents.push_back(with_w(frame.tangent, frame.flipped ? -1 : 1));
    }
    for (const assets::VertexDetail& detail : pools.details.read(shape.base_vertex, count)) {
        mesh.uvs.push_back(detail.uv);
        mesh.second_uvs.push_back(detail.second_uv);
        mesh.colors.push_back(with_w(to_float3(detail.color), detail.color.w) / 65535);
    }
    // Baking reversed the triangles of a skinned part whose joints mirror it.
    const bool is_reversed = part.topology == Topology::triangles && determinant(part.rest) < 0;
    for (std::size_t i = 0; is_reversed && i < mesh.indices.size(); i += 3)
        std::swap(mesh.indices[i + 1], mesh.indices[i + 2]);
    return mesh;
}

}  // namespace

ModelState::ModelState(interop::BufferManager& buffers, scene::Geometry& pools, scene::MaterialTable& table,
                       const assets::BakedModel& baked)
    : materials(table.add(baked.materials)),
      geometry(pools.add(baked)),
      deformed_count(static_cast<unsigned>(baked.rig ? baked.rig->vertex_joints.size() : 0)),
      sphere(baked.sphere),
      lods(baked.lods),
      transforms(baked.transforms),
      transform_nodes(baked.transform_nodes),
      pooled_transforms(pools.add_transforms(transforms)),
      parts(baked.parts),
      nodes(baked.node_links),
      node_order(baked.node_order),
      carries_static_parts(nodes.size()),
      material_names(baked.description.material_names) {
    for (const ClipInfo& clip : baked.description.clips) clip_names.push_back(clip.name);
    for (assets::BakedPart& part : parts) {
        const unsigned first = first_vertex() + part.full().base_vertex;
        if (is_plain_points(part, baked.materials[part.material]) && !point_colors.contains(first))
            point_colors.emplace(
                first, PointColors{{buffers, "point colours", root_colors(baked, part)}, materials[part.material]});
        move_into(*geometry, part.shapes);
        for (unsigned copy = 0; !part.deforms && copy < part.transform_count; ++copy) {
            for (auto n = static_cast<int>(transform_nodes[part.first_transform + copy]);
                 n >= 0 && !carries_static_parts[static_cast<unsigned>(n)]; n = nodes[static_cast<unsigned>(n)].parent)
                carries_static_parts[static_cast<unsigned>(n)] = true;
        }
    }
}

void ModelState::replace_geometry(scene::Geometry& pools, const assets::BakedModel& baked) {
    const std::shared_ptr<scene::ModelGeometry> before = std::exchange(geometry, pools.add(baked));
    lods = baked.lods;
    for (std::size_t p = 0; p < parts.size(); ++p) move_into(*geometry, parts[p].shapes = baked.parts[p].shapes);
    for (auto& [first, colors] : std::exchange(point_colors, {}))
        point_colors.emplace(first - before->vertices.first() + first_vertex(), std::move(colors));
}

unsigned ModelState::find_node(const NameOrIndex& node, const std::string& attempt) const {
    const auto name_of = [&](unsigned i) -> const std::string& { return nodes[i].name; };
    return find_named(node, nodes.size(), name_of, attempt, "joint or node");
}

unsigned ModelState::find_material(const NameOrIndex& material, const std::string& attempt) const {
    const auto name_of = [&](unsigned i) -> const std::string& { return material_names[i]; };
    return find_named(material, materials.size(), name_of, attempt, "material");
}

std::vector<Part> ModelState::read_parts(const scene::Geometry& pools) const {
    std::vector<Part> read;
    for (const assets::BakedPart& part : parts) {
        const Mesh mesh = read_mesh(pools, part);
        for (unsigned t = part.first_transform; t < part.first_transform + part.transform_count; ++t)
            read.push_back({mesh, materials[part.material]->material, part.deforms ? part.rest : transforms[t],
                            nodes[transform_nodes[t]].name});
    }
    return read;
}

}  // namespace heddle::detail

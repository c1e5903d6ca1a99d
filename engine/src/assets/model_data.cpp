#include "assets/model_data.h"

#include <fmt/core.h>

#include <cmath>

#include "assets/images.h"

namespace heddle::assets {
namespace {

template <class V>
void check_attribute(const std::vector<V>& values, std::size_t count, const char* name) {
    if (!values.empty() && values.size() != count)
        throw Invalid(fmt::format("a mesh has {} positions but {} {}", count, values.size(), name));
    for (const V& value : values) {
        if (!std::isfinite(dot(value, value * 0.0F)))
            throw Invalid(fmt::format("a mesh's {} hold NaN or infinity", name));
    }
}

}  // namespace

void require_within(std::size_t count, std::size_t limit, const char* what) {
    if (count > limit) throw Invalid(fmt::format("it has {} or more {}, and the limit is {}", count, what, limit));
}

unsigned ModelData::add_node(const std::string& name, const Transform& transform) {
    nodes.push_back({transform, {}, {}, {}, -1});
    node_names.push_back(name);
    return static_cast<unsigned>(nodes.size() - 1);
}

void ModelData::warn(const std::string& warning) {
    if (warnings.size() < 100 && std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
}

std::vector<std::size_t> parents_first(const std::vector<kernels::Node>& nodes) {
    std::vector<std::size_t> order;
    std::vector<bool> is_listed(nodes.size());
    for (int start = 0; start < std::ssize(nodes); ++start) {
        const auto listed = std::ssize(order);
        for (int n = start; n >= 0 && !is_listed[static_cast<std::size_t>(n)]; n = nodes[order.back()].parent)
            is_listed[order.emplace_back(n)] = true;
        std::reverse(order.begin() + listed, order.end());
    }
    return order;
}

void validate(const Mesh& mesh) {
    const std::size_t count = mesh.positions.size();
    check_attribute(mesh.positions, count, "positions");
    check_attribute(mesh.normals, count, "normals");
    check_attribute(mesh.tangents, count, "tangents");
    check_attribute(mesh.uvs, count, "texture coordinates");
    check_attribute(mesh.second_uvs, count, "second texture coordinates");
    check_attribute(mesh.colors, count, "colours");
    validate_indices(mesh);
}

void validate_indices(const Mesh& mesh) {
    const std::size_t count = mesh.positions.size();
    for (const unsigned index : mesh.indices) {
        if (index >= count) throw Invalid(fmt::format("a mesh uses vertex {}, and has {}", index, count));
    }
    if (const std::size_t corners = mesh.indices.empty() ? count : mesh.indices.size();
        corners % static_cast<unsigned>(mesh.topology) != 0) {
        throw Invalid(fmt::format("a mesh has {} corners, which do not make whole {}", corners,
                                  mesh.topology == Topology::lines ? "lines" : "triangles"));
    }
}

ModelData from_parts(const std::vector<Part>& parts) {
    ModelData model;
    for (const Part& part : parts) {
        validate(part.mesh);
        check_attribute(std::vector{part.transform.x, part.transform.y, part.transform.z}, 3, "transform rows");
        for (const Texture* texture : part.material.textures()) {
            if (texture->image && !is_whole(*texture->image))
                throw Invalid("a texture is empty, too large, or has pixels that do not match its size");
        }
        const auto index = static_cast<unsigned>(model.primitives.size());
        model.primitives.push_back({part.mesh, part.material, {}, {}, part.name});
        model.placements.push_back({index, model.add_node(part.name, part.transform)});
    }
    return model;
}

}  // namespace heddle::assets

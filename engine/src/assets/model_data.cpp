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

void validate(const Mesh& mesh) {
    const std::size_t count = mesh.positions.size();
    check_attribute(mesh.positions, count, "positions");
    check_attribute(mesh.normals, count, "normals");
    check_attribute(mesh.tangents, count, "tangents");
    check_attribute(mesh.uvs, count, "texture coordinates");
    check_attribute(mesh.colors, count, "colours");
    for (const unsigned index : mesh.indices) {
        if (index >= count) throw Invalid(fmt::format("a triangle uses vertex {}, and its mesh has {}", index, count));
    }
    if (const std::size_t corners = mesh.indices.empty() ? count : mesh.indices.size(); corners % 3 != 0) {
        throw Invalid(fmt::format("a mesh has {} corners, which do not make whole triangles", corners));
    }
}

ModelData from_parts(const std::vector<Part>& parts) {
    ModelData model;
    for (const Part& part : parts) {
        validate(part.mesh);
        check_attribute(std::vector{part.transform.x, part.transform.y, part.transform.z}, 3, "transform rows");
        for (const auto& texture : {part.material.base_color_texture, part.material.emissive_texture}) {
            if (texture && !is_whole(*texture))
                throw Invalid("a texture is empty, too large, or has pixels that do not match its size");
        }
        const auto index = static_cast<unsigned>(model.primitives.size());
        model.primitives.push_back({part.mesh, part.material});
        model.nodes.push_back({part.transform, {}, {}, {}, -1});
        model.placements.push_back({index, index});
    }
    return model;
}

}  // namespace heddle::assets

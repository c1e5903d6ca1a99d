#include "assets/mend.h"

#include "assets/geometry.h"

namespace heddle::assets {
namespace {

template <class V>
bool is_bad(const V& value) {
    return !std::isfinite(dot(value, value));
}

/// Returns whether any was bad.
template <class V, class Replacement>
bool replace_bad(std::vector<V>& values, const Replacement& replacement) {
    bool found = false;
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (!is_bad(values[i])) continue;
        values[i] = replacement(i);
        found = true;
    }
    return found;
}

}  // namespace

void mend_attributes(Mesh& mesh, ModelData& model) {
    if (std::ranges::any_of(mesh.normals, is_bad<float3>)) {
        const std::vector<float3> made =
            mesh.topology == Topology::triangles ? smooth_normals(mesh) : std::vector<float3>();
        replace_bad(mesh.normals, [&](std::size_t i) {
            return i < made.size() ? normalize(made[i]) : float3{0, 1, 0};
        });
        model.warn("normals that are NaN or infinite are worked out from the faces");
    }
    if (std::ranges::any_of(mesh.tangents, is_bad<float4>)) {
        mesh.tangents.clear();
        model.warn("tangents that are NaN or infinite are worked out from the texture coordinates");
    }
    for (std::vector<float2>* uvs : {&mesh.uvs, &mesh.second_uvs}) {
        if (replace_bad(*uvs, [](std::size_t /*i*/) { return float2{}; }))
            model.warn("texture coordinates that are NaN or infinite are taken as zero");
    }
    if (replace_bad(mesh.colors, [](std::size_t /*i*/) { return float4{1, 1, 1, 1}; }))
        model.warn("vertex colours that are NaN or infinite are taken as white");
}

}  // namespace heddle::assets

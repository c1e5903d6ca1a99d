#include "assets/bake.h"

#include <fmt/core.h>

#include <numeric>
#include <utility>

#include "assets/rig_builder.h"

namespace heddle::assets {
namespace {

/// Gives each triangle its own vertices, with the face's normal.
void make_flat(Primitive& primitive) {
    Mesh& mesh = primitive.mesh;
    const auto unshare = [&](auto& values) {
        const auto shared = std::exchange(values, {});
        for (std::size_t i = 0; !shared.empty() && i < mesh.indices.size(); ++i)
            values.push_back(shared[mesh.indices[i]]);
    };
    unshare(mesh.positions);
    unshare(mesh.uvs);
    unshare(mesh.colors);
    unshare(primitive.joints);
    unshare(primitive.weights);
    mesh.tangents.clear();
    std::iota(mesh.indices.begin(), mesh.indices.end(), 0U);
    for (std::size_t i = 0; i < mesh.positions.size(); i += 3) {
        const float3* corner = &mesh.positions[i];
        mesh.normals.insert(mesh.normals.end(), 3,
                            cross(normalize(corner[1] - corner[0]), normalize(corner[2] - corner[0])));
    }
}

void complete(Primitive& primitive) {
    Mesh& mesh = primitive.mesh;
    if (mesh.indices.empty()) {
        mesh.indices.resize(mesh.positions.size());
        std::iota(mesh.indices.begin(), mesh.indices.end(), 0U);
    }
    if (mesh.normals.empty()) make_flat(primitive);
}

BakedPart append_geometry(const Primitive& primitive, bool reverse, BakedModel& baked) {
    const Mesh& mesh = primitive.mesh;
    if (baked.vertices.size() + mesh.positions.size() > max_vertices)
        throw Invalid(fmt::format("it has more than {} vertices", max_vertices));
    BakedPart part{identity_transform(), static_cast<unsigned>(baked.indices.size()),
                   static_cast<unsigned>(mesh.indices.size()), static_cast<unsigned>(baked.vertices.size()),
                   primitive.material};
    const auto unorm = [](float value) {
        return static_cast<unsigned short>(std::lround(clamp(value, 0.0F, 1.0F) * 65535));
    };
    for (std::size_t v = 0; v < mesh.positions.size(); ++v) {
        const float4 tangent = mesh.tangents.empty() ? float4{1, 0, 0, 1} : mesh.tangents[v];
        const float4 color = mesh.colors.empty() ? float4{1, 1, 1, 1} : mesh.colors[v];
        baked.vertices.push_back({mesh.positions[v], pack_frame({mesh.normals[v], xyz(tangent), tangent.w < 0})});
        baked.details.push_back({mesh.uvs.empty() ? float2{} : mesh.uvs[v],
                                 {unorm(color.x), unorm(color.y), unorm(color.z), unorm(color.w)}});
    }
    for (std::size_t i = 0; i < mesh.indices.size(); i += 3) {
        baked.indices.insert(baked.indices.end(), {mesh.indices[i], mesh.indices[i + (reverse ? 2 : 1)],
                                                   mesh.indices[i + (reverse ? 1 : 2)]});
    }
    return part;
}

/// Placements of one primitive share its geometry.
void bake_rigid(const ModelData& model, BakedModel& baked) {
    std::vector<BakedPart> geometry;
    for (const Primitive& primitive : model.primitives) geometry.push_back(append_geometry(primitive, false, baked));
    for (const Placement& placement : model.placements) {
        BakedPart& part = baked.parts.emplace_back(geometry[placement.primitive]);
        part.transform = rest_world(model, placement.node);
        for (const float3& p : model.primitives[placement.primitive].mesh.positions)
            enclose(baked.bounds, transform_point(part.transform, p));
    }
}

/// Each placement has its own vertices, since each deforms differently.
void bake_rigged(const ModelData& model, BakedModel& baked) {
    RigBuilder builder(model);
    for (const Placement& placement : model.placements) {
        const Primitive& primitive = model.primitives[placement.primitive];
        const std::vector<Transform> matrices = builder.bind(placement);
        // Skinning applies any mirroring, so the winding is corrected here, by the rest pose.
        baked.parts.push_back(append_geometry(primitive, determinant(matrices[0]) < 0, baked));
        for (std::size_t v = 0; v < matrices.size(); ++v)
            enclose(baked.bounds, transform_point(matrices[v], primitive.mesh.positions[v]));
    }
    baked.rig = builder.finish();
}

}  // namespace

BakedModel bake(ModelData model) {
    std::erase_if(model.placements, [&](const Placement& placement) {
        return model.primitives[placement.primitive].mesh.positions.empty();
    });
    if (model.placements.empty()) throw Invalid("it has no triangles to show");
    for (Primitive& primitive : model.primitives) complete(primitive);

    BakedModel baked;
    baked.bounds = no_bounds;
    if (model.skins.empty() && model.clips.empty())
        bake_rigid(model, baked);
    else
        bake_rigged(model, baked);
    baked.sphere = sphere_around(baked.bounds);
    if (!std::isfinite(baked.sphere.w)) throw Invalid("its transforms put vertices past the range of a float");
    return baked;
}

}  // namespace heddle::assets

#include "assets/unseen.h"

#include <map>

#include "assets/bake/rig_builder.h"

namespace heddle::assets {
namespace {

/// By image: its highest alpha.
using Opacities = std::map<const Image*, float>;

bool is_transparent(const Primitive& primitive, Opacities& opacities) {
    const Material& material = primitive.material;
    if (material.alpha == Alpha::opaque) return false;
    float alpha = material.base_color.w;
    if (const Image* image = material.base_color_texture.image.get()) {
        if (!opacities.contains(image))
            opacities[image] = static_cast<float>(std::ranges::max(image->pixels, {}, &uchar4::w).w) / 255;
        alpha *= opacities[image];
    }
    if (!primitive.mesh.colors.empty()) alpha *= std::ranges::max(primitive.mesh.colors, {}, &float4::w).w;
    return alpha < (material.alpha == Alpha::mask ? material.alpha_cutoff : 0.002F);
}

bool has_no_area(const Primitive& primitive) {
    const Mesh& mesh = primitive.mesh;
    if (mesh.topology != Topology::triangles || !primitive.deltas.empty()) return false;
    for (std::size_t i = 0; i + 2 < mesh.indices.size(); i += 3) {
        const auto edge = [&](std::size_t k) {
            return normalize(mesh.positions[mesh.indices[i + k]] - mesh.positions[mesh.indices[i]]);
        };
        if (length(cross(edge(1), edge(2))) > 0) return false;
    }
    return true;
}

}  // namespace

void warn_if_unseen(ModelData& model) {
    const RestPose pose(model);
    Opacities opacities;
    std::map<unsigned, const char*> by_primitive;
    const char* reason = nullptr;
    for (const Placement& placement : model.placements) {
        const Primitive& primitive = model.primitives[placement.primitive];
        if (primitive.mesh.positions.empty()) continue;
        const auto [known, is_new] = by_primitive.try_emplace(placement.primitive, nullptr);
        if (is_new && is_transparent(primitive, opacities))
            known->second = "its materials are fully transparent. In an MTL file, opaque is `d 1`";
        else if (is_new && has_no_area(primitive))
            known->second = "its triangles have no area";
        reason = known->second;
        if (placement.skin < 0 && !pose.moves[placement.node] && largest_stretch(pose.world[placement.node]) == 0)
            reason = "its nodes have a scale of zero";
        if (reason == nullptr) return;
    }
    if (reason != nullptr) model.warn(std::string("nothing of it can be seen: ") + reason);
}

}  // namespace heddle::assets

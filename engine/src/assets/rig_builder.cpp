#include "assets/rig_builder.h"

#include <fmt/core.h>

namespace heddle::assets {

Transform rest_world(const ModelData& model, unsigned node) {
    Transform world = model.nodes[node].rest;
    for (int n = model.nodes[node].parent; n >= 0; n = model.nodes[static_cast<std::size_t>(n)].parent) {
        world = combine(model.nodes[static_cast<std::size_t>(n)].rest, world);
    }
    return world;
}

unsigned short RigBuilder::joint_for(const Placement& placement, unsigned short index) {
    const Skin* skin = placement.skin < 0 ? nullptr : &model_.skins[static_cast<std::size_t>(placement.skin)];
    const auto [entry, is_new] =
        joint_of_.try_emplace({placement.skin, skin != nullptr ? index : placement.node}, rig_.joints.size());
    if (is_new) {
        if (rig_.joints.size() == 65535) throw Invalid("it has more than 65535 joints and moving parts");
        const kernels::Joint& joint = rig_.joints.emplace_back(
            skin != nullptr ? kernels::Joint{skin->inverse_binds[index], {}, skin->nodes[index]}
                            : kernels::Joint{identity_transform(), {}, placement.node});
        rest_palette_.push_back(combine(rest_world(model_, joint.node), joint.inverse_bind));
        moved_by_.push_back(no_bounds);
    }
    return entry->second;
}

std::vector<Transform> RigBuilder::bind(const Placement& placement) {
    const Primitive& primitive = model_.primitives[placement.primitive];
    std::vector<Transform> matrices;
    for (std::size_t v = 0; v < primitive.mesh.positions.size(); ++v) {
        const ushort4 own = placement.skin >= 0 ? primitive.joints[v] : ushort4{};
        const float4 weights = placement.skin >= 0 ? primitive.weights[v] : float4{1, 0, 0, 0};
        Transform& matrix = matrices.emplace_back();
        const auto influence = [&](unsigned short index, float weight) {
            const unsigned short joint = joint_for(placement, index);
            const Transform& rest = rest_palette_[joint];
            matrix = {matrix.x + rest.x * weight, matrix.y + rest.y * weight, matrix.z + rest.z * weight};
            enclose(moved_by_[joint], primitive.mesh.positions[v]);
            return joint;
        };
        rig_.vertex_joints.push_back({influence(own.x, weights.x), influence(own.y, weights.y),
                                      influence(own.z, weights.z), influence(own.w, weights.w)});
        rig_.vertex_weights.push_back(weights);
    }
    return matrices;
}

void RigBuilder::add_clip(const Clip& clip) {
    const std::size_t first = rig_.tracks.size();
    rig_.durations.push_back(clip.duration_seconds);
    rig_.tracks.resize(first + 3 * model_.nodes.size());
    for (const Channel& channel : clip.channels) {
        rig_.tracks[first + std::size_t{3} * channel.node + static_cast<unsigned>(channel.property)] = {
            static_cast<unsigned>(rig_.key_times.size()), static_cast<unsigned>(rig_.key_values.size()),
            static_cast<unsigned>(channel.times.size()), channel.interpolation};
        rig_.key_times.insert(rig_.key_times.end(), channel.times.begin(), channel.times.end());
        rig_.key_values.insert(rig_.key_values.end(), channel.values.begin(), channel.values.end());
    }
}

Rig RigBuilder::finish() {
    constexpr std::size_t max_node_clips = 20'000'000;
    if (model_.clips.size() * model_.nodes.size() > max_node_clips) {
        throw Invalid(fmt::format("its {} clips times {} nodes is past the limit of {}", model_.clips.size(),
                                  model_.nodes.size(), max_node_clips));
    }
    rig_.nodes = model_.nodes;
    for (const Clip& clip : model_.clips) add_clip(clip);
    for (std::size_t j = 0; j < rig_.joints.size(); ++j) rig_.joints[j].sphere = sphere_around(moved_by_[j]);
    return std::move(rig_);
}

}  // namespace heddle::assets

#include "assets/bake/rig_builder.h"

#include <cmath>

#include "assets/geometry.h"

namespace heddle::assets {
namespace {

float& lane(float4& vector, unsigned index) {
    return index == 0 ? vector.x : index == 1 ? vector.y : index == 2 ? vector.z : vector.w;
}

bool has_stretch(const Rig& rig, const std::vector<Clip>& clips) {
    const auto stretches = [](float4 scale) { return is_stretched(make_transform({}, {0, 0, 0, 1}, xyz(scale))); };
    for (const Clip& clip : clips) {
        for (const Channel& channel : clip.channels) {
            if (channel.property == Property::scale && std::ranges::any_of(channel.values, stretches)) return true;
        }
    }
    return std::ranges::any_of(rig.nodes, [](const kernels::Node& node) { return is_stretched(node.rest); }) ||
           std::ranges::any_of(rig.joints,
                               [](const kernels::Joint& joint) { return is_stretched(joint.inverse_bind); });
}

}  // namespace

RestPose::RestPose(const ModelData& model)
    : world(model.nodes.size()), moves(model.nodes.size()), flips(model.nodes.size()), stretches(model.nodes.size()) {
    for (const Clip& clip : model.clips) {
        for (const Channel& channel : clip.channels) {
            if (channel.property != Property::weights) moves[channel.target] = true;
            if (channel.property != Property::scale) continue;
            const float at_rest = determinant(model.nodes[channel.target].rest);
            const std::size_t step = channel.interpolation == kernels::Interpolation::cubic ? 3 : 1;
            for (std::size_t i = step / 2; i < channel.values.size(); i += step) {
                const float volume = channel.values[i].x * channel.values[i].y * channel.values[i].z;
                if (at_rest < 0 ? volume > 0 : volume < 0) flips[channel.target] = true;
                stretches[channel.target] =
                    std::max(stretches[channel.target],
                             largest_stretch(make_transform({}, {0, 0, 0, 1}, xyz(channel.values[i]))));
            }
        }
    }
    for (const std::size_t n : parents_first(model.nodes)) {
        const kernels::Node& node = model.nodes[n];
        const auto parent = static_cast<std::size_t>(node.parent);
        world[n] = node.parent < 0 ? node.rest : combine(world[parent], node.rest);
        moves[n] = moves[n] || (node.parent >= 0 && moves[parent]);
        flips[n] = flips[n] || (node.parent >= 0 && flips[parent]);
        stretches[n] = std::max(stretches[n], largest_stretch(node.rest)) * (node.parent >= 0 ? stretches[parent] : 1);
    }
}

RigBuilder::RigBuilder(const ModelData& model, const RestPose& pose)
    : model_(model), pose_(pose), node_joints_(model.nodes.size(), -1), rig_node_of_(model.nodes.size(), -1) {
    for (const Skin& skin : model.skins) skin_joints_.emplace_back(skin.nodes.size(), -1);
    for (const float4& rest : model.weights) rig_.weight_groups.push_back({rest, {}});
}

unsigned short RigBuilder::add_joint(unsigned node, const Transform& inverse_bind) {
    require_within(rig_.joints.size() + 1, 65535, "joints and moving parts");
    rig_.joints.push_back({inverse_bind, {}, node});
    rest_palette_.push_back(combine(pose_.world[node], inverse_bind));
    joint_bounds_.push_back(no_bounds);
    return static_cast<unsigned short>(rig_.joints.size() - 1);
}

int RigBuilder::joint_at(unsigned node) {
    if (node_joints_[node] < 0) node_joints_[node] = add_joint(node, identity_transform());
    return node_joints_[node];
}

unsigned short RigBuilder::joint_of_skin(int skin, unsigned short index) {
    const Skin& source = model_.skins[static_cast<std::size_t>(skin)];
    int& joint = skin_joints_[static_cast<std::size_t>(skin)][index];
    if (joint < 0) joint = add_joint(source.nodes[index], source.inverse_binds[index]);
    return static_cast<unsigned short>(joint);
}

Transform RigBuilder::bind_vertex(const Influences& influences, float3 position) {
    const auto& [j, w] = influences;
    Transform matrix{};
    for (std::size_t i = 0; i < j.size() && w[i] > 0; ++i) {
        const Transform& rest = rest_palette_[j[i]];
        matrix = {matrix.x + rest.x * w[i], matrix.y + rest.y * w[i], matrix.z + rest.z * w[i]};
        enclose(joint_bounds_[j[i]], position);
    }
    rig_.vertex_joints.push_back({j[0], j[1], j[2], j[3]});
    rig_.vertex_weights.push_back({w[0], w[1], w[2], w[3]});
    if (w[4] > 0) {
        rig_.more_joints.resize(rig_.vertex_joints.size());
        rig_.more_weights.resize(rig_.vertex_joints.size());
        rig_.more_joints.back() = {j[4], j[5], j[6], j[7]};
        rig_.more_weights.back() = {w[4], w[5], w[6], w[7]};
    }
    return matrix;
}

// Takes the vertex's deltas off the front, and returns how far they move it at rest.
float3 RigBuilder::add_deltas(std::span<const MorphDelta>& deltas, unsigned vertex, unsigned first_weight) {
    rig_.first_delta.push_back(static_cast<unsigned>(rig_.deltas.size()));
    float3 moved{};
    for (; !deltas.empty() && deltas[0].vertex == vertex; deltas = deltas.subspan(1)) {
        const MorphDelta& delta = deltas[0];
        const unsigned weight = first_weight + delta.target;
        kernels::WeightGroup& group = rig_.weight_groups[weight / 4];
        rig_.deltas.push_back({delta.position, weight, delta.normal, delta.tangent});
        lane(group.reach, weight % 4) = std::max(lane(group.reach, weight % 4), length(delta.position));
        moved += delta.position * lane(group.rest, weight % 4);
    }
    return moved;
}

bool RigBuilder::bind(const Placement& placement, const Transform& instance, Bounds& bounds) {
    const Primitive& primitive = model_.primitives[placement.primitive];
    require_within(rig_.deltas.size() + primitive.deltas.size(), max_vertices, "vertices moved by morph targets");
    Influences influences{{}, {1}};
    if (placement.skin < 0)
        influences.joints.fill(placement.instance_count > 0 ? add_joint(placement.node, instance)
                                                            : static_cast<unsigned short>(joint_at(placement.node)));
    if (placement.skin >= 0) {
        // Joints that no vertex uses are left out, and the rest keep their skin's order.
        std::vector<bool> is_used(model_.skins[static_cast<std::size_t>(placement.skin)].nodes.size());
        for (const Influences& each : primitive.influences) {
            for (const unsigned short joint : each.joints) is_used[joint] = true;
        }
        for (std::size_t joint = 0; joint < is_used.size(); ++joint) {
            if (is_used[joint]) joint_of_skin(placement.skin, static_cast<unsigned short>(joint));
        }
    }
    std::span<const MorphDelta> deltas = primitive.deltas;
    int mirror_votes = 0;
    for (unsigned v = 0; v < primitive.mesh.positions.size(); ++v) {
        if (placement.skin >= 0) {
            influences = primitive.influences[v];
            for (unsigned short& joint : influences.joints) joint = joint_of_skin(placement.skin, joint);
        }
        const float3 position = primitive.mesh.positions[v];
        const Transform matrix = bind_vertex(influences, position);
        const float3 posed = transform_point(matrix, position + add_deltas(deltas, v, placement.first_weight));
        if (!std::isfinite(dot(posed, float3{})))
            throw Invalid("its transforms put vertices past the range of a float");
        enclose(bounds, posed);
        mirror_votes += determinant(matrix) < 0 ? 1 : -1;
    }
    return mirror_votes > 0;
}

float RigBuilder::last_stretch(std::size_t count) const {
    float stretch = 0;
    for (const ushort4 joints : std::span(rig_.vertex_joints).last(count)) {
        const kernels::Joint& joint = rig_.joints[joints.x];
        stretch = std::max(stretch, pose_.stretches[joint.node] * largest_stretch(joint.inverse_bind));
    }
    return stretch;
}

Transform RigBuilder::last_rest_matrix() const {
    return rest_palette_[rig_.vertex_joints.back().x];
}

kernels::Track RigBuilder::add_keys(const Channel& channel) {
    // Channels mostly have the same times. Sharing those lets a warp's lanes search one cache line.
    const auto [times, is_new] = first_times_.try_emplace(channel.times, static_cast<unsigned>(rig_.key_times.size()));
    if (is_new) rig_.key_times.insert(rig_.key_times.end(), channel.times.begin(), channel.times.end());
    const kernels::Track track{times->second, static_cast<unsigned>(rig_.key_values.size()),
                               static_cast<unsigned>(channel.times.size()), channel.interpolation};
    rig_.key_values.insert(rig_.key_values.end(), channel.values.begin(), channel.values.end());
    return track;
}

void RigBuilder::add_clips() {
    const std::size_t nodes = rig_.nodes.size(), groups = rig_.weight_groups.size();
    require_within(model_.clips.size() * (nodes + groups), 20'000'000, "clips times moving nodes");
    rig_.tracks.resize(3 * nodes * model_.clips.size());
    rig_.weight_tracks.resize(groups * model_.clips.size());
    for (std::size_t c = 0; c < model_.clips.size(); ++c) {
        rig_.durations.push_back(model_.clips[c].duration_seconds);
        for (const Channel& channel : model_.clips[c].channels) {
            if (channel.property == Property::weights)
                rig_.weight_tracks[c * groups + channel.target] = add_keys(channel);
            else if (const int node = rig_node_of_[channel.target]; node >= 0)
                rig_.tracks[3 * (c * nodes + static_cast<std::size_t>(node)) +
                            static_cast<unsigned>(channel.property)] = add_keys(channel);
        }
    }
}

// Prunes the hierarchy to the joints, the animated nodes (which objects may be attached to) and their ancestors.
void RigBuilder::keep_nodes() {
    std::vector<bool> is_kept(model_.nodes.size());
    for (const kernels::Joint& joint : rig_.joints) is_kept[joint.node] = true;
    for (const Clip& clip : model_.clips) {
        for (const Channel& channel : clip.channels) {
            if (channel.property != Property::weights) is_kept[channel.target] = true;
        }
    }
    const std::vector<std::size_t> order = parents_first(model_.nodes);
    for (std::size_t i = order.size(); i-- > 0;) {
        if (const int parent = model_.nodes[order[i]].parent; is_kept[order[i]] && parent >= 0)
            is_kept[static_cast<std::size_t>(parent)] = true;
    }
    for (const std::size_t n : order) {
        if (!is_kept[n]) continue;
        rig_node_of_[n] = static_cast<int>(rig_.nodes.size());
        kernels::Node& node = rig_.nodes.emplace_back(model_.nodes[n]);
        if (node.parent >= 0) node.parent = rig_node_of_[static_cast<std::size_t>(node.parent)];
    }
}

std::vector<NodeLink> RigBuilder::link_nodes() const {
    std::vector<NodeLink> links(model_.nodes.size());
    for (const std::size_t n : parents_first(model_.nodes)) {
        const kernels::Node& node = model_.nodes[n];
        links[n] = {model_.node_names[n], rig_node_of_[n] >= 0 ? identity_transform() : node.rest, rig_node_of_[n]};
        links[n].parent = node.parent;
        links[n].local = node.rest;
        links[n].is_in_rig = rig_node_of_[n] >= 0;
        if (rig_node_of_[n] >= 0 || node.parent < 0) continue;
        const NodeLink& above = links[static_cast<std::size_t>(node.parent)];
        links[n].rig_node = above.rig_node;
        links[n].offset = combine(above.offset, node.rest);
    }
    return links;
}

Rig RigBuilder::finish(const Bounds& static_bounds) {
    keep_nodes();
    for (std::size_t j = 0; j < rig_.joints.size(); ++j) {
        rig_.joints[j].node = static_cast<unsigned>(rig_node_of_[rig_.joints[j].node]);
        rig_.joints[j].sphere = bounding_sphere(joint_bounds_[j]);
    }
    if (const float4 sphere = bounding_sphere(static_bounds); sphere.w >= 0) {
        // An extra joint, which moves no vertex, keeps the static parts within the pose's bounds.
        rig_.joints.push_back({identity_transform(), sphere, static_cast<unsigned>(rig_.nodes.size())});
        rig_.nodes.push_back({identity_transform(), {}, {}, {}, -1});
    }
    add_clips();
    rig_.is_stretched = has_stretch(rig_, model_.clips);

    if (!rig_.more_joints.empty()) {
        rig_.more_joints.resize(rig_.vertex_joints.size());
        rig_.more_weights.resize(rig_.vertex_joints.size());
    }
    rig_.first_delta.push_back(static_cast<unsigned>(rig_.deltas.size()));
    if (rig_.deltas.empty()) rig_.first_delta.clear();
    return std::move(rig_);
}

}  // namespace heddle::assets

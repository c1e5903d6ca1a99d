#include <fmt/core.h>

#include "assets/gltf/accessors.h"
#include "assets/gltf/parts.h"

namespace heddle::assets::gltf {
namespace {

/// `pose_joints` climbs from each joint to its root every frame.
constexpr int max_node_depth = 1024;

template <class Number>
Transform from_columns(const Number* m) {
    const auto row = [&](int r) {
        return float4{static_cast<float>(m[r]), static_cast<float>(m[4 + r]), static_cast<float>(m[8 + r]),
                      static_cast<float>(m[12 + r])};
    };
    return {row(0), row(1), row(2)};
}

float4 or_default(const std::vector<double>& v, float4 fallback) {
    if (v.empty()) return fallback;
    return {static_cast<float>(v[0]), static_cast<float>(v[1]), static_cast<float>(v[2]),
            v.size() > 3 ? static_cast<float>(v[3]) : 0};
}

void link_parents(const tinygltf::Model& model, std::vector<kernels::Node>& nodes) {
    for (int parent = 0; parent < std::ssize(nodes); ++parent) {
        for (const int child : at(model.nodes, parent).children) {
            int& link = nodes[static_cast<std::size_t>(child)].parent;
            if (link >= 0)
                throw Invalid(fmt::format("node {} is a child of both node {} and node {}", child, link, parent));
            link = parent;
        }
    }
    for (int start = 0; start < std::ssize(nodes); ++start) {
        int depth = 0;
        for (int n = at(nodes, start).parent; n >= 0; n = at(nodes, n).parent) {
            if (n == start) throw Invalid(fmt::format("its nodes form a cycle: node {} is its own ancestor", n));
            if (++depth > max_node_depth)
                throw Invalid(fmt::format("its nodes form a cycle, or nest more than {} deep", max_node_depth));
        }
    }
}

kernels::Interpolation read_interpolation(const std::string& name) {
    if (name == "STEP") return kernels::Interpolation::step;
    if (name == "LINEAR") return kernels::Interpolation::linear;
    if (name == "CUBICSPLINE") return kernels::Interpolation::cubic;
    throw Invalid("an animation has the unknown interpolation " + name);
}

}  // namespace

std::vector<kernels::Node> read_nodes(const tinygltf::Model& model) {
    std::vector<kernels::Node> nodes;
    for (const tinygltf::Node& source : model.nodes) {
        kernels::Node node{{},
                           or_default(source.translation, {}),
                           normalize(or_default(source.rotation, {0, 0, 0, 1})),
                           or_default(source.scale, {1, 1, 1, 0}),
                           -1};
        node.rest = source.matrix.empty() ? make_transform(xyz(node.translation), node.rotation, xyz(node.scale))
                                          : from_columns(source.matrix.data());
        nodes.push_back(node);
    }
    link_parents(model, nodes);
    return nodes;
}

Skin read_skin(const tinygltf::Model& model, const tinygltf::Skin& source) {
    Skin skin{{source.joints.begin(), source.joints.end()}, std::vector(source.joints.size(), identity_transform())};
    if (source.inverseBindMatrices < 0) return skin;
    const std::vector<float> matrices = read_floats(model, source.inverseBindMatrices, 16);
    if (matrices.size() < 16 * skin.nodes.size()) {
        throw Invalid(
            fmt::format("a skin has {} joints but {} inverse bind matrices", skin.nodes.size(), matrices.size() / 16));
    }
    for (std::size_t j = 0; j < skin.nodes.size(); ++j) skin.inverse_binds[j] = from_columns(&matrices[16 * j]);
    return skin;
}

Clip read_clip(const tinygltf::Model& model, const tinygltf::Animation& source) {
    Clip clip{source.name, 0, {}};
    for (const tinygltf::AnimationChannel& link : source.channels) {
        if (link.sampler < 0 || link.sampler >= std::ssize(source.samplers)) {
            throw Invalid(fmt::format("an animation uses sampler {} and has {}", link.sampler, source.samplers.size()));
        }
        const tinygltf::AnimationSampler& sampler = at(source.samplers, link.sampler);
        Channel channel{static_cast<unsigned>(link.target_node),
                        Property::translation,
                        read_interpolation(sampler.interpolation),
                        read_floats(model, sampler.input, 1),
                        {}};
        if (channel.times.empty() || !std::is_sorted(channel.times.begin(), channel.times.end())) {
            throw Invalid(fmt::format("the key times in accessor {} are missing or out of order", sampler.input));
        }
        clip.duration_seconds = std::max(clip.duration_seconds, channel.times.back());

        if (link.target_path == "rotation")
            channel.property = Property::rotation;
        else if (link.target_path == "scale")
            channel.property = Property::scale;
        else if (link.target_path != "translation")
            continue;
        if (link.target_node < 0) continue;

        const bool cubic = channel.interpolation == kernels::Interpolation::cubic,
                   turns = channel.property == Property::rotation;
        channel.values = turns ? read_vectors<float4>(model, sampler.output) : read_padded(model, sampler.output, 0);
        if (channel.values.size() != channel.times.size() * (cubic ? 3 : 1)) {
            throw Invalid(fmt::format("an animation has {} key times but {} values", channel.times.size(),
                                      channel.values.size()));
        }
        for (std::size_t i = cubic ? 1 : 0; turns && i < channel.values.size(); i += cubic ? 3 : 1)
            channel.values[i] = normalize(channel.values[i]);
        clip.channels.push_back(std::move(channel));
    }
    return clip;
}

}  // namespace heddle::assets::gltf

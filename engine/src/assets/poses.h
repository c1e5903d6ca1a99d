// Samples a model's clips on the host, exactly as the animation kernels do.
#pragma once

#include <map>
#include <span>

#include "assets/model_data.h"

namespace heddle::assets {

/// A node's transform relative to its parent, given the channels that a clip has for it.
Transform local_at(const kernels::Node& node, std::span<const Channel> channels, float seconds);

/// Splits a matrix into a translation, a rotation and a scale. Any shear stays only in `rest`.
kernels::Node decompose(const Transform& t, int parent);

/// The channels of a clip that move each node.
std::map<unsigned, std::vector<Channel>> channels_by_node(const Clip& clip);

/// A copy of a model's nodes and clips, from which the path of any node can be worked out.
class NodePaths {
public:
    explicit NodePaths(const ModelData& model);

    /// In the model's coordinates. If there is no such clip, it is the rest pose.
    [[nodiscard]] Transform at(unsigned node, int clip, float seconds) const;

private:
    std::vector<kernels::Node> nodes_;
    std::vector<std::map<unsigned, std::vector<Channel>>> clips_;
};

}  // namespace heddle::assets

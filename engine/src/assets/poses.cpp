#include "assets/poses.h"

#include "kernels/animation/keyframes.h"

namespace heddle::assets {

Transform local_at(const kernels::Node& node, std::span<const Channel> channels, float seconds) {
    if (channels.empty()) return node.rest;
    struct Keys {
        std::span<const float> key_times;
        std::span<const float4> key_values;
    };
    std::array<float4, 3> pose{node.translation, node.rotation, node.scale};
    for (const Channel& channel : channels) {
        pose.at(static_cast<std::size_t>(channel.property)) =
            kernels::sample(Keys{channel.times, channel.values},
                            {0, 0, static_cast<unsigned>(channel.times.size()), channel.interpolation}, seconds, {},
                            channel.property == Property::rotation);
    }
    return make_transform(xyz(pose[0]), pose[1], xyz(pose[2]));
}

std::map<unsigned, std::vector<Channel>> channels_by_node(const Clip& clip) {
    std::map<unsigned, std::vector<Channel>> channels;
    for (const Channel& channel : clip.channels) {
        if (channel.property != Property::weights) channels[channel.target].push_back(channel);
    }
    return channels;
}

NodePaths::NodePaths(const ModelData& model) : nodes_(model.nodes) {
    for (const Clip& clip : model.clips) clips_.push_back(channels_by_node(clip));
}

Transform NodePaths::at(unsigned node, int clip, float seconds) const {
    const auto index = static_cast<std::size_t>(clip);
    Transform place = identity_transform();
    for (; node < nodes_.size(); node = static_cast<unsigned>(nodes_[node].parent)) {
        const bool moves = index < clips_.size() && clips_[index].contains(node);
        place = combine(moves ? local_at(nodes_[node], clips_[index].at(node), seconds) : nodes_[node].rest, place);
    }
    return place;
}

}  // namespace heddle::assets

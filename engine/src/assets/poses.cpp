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

kernels::Node decompose(const Transform& t, int parent) {
    const float3 x{t.x.x, t.y.x, t.z.x}, y{t.x.y, t.y.y, t.z.y}, z{t.x.z, t.y.z, t.z.z};
    const float sign = determinant(t) < 0 ? -1 : 1;
    const float3 a = normalize(x) * sign, b = normalize(y), c = normalize(z);
    // Each is the quaternion times one of its own components. The longest is the most precise.
    const std::array<float4, 4> multiples{{{1 + a.x - b.y - c.z, a.y + b.x, a.z + c.x, b.z - c.y},
                                           {a.y + b.x, 1 - a.x + b.y - c.z, b.z + c.y, c.x - a.z},
                                           {a.z + c.x, b.z + c.y, 1 - a.x - b.y + c.z, a.y - b.x},
                                           {b.z - c.y, c.x - a.z, a.y - b.x, 1 + a.x + b.y + c.z}}};
    return {t,
            with_w(position_of(t), 0),
            normalize(std::ranges::max(multiples, {}, [](float4 q) { return dot(q, q); })),
            {length(x) * sign, length(y), length(z), 0},
            parent};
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

// An FBX node has pivots and a pre-rotation, for which assimp puts helper nodes above it. Which helpers there are
// varies between files of one skeleton. And assimp 5.2 animates the node by its whole transform, so that they count
// twice: that pulls every Mixamo character apart.
#include "assets/assimp/assimp.h"
#include "assets/poses.h"

namespace heddle::assets {
namespace {

/// The node, and then its helpers, going up.
std::vector<unsigned> chain_of(const ModelData& model, unsigned node) {
    const std::string prefix = model.node_names[node] + "_$AssimpFbx$_";
    std::vector chain{node};
    for (auto n = static_cast<unsigned>(model.nodes[node].parent);
         n < model.nodes.size() && model.node_names[n].starts_with(prefix);
         n = static_cast<unsigned>(model.nodes[n].parent))
        chain.push_back(n);
    return chain;
}

using ChannelsByNode = std::map<unsigned, std::vector<Channel>>;

Transform product_at(const ModelData& model, const std::vector<unsigned>& chain, const ChannelsByNode& channels,
                     float seconds) {
    Transform product = identity_transform();
    for (const unsigned n : chain)
        product = combine(
            channels.contains(n) ? local_at(model.nodes[n], channels.at(n), seconds) : model.nodes[n].rest, product);
    return product;
}

/// If a clip moves the helpers, this samples the chain at all their keys, and gives the result to the node.
void fold_channels(const ModelData& model, const std::vector<unsigned>& chain, ChannelsByNode& channels) {
    std::set<float> times;
    for (const unsigned helper : std::span(chain).subspan(1)) {
        if (!channels.contains(helper)) continue;
        for (const Channel& channel : channels[helper]) times.insert(channel.times.begin(), channel.times.end());
    }
    if (times.empty()) return;
    std::vector<Channel> folded;
    for (const Property property : {Property::translation, Property::rotation, Property::scale})
        folded.push_back({chain[0], property, kernels::Interpolation::linear, {times.begin(), times.end()}, {}});
    for (const float time : times) {
        const kernels::Node pose = decompose(product_at(model, chain, channels, time), -1);
        folded[0].values.push_back(pose.translation);
        folded[1].values.push_back(pose.rotation);
        folded[2].values.push_back(pose.scale);
    }
    for (const unsigned n : chain) channels.erase(n);
    channels[chain[0]] = std::move(folded);
}

/// Renumbers the nodes without the helpers. Whatever refers to a helper gets the node that it is `folded_into`.
void drop_helpers(ModelData& model, const std::vector<unsigned>& folded_into) {
    std::vector<unsigned> numbers(folded_into.size());
    unsigned count = 0;
    for (unsigned n = 0; n < numbers.size(); ++n) {
        if (folded_into[n] != n) continue;
        model.nodes[count] = model.nodes[n];
        model.node_names[count] = model.node_names[n];
        numbers[n] = count++;
    }
    model.nodes.resize(count);
    model.node_names.resize(count);
    const auto renumber = [&](unsigned& node) { node = numbers[folded_into[node]]; };
    for (kernels::Node& node : model.nodes) {
        if (node.parent >= 0)
            node.parent = static_cast<int>(numbers[folded_into[static_cast<std::size_t>(node.parent)]]);
    }
    for (Placement& placement : model.placements) renumber(placement.node);
    for (Skin& skin : model.skins) std::ranges::for_each(skin.nodes, renumber);
    for (auto& camera : model.cameras) renumber(camera.first);
    for (auto& light : model.lights) renumber(light.first);
    for (Clip& clip : model.clips) {
        for (Channel& channel : clip.channels) {
            if (channel.property != Property::weights) renumber(channel.target);
        }
    }
}

}  // namespace

void fold_pivots(ModelData& model) {
    std::vector<std::vector<unsigned>> chains;
    std::vector<unsigned> folded_into(model.nodes.size());
    // A node comes after its helpers here, so it has the last word on them.
    for (const std::size_t n : parents_first(model.nodes)) {
        const std::vector<unsigned> chain = chain_of(model, static_cast<unsigned>(n));
        for (const unsigned link : chain) folded_into[link] = chain[0];
        if (chain.size() > 1) chains.push_back(chain);
    }
    for (Clip& clip : model.clips) {
        ChannelsByNode channels = channels_by_node(clip);
        for (const std::vector<unsigned>& chain : chains) fold_channels(model, chain, channels);
        std::erase_if(clip.channels, [](const Channel& channel) { return channel.property != Property::weights; });
        for (const auto& [node, own] : channels) clip.channels.insert(clip.channels.end(), own.begin(), own.end());
    }
    std::vector<kernels::Node> nodes = model.nodes;
    for (const std::vector<unsigned>& chain : chains)
        nodes[chain[0]] = decompose(product_at(model, chain, {}, 0), model.nodes[chain.back()].parent);
    model.nodes = std::move(nodes);
    drop_helpers(model, folded_into);
}

}  // namespace heddle::assets

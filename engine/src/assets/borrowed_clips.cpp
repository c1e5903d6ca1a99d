#include "assets/borrowed_clips.h"

#include <cmath>
#include <map>

#include "assets/bake/rig_builder.h"
#include "assets/poses.h"

namespace heddle::assets {
namespace {

/// Mixamo numbers the namespace of a skeleton, as in `mixamorig7:Hips`.
std::string without_namespace(const std::string& name) {
    return name.substr(name.rfind(':') + 1);
}

struct Skeleton {
    [[nodiscard]] std::size_t parent_of(unsigned node) const {
        return static_cast<std::size_t>(model.nodes[node].parent);
    }
    [[nodiscard]] Transform frame_of(unsigned node) const {
        return parent_of(node) < pose.world.size() ? pose.world[parent_of(node)] : identity_transform();
    }
    [[nodiscard]] std::string name_above(unsigned node) const {
        return parent_of(node) < pose.world.size() ? without_namespace(model.node_names[parent_of(node)]) : "";
    }

    const ModelData& model;
    RestPose pose{model};
};

/// The bones keep the model's own lengths, so the files may differ in units and proportions. They may also differ in
/// what is above the skeleton, as when one has been through Blender.
Channel retarget(Channel channel, const Skeleton& from, unsigned node, const Skeleton& to) {
    const unsigned source = std::exchange(channel.target, node);
    const float ratio =
        length(position_of(to.model.nodes[node].rest)) / length(position_of(from.model.nodes[source].rest));
    const float scale = std::isnormal(ratio) ? ratio : 1;
    float4 turn = decompose(combine(inverse(to.frame_of(node)), from.frame_of(source)), -1).rotation;
    if (from.name_above(source) == to.name_above(node) || !(dot(turn, turn) > 0)) turn = {0, 0, 0, 1};
    for (float4& value : channel.values) {
        if (channel.property == Property::translation)
            value = with_w(transform_direction(make_transform({}, turn), xyz(value)) * scale, 0);
        if (channel.property == Property::rotation)
            value = with_w(xyz(value) * turn.w + xyz(turn) * value.w + cross(xyz(turn), xyz(value)),
                           turn.w * value.w - dot(xyz(turn), xyz(value)));
    }
    return channel;
}

}  // namespace

void name_clips(ModelData& model, const std::filesystem::path& file) {
    for (Clip& clip : model.clips) {
        if (clip.name == "mixamo.com") clip.name = file.stem().string();
    }
}

void borrow_clips(ModelData& model, const ModelData& other) {
    if (other.clips.empty()) throw Invalid("it has no clips");
    std::map<std::string, unsigned> nodes;
    for (unsigned n = 0; n < model.nodes.size(); ++n) nodes.try_emplace(without_namespace(model.node_names[n]), n);
    for (unsigned n = 0; n < model.nodes.size(); ++n) nodes[model.node_names[n]] = n;
    nodes.erase("");
    const Skeleton from{other}, to{model};
    for (const Clip& source : other.clips) {
        Clip clip{source.name, source.duration_seconds, {}};
        for (const Channel& channel : source.channels) {
            if (channel.property == Property::weights) {
                model.warn("a clip from another file does not move morph targets");
                continue;
            }
            const std::string& name = other.node_names[channel.target];
            const auto found = nodes.find(nodes.contains(name) ? name : without_namespace(name));
            if (found == nodes.end()) {
                model.warn("the clip " + source.name.substr(0, 100) + " moves nodes that the model lacks");
                continue;
            }
            clip.channels.push_back(retarget(channel, from, found->second, to));
        }
        if (clip.channels.empty()) throw Invalid("none of the nodes that it moves has the name of one of the model's");
        model.clips.push_back(std::move(clip));
    }
}

}  // namespace heddle::assets

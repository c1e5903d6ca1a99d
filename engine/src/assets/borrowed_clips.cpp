#include "assets/borrowed_clips.h"

#include <cmath>
#include <map>

namespace heddle::assets {
namespace {

/// Mixamo numbers the namespace of a skeleton, as in `mixamorig7:Hips`.
std::string without_namespace(const std::string& name) {
    return name.substr(name.rfind(':') + 1);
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
            Channel& own = clip.channels.emplace_back(channel);
            own.target = found->second;
            // The bones keep the model's own lengths, so the file may have other units or proportions.
            const float scale = length(position_of(model.nodes[own.target].rest)) /
                                length(position_of(other.nodes[channel.target].rest));
            for (float4& value : own.values)
                value *= own.property == Property::translation && std::isnormal(scale) ? scale : 1;
        }
        if (clip.channels.empty()) throw Invalid("none of the nodes that it moves has the name of one of the model's");
        model.clips.push_back(std::move(clip));
    }
}

}  // namespace heddle::assets

#include "assets/gltf/gltf.h"

#include <fmt/core.h>

#include "assets/gltf/parts.h"

namespace heddle::assets {
namespace {

using gltf::at;

/// The nodes of the default scene, or of the first, or all of them if there is none.
std::vector<bool> nodes_in_scene(const tinygltf::Model& model) {
    std::vector<bool> shown(model.nodes.size(), model.scenes.empty());
    std::vector<int> open =
        model.scenes.empty() ? std::vector<int>{} : at(model.scenes, std::max(model.defaultScene, 0)).nodes;
    while (!open.empty()) {
        const auto node = static_cast<std::size_t>(open.back());
        open.pop_back();
        if (!shown[node]) open.insert(open.end(), model.nodes[node].children.begin(), model.nodes[node].children.end());
        shown[node] = true;
    }
    return shown;
}

void check_joints(const Primitive& primitive, const Skin& skin) {
    for (const ushort4& joints : primitive.joints) {
        const unsigned highest = std::max({joints.x, joints.y, joints.z, joints.w});
        if (highest >= skin.nodes.size())
            throw Invalid(fmt::format("a vertex uses joint {}, and its skin has {}", highest, skin.nodes.size()));
    }
}

}  // namespace

ModelData read_gltf(std::string_view bytes, const std::filesystem::path& folder) {
    ModelData data;
    const tinygltf::Model model = gltf::parse(bytes, folder, data.warnings);
    data.nodes = gltf::read_nodes(model);
    for (const tinygltf::Skin& skin : model.skins) data.skins.push_back(gltf::read_skin(model, skin));
    for (const tinygltf::Animation& animation : model.animations)
        data.clips.push_back(gltf::read_clip(model, animation));
    const std::vector<Material> materials = gltf::read_materials(model, data.warnings);

    std::map<int, std::vector<unsigned>> primitives_of_mesh;
    const std::vector<bool> shown = nodes_in_scene(model);
    for (unsigned n = 0; n < model.nodes.size(); ++n) {
        const tinygltf::Node& node = model.nodes[n];
        if (!shown[n] || node.mesh < 0) continue;
        const auto [mesh, is_new] = primitives_of_mesh.try_emplace(node.mesh);
        for (const tinygltf::Primitive& source : at(model.meshes, node.mesh).primitives) {
            std::optional<Primitive> primitive =
                is_new ? gltf::read_primitive(model, source, materials, data.warnings) : std::nullopt;
            if (!primitive) continue;
            mesh->second.push_back(static_cast<unsigned>(data.primitives.size()));
            data.primitives.push_back(std::move(*primitive));
        }
        for (const unsigned index : mesh->second) {
            const int skin = data.primitives[index].joints.empty() ? -1 : node.skin;
            if (skin >= 0) check_joints(data.primitives[index], at(data.skins, skin));
            data.placements.push_back({index, n, skin});
        }
    }
    return data;
}

}  // namespace heddle::assets

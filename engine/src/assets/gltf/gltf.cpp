#include "assets/gltf/gltf.h"

#include <fmt/core.h>

#include "assets/gltf/parts.h"

namespace heddle::assets {
namespace {

using gltf::Value;

void check_joints(const Primitive& primitive, const Skin& skin) {
    for (const Influences& influences : primitive.influences) {
        const unsigned highest = std::ranges::max(influences.joints);
        if (highest >= skin.nodes.size())
            throw Invalid(fmt::format("a vertex uses joint {}, and its skin has {}", highest, skin.nodes.size()));
    }
}

class Reader {
public:
    Reader(std::string_view bytes, const std::filesystem::path& folder, Progress& progress, const ModelOptions& options,
           bool is_converted)
        : document_(bytes, folder, options, model_, is_converted), progress_(progress) {
        choose_variant(options.variant);
    }

    ModelData read() {
        gltf::read_nodes(document_, model_);
        weights_by_node_.resize(model_.nodes.size());
        for (const Value& skin : document_["skins"].elements())
            model_.skins.push_back(gltf::read_skin(document_, skin));
        const std::vector<unsigned> shown = nodes_in_scene();
        for (std::size_t i = 0; i < shown.size(); ++i) {
            progress_.report(i, shown.size());
            add_contents(shown[i]);
        }
        document_.unpacked_accessors.clear();
        for (const Value& clip : document_["animations"].elements())
            model_.clips.push_back(gltf::read_clip(document_, clip, weights_by_node_));
        gltf::rebase(document_, model_);
        document_.list_side_files(model_, progress_);
        images_.decode(model_, progress_);
        return std::move(model_);
    }

private:
    struct MeshParts {
        std::vector<unsigned> primitives;
        std::size_t targets = 0;
    };

    void choose_variant(const std::string& wanted) {
        std::string choices;
        for (const Value& variant : document_["extensions"]["KHR_materials_variants"]["variants"].elements()) {
            const std::size_t index = model_.variants.size();
            model_.variants.push_back(variant.name());
            if (!wanted.empty() && (wanted == std::to_string(index) || (!variant_ && wanted == variant.name())))
                variant_ = index;
            if (choices.size() < 1000)
                choices += fmt::format("{}{} ({})", index > 0 ? ", " : "", index, variant.name());
        }
        if (!wanted.empty() && !variant_ && !choices.empty())
            throw Invalid("it has no variant " + wanted + ". Choose from: " + choices);
    }

    [[nodiscard]] Value material_of(const Value& primitive) const {
        for (const Value& mapping : primitive["extensions"]["KHR_materials_variants"]["mappings"].elements()) {
            for (const Value& variant : mapping["variants"].elements()) {
                if (variant.whole() == variant_) return mapping["material"];
            }
        }
        return primitive["material"];
    }

    /// The nodes of the default scene, or of the first scene, or all nodes if there is no scene.
    [[nodiscard]] std::vector<unsigned> nodes_in_scene() const {
        const Value nodes = document_["nodes"], scenes = document_["scenes"];
        std::vector<bool> is_shown(nodes.size(), scenes.size() == 0);
        std::vector<Value> open =
            scenes.at(document_["scene"] ? document_["scene"].index_into(scenes) : 0)["nodes"].elements();
        while (!open.empty()) {
            const std::size_t node = open.back().index_into(nodes);
            open.pop_back();
            if (is_shown[node]) continue;
            is_shown[node] = true;
            for (const Value& child : nodes.at(node)["children"].elements()) open.push_back(child);
        }
        std::vector<unsigned> shown;
        for (unsigned n = 0; n < is_shown.size(); ++n) {
            if (is_shown[n]) shown.push_back(n);
        }
        return shown;
    }

    const MeshParts& parts_of(const Value& reference) {
        const Value mesh = document_.follow(reference, "meshes");
        const auto [found, is_new] = meshes_.try_emplace(reference.whole());
        if (!is_new) return found->second;
        for (const Value& source : mesh["primitives"].elements()) {
            const Value chosen = material_of(source);
            auto [material, uv_sets] = gltf::read_material(document_, chosen, images_, model_);
            Primitive primitive = gltf::read_primitive(document_, source, uv_sets, model_);
            require_within(vertex_count_ += primitive.mesh.positions.size(), max_vertices, "vertices");
            primitive.material = std::move(material);
            if (chosen) {
                primitive.material_name = document_.follow(chosen, "materials").name();
                primitive.material_id = chosen.whole();
            }
            found->second.targets = std::max(found->second.targets, source["targets"].size());
            found->second.primitives.push_back(static_cast<unsigned>(model_.primitives.size()));
            model_.primitives.push_back(std::move(primitive));
        }
        return found->second;
    }

    gltf::WeightRun add_weights(const Value& node, std::size_t count) {
        const gltf::WeightRun run{static_cast<unsigned>(4 * model_.weights.size()), static_cast<unsigned>(count)};
        require_within(run.first + count, 4'000'000, "morph weights");
        const Value given = node["weights"] ? node["weights"] : document_.follow(node["mesh"], "meshes")["weights"];
        const auto at = [&](std::size_t i) { return static_cast<float>(given.at(i).number(0)); };
        for (std::size_t i = 0; i < count; i += 4) model_.weights.push_back({at(i), at(i + 1), at(i + 2), at(i + 3)});
        return run;
    }

    void add_mesh(unsigned index, const Value& node) {
        const MeshParts& parts = parts_of(node["mesh"]);
        weights_by_node_[index] = add_weights(node, parts.targets);
        Placement placement{.node = index,
                            .first_weight = weights_by_node_[index].first,
                            .first_instance = static_cast<unsigned>(model_.instances.size())};
        const std::vector<Transform> instances =
            gltf::read_instances(document_, node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]);
        require_within(model_.instances.size() + instances.size(), max_placements, "placed meshes");
        model_.instances.insert(model_.instances.end(), instances.begin(), instances.end());
        const int skin = node["skin"] ? static_cast<int>(node["skin"].index_into(document_["skins"])) : -1;
        for (const unsigned primitive : parts.primitives) {
            placement.primitive = primitive;
            placement.skin = model_.primitives[primitive].influences.empty() ? -1 : skin;
            placement.instance_count = placement.skin < 0 ? static_cast<unsigned>(instances.size()) : 0;
            if (placement.skin >= 0)
                check_joints(model_.primitives[primitive], model_.skins[static_cast<std::size_t>(skin)]);
            require_within(model_.placements.size() + 1, max_placements, "placed meshes");
            model_.placements.push_back(placement);
        }
    }

    void add_contents(unsigned index) {
        const Value node = document_["nodes"].at(index);
        if (node["mesh"]) add_mesh(index, node);
        const auto attach = [&](auto& list, auto attached) {
            if (!node.name().empty()) attached.name = node.name();
            list.emplace_back(index, std::move(attached));
        };
        if (node["camera"]) attach(model_.cameras, gltf::read_camera(document_.follow(node["camera"], "cameras")));
        if (const Value light = node["extensions"]["KHR_lights_punctual"]["light"]) {
            const Value lights = document_["extensions"]["KHR_lights_punctual"]["lights"];
            require_within(model_.lights.size() + 1, Lighting::max_lights, "lights");
            attach(model_.lights, gltf::read_light(lights.at(light.index_into(lights))));
        }
    }

    ModelData model_;
    gltf::Document document_;
    Progress& progress_;
    ImageBatch images_;
    std::map<std::size_t, MeshParts> meshes_;
    std::vector<gltf::WeightRun> weights_by_node_;
    std::optional<std::size_t> variant_;
    std::size_t vertex_count_ = 0;
};

}  // namespace

ModelData read_gltf(std::string_view bytes, const std::filesystem::path& folder, Progress& progress,
                    const ModelOptions& options) {
    return Reader(bytes, folder, progress, options, false).read();
}

ModelData read_converted_gltf(std::string_view bytes, const std::filesystem::path& folder, Progress& progress) {
    return Reader(bytes, folder, progress, {}, true).read();
}

}  // namespace heddle::assets

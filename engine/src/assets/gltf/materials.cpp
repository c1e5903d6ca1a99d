#include <fmt/core.h>

#include "assets/gltf/accessors.h"
#include "assets/gltf/parts.h"
#include "assets/images.h"

namespace heddle::assets::gltf {
namespace {

/// Decodes each image once, and only if a material uses it.
class Textures {
public:
    Textures(const tinygltf::Model& model, std::vector<std::string>& warnings)
        : model_(model), warnings_(warnings), images_(model.images.size()) {}

    std::shared_ptr<const Image> get(int texture) {
        const int index = texture < 0 ? -1 : at(model_.textures, texture).source;
        if (index < 0) return nullptr;
        auto& image = images_[static_cast<std::size_t>(index)];
        if (!image) image = std::make_shared<Image>(decode(index));
        return image;
    }

private:
    Image decode(int index) {
        const tinygltf::Image& source = at(model_.images, index);
        const std::string_view bytes =
            source.bufferView >= 0
                ? view_bytes(model_, source.bufferView)
                : std::string_view(reinterpret_cast<const char*>(source.image.data()), source.image.size());
        try {
            if (bytes.empty()) throw Invalid("it is missing");
            return decode_image(bytes);
        } catch (const Invalid& invalid) {
            warnings_.push_back(fmt::format("image {} shows as a chequerboard: {}",
                                            source.uri.empty() ? std::to_string(index) : source.uri, invalid.what()));
            return placeholder_image();
        }
    }

    const tinygltf::Model& model_;
    std::vector<std::string>& warnings_;
    std::vector<std::shared_ptr<const Image>> images_;
};

float emissive_strength(const tinygltf::Material& source) {
    const auto extension = source.extensions.find("KHR_materials_emissive_strength");
    if (extension == source.extensions.end() || !extension->second.Has("emissiveStrength")) return 1;
    return static_cast<float>(clamp(extension->second.Get("emissiveStrength").GetNumberAsDouble(), 0.0, 6e4));
}

}  // namespace

std::vector<Material> read_materials(const tinygltf::Model& model, std::vector<std::string>& warnings) {
    Textures textures(model, warnings);
    const auto unit = [](double value) { return static_cast<float>(clamp(value, 0.0, 1.0)); };
    std::vector<Material> materials;
    for (const tinygltf::Material& source : model.materials) {
        const tinygltf::PbrMetallicRoughness& pbr = source.pbrMetallicRoughness;
        const std::vector<double>&base = pbr.baseColorFactor, &glow = source.emissiveFactor;
        materials.push_back({.base_color = {unit(base[0]), unit(base[1]), unit(base[2]), unit(base[3])},
                             .metallic = unit(pbr.metallicFactor),
                             .roughness = unit(pbr.roughnessFactor),
                             .emissive = Color{unit(glow[0]), unit(glow[1]), unit(glow[2])} * emissive_strength(source),
                             .base_color_texture = textures.get(pbr.baseColorTexture.index),
                             .emissive_texture = textures.get(source.emissiveTexture.index),
                             .double_sided = source.doubleSided});
        if (source.alphaMode != "OPAQUE") warnings.emplace_back("transparent materials are drawn opaque");
        if (pbr.metallicRoughnessTexture.index >= 0 || source.normalTexture.index >= 0 ||
            source.occlusionTexture.index >= 0) {
            warnings.emplace_back("normal, occlusion and metallic-roughness maps are ignored");
        }
    }
    materials.push_back({.metallic = 1, .roughness = 1});
    return materials;
}

}  // namespace heddle::assets::gltf

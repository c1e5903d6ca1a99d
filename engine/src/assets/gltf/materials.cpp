#include "assets/gltf/parts.h"

namespace heddle::assets::gltf {
namespace {

Texture::Wrap read_wrap(const Value& mode) {
    constexpr std::size_t repeat = 10497, clamp_to_edge = 33071, mirrored_repeat = 33648;
    const std::size_t code = mode.whole(repeat);
    if (code == clamp_to_edge) return Texture::Wrap::clamp;
    return code == mirrored_repeat ? Texture::Wrap::mirror : Texture::Wrap::repeat;
}

std::shared_ptr<const Image> read_image(Document& document, const Value& reference, ImageBatch::Use use,
                                        ImageBatch& images) {
    const Value source = document.follow(reference, "images");
    const std::string uri = source["uri"].text("");
    // A buffer view that overruns its buffer makes the file invalid, whereas a missing image is only a warning.
    const std::string_view embedded = uri.empty() ? document.view(source["bufferView"]) : std::string_view();
    return images.add(uri.empty() || uri.starts_with("data:") ? source.where() : uri, use,
                      [&] { return uri.empty() ? std::string(embedded) : document.read_image(uri); });
}

Texture read_texture(Document& document, const Value& link, ImageBatch::Use use, ImageBatch& images, ModelData& model,
                     std::size_t& uv_set) {
    if (!link) return {};
    const Value source = document.follow(link["index"], "textures"),
                transform = link["extensions"]["KHR_texture_transform"];
    const Value webp = source["extensions"]["EXT_texture_webp"]["source"], picture = webp ? webp : source["source"];
    if (!picture) {
        model.warn(source.where() + " is left out: it has no PNG, JPEG or WebP image");
        return {};
    }
    const Value sampler = source["sampler"] ? document.follow(source["sampler"], "samplers") : Value();
    uv_set = transform["texCoord"].whole(link["texCoord"].whole(0));
    const float4 scale = transform["scale"].lanes({1, 1}), offset = transform["offset"].lanes({0, 0});
    constexpr std::size_t nearest = 9728, linear = 9729;
    const std::shared_ptr<const Image> image = read_image(document, picture, use, images);
    const Texture::Wrap wrap_u = read_wrap(sampler["wrapS"]), wrap_v = read_wrap(sampler["wrapT"]);
    const bool is_nearest = sampler["magFilter"].whole(0) == nearest;
    const std::size_t min_filter = sampler["minFilter"].whole(0);
    const Texture::Minify minify = min_filter == nearest  ? Texture::Minify::nearest
                                   : min_filter == linear ? Texture::Minify::linear
                                                          : Texture::Minify::mipmaps;
    const auto rotation = static_cast<float>(transform["rotation"].number(0));
    return {image, wrap_u, wrap_v, is_nearest, false, {scale.x, scale.y}, rotation, {offset.x, offset.y}, minify};
}

/// A mesh has room for two sets. Sets 0 and 1 keep their own places, and a later one takes a place that is not used.
UvSets assign_uv_sets(Material& material, const std::map<const Texture*, std::size_t>& sets, ModelData& model) {
    UvSets chosen{0, 1};
    std::array<bool, 2> is_taken{};
    for (const bool is_later : {false, true}) {
        for (Texture* texture : material.textures()) {
            if (!texture->image || (sets.at(texture) > 1) != is_later) continue;
            auto place = static_cast<std::size_t>(std::ranges::find(chosen, sets.at(texture)) - chosen.begin());
            if (place == 2) place = static_cast<std::size_t>(std::ranges::find(is_taken, false) - is_taken.begin());
            if (place == 2) {
                model.warn(
                    "a material uses more than two sets of texture coordinates, so some of its textures are left out");
                texture->image = nullptr;
                continue;
            }
            chosen[place] = sets.at(texture);
            is_taken[place] = true;
            texture->uses_second_uvs = place == 1;
        }
    }
    return chosen;
}

Alpha read_alpha(const Value& mode) {
    const std::string name = mode.text("OPAQUE");
    if (name != "OPAQUE" && name != "MASK" && name != "BLEND") mode.refuse("not OPAQUE, MASK or BLEND");
    return name == "MASK" ? Alpha::mask : name == "BLEND" ? Alpha::blend : Alpha::opaque;
}

float4 within_unit(float4 color) {
    return {clamp(color.x, 0.0F, 1.0F), clamp(color.y, 0.0F, 1.0F), clamp(color.z, 0.0F, 1.0F),
            clamp(color.w, 0.0F, 1.0F)};
}

Color unit_color(const Value& value, double fallback) {
    return xyz(within_unit(value.lanes({fallback, fallback, fallback})));
}

class MaterialReader {
public:
    MaterialReader(Document& document, ImageBatch& images, ModelData& model)
        : document_(document), images_(images), model_(model) {}

    std::pair<Material, UvSets> read(const Value& source) {
        const Value extensions = source["extensions"];
        m_.emissive = unit_color(source["emissiveFactor"], 0) *
                      extensions["KHR_materials_emissive_strength"]["emissiveStrength"].clamped(1, 0, 6e4);
        link(m_.emissive_texture, source["emissiveTexture"], Use::color);
        link(m_.normal_texture, source["normalTexture"], Use::normals);
        link(m_.occlusion_texture, source["occlusionTexture"], Use::factors);
        m_.normal_scale = source["normalTexture"]["scale"].clamped(1, -1e4, 1e4);
        m_.occlusion_strength = source["occlusionTexture"]["strength"].clamped(1, 0, 1);
        m_.alpha = read_alpha(source["alphaMode"]);
        m_.alpha_cutoff = source["alphaCutoff"].clamped(0.5, 0, 2);
        m_.double_sided = source["doubleSided"].flag();
        m_.unlit = static_cast<bool>(extensions["KHR_materials_unlit"]);
        if (const Value older = extensions["KHR_materials_pbrSpecularGlossiness"]) {
            read_specular_glossiness(older);
        } else {
            read_metallic_roughness(source["pbrMetallicRoughness"]);
            read_specular(extensions["KHR_materials_specular"], extensions["KHR_materials_ior"]);
        }
        read_layers(extensions["KHR_materials_clearcoat"], extensions["KHR_materials_sheen"]);
        read_glass(extensions["KHR_materials_transmission"], extensions["KHR_materials_volume"]);
        const UvSets uv_sets = assign_uv_sets(m_, sets_, model_);
        return {std::move(m_), uv_sets};
    }

private:
    using Use = ImageBatch::Use;

    void link(Texture& texture, const Value& source, Use use) {
        texture = read_texture(document_, source, use, images_, model_, sets_[&texture]);
    }

    void read_metallic_roughness(const Value& pbr) {
        m_.base_color = within_unit(pbr["baseColorFactor"].lanes({1, 1, 1, 1}));
        m_.metallic = pbr["metallicFactor"].clamped(1, 0, 1);
        m_.roughness = pbr["roughnessFactor"].clamped(1, 0, 1);
        link(m_.base_color_texture, pbr["baseColorTexture"], Use::color);
        link(m_.metallic_roughness_texture, pbr["metallicRoughnessTexture"], Use::factors);
    }

    /// With an infinite index of refraction, a non-metal reflects exactly its specular colour.
    void read_specular_glossiness(const Value& source) {
        const float glossiness = source["glossinessFactor"].clamped(1, 0, 1);
        m_.base_color = within_unit(source["diffuseFactor"].lanes({1, 1, 1, 1}));
        m_.ior = 0;
        m_.specular_color = unit_color(source["specularFactor"], 1);
        link(m_.base_color_texture, source["diffuseTexture"], Use::color);
        link(m_.specular_color_texture, source["specularGlossinessTexture"], Use::factors);
        link(m_.metallic_roughness_texture, source["specularGlossinessTexture"], Use::factors);
        std::shared_ptr<const Image>& image = m_.metallic_roughness_texture.image;
        m_.roughness = image ? 1 : 1 - glossiness;
        if (image) image = images_.roughness_from(image, glossiness);
    }

    void read_specular(const Value& specular, const Value& ior) {
        m_.ior = ior["ior"].clamped(1.5, 0, 1e9);
        m_.specular = specular["specularFactor"].clamped(1, 0, 1);
        m_.specular_color =
            lower(upper(xyz(specular["specularColorFactor"].lanes({1, 1, 1})), Color{}), Color{1e9F, 1e9F, 1e9F});
        link(m_.specular_texture, specular["specularTexture"], Use::factors);
        link(m_.specular_color_texture, specular["specularColorTexture"], Use::factors);
    }

    void read_layers(const Value& coat, const Value& sheen) {
        m_.clearcoat = coat["clearcoatFactor"].clamped(0, 0, 1);
        m_.clearcoat_roughness = coat["clearcoatRoughnessFactor"].clamped(0, 0, 1);
        m_.clearcoat_normal_scale = coat["clearcoatNormalTexture"]["scale"].clamped(1, -1e4, 1e4);
        link(m_.clearcoat_texture, coat["clearcoatTexture"], Use::factors);
        link(m_.clearcoat_roughness_texture, coat["clearcoatRoughnessTexture"], Use::factors);
        link(m_.clearcoat_normal_texture, coat["clearcoatNormalTexture"], Use::normals);
        m_.sheen_color = unit_color(sheen["sheenColorFactor"], 0);
        m_.sheen_roughness = sheen["sheenRoughnessFactor"].clamped(0, 0, 1);
        link(m_.sheen_color_texture, sheen["sheenColorTexture"], Use::factors);
        link(m_.sheen_roughness_texture, sheen["sheenRoughnessTexture"], Use::factors);
    }

    void read_glass(const Value& transmission, const Value& volume) {
        m_.transmission = transmission["transmissionFactor"].clamped(0, 0, 1);
        link(m_.transmission_texture, transmission["transmissionTexture"], Use::factors);
        m_.thickness = volume["thicknessFactor"].clamped(0, 0, 1e18);
        link(m_.thickness_texture, volume["thicknessTexture"], Use::factors);
        m_.attenuation_distance = volume["attenuationDistance"].clamped(1e18, 1e-18, 1e18);
        m_.attenuation_color = unit_color(volume["attenuationColor"], 1);
        // The front of a volume stands for all of it.
        if (m_.transmission > 0 && m_.thickness > 0) m_.double_sided = false;
    }

    Document& document_;
    ImageBatch& images_;
    ModelData& model_;
    Material m_;
    std::map<const Texture*, std::size_t> sets_;
};

}  // namespace

std::pair<Material, UvSets> read_material(Document& document, const Value& reference, ImageBatch& images,
                                          ModelData& model) {
    return MaterialReader(document, images, model).read(reference ? document.follow(reference, "materials") : Value());
}

}  // namespace heddle::assets::gltf

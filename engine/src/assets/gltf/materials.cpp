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
UvSets assign_uv_sets(Material& material, const std::vector<std::size_t>& sets, ModelData& model) {
    const auto textures = material.textures();
    UvSets chosen{0, 1};
    std::array<bool, 2> is_taken{};
    for (const bool is_later : {false, true}) {
        for (std::size_t i = 0; i < textures.size(); ++i) {
            if (!textures[i]->image || (sets[i] > 1) != is_later) continue;
            auto place = static_cast<std::size_t>(std::ranges::find(chosen, sets[i]) - chosen.begin());
            if (place == 2) place = static_cast<std::size_t>(std::ranges::find(is_taken, false) - is_taken.begin());
            if (place == 2) {
                model.warn(
                    "a material uses more than two sets of texture coordinates, so some of its textures are left out");
                textures[i]->image = nullptr;
                continue;
            }
            chosen[place] = sets[i];
            is_taken[place] = true;
            textures[i]->uses_second_uvs = place == 1;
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

}  // namespace

std::pair<Material, UvSets> read_material(Document& document, const Value& reference, ImageBatch& images,
                                          ModelData& model) {
    using Use = ImageBatch::Use;
    const Value source = reference ? document.follow(reference, "materials") : Value(),
                pbr = source["pbrMetallicRoughness"], extensions = source["extensions"];
    std::vector<std::size_t> sets;  // One for each of `Material::textures`, which are read in that order.
    const auto texture = [&](const Value& link, Use use) {
        return read_texture(document, link, use, images, model, sets.emplace_back());
    };
    Material material{.base_color = within_unit(pbr["baseColorFactor"].lanes({1, 1, 1, 1})),
                      .metallic = pbr["metallicFactor"].clamped(1, 0, 1),
                      .roughness = pbr["roughnessFactor"].clamped(1, 0, 1),
                      .emissive = xyz(within_unit(source["emissiveFactor"].lanes({0, 0, 0}))) *
                                  extensions["KHR_materials_emissive_strength"]["emissiveStrength"].clamped(1, 0, 6e4),
                      .base_color_texture = texture(pbr["baseColorTexture"], Use::color),
                      .emissive_texture = texture(source["emissiveTexture"], Use::color),
                      .metallic_roughness_texture = texture(pbr["metallicRoughnessTexture"], Use::factors),
                      .normal_texture = texture(source["normalTexture"], Use::normals),
                      .occlusion_texture = texture(source["occlusionTexture"], Use::factors),
                      .normal_scale = source["normalTexture"]["scale"].clamped(1, -1e4, 1e4),
                      .occlusion_strength = source["occlusionTexture"]["strength"].clamped(1, 0, 1),
                      .alpha = read_alpha(source["alphaMode"]),
                      .alpha_cutoff = source["alphaCutoff"].clamped(0.5, 0, 2),
                      .double_sided = source["doubleSided"].flag(),
                      .unlit = static_cast<bool>(extensions["KHR_materials_unlit"])};
    const UvSets uv_sets = assign_uv_sets(material, sets, model);
    return {std::move(material), uv_sets};
}

}  // namespace heddle::assets::gltf

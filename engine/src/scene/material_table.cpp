#include "scene/material_table.h"

#include <heddle/error.h>

#include <cstdint>
#include <string_view>

#include "assets/images.h"

namespace heddle::scene {
namespace {

std::string_view bytes_of(const Image& image) {
    return {reinterpret_cast<const char*>(image.pixels.data()), image.pixels.size() * sizeof(uchar4)};
}

/// Equal for equal materials, once their images are interned.
std::string key_of(const Material& m) {
    std::string key;
    const auto add = [&](const auto&... values) {
        (key.append(reinterpret_cast<const char*>(&values), sizeof(values)), ...);
    };
    add(m.base_color, m.metallic, m.roughness, m.emissive, m.normal_scale, m.occlusion_strength, m.alpha,
        m.alpha_cutoff, m.double_sided, m.unlit, m.casts_shadow);
    add(m.ior, m.specular, m.specular_color, m.clearcoat, m.clearcoat_roughness, m.clearcoat_normal_scale,
        m.sheen_color, m.sheen_roughness, m.transmission, m.thickness, m.attenuation_color, m.attenuation_distance);
    for (const Texture* t : m.textures())
        add(reinterpret_cast<std::uintptr_t>(t->image.get()), t->wrap_u, t->wrap_v, t->nearest, t->uses_second_uvs,
            t->scale, t->rotation_radians, t->offset, t->minify);
    return key + m.shader.string();
}

}  // namespace

Shading shading_of(const Material& m) {
    if (m.unlit) return Shading::plain;
    if (m.transmission > 0) return Shading::glass;
    const bool has_own_specular = m.ior != 1.5F || m.specular != 1 || length(m.specular_color - 1.0F) > 0 ||
                                  m.specular_texture.image || m.specular_color_texture.image;
    return has_own_specular || m.clearcoat > 0 || length(m.sheen_color) > 0 ? Shading::lobes : Shading::plain;
}

std::shared_ptr<MaterialTable::KnownImage> MaterialTable::intern(const std::shared_ptr<const Image>& image) {
    if (auto known = images_by_address_.find(image.get())) return known;
    if (!assets::is_whole(*image))
        throw Error(Blame::input, "use a material",
                    "a texture is empty, too large, or has pixels that do not match its size",
                    "Give it width times height pixels, and at most 16,384 a side.");
    const std::size_t hash =
        std::hash<std::string_view>{}(bytes_of(*image)) + static_cast<std::size_t>(image->size.width);
    const auto first = images_by_hash_.get(hash, image);
    const bool is_equal = *first == image || ((*first)->size == image->size && bytes_of(**first) == bytes_of(*image));
    const std::shared_ptr<const Image>& kept = is_equal ? *first : image;
    return images_by_address_.get(kept.get(), KnownImage{kept, first});
}

std::shared_ptr<const void> MaterialTable::keep_apart(const std::shared_ptr<const Image>& image) {
    return images_by_address_.get(image.get(), KnownImage{image, nullptr});
}

std::vector<MaterialRef> MaterialTable::add(std::span<const Material> materials) {
    std::map<const Image*, std::shared_ptr<KnownImage>> seen;
    std::vector<MaterialRef> added;
    std::vector<SceneMaterial*> fresh;
    for (Material material : materials) {
        std::vector<std::shared_ptr<const void>> images;
        for (Texture* texture : material.textures()) {
            if (!texture->image) continue;
            std::shared_ptr<KnownImage>& known = seen[texture->image.get()];
            if (!known) known = intern(texture->image);
            texture->image = known->image;
            images.push_back(known);
        }
        const std::string key = key_of(material);
        std::shared_ptr<SceneMaterial> shared = materials_.find(key);
        if (!shared) {
            shared = materials_.get(key, SceneMaterial{std::move(material), rows_.allocate(1), std::move(images)});
            fresh.push_back(shared.get());
        }
        added.push_back(std::move(shared));
    }
    if (upload && !fresh.empty()) upload(fresh);
    return added;
}

}  // namespace heddle::scene

#include "render/materials.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace heddle::render {
namespace {

struct ShaderMap {
    float4 u{}, v{};
    int location = -1;
    unsigned flags = 0;
    float2 share{};
};

struct ShaderMaterial {
    float4 base_color;
    float3 emissive;
    float metallic;
    float roughness, normal_scale, occlusion_strength, alpha_cutoff;
    int shader = -1;
    unsigned has_lobes = 0;
    float ior = 0, transmission = 0;
    float4 f0_and_specular{}, sheen{}, absorption_and_thickness{}, clearcoat{};
    std::array<ShaderMap, Material::texture_count> maps = {};
};
static_assert(sizeof(ShaderMap) == 48 && offsetof(ShaderMaterial, maps) == 128 && sizeof(ShaderMaterial) == 800);

void add_lobes(ShaderMaterial& row, const Material& m) {
    const auto unit = [](float value) { return clamp(value, 0.0F, 1.0F); };
    const auto absorption = [&](float left) {
        return -std::log(clamp(left, 1e-6F, 1.0F)) / std::max(m.attenuation_distance, 1e-20F);
    };
    row.has_lobes = 1;
    row.ior = m.ior == 0 ? 1e9F : clamp(m.ior, 1.0F, 1e9F);
    row.transmission = unit(m.transmission);
    row.f0_and_specular =
        with_w(upper(m.specular_color, Color{}) * std::pow((row.ior - 1) / (row.ior + 1), 2.0F), unit(m.specular));
    row.sheen = {unit(m.sheen_color.x), unit(m.sheen_color.y), unit(m.sheen_color.z), unit(m.sheen_roughness)};
    row.absorption_and_thickness = {absorption(m.attenuation_color.x), absorption(m.attenuation_color.y),
                                    absorption(m.attenuation_color.z), std::max(m.thickness, 0.0F)};
    row.clearcoat = {unit(m.clearcoat), unit(m.clearcoat_roughness), m.clearcoat_normal_scale, 0};
}

Textures::Use use_of(const Material& material, const Texture* texture) {
    return {texture->image, texture == &material.base_color_texture || texture == &material.emissive_texture ||
                                texture == &material.specular_color_texture ||
                                texture == &material.sheen_color_texture};
}

ShaderMap to_shader(const Texture& t, const Textures::Place& place) {
    const float c = std::cos(t.rotation_radians), s = std::sin(t.rotation_radians);
    const float2 size{static_cast<float>(place.size.width), static_cast<float>(place.size.height)};
    return {{c * t.scale.x, s * t.scale.y, t.offset.x, size.x},
            {-s * t.scale.x, c * t.scale.y, t.offset.y, size.y},
            place.array_and_layer,
            static_cast<unsigned>(t.wrap_u) | static_cast<unsigned>(t.wrap_v) << 2U | (t.nearest ? 16U : 0U) |
                (t.uses_second_uvs ? 32U : 0U) | static_cast<unsigned>(t.minify) << 6U,
            size / static_cast<float>(place.side)};
}

bool is_plain(const ShaderMap& map) {
    return map.flags == 0 && map.share.x * map.share.y == 1 &&
           length(xyz(map.u) - float3{1, 0, 0}) + length(xyz(map.v) - float3{0, 1, 0}) == 0;
}

std::string defines_for(std::size_t array_count, const std::array<unsigned, Material::texture_count>& arrays_by_map,
                        bool are_plain) {
    std::string defines = fmt::format("#define TEXTURE_ARRAY_COUNT {}\n{}", std::max<std::size_t>(array_count, 1),
                                      are_plain ? "" : "#define HAS_SAMPLERS\n");
    defines += "#define FOR_EACH_ARRAY(f)";
    for (std::size_t i = 0; i < array_count; ++i) defines += fmt::format(" f({})", i);
    defines += '\n';
    for (std::size_t i = 0; i < arrays_by_map.size(); ++i)
        defines += fmt::format("#define ARRAYS_OF_MAP_{} {}\n", i, arrays_by_map[i]);
    return defines;
}

}  // namespace

Materials::Materials(gl::PassContext& context)
    : textures(context.gl, context.log), context_(context), defines_(defines_for(0, {}, true)) {}

int Materials::add_shader(const os::Path& given) {
    std::vector<os::Path> files = shader_files_;
    const os::Path file = std::filesystem::absolute(given).lexically_normal();
    const auto index = std::ranges::find(files, file) - files.begin();
    if (index == std::ssize(files)) {
        files.push_back(file);
        context_.shaders.require_builds("resolve.glsl", defines_for(0, {}, true), files);
    }
    shader_files_ = std::move(files);
    return static_cast<int>(index);
}

void Materials::reserve(std::size_t rows) {
    if (rows <= capacity_) return;
    const std::size_t capacity = std::max({rows, 2 * capacity_, std::size_t{64}});
    gl::Object larger = gl::make_buffer(context_.gl, "materials", capacity * sizeof(ShaderMaterial));
    if (table_) {
        context_.gl.CopyNamedBufferSubData(table_.get(), larger.get(), 0, 0,
                                           static_cast<GLsizeiptr>(capacity_ * sizeof(ShaderMaterial)));
        context_.gl.Finish();  // As in make_buffer.
    }
    table_ = std::move(larger);
    capacity_ = capacity;
}

void Materials::add(std::span<scene::SceneMaterial* const> materials) {
    std::vector<Textures::Use> uses;
    for (const scene::SceneMaterial* each : materials) {
        if (!each->material.shader.empty()) add_shader(each->material.shader);
        for (const Texture* texture : each->material.textures()) {
            if (texture->image) uses.push_back(use_of(each->material, texture));
        }
        reserve(each->row.first() + 1);
    }
    const std::map<Textures::Use, Textures::Location> locations = textures.add(uses);

    for (scene::SceneMaterial* each : materials) {
        const Material& m = each->material;
        const float cutoff = m.alpha == Alpha::mask ? std::max(m.alpha_cutoff, 0.0F) : m.alpha == Alpha::blend ? -1 : 0;
        ShaderMaterial row{m.base_color,
                           m.emissive,
                           clamp(m.metallic, 0.0F, 1.0F),
                           clamp(m.roughness, 0.0F, 1.0F),
                           m.normal_scale,
                           m.occlusion_strength,
                           cutoff};
        if (scene::shading_of(m) != scene::Shading::plain) add_lobes(row, m);
        if (!m.shader.empty()) row.shader = add_shader(m.shader);
        const auto held = std::make_shared<std::array<Textures::Location, Material::texture_count>>();
        for (std::size_t i = 0; i < held->size(); ++i) {
            const Texture* texture = m.textures()[i];
            if (!texture->image) continue;
            (*held)[i] = locations.at(use_of(m, texture));
            row.maps[i] = to_shader(*texture, *(*held)[i]);
            arrays_by_map_[i] |= 1U << (row.maps[i].location >> 16);
            are_plain_ = are_plain_ && is_plain(row.maps[i]);
        }
        context_.gl.NamedBufferSubData(table_.get(), static_cast<GLintptr>(each->row.first() * sizeof(row)),
                                       sizeof(row), &row);
        each->upload = held;
    }
    defines_ = defines_for(textures.array_count(), arrays_by_map_, are_plain_);
}

void Materials::bind() const {
    context_.bind_storage(gl::slot::materials_block, table_.get());
    textures.bind();
}

}  // namespace heddle::render

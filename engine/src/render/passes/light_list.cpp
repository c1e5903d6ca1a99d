#include "render/passes/light_list.h"

#include <cmath>

#include "render/transforms.h"

namespace heddle::render {
namespace {

/// The columns, rows and slices of light_clusters.glsl, and the size of the shaders' work groups.
constexpr std::size_t slab_count = 64 + 64 + 128, group_size = 64;

struct alignas(16) ShaderLight {
    float3 from_eye;
    float inverse_range;
    float3 intensity;
    float cone_scale;
    float3 direction;
    float cone_offset;
    int anchor, first_layer;
    float shadow_slope, shadow_near;
};
static_assert(sizeof(ShaderLight) == 64);

ShaderLight to_shader(const scene::FrameLight& each, float3 eye, float white) {
    const Light& light = each.light;
    const float3 direction = normalize(light.direction);
    ShaderLight result{-direction,
                       0,
                       light.intensity / white,
                       0,
                       {},
                       1,
                       each.anchor != nullptr ? static_cast<int>(each.anchor->index()) : -1,
                       each.first_layer,
                       each.has_cube ? -each.shadow_slope : each.shadow_slope,
                       std::max(light.shadow_near, 1e-12F)};
    if (light.kind == Light::Kind::directional) return result;
    result.from_eye = each.anchor != nullptr ? light.position : light.position - eye;
    result.inverse_range = light.range > 0 ? 1 / light.range : 0;
    result.direction = direction;
    if (light.kind == Light::Kind::spot) {
        result.cone_scale = 1 / std::max(std::cos(light.inner_radians) - std::cos(light.outer_radians), 1e-3F);
        result.cone_offset = -std::cos(light.outer_radians) * result.cone_scale;
    }
    return result;
}

}  // namespace

void LightList::upload(std::span<const scene::FrameLight> lights, float3 eye, float white) {
    count_ = lights.size();
    if (count_ > capacity_ || capacity_ == 0) {
        const std::size_t capacity = std::bit_ceil(std::max<std::size_t>(count_, 32));
        context_.lights = gl::make_buffer(gl_, "lights", capacity * sizeof(ShaderLight));
        masks_ = gl::make_buffer(gl_, "the lights of each cluster", slab_count * capacity / 8);
        capacity_ = capacity;
    }
    if (lights.empty()) return;
    std::vector<ShaderLight> rows(count_);
    std::ranges::transform(lights, rows.begin(),
                           [&](const scene::FrameLight& each) { return to_shader(each, eye, white); });
    gl_.NamedBufferSubData(context_.lights.get(), 0, static_cast<GLsizeiptr>(count_ * sizeof(ShaderLight)),
                           rows.data());

    const auto attached =
        std::ranges::find_if(lights, [](const scene::FrameLight& each) { return each.anchor != nullptr; });
    if (attached == lights.end()) return;
    context_.use("attach_lights.glsl", defines_for(attached->anchor->pool()));
    bind_transforms(context_, attached->anchor->pool());
    bind();
    gl_.DispatchCompute(static_cast<GLuint>((count_ + group_size - 1) / group_size), 1, 1);
    gl_.MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
}

void LightList::cull() {
    context_.use("cull_lights.glsl");
    bind();
    gl_.DispatchCompute(slab_count / group_size, static_cast<GLuint>((count_ + 31) / 32), 1);
    gl_.MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
}

void LightList::bind() const {
    context_.bind_storage(gl::slot::lights_block, context_.lights.get());
    context_.bind_storage(gl::slot::light_masks_block, masks_.get());
}

}  // namespace heddle::render

#include "staging.h"

#include <algorithm>
#include <cmath>

namespace cli {
namespace {

using namespace heddle;

float radius_of(const Bounds& bounds) {
    const float radius = length(bounds.high - bounds.low) / 2;
    return radius > 1e-12F ? radius : 1;
}

template <class T>
Transform place_of(const Attached<T>& attached, const Playback& playback) {
    return attached.path ? attached.path(playback.clip, playback.time) : attached.rest;
}

}  // namespace

float exposure_for(const Model& model) {
    const Bounds& bounds = model.core_bounds;
    float brightest = 0;
    for (const Attached<Light>& light : model.lights) {
        const float distance = clamp(length(position_of(light.rest) - (bounds.low + bounds.high) / 2.0F),
                                     std::min(radius_of(bounds) / 2, 3.0F), 10.0F);
        brightest = std::max(brightest, length(light.value.intensity) /
                                            (light.value.kind == Light::Kind::directional ? 1 : distance * distance));
    }
    return clamp(4 / std::max(brightest, 4.0F), 1e-5F, 1.0F);
}

Bounds arrange_in_grid(const Instances& copies, const Bounds& one) {
    const float3 size = one.high - one.low;
    const float min_side = std::max({size.x, size.y, size.z}) * 0.5F;
    const float2 pitch = float2{std::max(size.x, min_side), std::max(size.z, min_side)} * 1.2F;
    const auto columns = static_cast<std::size_t>(
        std::ceil(std::sqrt(static_cast<float>(copies.count()) * (min_side > 0 ? pitch.y / pitch.x : 1))));
    std::vector<Transform> transforms;
    Bounds all = one;
    for (std::size_t i = 0; i < copies.count(); ++i) {
        const std::size_t row = i / columns, column = i % columns;
        const float3 place{static_cast<float>(column) * pitch.x, 0, -static_cast<float>(row) * pitch.y};
        transforms.push_back(make_transform(place));
        all = {lower(all.low, one.low + place), upper(all.high, one.high + place)};
    }
    copies.transforms().write(transforms);
    return all;
}

void frame_in_view(Engine& engine, const Bounds& bounds, bool is_crowd) {
    Camera& camera = engine.camera() = {.control = engine.camera().control};
    const float3 size = bounds.high - bounds.low;
    // Something flat is seen more nearly face on.
    const bool is_wall = size.z < 0.2F * std::min(size.x, size.y), is_floor = size.y < 0.1F * std::min(size.x, size.z);
    const float height = is_crowd || is_floor ? 0.7F : is_wall ? 0.12F : 0.3F;
    const float3 back = normalize(float3{is_wall ? 0.15F : 0.55F, height, 1});
    const float radius = radius_of(bounds), narrowness = std::max(1.0F, static_cast<float>(engine.size().height) /
                                                                            static_cast<float>(engine.size().width));
    camera.target = (bounds.low + bounds.high) / 2.0F;
    camera.eye =
        camera.target + back * (radius / std::sin(camera.fov_radians / 2) * narrowness * (is_crowd ? 0.62F : 1.0F));
    camera.near_distance = radius / 1000;
}

Camera camera_of(const Attached<Camera>& attached, const Playback& playback, const Bounds& bounds) {
    const Transform place = place_of(attached, playback);
    Camera camera = attached.value;
    camera.eye = position_of(place);
    camera.target =
        camera.eye + normalize(transform_direction(place, {0, 0, -1})) *
                         std::max(length((bounds.low + bounds.high) / 2.0F - camera.eye), radius_of(bounds) / 10);
    camera.up = transform_direction(place, {0, 1, 0});
    return camera;
}

void apply_environment(Lighting& lighting, const std::shared_ptr<const Environment>& environment) {
    if (!environment) return;
    lighting.environment = environment;
    lighting.towards_sun = environment->towards_sun;
    lighting.sun = environment->sun * lighting.white;
}

Lighting lighting_for(const Model& model, const Playback& playback, const Bounds& bounds, float3 eye,
                      const std::shared_ptr<const Environment>& environment) {
    Lighting lighting{.towards_sun = {-0.35F, 0.75F, 0.6F},
                      .sun = {2.5F, 2.35F, 2.1F},
                      .zenith = {0.26F, 0.36F, 0.6F},
                      .ground = {0.3F, 0.29F, 0.27F}};
    if (!model.lights.empty())
        lighting = {.sun = {},
                    .zenith = lighting.zenith * 0.2F,
                    .horizon = lighting.horizon * 0.2F,
                    .ground = lighting.ground * 0.2F};
    lighting.white = 1 / exposure_for(model);
    apply_environment(lighting, environment);
    for (const Attached<Light>& attached : model.lights) {
        Light light = attached.value;
        light.position = position_of(place_of(attached, playback));
        light.direction = transform_direction(place_of(attached, playback), light.direction);
        if (light.kind == Light::Kind::directional && length(lighting.sun) == 0) {
            lighting.towards_sun = -light.direction;
            lighting.sun = light.intensity;
        } else {
            lighting.lights.push_back(light);
        }
    }
    // The shadow distance is quantised, so that shadows do not shimmer as the camera moves.
    const float reach =
        (length((bounds.low + bounds.high) / 2.0F - eye) + 1.6F * radius_of(bounds)) / radius_of(bounds);
    lighting.shadow_distance = radius_of(bounds) * std::pow(1.5F, std::ceil(std::log(reach) / std::log(1.5F)));
    lighting.occlusion_distance = radius_of(model.core_bounds) / 5;
    lighting.shadow_floor = bounds.low.y;
    return lighting;
}

}  // namespace cli

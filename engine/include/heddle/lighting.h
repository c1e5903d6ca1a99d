// Plain data, in metres and linear light. The engine reads its own Lighting in `step`: change that on its thread.
#pragma once

#include <heddle/export.h>
#include <heddle/options.h>
#include <heddle/vector_types.h>

#include <memory>

namespace heddle {

/// A punctual light, as in glTF.
struct Light {
    enum class Kind { point, spot, directional };

    float3 position = {0, 0, 0};
    Color intensity = {0, 0, 0};  ///< At one metre, or everywhere for a directional light.
    Kind kind = Kind::point;
    float3 direction = {0, -1, 0};  ///< The direction in which it shines.
    float inner_radians = 0;        ///< A spot light fades between these two angles from its axis.
    float outer_radians = 0.7854F;
    float range = 0;  ///< If above zero, the distance at which it has faded to nothing. Lights are culled by it, so
                      ///< give one if there are many.
    bool casts_shadow =
        true;  ///< Only point and spot lights can, and only the `picture.shadowed_lights` that matter most do.
    float shadow_near = 0.05F;  ///< What is nearer to it than this, such as its own bulb, casts no shadow.
};

namespace detail {
struct LightState;
}

/// From `Engine::add_light`. Unlike one in `Lighting::lights`, it can be removed by itself, and attached to an object.
struct HEDDLE_API SceneLight {
    /// A change shows from the next frame. Throws once the light has been removed.
    [[nodiscard]] Light& light() const;
    /// If so, its position and direction are in the coordinates of what carries it.
    [[nodiscard]] bool is_attached() const;

    std::weak_ptr<detail::LightState> state;
};

/// An equirectangular panorama for image-based lighting (IBL). Its top row is straight up, and its middle faces +x.
struct Environment {
    Size size;
    std::vector<Color> pixels;  ///< Linear.
    /// Loading moves any sun out of the pixels into these, so that it can cast shadows. Copy them to Lighting.
    float3 towards_sun = {0, 1, 0};
    Color sun = {0, 0, 0};
};

/// Loads a Radiance .hdr file of up to 16,384 pixels a side.
HEDDLE_API std::shared_ptr<const Environment> load_environment(const std::filesystem::path& path);

/// The scene's lighting: the sun, other lights, fog, and a sky that is both background and ambient light.
struct Lighting {
    static constexpr std::size_t max_lights = 16384;

    float3 towards_sun = {0.5F, 0.7F, 0.6F};
    Color sun = {2.8F, 2.6F, 2.3F};
    Color zenith = {0.16F, 0.28F, 0.55F};
    Color horizon = {0.55F, 0.62F, 0.7F};
    Color ground = {0.2F, 0.19F, 0.18F};
    float fog_per_metre = 0;
    std::vector<Light> lights = {};          ///< With more than the limit, `step` throws.
    float shadow_distance = 60;              ///< How far from the camera the sun casts shadows. Less is sharper.
    std::optional<float> shadow_floor = {};  ///< The height of an invisible floor that catches shadows.
    /// If set, it replaces the three colours of the sky, except in fog. It must not change.
    std::shared_ptr<const Environment> environment = {};
    /// How bright a colour of 1 is in the lights' units, for colours that have no unit: the sky, fog, points, and
    /// emissive or unlit materials. With lights in candela and lux, set it and `render.exposure` to reciprocals.
    float white = 1;
    float occlusion_distance = 1;  ///< How far ambient occlusion looks for what hides the sky from a surface.
};

}  // namespace heddle

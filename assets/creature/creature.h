// The loom deer: a stag with a woven coat and antlers of light. It faces +z, stands on y = 0, and is in metres.
#pragma once

#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>

#include <array>
#include <string>
#include <vector>

namespace creature {

using glm::quat, glm::vec2, glm::vec3, glm::vec4;

inline constexpr float tau = 6.2831853F;

/// At rest no joint is rotated, so a position in the model's coordinates describes it.
struct Joint {
    std::string name;
    std::size_t parent;  ///< The root's is itself.
    vec3 position;
};

/// Upper leg, lower leg, cannon and hoof are consecutive joints.
struct Leg {
    std::size_t first;
    bool is_front;
    float side;
};

struct Skeleton {
    Skeleton();
    [[nodiscard]] std::size_t find(const std::string& name) const;

    std::vector<Joint> joints;
    std::vector<Leg> legs;
};

struct Surface {
    std::vector<vec3> positions, normals;
    std::vector<vec2> uvs;
    std::vector<std::array<unsigned char, 4>> joints;
    std::vector<vec4> weights;
    std::vector<unsigned short> indices;
};

struct Body {
    Surface coat;
    Surface glow;  ///< Antlers and eyes.
};

/// The texture's rows, from 0 to 1, that each part of the coat uses. Along a row it goes once round the part, from
/// the back to the belly and up again.
inline constexpr vec2 trunk_rows{0.01F, 0.62F}, leg_rows{0.65F, 0.85F}, tail_rows{0.87F, 0.93F}, ear_rows{0.95F, 0.99F};
inline constexpr int texture_side = 512;

struct Clip {
    std::string name;
    std::vector<float> times;
    std::vector<vec3> root_positions;
    std::vector<std::vector<quat>> rotations;  ///< By joint, then key.
};

Body make_body(const Skeleton& skeleton);
/// RGB, top row first.
std::vector<unsigned char> make_coat_texture();
std::vector<Clip> make_clips(const Skeleton& skeleton);
std::string encode_glb(const Skeleton& skeleton, const Body& body, const std::vector<unsigned char>& texture,
                       const std::vector<Clip>& clips);

}  // namespace creature

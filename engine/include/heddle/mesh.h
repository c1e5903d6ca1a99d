// Geometry and materials as plain data. Units are metres, y is up, and front faces wind anticlockwise. Any
// thread may make these. `Engine::make_model` copies them.
#pragma once

#include <heddle/export.h>
#include <heddle/image.h>
#include <heddle/transform.h>

#include <array>
#include <memory>
#include <string>

namespace heddle {

/// The kind of primitive. Each value is the number of vertices in one primitive.
enum class Topology : unsigned { points = 1, lines = 2, triangles = 3 };

/// An indexed mesh. Each vertex attribute after `positions` is either empty or has an entry for every position.
struct Mesh {
    std::vector<float3> positions;
    std::vector<float3> normals = {};    ///< Without them, faces are flat, and points and lines are unlit.
    std::vector<float4> tangents = {};   ///< w is the bitangent's sign. Without them, they are derived from the uvs.
    std::vector<float2> uvs = {};        ///< (0, 0) is an image's top left.
    std::vector<float4> colors = {};     ///< Linear, 0 to 1; they multiply the material's.
    std::vector<unsigned> indices = {};  ///< Without them, the positions are taken in order.
    std::vector<float2> second_uvs = {};
    Topology topology = Topology::triangles;
};

struct Texture {
    enum class Wrap : unsigned { repeat, clamp, mirror };
    enum class Minify : unsigned { mipmaps, linear, nearest };

    std::shared_ptr<const Image> image = {};  ///< Null for none.
    Wrap wrap_u = Wrap::repeat, wrap_v = Wrap::repeat;
    bool nearest = false;  ///< Nearest-neighbour magnification, which shows texels as squares.
    bool uses_second_uvs = false;
    /// The texture transform: coordinates are scaled, then rotated anticlockwise, then offset.
    float2 scale = {1, 1};
    float rotation_radians = 0;
    float2 offset = {0, 0};
    Minify minify = Minify::mipmaps;  ///< The filter where texels are smaller than pixels. The last two use no mipmaps.
};

/// Loads an image, as `load_image` does, for a material.
inline Texture load_texture(const std::filesystem::path& path) {
    return {std::make_shared<const Image>(load_image(path))};
}

enum class Alpha {
    opaque,
    mask,   ///< Alpha test: holes where alpha is below the cutoff.
    blend,  ///< Order-independent transparency (OIT): fragments are sorted in each pixel.
};

/// glTF's metallic-roughness PBR material. Colours are linear, and each texture multiplies its factor.
struct Material {
    float4 base_color = {1, 1, 1, 1};
    float metallic = 0;
    float roughness = 0.7F;
    Color emissive = {0, 0, 0};
    Texture base_color_texture = {};  ///< sRGB, like the next. The other three are linear.
    Texture emissive_texture = {};
    Texture metallic_roughness_texture = {};  ///< Roughness in green, and metallic in blue.
    Texture normal_texture = {};              ///< Green is up the image.
    Texture occlusion_texture = {};           ///< In red.
    float normal_scale = 1;
    float occlusion_strength = 1;
    Alpha alpha = Alpha::opaque;
    float alpha_cutoff = 0.5F;
    bool double_sided = false;
    bool unlit = false;  ///< Shows the base colour as it is.
    bool casts_shadow = true;
    /// A custom surface shader in GLSL, which is reloaded on edits. See docs/api.md.
    std::filesystem::path shader = {};

    [[nodiscard]] std::array<const Texture*, 5> textures() const {
        return {&base_color_texture, &emissive_texture, &metallic_roughness_texture, &normal_texture,
                &occlusion_texture};
    }
    [[nodiscard]] std::array<Texture*, 5> textures() {
        return {&base_color_texture, &emissive_texture, &metallic_roughness_texture, &normal_texture,
                &occlusion_texture};
    }
};

struct Part {
    Mesh mesh;
    Material material = {};
    Transform transform = identity_transform();
    std::string name = {};  ///< Of its node. `Engine::make_model` gives its material that name too.
};

/// An axis-aligned bounding box (AABB).
struct Bounds {
    float3 low, high;
};

/// A position in double precision, for models that lie too far from zero for floats.
using Origin = std::array<double, 3>;

/// Writes positions, with `origin` added, and faces, with enough digits to restore every float.
HEDDLE_API void save_obj(const Mesh& mesh, const std::filesystem::path& path, const Origin& origin = {});

}  // namespace heddle

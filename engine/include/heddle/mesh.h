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

    // The rest are those of glTF's KHR_materials extensions. A material that leaves them alone costs nothing more.

    float ior =
        1.5F;  ///< The index of refraction, which also sets how much a non-metal reflects. 0 stands for infinity.
    float specular = 1;  ///< This and the next multiply that reflection.
    Color specular_color = {1, 1, 1};
    float clearcoat = 0;  ///< A coat of varnish over the rest.
    float clearcoat_roughness = 0;
    float clearcoat_normal_scale = 1;
    Color sheen_color = {0, 0, 0};  ///< The soft rim of cloth.
    float sheen_roughness = 0;
    float transmission = 0;  ///< Glass: the share of the base colour that is seen through, and not lit.
    float thickness = 0;     ///< Of glass, in the mesh's units. At 0 it is a thin sheet, which does not refract.
    Color attenuation_color = {1, 1, 1};  ///< What white becomes after `attenuation_distance` metres of the glass.
    float attenuation_distance = 1;
    Texture specular_texture = {};             ///< In alpha.
    Texture specular_color_texture = {};       ///< sRGB, like `sheen_color_texture`.
    Texture clearcoat_texture = {};            ///< In red.
    Texture clearcoat_roughness_texture = {};  ///< In green.
    Texture clearcoat_normal_texture = {};
    Texture sheen_color_texture = {};
    Texture sheen_roughness_texture = {};  ///< In alpha.
    Texture transmission_texture = {};     ///< In red.
    Texture thickness_texture = {};        ///< In green.

    static constexpr std::size_t texture_count = 14;
    [[nodiscard]] std::array<const Texture*, texture_count> textures() const {
        return textures_of<const Texture>(*this);
    }
    [[nodiscard]] std::array<Texture*, texture_count> textures() { return textures_of<Texture>(*this); }

private:
    template <class T, class Self>
    static std::array<T*, texture_count> textures_of(Self& m) {
        return {&m.base_color_texture,       &m.emissive_texture,    &m.metallic_roughness_texture,
                &m.normal_texture,           &m.occlusion_texture,   &m.specular_texture,
                &m.specular_color_texture,   &m.clearcoat_texture,   &m.clearcoat_roughness_texture,
                &m.clearcoat_normal_texture, &m.sheen_color_texture, &m.sheen_roughness_texture,
                &m.transmission_texture,     &m.thickness_texture};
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

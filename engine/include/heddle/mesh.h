// Geometry and materials as plain data. Units are metres, y is up, and front faces wind anticlockwise.
#pragma once

#include <heddle/export.h>
#include <heddle/image.h>
#include <heddle/transform.h>

#include <memory>

namespace heddle {

/// Triangles. Each array after `positions` is empty or has an entry for every position.
struct Mesh {
    std::vector<float3> positions;
    std::vector<float3> normals = {};    ///< Without them, faces are flat.
    std::vector<float4> tangents = {};   ///< w is the bitangent's sign.
    std::vector<float2> uvs = {};        ///< (0, 0) is an image's top left.
    std::vector<float4> colors = {};     ///< Linear, 0 to 1; they multiply the material's.
    std::vector<unsigned> indices = {};  ///< Three a triangle. Without them, each three positions make one.
};

/// glTF's metallic-roughness model. Colours are linear.
struct Material {
    float4 base_color = {1, 1, 1, 1};
    float metallic = 0;
    float roughness = 0.7F;
    Color emissive = {0, 0, 0};
    std::shared_ptr<const Image> base_color_texture = {};
    std::shared_ptr<const Image> emissive_texture = {};
    bool double_sided = false;
};

struct Part {
    Mesh mesh;
    Material material = {};
    Transform transform = identity_transform();
};

struct Bounds {
    float3 low, high;
};

/// Writes positions and faces, with enough digits to restore every float.
HEDDLE_API void save_obj(const Mesh& mesh, const std::filesystem::path& path);

}  // namespace heddle

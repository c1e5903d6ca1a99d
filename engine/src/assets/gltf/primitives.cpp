#include <fmt/core.h>

#include <numeric>

#include "assets/gltf/accessors.h"
#include "assets/gltf/parts.h"

namespace heddle::assets::gltf {
namespace {

std::vector<unsigned> to_triangles(std::vector<unsigned> corners, int mode) {
    if (mode == TINYGLTF_MODE_TRIANGLES) return corners;
    std::vector<unsigned> triangles;
    for (std::size_t i = 0; i + 2 < corners.size(); ++i) {
        if (mode == TINYGLTF_MODE_TRIANGLE_FAN)
            triangles.insert(triangles.end(), {corners[i + 1], corners[i + 2], corners[0]});
        else
            triangles.insert(triangles.end(), {corners[i], corners[i + 1 + i % 2], corners[i + 2 - i % 2]});
    }
    return triangles;
}

void read_influences(const tinygltf::Model& model, int joints_accessor, int weights_accessor, Primitive& primitive) {
    std::vector<unsigned> joints = read_integers(model, joints_accessor, 4);
    std::vector<float> weights = read_floats(model, weights_accessor, 4);
    const std::size_t count = primitive.mesh.positions.size();
    if (joints.size() != 4 * count || weights.size() != 4 * count) {
        throw Invalid(fmt::format("a mesh has {} positions, but joints for {} and weights for {}", count,
                                  joints.size() / 4, weights.size() / 4));
    }
    for (std::size_t v = 0; v < 4 * count; v += 4) {
        // Exporters leave any joint in an unused slot. Each takes the strongest one's, which is safe to read.
        const auto strongest =
            static_cast<std::size_t>(std::max_element(&weights[v], &weights[v] + 4) - weights.data());
        if (weights[strongest] <= 0) weights[strongest] = 1;
        const auto joint = [&](std::size_t i) {
            return static_cast<unsigned short>(std::min(joints[weights[i] > 0 ? i : strongest], 65535U));
        };
        const auto weight = [&](std::size_t i) { return std::max(weights[i], 0.0F) / weights[strongest]; };
        const float4 relative{weight(v), weight(v + 1), weight(v + 2), weight(v + 3)};
        primitive.joints.push_back({joint(v), joint(v + 1), joint(v + 2), joint(v + 3)});
        primitive.weights.push_back(relative / dot(relative, float4{1, 1, 1, 1}));
    }
}

}  // namespace

std::optional<Primitive> read_primitive(const tinygltf::Model& model, const tinygltf::Primitive& source,
                                        const std::vector<Material>& materials, std::vector<std::string>& warnings) {
    const auto attribute = [&](const char* name) {
        const auto found = source.attributes.find(name);
        return found == source.attributes.end() ? -1 : found->second;
    };
    if (source.mode > TINYGLTF_MODE_TRIANGLE_FAN)
        throw Invalid(fmt::format("a primitive has the unknown mode {}", source.mode));
    if (source.mode < TINYGLTF_MODE_TRIANGLES || attribute("POSITION") < 0) {
        warnings.emplace_back("primitives that are not triangles are left out");
        return std::nullopt;
    }
    if (!source.targets.empty()) warnings.emplace_back("morph targets are ignored");
    if (attribute("JOINTS_1") >= 0) warnings.emplace_back("only the first four joints of a vertex move it");

    Primitive primitive{{read_vectors<float3>(model, attribute("POSITION"))},
                        source.material < 0 ? materials.back() : at(materials, source.material)};
    Mesh& mesh = primitive.mesh;
    if (const int a = attribute("NORMAL"); a >= 0) mesh.normals = read_vectors<float3>(model, a);
    if (const int a = attribute("TANGENT"); a >= 0) mesh.tangents = read_vectors<float4>(model, a);
    if (const int a = attribute("TEXCOORD_0"); a >= 0) mesh.uvs = read_vectors<float2>(model, a);
    if (const int a = attribute("COLOR_0"); a >= 0) mesh.colors = read_padded(model, a, 1);
    if (attribute("JOINTS_0") >= 0 && attribute("WEIGHTS_0") >= 0)
        read_influences(model, attribute("JOINTS_0"), attribute("WEIGHTS_0"), primitive);

    std::vector<unsigned> corners(mesh.positions.size());
    std::iota(corners.begin(), corners.end(), 0U);
    mesh.indices =
        to_triangles(source.indices < 0 ? std::move(corners) : read_integers(model, source.indices, 1), source.mode);
    if (mesh.indices.empty()) return std::nullopt;
    validate(mesh);
    return primitive;
}

}  // namespace heddle::assets::gltf

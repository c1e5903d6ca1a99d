// A model as a loader gives it: plain data in which every index is in range and every number is finite.
#pragma once

#include <heddle/mesh.h>

#include <optional>
#include <stdexcept>
#include <string>

#include "kernels/animate_args.h"

namespace heddle::assets {

/// Thrown by the parts of a loader with just the cause. The loader's entry adds the file's name.
struct Invalid : std::runtime_error {
    using std::runtime_error::runtime_error;
};

inline constexpr std::size_t max_vertices = 100'000'000;

struct Primitive {
    Mesh mesh;
    Material material;
    std::vector<ushort4> joints = {};  ///< Into the skin of each placement that has one.
    std::vector<float4> weights = {};  ///< They sum to 1.
};

struct Placement {
    unsigned primitive = 0;
    unsigned node = 0;
    int skin = -1;
};

struct Skin {
    std::vector<unsigned> nodes;
    std::vector<Transform> inverse_binds;
};

enum class Property : unsigned { translation, rotation, scale };

struct Channel {
    unsigned node = 0;
    Property property = Property::translation;
    kernels::Interpolation interpolation = kernels::Interpolation::linear;
    std::vector<float> times;
    std::vector<float4> values;
};

struct Clip {
    std::string name;
    float duration_seconds = 0;
    std::vector<Channel> channels;
};

struct ModelData {
    std::vector<Primitive> primitives;
    std::vector<Placement> placements;
    std::vector<kernels::Node> nodes;  ///< With no cycles.
    std::vector<Skin> skins;
    std::vector<Clip> clips;
    std::vector<std::string> warnings;
};

/// Throws Invalid unless the arrays agree in size, the indices are in range and the numbers are finite.
void validate(const Mesh& mesh);

/// Throws Invalid for a bad mesh, transform or texture.
ModelData from_parts(const std::vector<Part>& parts);

}  // namespace heddle::assets

// From a loaded model to the arrays that kernels and GL read.
#pragma once

#include <heddle/vertex.h>

#include <optional>

#include "assets/model_data.h"

namespace heddle::assets {

/// What a vertex has besides what skinning changes.
struct VertexDetail {
    float2 uv;
    ushort4 color;
};
static_assert(sizeof(VertexDetail) == 16);

struct BakedPart {
    Transform transform;
    unsigned first_index;
    unsigned index_count;
    unsigned base_vertex;
    Material material;
};

/// The arrays of AnimateArgs and SkinArgs.
struct Rig {
    std::vector<kernels::Node> nodes;
    std::vector<kernels::Joint> joints;
    std::vector<float> durations;
    std::vector<kernels::Track> tracks;
    std::vector<float> key_times;
    std::vector<float4> key_values;
    std::vector<ushort4> vertex_joints;
    std::vector<float4> vertex_weights;
};

struct BakedModel {
    std::vector<Vertex> vertices;
    std::vector<VertexDetail> details;
    std::vector<unsigned> indices;
    std::vector<BakedPart> parts;
    Bounds bounds{};  ///< At rest, like `sphere`.
    float4 sphere{};
    /// For a model with a skin or a clip. All its vertices are then skinned: a rigid part is bound wholly to its node.
    std::optional<Rig> rig;
};

/// Throws Invalid if the model has no triangles or is past a limit.
BakedModel bake(ModelData model);

}  // namespace heddle::assets

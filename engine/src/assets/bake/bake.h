// Asset baking: turns a loaded ModelData into the vertex, index, LOD, meshlet and skeleton arrays that the GPU reads.
#pragma once

#include <span>

#include "assets/model_data.h"
#include "kernels/animation/skin_args.h"
#include "kernels/raster/cluster.h"

namespace heddle::assets {

/// The second vertex stream: the attributes that skinning does not change.
struct VertexDetail {
    float2 uv, second_uv;
    ushort4 color;
};
static_assert(sizeof(VertexDetail) == 24);

/// A part's index range and meshlets for the LODs from `first_lod` up to that of its next shape.
struct Shape {
    unsigned first_index, index_count, base_vertex;
    unsigned first_lod = 0;
    unsigned first_cluster = 0, cluster_count = 0;  ///< Only opaque triangles have meshlets.
};

/// One primitive, instanced at a range of the model's `transforms`. Either all of those mirror it, or none does.
struct BakedPart {
    [[nodiscard]] const Shape& full() const { return shapes[0]; }

    std::vector<Shape> shapes;
    Topology topology;
    bool has_normals, has_tangents;
    float point_size;   ///< About the size that closes the gaps between its points, in the model's units.
    unsigned material;  ///< An index into the model's.
    unsigned first_transform = 0, transform_count = 0;
    bool mirrored = false;
    bool is_in_order = false;               ///< Its indices count up from zero.
    bool deforms = false;                   ///< It is drawn from the output of the `skin` kernel.
    Transform rest = identity_transform();  ///< If it deforms: roughly what its joints do to it at rest.
    float stretch = 1;                      ///< If it deforms: about the most that they ever scale it by.
    bool winds_either_way = false;          ///< A clip may mirror it, so its normals say which side is the front.
};

/// The skeleton, clips, skin weights and morph targets: the arrays of AnimateArgs and SkinArgs. The deformed vertices
/// come first among the model's.
struct Rig {
    std::vector<kernels::Node> nodes;
    std::vector<kernels::Joint> joints;
    std::vector<kernels::WeightGroup> weight_groups;
    std::vector<float> durations;
    std::vector<kernels::Track> tracks, weight_tracks;
    std::vector<float> key_times;
    std::vector<float4> key_values;
    std::vector<ushort4> vertex_joints, more_joints;
    std::vector<float4> vertex_weights, more_weights;
    std::vector<unsigned> first_delta;
    std::vector<kernels::Delta> deltas;
    bool is_stretched = false;
};

/// Locates a node for attachments: at a fixed offset from a node of the rig, or from the model if `rig_node` is -1.
struct NodeLink {
    std::string name;
    Transform offset;
    int rig_node;
    int parent = -1;
    bool is_in_rig = false;  ///< If so, it is `rig_node` itself.
    Transform local = {};    ///< Relative to its parent, at rest.
};

struct Lod {
    float error;  ///< In the model's units.
    /// Each LOD has its own deformed vertices, so that a distant character skins few. Static vertices are shared.
    unsigned first_deformed, deformed_count;
};

struct Clusters {
    std::vector<kernels::Cluster> clusters;
    std::vector<unsigned> vertices;
    std::vector<uchar4> triangles;
};

struct BakedModel {
    [[nodiscard]] std::span<unsigned> indices_of(const Shape& shape) {
        return std::span(indices).subspan(shape.first_index, shape.index_count);
    }
    Model description;  ///< The public description. Its `state` and `level_errors` are not set.
    std::vector<Vertex> vertices;
    std::vector<VertexDetail> details;
    std::vector<unsigned> indices;
    std::vector<Transform> transforms;
    std::vector<unsigned> transform_nodes;  ///< The node that each of those belongs to.
    std::vector<Material> materials;
    std::vector<BakedPart> parts;
    std::vector<Lod> lods;  ///< From full detail down.
    Clusters clusters;
    float4 sphere{};  ///< The bounding sphere of the rest pose.
    /// Set for a model with a skin, a clip or a morph target. An animated rigid part is skinned to one joint.
    std::optional<Rig> rig;
    std::vector<NodeLink> node_links;
    std::vector<std::size_t> node_order;  ///< Parents first.
};

/// The quick half of baking. GL can draw the result. Throws Invalid if there is nothing to show, or past a limit.
BakedModel bake_full_detail(ModelData model, Progress& progress);
/// The slow half.
void add_lods_and_clusters(BakedModel& model, Progress& progress);

inline BakedModel bake(ModelData model, Progress& progress) {
    BakedModel baked = bake_full_detail(std::move(model), progress);
    add_lods_and_clusters(baked, progress);
    return baked;
}

}  // namespace heddle::assets

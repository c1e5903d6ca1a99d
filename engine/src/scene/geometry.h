#pragma once

#include <map>

#include "assets/bake/bake.h"
#include "assets/triangle_bvh.h"
#include "core/range_allocator.h"
#include "core/shared_cache.h"
#include "interop/pool.h"

namespace heddle::scene {

/// An assets::Rig on the device.
struct DeviceRig {
    DeviceRig(interop::BufferManager& buffers, const assets::Rig& rig);

    interop::Pool<kernels::Node> nodes;
    interop::Pool<kernels::Joint> joints;
    interop::Pool<kernels::WeightGroup> weight_groups;
    interop::Pool<float> durations;
    interop::Pool<kernels::Track> tracks, weight_tracks;
    interop::Pool<float> key_times;
    interop::Pool<float4> key_values;
    interop::Pool<ushort4> vertex_joints, more_joints;
    interop::Pool<float4> vertex_weights, more_weights;
    interop::Pool<unsigned> first_delta;
    interop::Pool<kernels::Delta> deltas;
    bool is_stretched;
};

/// One model's ranges of the pools of Geometry, and its rig. Equal models share one.
struct ModelGeometry {
    core::RangeAllocator::Range vertices, indices, clusters, cluster_vertices, cluster_triangles;
    std::optional<DeviceRig> rig;
    std::map<unsigned, assets::TriangleBvh> bvhs;  ///< By a part's first index. Each is built when a query needs it.
};

/// The vertices, indices and meshlets (clusters) of every model, in shared buffers, so that one multi-draw indirect
/// call can reach them all. A range is reused once nothing holds it.
class Geometry : core::NonCopyable {
public:
    explicit Geometry(interop::BufferManager& buffers);

    /// On failure, nothing has been added.
    std::shared_ptr<ModelGeometry> add(const assets::BakedModel& baked);
    core::RangeAllocator::Range add_transforms(std::span<const Transform> values);
    /// Between frames: gives back the memory past what is still held.
    void trim();

    interop::Pool<Vertex> vertices;
    interop::Pool<assets::VertexDetail> details;
    interop::Pool<unsigned> indices;
    interop::Pool<Transform> transforms;  ///< Of parts, within their models.
    interop::Pool<kernels::Cluster> clusters;
    interop::Pool<unsigned> cluster_vertices;
    interop::Pool<uchar4> cluster_triangles;

private:
    interop::BufferManager& buffers_;
    core::RangeAllocator vertex_ranges_, index_ranges_, transform_ranges_, cluster_ranges_, cluster_vertex_ranges_,
        cluster_triangle_ranges_;
    core::SharedCache<std::vector<std::size_t>, ModelGeometry> by_content_;
};

}  // namespace heddle::scene

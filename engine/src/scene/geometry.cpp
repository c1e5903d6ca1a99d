#include "scene/geometry.h"

#include "assets/bake/digest.h"

namespace heddle::scene {

namespace {

/// A 64-bit hash of each array that goes to the device.
std::vector<std::size_t> hashes_of(const assets::BakedModel& baked) {
    std::vector<std::size_t> hashes;
    const auto add = [&](const auto&... arrays) { (hashes.push_back(assets::digest_of(arrays)), ...); };
    add(baked.vertices, baked.details, baked.indices, baked.clusters.clusters, baked.clusters.vertices,
        baked.clusters.triangles);
    if (!baked.rig) return hashes;

    const assets::Rig& rig = *baked.rig;
    std::vector<float4> rows;
    std::vector<long long> links;
    for (const kernels::Node& n : rig.nodes) {
        rows.insert(rows.end(), {n.rest.x, n.rest.y, n.rest.z, n.translation, n.rotation, n.scale});
        links.push_back(n.parent);
    }
    for (const kernels::Joint& j : rig.joints) {
        rows.insert(rows.end(), {j.inverse_bind.x, j.inverse_bind.y, j.inverse_bind.z, j.sphere});
        links.push_back(j.node);
    }
    add(rows, links, rig.weight_groups, rig.durations, rig.tracks, rig.weight_tracks, rig.key_times, rig.key_values,
        rig.vertex_joints, rig.more_joints, rig.vertex_weights, rig.more_weights, rig.first_delta, rig.deltas);
    return hashes;
}

template <class T>
core::RangeAllocator::Range store(interop::Pool<T>& pool, core::RangeAllocator& ranges,
                                  std::span<const std::type_identity_t<T>> values) {
    core::RangeAllocator::Range range = ranges.allocate(values.size());
    pool.grow_to(ranges.end());
    pool.write(range.first(), values);
    return range;
}

}  // namespace

DeviceRig::DeviceRig(interop::BufferManager& buffers, const assets::Rig& rig)
    : nodes(buffers, "nodes", rig.nodes),
      joints(buffers, "joints", rig.joints),
      weight_groups(buffers, "rest morph weights", rig.weight_groups),
      durations(buffers, "clip durations", rig.durations),
      tracks(buffers, "tracks", rig.tracks),
      weight_tracks(buffers, "morph tracks", rig.weight_tracks),
      key_times(buffers, "key times", rig.key_times),
      key_values(buffers, "key values", rig.key_values),
      vertex_joints(buffers, "vertex joints", rig.vertex_joints),
      more_joints(buffers, "more vertex joints", rig.more_joints),
      vertex_weights(buffers, "vertex weights", rig.vertex_weights),
      more_weights(buffers, "more vertex weights", rig.more_weights),
      first_delta(buffers, "morph ranges", rig.first_delta),
      deltas(buffers, "morph deltas", rig.deltas),
      is_stretched(rig.is_stretched) {}

Geometry::Geometry(interop::BufferManager& buffers)
    : vertices(buffers, "vertices", interop::Role::to_gl),
      details(buffers, "vertex details", interop::Role::graphics),
      indices(buffers, "indices", interop::Role::graphics),
      transforms(buffers, "part transforms", interop::Role::to_gl),
      clusters(buffers, "clusters", interop::Role::to_gl),
      cluster_vertices(buffers, "clusters' vertices", interop::Role::compute),
      cluster_triangles(buffers, "clusters' triangles", interop::Role::compute),
      buffers_(buffers) {
    for (interop::Storage* pool : {&vertices.storage(), &details.storage(), &indices.storage(), &transforms.storage(),
                                   &clusters.storage(), &cluster_vertices.storage(), &cluster_triangles.storage()})
        pool->owner = "models";
}

std::shared_ptr<ModelGeometry> Geometry::add(const assets::BakedModel& baked) {
    const std::vector<std::size_t> key = hashes_of(baked);
    if (std::shared_ptr<ModelGeometry> equal = by_content_.find(key)) return equal;

    ModelGeometry made;
    if (baked.rig) made.rig.emplace(buffers_, *baked.rig);
    made.vertices = store(vertices, vertex_ranges_, baked.vertices);
    details.grow_to(vertices.size());
    details.write(made.vertices.first(), baked.details);
    made.indices = store(indices, index_ranges_, baked.indices);
    made.cluster_vertices = store(cluster_vertices, cluster_vertex_ranges_, baked.clusters.vertices);
    made.cluster_triangles = store(cluster_triangles, cluster_triangle_ranges_, baked.clusters.triangles);
    std::vector<kernels::Cluster> placed = baked.clusters.clusters;
    for (kernels::Cluster& cluster : placed) {
        cluster.first_vertex += made.cluster_vertices.first();
        cluster.first_triangle += made.cluster_triangles.first();
        cluster.first_index += made.indices.first();
    }
    made.clusters = store(clusters, cluster_ranges_, placed);
    return by_content_.get(key, std::move(made));
}

core::RangeAllocator::Range Geometry::add_transforms(std::span<const Transform> values) {
    return store(transforms, transform_ranges_, values);
}

void Geometry::trim() {
    vertices.fit(vertex_ranges_.end());
    details.fit(vertex_ranges_.end());
    indices.fit(index_ranges_.end());
    transforms.fit(transform_ranges_.end());
    clusters.fit(cluster_ranges_.end());
    cluster_vertices.fit(cluster_vertex_ranges_.end());
    cluster_triangles.fit(cluster_triangle_ranges_.end());
}

}  // namespace heddle::scene

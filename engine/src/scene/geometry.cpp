#include "scene/geometry.h"

#include <cmath>

namespace heddle::scene {

namespace {

/// Whether the part can be splatted: a colour and a normal describe each point, and a splatted pixel holds no more.
bool is_plain_points(const assets::BakedPart& part) {
    const Material& material = part.material;
    const auto textures = material.textures();
    const bool is_matt =
        material.metallic == 0 && std::abs(material.roughness - 0.65F) < 0.1F && length(material.emissive) == 0;
    return part.topology == Topology::points && part.is_in_order && !part.deforms && material.alpha == Alpha::opaque &&
           (is_matt || material.unlit || !part.has_normals) &&
           std::ranges::none_of(textures, [](const Texture* texture) { return texture->image != nullptr; });
}

std::vector<uchar4> root_colors(const assets::BakedModel& baked, const assets::BakedPart& part) {
    const auto root = [](float value) {
        return static_cast<unsigned char>(std::lrint(255 * std::sqrt(clamp(value, 0.0F, 1.0F))));
    };
    std::vector<uchar4> colors;
    colors.reserve(part.full().index_count);
    for (const assets::VertexDetail& detail :
         std::span(baked.details).subspan(part.full().base_vertex, part.full().index_count)) {
        const Color color = to_float3(detail.color) * xyz(part.material.base_color) / 65535;
        colors.push_back({root(color.x), root(color.y), root(color.z), 255});
    }
    return colors;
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

std::shared_ptr<detail::ModelState> Geometry::add(const assets::BakedModel& baked) {
    // All that can fail comes first, so that a failure leaves the pools in step.
    const profile::MemoryTracker::Owner owner(buffers_.device().memory_tracker, "models");
    auto model = std::make_shared<detail::ModelState>();
    model->sphere.emplace(buffers_, "a model's bounds", std::vector{baked.sphere});
    if (baked.rig) model->rig.emplace(buffers_, *baked.rig);
    for (const assets::BakedPart& part : baked.parts) {
        const auto first = static_cast<unsigned>(vertices.size()) + part.full().base_vertex;
        if (is_plain_points(part))
            model->point_colors.try_emplace(first, buffers_, "point colours", root_colors(baked, part));
    }
    vertices.reserve(vertices.size() + baked.vertices.size());
    details.reserve(details.size() + baked.details.size());
    indices.reserve(indices.size() + baked.indices.size());
    transforms.reserve(transforms.size() + baked.transforms.size());
    clusters.reserve(clusters.size() + baked.clusters.clusters.size());
    cluster_vertices.reserve(cluster_vertices.size() + baked.clusters.vertices.size());
    cluster_triangles.reserve(cluster_triangles.size() + baked.clusters.triangles.size());
    std::vector<kernels::Cluster> placed = baked.clusters.clusters;
    model->radius = baked.sphere.w;
    model->lods = baked.lods;
    model->transforms = baked.transforms;
    model->parts = baked.parts;
    model->node_links = baked.node_links;
    for (const ClipInfo& clip : baked.description.clips) model->clip_names.push_back(clip.name);

    model->owner = this;
    model->first_vertex = vertices.append(baked.vertices);
    model->deformed_count = static_cast<unsigned>(baked.rig ? baked.rig->vertex_joints.size() : 0);
    model->first_transform = transforms.append(baked.transforms);
    details.append(baked.details);
    const unsigned first_index = indices.append(baked.indices);

    const unsigned first_vertex = cluster_vertices.append(baked.clusters.vertices),
                   first_triangle = cluster_triangles.append(baked.clusters.triangles);
    for (kernels::Cluster& cluster : placed) {
        cluster.first_vertex += first_vertex;
        cluster.first_triangle += first_triangle;
        cluster.first_index += first_index;
    }
    const unsigned first_cluster = clusters.append(placed);
    for (assets::BakedPart& part : model->parts) {
        for (assets::Shape& shape : part.shapes) {
            shape.first_index += first_index;
            shape.base_vertex += model->first_vertex;
            shape.first_cluster += first_cluster;
        }
    }
    return models_.emplace_back(std::move(model));
}

}  // namespace heddle::scene

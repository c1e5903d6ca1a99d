// Builds meshlets with meshoptimizer. kernels/raster/cluster.h has their layout.
#include <meshoptimizer.h>

#include <map>

#include "assets/bake/pieces.h"
#include "assets/bake/steps.h"

namespace heddle::assets {
namespace {

using kernels::Cluster;

/// Trades compact meshlets for narrow normal cones, so that back-face cone culling removes more.
constexpr float cone_weight = 0.25F;

/// Rewrites `indices`, which start at `first_index`, in the clusters' order.
Clusters cluster_piece(std::span<unsigned> indices, unsigned first_index, const Vertex* vertices) {
    const Piece piece(indices, vertices);
    const std::size_t points = piece.positions.size();
    std::vector<meshopt_Meshlet> meshlets(
        meshopt_buildMeshletsBound(indices.size(), Cluster::max_vertices, Cluster::max_triangles));
    std::vector<unsigned> used(meshlets.size() * Cluster::max_vertices);
    std::vector<unsigned char> corners(meshlets.size() * Cluster::max_triangles * 3);
    const bool keeps_order = piece.has_high_valence || indices.size() <= Cluster::max_vertices;
    meshlets.resize(
        keeps_order ? meshopt_buildMeshletsScan(meshlets.data(), used.data(), corners.data(), piece.indices.data(),
                                                indices.size(), points, Cluster::max_vertices, Cluster::max_triangles)
                    : meshopt_buildMeshlets(meshlets.data(), used.data(), corners.data(), piece.indices.data(),
                                            indices.size(), piece.floats(), points, sizeof(float3),
                                            Cluster::max_vertices, Cluster::max_triangles, cone_weight));
    Clusters made;
    for (const meshopt_Meshlet& meshlet : meshlets) {
        const std::span own = std::span(used).subspan(meshlet.vertex_offset, meshlet.vertex_count);
        const unsigned char* corner = &corners[meshlet.triangle_offset];
        const meshopt_Bounds bounds = meshopt_computeMeshletBounds(own.data(), corner, meshlet.triangle_count,
                                                                   piece.floats(), points, sizeof(float3));
        // meshoptimizer's sphere leaves out triangles whose area underflows.
        float4 sphere{bounds.center[0], bounds.center[1], bounds.center[2], 0};
        for (const unsigned v : own) sphere.w = std::max(sphere.w, length(piece.positions[v] - xyz(sphere)));
        const auto first_triangle = static_cast<unsigned>(made.triangles.size());
        const float cutoff = bounds.radius > 0 ? bounds.cone_cutoff : 1;
        const float4 cone{bounds.cone_axis[0], bounds.cone_axis[1], bounds.cone_axis[2], cutoff};
        made.clusters.push_back({sphere, cone, static_cast<unsigned>(made.vertices.size()), first_triangle,
                                 first_index + 3 * first_triangle, static_cast<unsigned short>(meshlet.vertex_count),
                                 static_cast<unsigned short>(meshlet.triangle_count)});
        for (const unsigned v : own) made.vertices.push_back(piece.originals[v]);
        for (unsigned t = 0; t < meshlet.triangle_count; ++t, corner += 3) {
            for (std::size_t k = 0; k < 3; ++k)
                indices[3 * made.triangles.size() + k] = piece.originals[own[corner[k]]];
            made.triangles.push_back({corner[0], corner[1], corner[2], 0});
        }
    }
    return made;
}

void append(Clusters& all, const Clusters& more) {
    for (Cluster cluster : more.clusters) {
        cluster.first_vertex += static_cast<unsigned>(all.vertices.size());
        cluster.first_triangle += static_cast<unsigned>(all.triangles.size());
        all.clusters.push_back(cluster);
    }
    all.vertices.insert(all.vertices.end(), more.vertices.begin(), more.vertices.end());
    all.triangles.insert(all.triangles.end(), more.triangles.begin(), more.triangles.end());
}

}  // namespace

void add_clusters(BakedModel& model, Progress& progress) {
    std::map<unsigned, std::vector<Shape*>> by_first_index;
    for (BakedPart& part : model.parts) {
        if (part.topology != Topology::triangles || model.materials[part.material].alpha != Alpha::opaque) continue;
        for (Shape& shape : part.shapes) by_first_index[shape.first_index].push_back(&shape);
    }
    std::vector<std::vector<Shape*>> meshes;
    std::vector<std::size_t> sizes;
    for (auto& [first_index, shapes] : by_first_index) {
        sizes.push_back(shapes[0]->index_count);
        meshes.push_back(std::move(shapes));
    }

    std::vector<std::vector<Clusters>> made(meshes.size());
    for_each_mesh(sizes, progress, [&](std::size_t m) {
        const Vertex* vertices = &model.vertices[meshes[m][0]->base_vertex];
        const std::vector<std::span<unsigned>> pieces =
            cut_into_pieces(model.indices_of(*meshes[m][0]), vertices, progress);
        made[m].resize(pieces.size());
        parallel_for(pieces.size(), progress, [&](std::size_t i) {
            made[m][i] =
                cluster_piece(pieces[i], static_cast<unsigned>(pieces[i].data() - model.indices.data()), vertices);
        });
    });
    for (std::size_t m = 0; m < meshes.size(); ++m) {
        const auto first = static_cast<unsigned>(model.clusters.clusters.size());
        for (Clusters& piece : made[m]) append(model.clusters, std::exchange(piece, {}));
        for (Shape* shape : meshes[m]) {
            shape->first_cluster = first;
            shape->cluster_count = static_cast<unsigned>(model.clusters.clusters.size()) - first;
        }
    }
}

}  // namespace heddle::assets

// Mesh simplification with meshoptimizer: edge collapse by quadric error metrics, or vertex clustering on a grid where
// that stalls. meshoptimizer's src/simplifier.cpp lists the papers.
#include <meshoptimizer.h>

#include "assets/bake/pieces.h"
#include "assets/bake/steps.h"

namespace heddle::assets {
namespace {

constexpr std::size_t min_triangles = 16;

/// The median of the triangles' shortest edges: the size of the detail that they can show.
float median_edge_length(std::span<const unsigned> indices, const Vertex* vertices) {
    std::vector<float> edges;
    for (std::size_t i = 0; i < indices.size(); i += 3 * (1 + indices.size() / 10'007)) {
        const float3 a = vertices[indices[i]].position, b = vertices[indices[i + 1]].position,
                     c = vertices[indices[i + 2]].position;
        edges.push_back(std::min({length(a - b), length(b - c), length(c - a)}));
    }
    std::nth_element(edges.begin(), edges.begin() + std::ssize(edges) / 2, edges.end());
    return edges[edges.size() / 2];
}

enum class Method { collapse_edges, collapse_inner_edges, cluster_vertices };

Simplified halve_piece(const Piece& piece, Method method) {
    Simplified half{piece.indices, 0};
    const std::size_t count = piece.indices.size(), wanted = count / 6 * 3, points = piece.positions.size();
    if (method == Method::cluster_vertices) {
        half.indices.resize(meshopt_simplifySloppy(half.indices.data(), piece.indices.data(), count, piece.floats(),
                                                   points, sizeof(float3), wanted, 1, &half.error));
    } else if (!piece.has_high_valence) {
        const unsigned options = method == Method::collapse_inner_edges ? meshopt_SimplifyLockBorder : 0;
        half.indices.resize(meshopt_simplify(half.indices.data(), piece.indices.data(), count, piece.floats(), points,
                                             sizeof(float3), wanted, 1, options, &half.error));
    }
    half.error *= meshopt_simplifyScale(piece.floats(), points, sizeof(float3));
    for (unsigned& index : half.indices) index = piece.originals[index];
    return half;
}

/// Borders between pieces are locked, so that no cracks open.
Simplified halve(std::vector<unsigned> indices, const Vertex* vertices, Progress& progress) {
    const std::vector<std::span<unsigned>> pieces = cut_into_pieces(indices, vertices, progress);
    std::vector<Simplified> halves(pieces.size());
    parallel_for(pieces.size(), progress, [&](std::size_t i) {
        halves[i] = halve_piece({pieces[i], vertices},
                                pieces.size() > 1 ? Method::collapse_inner_edges : Method::collapse_edges);
    });
    Simplified whole{{}, 0};
    for (const Simplified& half : halves) {
        whole.indices.insert(whole.indices.end(), half.indices.begin(), half.indices.end());
        whole.error = std::max(whole.error, half.error);
    }
    return whole;
}

}  // namespace

std::vector<Simplified> simplify(std::span<const unsigned> indices, const Vertex* vertices, Progress& progress) {
    std::vector<Simplified> chain;
    float moved = 0, error = 0;
    bool has_stalled = false;
    while (indices.size() >= 3 * min_triangles) {
        const auto is_no_gain = [&](const Simplified& next) {
            return next.indices.empty() || 5 * next.indices.size() > 4 * indices.size();
        };
        Simplified next = has_stalled ? Simplified{} : halve({indices.begin(), indices.end()}, vertices, progress);
        // Attribute seams stop edges from collapsing. Clustering ignores them, and so smears textures by a whole cell.
        has_stalled = is_no_gain(next);
        if (has_stalled) next = halve_piece({indices, vertices}, Method::cluster_vertices);
        if (is_no_gain(next)) break;
        // meshoptimizer's error measures only how far the surface moves. A flat region may have colours, or bend when
        // skinned, so edge length also bounds the error below: triangles stay until they are a few pixels across.
        moved += next.error;
        next.error = error = std::max(
            {error, moved,
             has_stalled ? median_edge_length(next.indices, vertices) / 2 : median_edge_length(indices, vertices) / 4});
        indices = chain.emplace_back(std::move(next)).indices;
    }
    return chain;
}

}  // namespace heddle::assets

// Splits a large mesh into pieces, so that simplification and meshlet building use every core and fit their caches.
#pragma once

#include <algorithm>

#include <heddle/vertex.h>

#include <functional>
#include <span>

#include "assets/model_data.h"

namespace heddle::assets {

/// A submesh: some of a mesh's triangles, reindexed to hold only the vertices that they use.
struct Piece {
    static constexpr std::size_t max_triangles = 1U << 16U;

    Piece(std::span<const unsigned> triangles, const Vertex* vertices);

    [[nodiscard]] const float* floats() const { return &positions.data()->x; }

    std::vector<unsigned> indices;
    std::vector<float3> positions;
    std::vector<unsigned> originals;  ///< By position: its index in the mesh.
    /// Some vertex has so many triangles that algorithms which walk adjacency would take quadratic time.
    bool has_high_valence = false;
};

/// Returns spatially coherent ranges of at most `Piece::max_triangles`. It reorders `indices` if there are several.
std::vector<std::span<unsigned>> cut_into_pieces(std::span<unsigned> indices, const Vertex* vertices,
                                                 Progress& progress);

/// Calls `work` for 0 to `count` - 1 on all cores, or serially inside another such loop. Rethrows any exception.
void parallel_for(std::size_t count, Progress& progress, const std::function<void(std::size_t)>& work);
/// The same for small items, which a core takes `run` at a time.
void parallel_for_runs(std::size_t count, std::size_t run, Progress& progress, const auto& work) {
    parallel_for((count + run - 1) / run, progress, [&](std::size_t each) {
        for (std::size_t i = each * run; i < std::min((each + 1) * run, count); ++i) work(i);
    });
}

/// The same over meshes, given their index counts. A large one runs alone, so that its pieces can use the cores.
void for_each_mesh(const std::vector<std::size_t>& sizes, Progress& progress,
                   const std::function<void(std::size_t)>& work);

}  // namespace heddle::assets

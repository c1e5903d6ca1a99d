#include "assets/bake/pieces.h"

#include <bit>
#include <exception>

#include "assets/geometry.h"

namespace heddle::assets {
namespace {

struct Triangle {
    std::array<unsigned, 3> corners;
    float3 place;
};

/// Splits at the median of the longest axis, as a k-d tree does, which keeps the pieces' borders short.
void split(std::span<Triangle> triangles) {
    Bounds bounds = no_bounds;
    for (const Triangle& triangle : triangles) enclose(bounds, triangle.place);
    const float3 size = bounds.high - bounds.low;
    const auto axis = size.x >= std::max(size.y, size.z) ? &float3::x : size.y >= size.z ? &float3::y : &float3::z;
    std::nth_element(triangles.begin(), triangles.begin() + std::ssize(triangles) / 2, triangles.end(),
                     [=](const Triangle& a, const Triangle& b) { return a.place.*axis < b.place.*axis; });
}

}  // namespace

Piece::Piece(std::span<const unsigned> triangles, const Vertex* vertices) {
    constexpr unsigned none = ~0U, max_valence = 1000;
    // A hash table, since an array by vertex would be as large as the whole mesh.
    std::vector<unsigned> table(std::bit_ceil(2 * triangles.size()), none), valence;
    indices.reserve(triangles.size());
    for (const unsigned original : triangles) {
        std::size_t at = original * 0x9E3779B97F4A7C15U >> 32U;
        while (table[at &= table.size() - 1] != none && originals[table[at]] != original) ++at;
        if (table[at] == none) {
            table[at] = static_cast<unsigned>(originals.size());
            originals.push_back(original);
            positions.push_back(vertices[original].position);
            valence.push_back(0);
        }
        indices.push_back(table[at]);
        has_high_valence |= ++valence[table[at]] > max_valence;
    }
}

std::vector<std::span<unsigned>> cut_into_pieces(std::span<unsigned> indices, const Vertex* vertices,
                                                 Progress& progress) {
    if (indices.size() <= 3 * Piece::max_triangles) return {indices};
    std::vector<Triangle> triangles(indices.size() / 3);
    for (std::size_t t = 0; t < triangles.size(); ++t)
        triangles[t] = {{indices[3 * t], indices[3 * t + 1], indices[3 * t + 2]}, vertices[indices[3 * t]].position};
    // One level of the tree at a time. The last of a level is its largest.
    std::vector<std::span<Triangle>> level{triangles};
    while (level.back().size() > Piece::max_triangles) {
        parallel_for(level.size(), progress, [&](std::size_t i) { split(level[i]); });
        for (const std::span<Triangle> whole : std::exchange(level, {}))
            level.insert(level.end(), {whole.first(whole.size() / 2), whole.subspan(whole.size() / 2)});
    }
    for (std::size_t t = 0; t < triangles.size(); ++t) std::copy_n(triangles[t].corners.begin(), 3, &indices[3 * t]);

    std::vector<std::span<unsigned>> pieces;
    for (const std::span<Triangle> leaf : level) {
        pieces.push_back(indices.first(3 * leaf.size()));
        indices = indices.subspan(3 * leaf.size());
    }
    return pieces;
}

void parallel_for(std::size_t count, Progress& progress, const std::function<void(std::size_t)>& work) {
    std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic) if (count > 1)
    for (std::size_t i = 0; i < count; ++i) {
        try {
            progress.stop_if_cancelled();
            work(i);
        } catch (...) {
#pragma omp critical
            failure = std::current_exception();
        }
    }
    if (failure) std::rethrow_exception(failure);
}

void for_each_mesh(const std::vector<std::size_t>& sizes, Progress& progress,
                   const std::function<void(std::size_t)>& work) {
    std::vector<std::size_t> small;
    for (std::size_t i = 0; i < sizes.size(); ++i) {
        if (sizes[i] > 3 * Piece::max_triangles)
            work(i);
        else if (sizes[i] > 0)
            small.push_back(i);
    }
    parallel_for(small.size(), progress, [&](std::size_t i) { work(small[i]); });
}

}  // namespace heddle::assets

// The table of marching cubes, worked out and not typed in. On each face of a cube, a segment cuts off each run of
// corners that are above the level. That depends on the face alone, so two cubes agree on it, and the surface is
// closed. The segments join into loops, and each loop becomes a fan of triangles.
#include <algorithm>
#include <array>
#include <utility>

#include "fields/isosurface.h"

namespace heddle::fields {
namespace {

constexpr unsigned no_edge = 15;

/// The edge between two corners, numbered as FoundTriangle says.
unsigned edge_between(unsigned a, unsigned b) {
    const unsigned axis = (a ^ b) / 2, first = axis == 0 ? 1 : 0, second = axis == 2 ? 1 : 2;
    return 4 * axis + (a >> first & 1U) + 2 * (a >> second & 1U);
}

/// For each edge that the surface crosses, the next one around its loop.
std::array<unsigned, 12> link_edges(unsigned corners) {
    std::array<unsigned, 12> next{};
    next.fill(no_edge);
    for (unsigned face = 0; face < 6; ++face) {
        const unsigned axis = face / 2, base = (face % 2) << axis, u = 1U << (axis + 1) % 3, v = 1U << (axis + 2) % 3;
        // Anticlockwise from outside.
        std::array ring{base, base | u, base | u | v, base | v};
        if (face % 2 == 0) std::ranges::reverse(ring);
        const auto is_above = [&](unsigned k) { return (corners >> ring[k % 4] & 1U) != 0; };
        for (unsigned k = 0; k < 4; ++k) {
            if (is_above(k) || !is_above(k + 1)) continue;
            unsigned last = k + 1;
            while (is_above(last + 1)) ++last;
            next[edge_between(ring[k], ring[(k + 1) % 4])] = edge_between(ring[last % 4], ring[(last + 1) % 4]);
        }
    }
    return next;
}

/// Whether both edges are on one face of the cube.
bool share_a_face(unsigned a, unsigned b) {
    // The side of the cube that an edge is on, along an axis other than its own.
    const auto side = [](unsigned edge, unsigned axis) { return edge >> (axis < edge / 4 ? axis : axis - 1) & 1U; };
    for (unsigned axis = 0; axis < 3; ++axis) {
        if (axis != a / 4 && axis != b / 4 && side(a, axis) == side(b, axis)) return true;
    }
    return false;
}

}  // namespace

std::vector<unsigned long long> make_cube_cases() {
    std::vector<unsigned long long> cases;
    for (unsigned corners = 0; corners < 256; ++corners) {
        std::array<unsigned, 12> next = link_edges(corners);
        unsigned long long bits = 0, count = 0;
        for (unsigned start = 0; start < 12; ++start) {
            std::vector<unsigned> loop;
            for (unsigned edge = start; next[edge] != no_edge; edge = std::exchange(next[edge], no_edge))
                loop.push_back(edge);
            // A diagonal that lay in a face could be the neighbouring cube's too, so the fan starts where it has none.
            const auto is_flat = [&](unsigned edge) { return share_a_face(loop[0], edge); };
            for (std::size_t turn = 0; turn < loop.size() && std::any_of(loop.begin() + 2, loop.end() - 1, is_flat);
                 ++turn)
                std::rotate(loop.begin(), loop.begin() + 1, loop.end());
            for (std::size_t k = 2; k < loop.size(); ++k)
                bits |= 1ULL * (loop[0] | loop[k - 1] << 4U | loop[k] << 8U) << 12 * count++;
        }
        cases.push_back(bits | count << 60U);
    }
    return cases;
}

}  // namespace heddle::fields

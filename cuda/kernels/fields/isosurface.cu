// Marching cubes, in two launches. The first lists the triangles, and the second writes their vertices straight into a
// vertex buffer. Few cubes have any, so doing both at once would leave most of a warp idle. fields/cube_cases.cpp
// makes the table of cases. Corner k of a cube is at (k & 1, k >> 1 & 1, k >> 2).
#include "sampling.cuh"

using kernels::IsosurfaceArgs, kernels::TriangleArgs;

/// Four bits for the corners of one face that are above the level. Any NaN sets a higher bit.
template <class Read>
__device__ unsigned classify_face(const IsosurfaceArgs& a, Read read, unsigned first) {
    const auto level = static_cast<decltype(read(0))>(a.level);
    unsigned bits = 0;
    for (unsigned k = 0; k < 4; ++k) {
        const auto value = read(first + (k & 1U) + (k >> 1U) * a.field.shape.x);
        bits |= (value > level ? 1U << k : 0) | (isnan(value) ? 256U : 0);
    }
    return bits;
}

__device__ void list_triangles(const IsosurfaceArgs& a, unsigned cell, unsigned corners) {
    if (corners == 0 || corners >= 255) return;
    const unsigned long long triangles = a.cases[corners];
    const auto count = static_cast<unsigned>(triangles >> 60U);
    const unsigned first = atomicAdd(&a.count[0], count);
    for (unsigned k = 0; k < count && first + k < a.found.size; ++k)
        a.found[first + k] = {cell, static_cast<unsigned>(triangles >> 12 * k) & 0xFFFU};
}

// One thread classifies one cube, and appends its triangles.
extern "C" __global__ void find_triangles(IsosurfaceArgs a) {
    const uint3 shape = a.field.shape;
    const unsigned layer = shape.x * shape.y;
    with_reader(a.field, [&](auto read) {
        for (auto cell : items(layer * (shape.z - 1))) {
            if (cell % shape.x == shape.x - 1 || cell % layer >= layer - shape.x) continue;
            list_triangles(a, cell, classify_face(a, read, cell) | classify_face(a, read, cell + layer) << 4U);
        }
    });
}
COST(find_triangles, .bytes = a.field.column.stride_bytes, .operations = 20);
COMPARE(find_triangles, a.count[0] > a.found.size ? ignored(a.found) : unordered(a.found, a.count[0]));

// One thread walks along z through 16 cubes. Each one's far face is the next one's near face, which halves the loads,
// and the divisions are made once.
extern "C" __global__ void find_triangles_in_columns(IsosurfaceArgs a) {
    constexpr unsigned height = 16;
    const uint3 shape = a.field.shape;
    const unsigned layer = shape.x * shape.y;
    with_reader(a.field, [&](auto read) {
        for (auto item : items(layer * ((shape.z - 2) / height + 1))) {
            const unsigned column = item % layer, first = item / layer * height, end = min(first + height, shape.z - 1);
            if (column % shape.x == shape.x - 1 || column >= layer - shape.x) continue;
            unsigned near = classify_face(a, read, first * layer + column);
            for (unsigned z = first; z < end; ++z) {
                const unsigned far = classify_face(a, read, (z + 1) * layer + column);
                list_triangles(a, z * layer + column, near | far << 4U);
                near = far;
            }
        }
    });
}
VARIANT(find_triangles_in_columns, find_triangles);

// One thread writes one vertex. Every cube at an edge works its vertex out in the same way, so the surface has no
// cracks. The normal is the gradient, by central differences, and points to lower values.
extern "C" __global__ void write_triangles(TriangleArgs a) {
    const unsigned sizes[3] = {a.field.shape.x, a.field.shape.y, a.field.shape.z};
    const unsigned steps[3] = {1, sizes[0], sizes[0] * sizes[1]};
    with_reader(a.field, [&](auto read) {
        using Real = decltype(read(0));
        for (auto i : items(a.vertices.size)) {
            const kernels::FoundTriangle triangle = a.found[i / 3];
            const unsigned edge = triangle.edges >> 4 * (i % 3) & 15U, axis = edge / 4;
            unsigned start = triangle.cell, step = 0;
            for (unsigned k = 0; k < 3; ++k) {
                start += k == axis ? 0 : (edge >> (k < axis ? k : k - 1) & 1U) * steps[k];
                step = k == axis ? steps[k] : step;
            }
            const Real from = read(start), to = read(start + step);
            const float share =
                clamp(static_cast<float>((static_cast<Real>(a.level) - from) / (to - from)), 0.0F, 1.0F);
            float position[3], normal[3];
            for (unsigned k = 0; k < 3; ++k) {
                const unsigned coordinate = start / steps[k] % sizes[k];
                position[k] = static_cast<float>(coordinate) + (k == axis ? share : 0);
                normal[k] = 0;
                for (unsigned end = 0; end < 2; ++end) {
                    const unsigned at = start + end * step, own = coordinate + (k == axis ? end : 0);
                    const unsigned below = own > 0 ? 1 : 0, above = own + 1 < sizes[k] ? 1 : 0;
                    // Relative to the edge's own difference, so that a float holds it.
                    const auto slope = static_cast<float>((read(at - below * steps[k]) - read(at + above * steps[k])) /
                                                          (to > from ? to - from : from - to));
                    if (fabsf(slope) < INFINITY)
                        normal[k] += slope * (end == 0 ? 1 - share : share) / static_cast<float>(below + above);
                }
            }
            a.vertices[i] = {a.box.low + (float3{position[0], position[1], position[2]} + 0.5F) * a.box.cell,
                             pack_normal({normal[0], normal[1], normal[2]})};
        }
    });
}
COST(write_triangles, .bytes = sizeof(Vertex) + 3 + a.field.column.stride_bytes, .operations = 120);

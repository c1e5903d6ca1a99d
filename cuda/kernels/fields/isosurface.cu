// Marching cubes, in two launches. The first lists the triangles, and the second writes their vertices straight into a
// vertex buffer. Few cubes have any, so doing both at once would leave most of a warp idle. fields/cube_cases.cpp
// makes the table of cases. Corner k of a cube is at (k & 1, k >> 1 & 1, k >> 2).
#include "../common/warp.cuh"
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

/// The cube's entry in the table of cases.
template <class Read>
__device__ unsigned long long triangles_of(const IsosurfaceArgs& a, Read read, unsigned cell) {
    const unsigned corners =
        classify_face(a, read, cell) | classify_face(a, read, cell + a.field.shape.x * a.field.shape.y) << 4U;
    return corners > 0 && corners < 255 ? a.cases[corners] : 0;
}

__device__ unsigned count_of(unsigned long long triangles) {
    return static_cast<unsigned>(triangles >> 60U);
}

__device__ void list_triangles(const IsosurfaceArgs& a, unsigned cell, unsigned long long triangles, unsigned first) {
    for (unsigned k = 0; k < count_of(triangles) && first + k < a.found.size; ++k)
        a.found[first + k] = {cell, static_cast<unsigned>(triangles >> 12 * k) & 0xFFFU};
}

// One thread classifies one cube, and appends its triangles.
extern "C" __global__ void find_triangles(IsosurfaceArgs a) {
    const uint3 shape = a.field.shape;
    const unsigned layer = shape.x * shape.y;
    with_reader(a.field, [&](auto read) {
        for (auto cell : items(layer * (shape.z - 1))) {
            if (cell % shape.x == shape.x - 1 || cell % layer >= layer - shape.x) continue;
            if (const unsigned long long triangles = triangles_of(a, read, cell))
                list_triangles(a, cell, triangles, atomicAdd(&a.count[0], count_of(triangles)));
        }
    });
}
COST(find_triangles, .items = a.field.count(), .bytes = a.field.column.stride_bytes, .operations = 20);
COMPARE(find_triangles, a.count[0] > a.found.size ? ignored(a.found) : unordered(a.found, a.count[0]));

constexpr unsigned column_height = 31;

/// A bit for each of the column's cubes that has corners on both sides of the level. Its loads do not depend on each
/// other, so many are in flight at once.
template <class Read>
__device__ unsigned find_crossings(const IsosurfaceArgs& a, Read read, unsigned first, unsigned height) {
    const auto level = static_cast<decltype(read(0))>(a.level);
    const unsigned width = a.field.shape.x, layer = width * a.field.shape.y;
    unsigned any_above = 0, all_above = 0;
#pragma unroll 8
    for (unsigned z = 0; z <= column_height; ++z) {
        const unsigned i = first + min(z, height) * layer;
        const bool p = read(i) > level, q = read(i + 1) > level, r = read(i + width) > level,
                   s = read(i + width + 1) > level;
        any_above |= p || q || r || s ? 1U << z : 0;
        all_above |= p && q && r && s ? 1U << z : 0;
    }
    return (any_above | any_above >> 1U) & ~(all_above & all_above >> 1U) & ((1U << height) - 1);
}

/// Only the few cubes that the surface crosses are classified in full. `allocate` is called once, with their triangles.
template <class Read, class Allocate>
__device__ void list_column(const IsosurfaceArgs& a, Read read, unsigned item, Allocate allocate) {
    const uint3 shape = a.field.shape;
    const unsigned layer = shape.x * shape.y, column = item % layer, bottom = item / layer * column_height;
    const bool has_cubes = bottom < shape.z - 1 && column % shape.x != shape.x - 1 && column < layer - shape.x;
    const unsigned first = bottom * layer + column;
    const unsigned crossed = has_cubes ? find_crossings(a, read, first, min(column_height, shape.z - 1 - bottom)) : 0;
    const auto cell_of = [&](unsigned bits) { return first + (static_cast<unsigned>(__ffs(bits)) - 1) * layer; };
    unsigned total = 0;
    for (unsigned left = crossed; left != 0; left &= left - 1) total += count_of(triangles_of(a, read, cell_of(left)));
    unsigned next = allocate(total);
    for (unsigned left = crossed; left != 0; left &= left - 1) {
        const unsigned long long triangles = triangles_of(a, read, cell_of(left));
        list_triangles(a, cell_of(left), triangles, next);
        next += count_of(triangles);
    }
}

// One thread does a column of 31 cubes along z. Each one's far face is the next one's near face, which halves the
// loads. On a GPU, a prefix sum gives a whole warp its places in the list with one atomic.
extern "C" __global__ void find_triangles_in_columns(IsosurfaceArgs a) {
    const unsigned columns = a.field.shape.x * a.field.shape.y * ((a.field.shape.z - 2) / column_height + 1);
    with_reader(a.field, [&](auto read) {
#ifdef __CUDA_ARCH__
        for (auto item : items((columns + 31) / 32 * 32)) {
            list_column(a, read, item, [&](unsigned own) {
                const unsigned through = kernels::warp_prefix_sum(own);
                const unsigned first = threadIdx.x % 32 == 31 && through > 0 ? atomicAdd(&a.count[0], through) : 0;
                return __shfl_sync(~0U, first, 31) + through - own;
            });
        }
#else
        for (auto item : items(columns))
            list_column(a, read, item, [&](unsigned own) { return own > 0 ? atomicAdd(&a.count[0], own) : 0; });
#endif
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
            const Real from = read(start), to = read(start + step), inverse = 1 / (to - from);
            const float share =
                clamp(static_cast<float>((static_cast<Real>(a.level) - from) / (to - from)), 0.0F, 1.0F);
            const unsigned row = start / sizes[0], z = row / sizes[1];
            const unsigned coordinates[3] = {start - row * sizes[0], row - z * sizes[1], z};
            float position[3], normal[3];
            for (unsigned k = 0; k < 3; ++k) {
                position[k] = static_cast<float>(coordinates[k]) + (k == axis ? share : 0);
                normal[k] = 0;
                for (unsigned end = 0; end < 2; ++end) {
                    const unsigned at = start + end * step, own = coordinates[k] + (k == axis ? end : 0);
                    const unsigned below = own > 0 ? steps[k] : 0, above = own + 1 < sizes[k] ? steps[k] : 0;
                    // Relative to the edge's own difference, so that a float holds it.
                    const auto slope = static_cast<float>((read(at - below) - read(at + above)) * fabs(inverse));
                    if (fabsf(slope) < INFINITY)
                        normal[k] += slope * (end == 0 ? 1 - share : share) * (below == above ? 0.5F : 1.0F);
                }
            }
            a.vertices[i] = {a.box.low + (float3{position[0], position[1], position[2]} + 0.5F) * a.box.cell,
                             pack_normal({normal[0], normal[1], normal[2]})};
        }
    });
}
COST(write_triangles, .bytes = sizeof(Vertex) + 3 + a.field.column.stride_bytes, .operations = 120);

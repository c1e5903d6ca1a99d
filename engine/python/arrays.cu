// What the Python module does to arrays on the device, so that none passes through the host.
#include <heddle/kernel.cuh>

#include "array_view.h"

using heddle::python::ArrayView, heddle::python::BoundKeys;

// A gather, for an array whose strides or type the engine's fields cannot read. One thread copies one number.
extern "C" __global__ void pack_array(ArrayView array, Span<unsigned long long> packed) {
    for (auto i : items(array.count())) array.pack(i, packed.data);
}

/// Bits that are in the same order as the numbers, so that an integer atomicMax can compare those.
__device__ unsigned long long ordered_bits(double value) {
    const auto bits = static_cast<unsigned long long>(__double_as_longlong(value));
    return bits >> 63U != 0 ? ~bits : bits | 1ULL << 63U;
}

// A bounding box, or with one lane a range. It is launched with fewer threads than rows.
extern "C" __global__ void bound_array(ArrayView array, unsigned lanes, Span<BoundKeys> keys) {
    for (unsigned lane = 0; lane < lanes; ++lane) {
        double low = HUGE_VAL, high = -HUGE_VAL;
        for (auto row : items(array.count() / lanes)) {
            const double value = array[row * lanes + lane];
            if (fabs(value) < INFINITY) low = fmin(low, value), high = fmax(high, value);
        }
        if (low > high) continue;
        atomicMax(&keys[0].high[lane], ordered_bits(high));
        atomicMax(&keys[0].negated_low[lane], ordered_bits(-low));
    }
}

__device__ float3 position_at(const ArrayView& positions, unsigned i) {
    return {static_cast<float>(positions[3 * i]), static_cast<float>(positions[3 * i + 1]),
            static_cast<float>(positions[3 * i + 2])};
}

// One thread copies one face, and adds its area-weighted normal to its corners'. One with a bad index is left out.
extern "C" __global__ void copy_faces(ArrayView positions, ArrayView faces, Span<uint3> triangles,
                                      Span<float3> normals) {
    for (auto i : items(triangles.size)) {
        const double a = faces[3 * i], b = faces[3 * i + 1], c = faces[3 * i + 2];
        triangles[i] = {};
        if (fmin(a, fmin(b, c)) < 0 || fmax(a, fmax(b, c)) >= normals.size) continue;
        const unsigned corners[3] = {static_cast<unsigned>(a), static_cast<unsigned>(b), static_cast<unsigned>(c)};
        triangles[i] = {corners[0], corners[1], corners[2]};
        const float3 first = position_at(positions, corners[0]);
        const float3 normal =
            cross(position_at(positions, corners[1]) - first, position_at(positions, corners[2]) - first);
        for (const unsigned corner : corners) {
            atomicAdd(&normals[corner].x, normal.x);
            atomicAdd(&normals[corner].y, normal.y);
            atomicAdd(&normals[corner].z, normal.z);
        }
    }
}

extern "C" __global__ void copy_vertices(ArrayView positions, Span<const float3> normals, Span<Vertex> vertices) {
    for (auto i : items(vertices.size)) vertices[i] = make_vertex(position_at(positions, i), normals[i]);
}

#include <heddle/kernel.cuh>

// The least that a frame can hold: points going round a circle.
extern "C" __global__ void circle(Span<float4> points, float time) {
    for (auto i : items(points.size)) {
        const float angle = time + 2 * pi * static_cast<float>(i) / static_cast<float>(points.size);
        points[i] = {3 * cosf(angle), 1 + 3 * sinf(angle), 0, 1};
    }
}

// Moves memory and does nothing else. The faster of this and the driver's copy is the ceiling.
extern "C" __global__ void copy_kernel(Span<const float4> from, Span<float4> to) {
    for (auto i : items(to.size)) to[i] = from[i];
}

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

// Concentric shells that travel outwards. Its zeros are spheres, `wavelength` / 2 cells apart.
extern "C" __global__ void make_shells(Span<float> field, unsigned side, float wavelength, float phase) {
    for (auto i : items(field.size)) {
        const float3 at =
            to_float3(uint3{i % side, i / side % side, i / side / side}) + 0.5F - static_cast<float>(side) / 2;
        const float radius = length(at);
        field[i] = radius < 0.5F * static_cast<float>(side) - 2 ? sinf(2 * pi * (radius / wavelength - phase)) : 1;
    }
}
COST(make_shells, .bytes = sizeof(float), .operations = 30);

extern "C" __global__ void count_up(unsigned* counts) {
    ++counts[threadIdx.x];
}

extern "C" __global__ void fill_lattice(Span<float3> points, unsigned side) {
    for (auto i : items(points.size))
        points[i] =
            to_float3(uint3{i / side / side, i / side % side, i % side}) * (2.0F / static_cast<float>(side)) - 1.0F;
}

// Sixteen bytes for each thread, as an array library's addition does.
extern "C" __global__ void drift(float3* points, unsigned count) {
    for (auto i : items(3 * count / 4)) reinterpret_cast<float4*>(points)[i] += 1e-5F;
}

// Pairs of kernels that do the same job in a better and a worse way. Edit them, and watch the bars.
#include <heddle/kernel.cuh>

#include "lab.h"

TUNABLE(int, branches, 8, 1, 8);      // How many different ways the threads go
TUNABLE(int, stride, 32, 1, 64);      // Elements between those that neighbouring threads read
TUNABLE(int, table_bits, 22, 4, 22);  // The look-up table has 2 to this power entries
TUNABLE(int, bins, 4, 1, 4);          // How many counters the threads share

// 1. Branches. Both kernels send as many items down each way. They differ only in which items are neighbours.

constexpr unsigned steps = 192;

// Each way is different code, or the compiler would merge them into one with different constants.
template <unsigned way>
__device__ unsigned churn(unsigned x) {
    for (unsigned step = 0; step < steps + way; ++step) x = (x ^ (x >> (way + 7))) * 2654435761U;
    return x;
}

__device__ unsigned take(unsigned way, unsigned x) {
    switch (way % static_cast<unsigned>(clamp(branches, 1, 8))) {
        case 0:
            return churn<0>(x);
        case 1:
            return churn<1>(x);
        case 2:
            return churn<2>(x);
        case 3:
            return churn<3>(x);
        case 4:
            return churn<4>(x);
        case 5:
            return churn<5>(x);
        case 6:
            return churn<6>(x);
        default:
            return churn<7>(x);
    }
}

extern "C" __global__ void uniform(Span<unsigned> hashes) {
    for (auto i : items(hashes.size)) hashes[i] = take(i / 32, i);
}
COST(uniform, .bytes = 4, .operations = 3 * steps);

extern "C" __global__ void divergent(Span<unsigned> hashes) {
    for (auto i : items(hashes.size)) hashes[i] = take(i, i);
}
COST(divergent, .bytes = 4, .operations = 3 * steps);

// 2. Coalescing. Both read every element of `in` once, and write `out` in order. The arrays' size is a power of two.

extern "C" __global__ void coalesced(Span<const float> in, Span<float> out) {
    for (auto i : items(out.size)) out[i] = 2 * in[i];
}
COST(coalesced, .bytes = 8, .operations = 1);

extern "C" __global__ void strided(Span<const float> in, Span<float> out) {
    const auto step = static_cast<unsigned>(clamp(stride, 1, 64)), bits = static_cast<unsigned>(__ffs(in.size) - 1);
    for (auto i : items(out.size)) out[i] = 2 * in[(i * step + (i * step >> bits)) & (in.size - 1)];
}
COST(strided, .bytes = 8, .operations = 1);

// 3. Layout. Both move each body up by its speed, and use none of its other six members.

extern "C" __global__ void struct_of_arrays(Span<float> height, Span<const float> speed, float dt) {
    for (auto i : items(height.size)) height[i] += speed[i] * dt;
}
COST(struct_of_arrays, .bytes = 12, .operations = 2);

extern "C" __global__ void array_of_structs(Span<Body> bodies, float dt) {
    for (auto i : items(bodies.size)) bodies[i].height += bodies[i].speed * dt;
}
COST(array_of_structs, .bytes = 12, .operations = 2);

// 4. Tables. Both find a curve's height at eight scattered places for each item.

__device__ float curve(unsigned place) {
    const float x = static_cast<float>(place) / table_size;
    return x * (3.1416F + x * x * (-5.1677F + x * x * (2.5502F + x * x * (-0.5993F + x * x * 0.0821F))));
}

__device__ unsigned scattered(unsigned i) {
    return (i * 2654435761U) >> (32 - clamp(table_bits, 4, 22));
}

extern "C" __global__ void computed(Span<float> out) {
    for (auto i : items(out.size)) {
        float sum = 0;
        for (unsigned k = 0; k < 8; ++k) sum += curve(scattered(8 * i + k));
        out[i] = sum;
    }
}
COST(computed, .bytes = 4, .operations = 8 * 16);

extern "C" __global__ void looked_up(Span<const float> table, Span<float> out) {
    for (auto i : items(out.size)) {
        float sum = 0;
        for (unsigned k = 0; k < 8; ++k) sum += table[scattered(8 * i + k)];
        out[i] = sum;
    }
}
COST(looked_up, .bytes = 4 + 4.0 * (1U << clamp(table_bits, 4, 22)) / out.size, .operations = 8 * 4);

// 5. Atomics. Both count how many hashes fall in each bin. `aggregated` is launched with a thread for every 32 items.

extern "C" __global__ void aggregated(Span<const unsigned> hashes, Span<unsigned> counts) {
    unsigned mine[4] = {};
    for (auto i : items(hashes.size)) {
        const unsigned bin = __umulhi(hashes[i], static_cast<unsigned>(clamp(bins, 1, 4)));
        for (unsigned b = 0; b < 4; ++b) mine[b] += bin == b ? 1 : 0;
    }
    for (unsigned b = 0; b < 4; ++b) atomicAdd(&counts[b], mine[b]);
}
COST(aggregated, .items = hashes.size, .bytes = 4, .operations = 9);

extern "C" __global__ void contended(Span<const unsigned> hashes, Span<unsigned> counts) {
    for (auto i : items(hashes.size))
        atomicAdd(&counts[__umulhi(hashes[i], static_cast<unsigned>(clamp(bins, 1, 4)))], 1);
}
COST(contended, .bytes = 4, .operations = 2);

// 6. Launches. One kernel under two names, so that each has its own time.

extern "C" __global__ void one_launch(Span<float> values) {
    for (auto i : items(values.size)) values[i] = 1 - values[i];
}
COST(one_launch, .bytes = 8, .operations = 1);

extern "C" __global__ void many_launches(Span<float> values) {
    for (auto i : items(values.size)) values[i] = 1 - values[i];
}
COST(many_launches, .bytes = 8, .operations = 1);

// 7. Processors. One kernel, with nothing in it to keep a compiler from using SIMD. The inner loop is unrolled so that
// the loop over items is the one that is vectorised.

extern "C" __global__ void polynomial(Span<const float> in, Span<float> out) {
    for (auto i : items(out.size)) {
        float sum = 0;
#ifdef __CUDACC__
#pragma unroll
#else
#pragma GCC unroll 64
#endif
        for (int term = 64; term > 0; --term) sum = sum * in[i] + 1.F / static_cast<float>(term);
        out[i] = sum;
    }
}
COST(polynomial, .bytes = 8, .operations = 128);

// 8. Interop. Both make the same knot: one in the buffer that GL draws, and one for the host to carry there.

__device__ void tie_knot(Span<float4> points, float time, float height) {
    for (auto i : items(points.size)) {
        Random random(1, i);
        const float along = 2 * pi * random.uniform() + time * 0.2F, fuzz = random.uniform();
        const float radius = 1 + 0.4F * cosf(3 * along + time);
        const float3 core{radius * cosf(2 * along), height + radius * sinf(2 * along), 0.5F * sinf(3 * along + time)};
        points[i] = with_w(core + random.direction() * (0.2F * fuzz), 1 - fuzz);
    }
}

extern "C" __global__ void knot_for_gl(Span<float4> points, float time) {
    tie_knot(points, time, 1.8F);
}
COST(knot_for_gl, .bytes = 16, .operations = 300);

extern "C" __global__ void knot_for_host(Span<float4> points, float time) {
    tie_knot(points, time, -1.8F);
}
COST(knot_for_host, .bytes = 16, .operations = 300);

// The experiments' input. Real data is not zeros, which some memory moves faster.

extern "C" __global__ void fill_randomly(Span<float> values) {
    for (auto i : items(values.size)) values[i] = Random(2, i).uniform();
}
COST(fill_randomly, .bytes = 4, .operations = 60);

extern "C" __global__ void fill_bodies(Span<Body> bodies) {
    for (auto i : items(bodies.size)) bodies[i] = {.height = 0, .speed = Random(2, i).uniform(), .others = {}};
}
COST(fill_bodies, .bytes = sizeof(Body), .operations = 60);

extern "C" __global__ void fill_table(Span<float> table) {
    for (auto i : items(table.size)) table[i] = curve(i);
}
COST(fill_table, .bytes = 4, .operations = 12);

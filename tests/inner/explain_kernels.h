// Kernels for the tests of the explain study. A comment marks a line that a test looks for.
#pragma once

#include <string_view>

inline constexpr std::string_view explain_kernels = R"(
#define KERNEL(name) extern "C" __global__ void name(const float* in, float* out, int n)
#define I (blockIdx.x * blockDim.x + threadIdx.x)
#define Y (blockIdx.y * blockDim.y + threadIdx.y)

KERNEL(strided) {
    out[I] = in[I * n] * 3 + 1;  // strided
}
__noinline__ float fetch(const float* from, int index) {
    return from[index];  // called
}
KERNEL(called) { out[I] = fetch(in, I * n); }
KERNEL(fields) {
    const float* p = in + I * 8;
    out[I] = p[0] + p[1] + p[2] + p[3] + p[4] + p[5] + p[6] + p[7];  // fields
}
KERNEL(points) {
    const float3 p = ((const float3*)in)[I];
    ((float3*)out)[I] = {p.y, p.z, p.x};
}
KERNEL(gather) {
    out[I] = in[int(in[I] * n)];  // gather
}
KERNEL(by_column) { out[threadIdx.x * n + blockIdx.x] += 1; }
KERNEL(column) {
    __shared__ float tile[32 * 33];
    const int x = threadIdx.x % 32, y = threadIdx.x / 32;
    tile[y * n + x] = in[I];
    __syncthreads();
    out[I] = tile[x * n + y];  // column
}
KERNEL(divergent) {
    float x = in[I];
    if (I / n % 2 == 0) {  // divergent
        for (int k = 0; k < 64; ++k) x = x * x + 0.1f;
    } else {
        for (int k = 0; k < 64; ++k) x = 0.9f - x * 0.3f;
    }
    out[I] = x;
}
KERNEL(contended) {
    atomicAdd((int*)out + int(in[I] * n), 1);  // contended
}
KERNEL(aggregated) { atomicAdd((int*)out, int(in[I] * 100)); }
KERNEL(histogram) {
    __shared__ int bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    for (int k = 0; k < 16; ++k) atomicAdd(&bins[int(in[I + k * 2048] * 256)], 1);
    __syncthreads();
    atomicAdd((int*)out + threadIdx.x, bins[threadIdx.x]);
}
KERNEL(indexed) {
    float sums[16] = {};
    for (int k = 0; k < 16; ++k) sums[int(in[I + k * 4096] * 16)] += k;  // indexed
    out[I] = sums[n];
}
KERNEL(doubles) {
    float x = in[I];
    for (int k = 0; k < 16; ++k) x = x * 0.99 + 0.1;  // doubles
    out[I] = x;
}
KERNEL(reduce) {
    __shared__ float sums[256];
    sums[threadIdx.x] = in[I];
    __syncthreads();
    for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
        if (threadIdx.x < half)
            sums[threadIdx.x] += sums[threadIdx.x + half];  // predicated
        __syncthreads();
    }
    if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}
KERNEL(warp_sums) {
    float x = in[I];
    for (int step = 16; step > 0; step /= 2) x += __shfl_down_sync(~0U, x, step);
    if (threadIdx.x % 32 == 0) out[I / 32] = sqrtf(x) / n;
}
KERNEL(bounded) {
    if (I < n) out[I] = in[I] * 2;
}
KERNEL(grid_stride) {
    for (int i = I; i < n; i += gridDim.x * blockDim.x) out[i] = in[i] * 2;
}
KERNEL(stencil) {
    const int x = I, y = Y, i = y * 1024 + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1) out[i] = in[i - 1] + in[i + 1] + in[i - 1024] + in[i + 1024];
}
KERNEL(tiled) {
    __shared__ float a[16][16], b[16][16];
    const int tx = threadIdx.x, ty = threadIdx.y;
    float sum = 0;
    for (int start = 0; start < n; start += 16) {
        a[ty][tx] = in[Y * n + start + tx];
        b[ty][tx] = in[(start + ty) * n + I];
        __syncthreads();
        for (int k = 0; k < 16; ++k) sum += a[ty][k] * b[k][tx];
        __syncthreads();
    }
    out[Y * n + I] = sum;
}
KERNEL(product) {
    float sum = 0;
    for (int k = 0; k < n; ++k) sum += in[Y * 1024 + k] * out[k * 1024 + I];
    out[(n + Y) * 1024 + I] = sum;
}
__device__ unsigned appended;
KERNEL(append) {
    if (in[I] < 0.3f) out[atomicAdd(&appended, 1)] = in[I];
}
KERNEL(chained) {
    volatile float* totals = out;
    const float x = in[I];
    if (threadIdx.x == 0) {
        while (blockIdx.x > 0 && totals[blockIdx.x - 1] == 0) continue;
        totals[blockIdx.x] = 1 + x;
    }
}
__constant__ float softening = 0.01f;
KERNEL(all_pairs) {
    if (I >= n) return;
    const float own = in[I];
    float sum = 0;
    for (int j = 0; j < n; ++j) sum += (own - j) * (own - j) + softening;
    out[I] = sum;
}
KERNEL(endless) {
    if (n == 1) __trap();
    while (((volatile float*)out)[I] == 0) continue;
}
)";

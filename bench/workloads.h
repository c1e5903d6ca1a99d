// Four typical kernels as scene files: a stream, a stencil, all pairs and a tiled matrix product.
#pragma once

#include <fmt/core.h>

#include <array>
#include <string>

namespace bench {

/// A scene whose kernel `work` reads the buffer `in` and writes `out`. Each has `total` elements of type T.
struct Workload {
    const char* name;
    const char* declarations;  ///< Of T, n and total.
    const char* body;
    const char* shape;
};

inline constexpr std::array<Workload, 4> workloads{{
    {"a stream", "using T = float4; constexpr int n = ON_GPU ? 1 << 26 : 1 << 21, total = n;",
     R"(int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) out[i] = out[i] * 0.5f + in[i];)",
     "n"},
    {"a stencil", "using T = float; constexpr int n = ON_GPU ? 16384 : 2048, total = n * n;",
     R"(int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * n + x;
        if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
            out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);)",
     "dim3(n / 32, n / 8), dim3(32, 8)"},
    {"all pairs", "using T = float4; constexpr int n = ON_GPU ? 65536 : 2048, total = n;",
     R"(int i = blockIdx.x * blockDim.x + threadIdx.x;
        float3 own = xyz(in[i]), pull{};
        for (int j = 0; j < n; ++j) {
            float4 other = in[j];
            float3 d = xyz(other) - own;
            float r = rsqrtf(dot(d, d) + 0.01f);
            pull += d * (other.w * r * r * r);
        }
        out[i] = with_w(pull, 1);)",
     "dim3(n / 256), dim3(256)"},
    {"a tiled product", "using T = float; constexpr int n = ON_GPU ? 2048 : 128, total = n * n;",
     R"(__shared__ float a[16][16], b[16][16];
        int tx = threadIdx.x, ty = threadIdx.y, column = blockIdx.x * 16 + tx, row = blockIdx.y * 16 + ty;
        float sum = 0;
        for (int start = 0; start < n; start += 16) {
            a[ty][tx] = in[row * n + start + tx];
            b[ty][tx] = in[(start + ty) * n + column];
            __syncthreads();
            for (int k = 0; k < 16; ++k) sum += a[ty][k] * b[k][tx];
            __syncthreads();
        }
        out[row * n + column] = sum;)",
     "dim3(n / 16, n / 16), dim3(16, 16)"},
}};

inline std::string scene_of(const Workload& workload, bool uses_spans, bool on_gpu) {
    return fmt::format(R"(#include <heddle/scene.cuh>
#define ON_GPU {}
{}
BUFFER(T, in, total);
BUFFER(T, out, total);
__global__ void fill(T* in) {{
    for (auto i : items(total * (sizeof(T) / 4))) reinterpret_cast<float*>(in)[i] = Random(1, i, 0).uniform();
}}
__global__ void work({}) {{
{}
}}
ON_START(fill, total);
EACH_FRAME(work, {});
)",
                       on_gpu, workload.declarations,
                       uses_spans ? "Span<const T> in, Span<T> out" : "const T* in, T* out", workload.body,
                       workload.shape);
}

}  // namespace bench

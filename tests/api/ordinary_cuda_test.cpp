// CUDA as tutorials write it, built live. Both backends are held to the same answers.
#include <numeric>

#include "support/engines.h"
#include "support/private_home.h"

namespace heddle {
namespace {

class OrdinaryCuda : public support::ComputeTest {
protected:
    Kernel build(const std::string& text, const char* name = "k", const KernelOptions& options = {}) {
        return engine->load_kernel(scratch.write("k.cu", text), name, options);
    }

    template <class T, class Shape, class... Extra>
    std::vector<T> run(const Kernel& kernel, const Shape& shape, const std::vector<T>& values, Extra... extra) {
        const auto buffer = engine->make_buffer<T>(values.size());
        buffer.write(values);
        engine->step([&](Frame& frame) { frame.launch(kernel, shape, frame.span(buffer), extra...); });
        engine->finish();
        return buffer.read();
    }

    static std::vector<int> counting(int count) {
        std::vector<int> values(count);
        std::iota(values.begin(), values.end(), 0);
        return values;
    }

    support::PrivateHome home;
    support::Scratch scratch;
};
ON_BOTH_BACKENDS(OrdinaryCuda);

TEST_P(OrdinaryCuda, StandardHeadersDoublesTemplatesIncludesAndDefines) {
    scratch.write("lib/helper.h",
                  "inline __device__ float3 operator+(float3 a, float3 b) { return make_float3(a.x + b.x, 0, 0); }");
    const Kernel kernel = build(R"(
        #include <stdio.h>
        #include <cmath>
        #include <cstdint>
        #include <cfloat>
        #include "cuda_runtime.h"
        #include <helper.h>
        __constant__ double weights[2] = {1, 0.5};
        __device__ __noinline__ float lerp(float a, float b, float t) { return a + t * (b - a); }
        template <typename T, int N> __global__ void k(T* __restrict__ data, std::uint32_t n) {
            const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
            if (i < min(n, 99)) data[i] = std::sqrt(data[i]) * N * weights[1] + EXTRA + std::cos(M_PI) + lerp(0, 2, 0.5f) * rsqrtf(1) +
                                          (make_float3(0, 1, 1) + make_float3(0, 1, 1)).y * FLT_MAX;
        })",
                                "k<double, 4>", {{scratch / "lib"}, {"EXTRA=1e-12"}});
    const std::vector<double> result = run(kernel, std::size_t{2}, std::vector{4.0, 9.0}, 2U);
    EXPECT_NEAR(result[0], 4 + 1e-12, 1e-14);
    EXPECT_NEAR(result[1], 6 + 1e-12, 1e-14);
}

TEST_P(OrdinaryCuda, SharedMemoryBarriersAndAtomics) {
    const Kernel sum = build(R"(
        __global__ void k(int* data, int n) {
            extern __shared__ int partial[];
            const int i = blockIdx.x * blockDim.x + threadIdx.x;
            partial[threadIdx.x] = i < n ? data[i] : 0;
            const int odd = __syncthreads_count(i < n && i % 2);
            for (int step = blockDim.x / 2; step > 0; step /= 2) {
                if (threadIdx.x < step) partial[threadIdx.x] += partial[threadIdx.x + step];
                __syncthreads();
            }
            if (threadIdx.x == 0) { atomicAdd(&data[n], partial[0]); atomicAdd(&data[n + 1], odd); atomicMax(&data[n + 2], i); }
        }
        __global__ void transpose(int* data) {
            __shared__ int tile[8][9];
            int* mine = data + (blockIdx.y * gridDim.x + blockIdx.x) * 64 + threadIdx.y * 8 + threadIdx.x;
            tile[threadIdx.y][threadIdx.x] = *mine;
            __syncthreads();
            *mine = tile[threadIdx.x][threadIdx.y];
        })");
    for (const unsigned block : {32U, 1024U}) {
        std::vector<int> values = counting(5000);
        values.resize(5003);
        const std::vector<int> result =
            run(sum, LaunchShape{{(5000 + block - 1) / block}, {block}, block * 4}, values, 5000);
        EXPECT_EQ(std::vector(result.end() - 3, result.end()),
                  (std::vector<int>{4999 * 2500, 2500, static_cast<int>(4999 / block * block)}));
    }
    const std::vector<int> tiles =
        run(engine->load_kernel(scratch / "k.cu", "transpose"), LaunchShape{{3, 2}, {8, 8}}, counting(384));
    for (int i = 0; i < 384; ++i) ASSERT_EQ(tiles[i], i / 64 * 64 + i % 8 * 8 + i % 64 / 8);
    EXPECT_TRUE(engine->live().console().empty());
}

TEST_P(OrdinaryCuda, ShufflesAndVotes) {
    const Kernel kernel = build(R"(
        __global__ void k(int* data) {
            const int t = threadIdx.y * blockDim.x + threadIdx.x;
            int* out = data + 8 * t;
            double sum = t;
            for (int by = 16; by > 0; by /= 2) sum += __shfl_xor_sync(~0u, sum, by);
            out[0] = sum;
            out[1] = __shfl_down_sync(~0u, t, 3, 8);
            out[2] = __shfl_up_sync(~0u, t, 2);
            out[3] = __shfl_sync(~0u, t, 5, 16);
            const unsigned even = __ballot_sync(~0u, t % 2 == 0);
            out[4] = even;
            out[5] = 2 * __any_sync(~0u, t == 40) + __all_sync(~0u, t < 32);
            out[6] = t % 2 == 0 ? __popc(__match_any_sync(even, t % 8)) : -1;
            __syncwarp();
        })");
    const std::vector<int> result = run(kernel, LaunchShape{{1}, {16, 4}}, std::vector<int>(512));
    for (int t = 0; t < 64; ++t) {
        const std::vector wanted{t < 32 ? 496 : 1520, t % 8 < 5 ? t + 3 : t, t % 32 >= 2 ? t - 2 : t, t / 16 * 16 + 5,
                                 0x55555555,          t < 32 ? 1 : 2,        t % 2 == 0 ? 4 : -1,     0};
        ASSERT_EQ(std::vector(&result[8 * t], &result[8 * t] + 8), wanted) << t;
    }
}

TEST_P(OrdinaryCuda, EveryThreadGoesOnAfterAnEarlyReturnOrADivisionByZero) {
    const Kernel kernel = build(R"(__global__ void k(int* data) {
            if (threadIdx.x >= 3) return;
            const int divisor = data[threadIdx.x], others = __syncthreads_count(1);
            data[threadIdx.x] = 12 / divisor + 100 * others;
        })");
    EXPECT_EQ(run(kernel, LaunchShape{{1}, {64}}, std::vector{4, 0, 6}), (std::vector{303, 299, 302}));
    EXPECT_TRUE(engine->live().console().empty());
}

TEST_P(OrdinaryCuda, MissedBarriersAreReported) {
    if (GetParam() != Mode::host) GTEST_SKIP() << "on a GPU these are undefined";
    build(R"(__global__ void k(int* data) { if (threadIdx.x < 10) __syncthreads();
                                            else __syncthreads(); }
        __global__ void lanes(int* data) { if (threadIdx.x < 8) __syncwarp(); __syncthreads(); })");
    for (const auto& [name, text] :
         {std::pair{
              "k",
              "k.cu:1: in block 0, only 10 of 64 threads reach this __syncthreads; others are at another, on line 2"},
          {"lanes", "0xffffff00 never"}}) {
        run(engine->load_kernel(scratch / "k.cu", name), LaunchShape{{1}, {64}}, std::vector{0});
        ASSERT_FALSE(engine->live().console().empty());
        EXPECT_NE(engine->live().console().back().text.find(text), std::string::npos)
            << engine->live().console().back().text;
    }
}

TEST_P(OrdinaryCuda, CurandAndCubWork) {
    SKIP_WITHOUT_SIMULATOR(*engine);
    const std::string text = R"(#include <curand_kernel.h>
        #include <cub/cub.cuh>
        __global__ void k(float* out) {
            curandStatePhilox4_32_10_t state;
            curand_init(1, threadIdx.x, 0, &state);
            __shared__ cub::BlockReduce<float, 1024>::TempStorage room;
            const float sum = cub::BlockReduce<float, 1024>(room).Sum(curand_uniform(&state));
            if (threadIdx.x == 0) *out = sum;
        })";
    try {
        EXPECT_NEAR(run(build(text), LaunchShape{{1}, {1024}}, std::vector{0.F})[0], 512, 40);
    } catch (const Error& error) {
        if (error.cause().find("needs the CUDA toolkit's headers") == std::string::npos) throw;
        GTEST_SKIP() << error.cause();
    }
}

}  // namespace
}  // namespace heddle

// The warp simulator runs what NVRTC makes of ordinary CUDA, and of NVIDIA's libraries.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "support/builtin_table.h"
#include "support/cuda_texts.h"
#include "support/nvrtc.h"
#include "support/nvrtc_ptx.h"
#include "support/simulation.h"

namespace heddle::simulator {
namespace {

using support::bytes_of, support::ptx_of;

/// Kernels that take `int* failed`, and leave there the line of a check that failed.
struct Checks {
    explicit Checks(const std::string& text)
        : module(ptx_of("#define CHECK(...) if (!(__VA_ARGS__)) *failed = __LINE__\n#line 1\n" + text)) {}

    Outcome run(const std::string& name, Launch launch) {
        const Kernel& kernel = kernels.emplace_back(module, "_Z" + std::to_string(name.size()) + name + "Pi");
        std::vector<int> failed(1);
        launch.arguments = kernel.pack_values(failed.data());
        launch.memory = {bytes_of(failed)};
        launch.max_warp_instructions = 50'000'000;
        Outcome outcome = kernel.run(launch);
        EXPECT_EQ(failed[0], 0) << name;
        return outcome;
    }

    void pass(const std::string& name, const Launch& launch) {
        for (const Fault& fault : run(name, launch).faults)
            ADD_FAILURE() << name << ": fault " << static_cast<int>(fault.kind) << " at "
                          << fault.instruction->statement->text;
    }

    Module module;
    std::vector<Kernel> kernels;
};

TEST(SimulatedCuda, BuiltInFunctionsGiveWhatAnH100DoesForHardInputs) {
    SKIP_WITHOUT_NVRTC();
    if (compute::Nvrtc({}).version() < 12080) GTEST_SKIP() << "this NVRTC lacks some of the functions, such as __tanhf";
    namespace table = support::builtins;
    const std::vector<std::string> expressions = table::expressions();
    Module module(ptx_of(table::kernel_text(expressions)));
    const Kernel kernel(module, "_Z5tablePK6InputsiP6Result");
    std::vector<table::Inputs> inputs = table::inputs();
    const auto count = static_cast<unsigned>(inputs.size());
    std::vector<table::Result> results(count * expressions.size());
    const Outcome outcome = kernel.run({.grid = {(count + 63) / 64, static_cast<unsigned>(expressions.size())},
                                        .block = {64},
                                        .arguments = kernel.pack_values(inputs.data(), count, results.data()),
                                        .memory = {bytes_of(inputs), bytes_of(results)}});
    EXPECT_TRUE(outcome.faults.empty());

    std::size_t at = 0;
    for (const table::Exact& row : table::exact) {
        const std::size_t size = table::expand(row.pattern).size() * count;
        EXPECT_EQ(table::digest(&results[at], size), row.h100_digest) << row.pattern;
        at += size;
    }
    for (const table::Seen& seen : table::seen) {
        const auto row = std::ranges::find(expressions, seen.expression) - expressions.begin();
        const table::Result result = results.at(row * count + seen.input);
        EXPECT_TRUE(table::is_close({std::bit_cast<std::uint64_t>(seen.h100_value), result.type}, result, {"", 2}))
            << seen.expression << " is " << result.number() << ", not " << seen.h100_value;
    }

    // These are made of approximate instructions.
    using In = const table::Inputs&;
    const auto compare = [&](const table::Close& limit, const auto& on_host) {
        const auto row = std::ranges::find(expressions, limit.pattern) - expressions.begin();
        for (unsigned i = 0; i < count; ++i) {
            const table::Result result = results.at(row * count + i);
            const double wanted = on_host(inputs[i]);
            ASSERT_TRUE(table::is_close(
                {std::isnan(wanted) ? ~0ULL : std::bit_cast<std::uint64_t>(wanted), result.type}, result, limit))
                << limit.pattern << " is " << result.number() << ", not " << wanted;
        }
    };
    const auto near_zero = [](In in, float value) { return std::abs(in.floats[0]) < 3.2F ? value : 0; };
    compare({"fabsf(x) < 3.2f ? __sinf(x) : 0", 2}, [&](In in) { return near_zero(in, std::sin(in.floats[0])); });
    compare({"fabsf(x) < 3.2f ? __cosf(x) : 0", 2}, [&](In in) { return near_zero(in, std::cos(in.floats[0])); });
    compare({"fabsf(x) < 3.2f ? __tanhf(x) : 0", 2}, [&](In in) { return near_zero(in, std::tanh(in.floats[0])); });
    compare({"__logf(x)", 4}, [](In in) { return std::log(in.floats[0]); });
    compare({"__expf(x)", 128}, [](In in) { return std::exp(in.floats[0]); });
    compare({"fabsf(y) < 8e37f ? __fdividef(x, y) : 0", 2},
            [](In in) { return std::abs(in.floats[1]) < 8e37F ? in.floats[0] / in.floats[1] : 0; });
    compare({"pow(X, Y)", 3}, [](In in) { return std::pow(in.doubles[0], in.doubles[1]); });
    compare({"hypot(X, Y)", 3}, [](In in) { return std::hypot(in.doubles[0], in.doubles[1]); });
}

TEST(SimulatedCuda, AQuickBuildsSineAndCosineHaveTheUsualBits) {
    SKIP_WITHOUT_NVRTC();
    Checks checks("#include \"" HEDDLE_ROOT
                  "/cuda/include/heddle/detail/nvrtc_outlined.cuh\""
                  R"(
        #undef sinf
        #undef cosf
        __global__ void angles(int* failed) {
            // Each sign and exponent, with zero, infinity and NaN among them.
            const float x = __uint_as_float(blockIdx.x << 23 | threadIdx.x * 0x9E3779B9U >> 9);
            CHECK(__float_as_uint(heddle_sinf(x)) == __float_as_uint(sinf(x)));
            CHECK(__float_as_uint(heddle_cosf(x)) == __float_as_uint(cosf(x)));
        })");
    checks.pass("angles", {.grid = {512}, .block = {32}});
}

TEST(SimulatedCuda, CallsTheHeapPrintingAndTextures) {
    SKIP_WITHOUT_CUDA_HEADERS();
    Checks checks(R"(
        #include <cuda/std/cassert>
        struct Shape { __device__ virtual ~Shape() {} __device__ virtual int area() const = 0; };
        struct Square : Shape { int side; __device__ Square(int s) : side(s) {} __device__ int area() const { return side * side; } };
        struct Point : Shape { __device__ int area() const { return 0; } };
        __device__ Shape* shapes[64];
        __global__ void make(int* failed) { int t = threadIdx.x; shapes[t] = t % 3 ? (Shape*)new Square(t) : new Point; }
        __global__ void use(int* failed) { int t = threadIdx.x; CHECK(shapes[t]->area() == (t % 3 ? t * t : 0)); delete shapes[t]; }

        struct Triple { char c; double d; short s[3]; };
        __device__ __noinline__ Triple deeper(Triple x, int n, int* above) {
            int own[2] = {n, *above};
            if (n > 0) x = deeper(x, n - 1, own);
            x.d += own[0];
            x.s[n % 3] += own[1] - n;
            return x;
        }
        __device__ __noinline__ int after_barrier(int* tile, int i) { __syncthreads(); return tile[i]; }
        __constant__ int squares[] = {0, 1, 4, 9};
        __device__ const int* last = &squares[3];
        __global__ void calls(int* failed) {
            int t = threadIdx.x, above = t + 1;
            const Triple x = deeper({'c', 0.5}, t, &above);
            CHECK(x.c == 'c' && x.d == 0.5 + t * (t + 1) / 2 && x.s[0] + x.s[1] + x.s[2] == t + 1);
            CHECK(__activemask() == ~0u);
            extern __shared__ int tile[];
            tile[t] = t;
            CHECK(after_barrier(tile, 63 - t) == 63 - t && *last == 9 && squares[t % 4] == t % 4 * (t % 4));
            CHECK(malloc(1 << 30) == nullptr);
        }

        __global__ void print(int* failed) {
            char own[] = {'a', char('0' + blockIdx.x), 0};
            CHECK(printf("%s|%-4d|%*.2f|%#llx|%c|%hhu|%.2s|%%|%y\n", own, -7, 6, 1.005f, 1ULL << 40, 'z', 257, "long") == 8);
        }
        __global__ void asserts(int* failed) { assert(threadIdx.x != 37); }

        __global__ void textures(int* failed) {
            const float4 colour = tex2D<float4>(7, 1, 0.5f);
            CHECK(colour.x == 32768 / 65535.0f && colour.y == 1 && colour.w == 0);
            CHECK(tex1Dfetch<int>(8, 1) == -2 && tex1Dfetch<int>(8, 4) == 0 && tex1DLayered<int>(9, 0.5f, 1) == 3);
            surf2Dwrite(5, 9, 4, 1);
            CHECK(surf2Dread<int>(9, 40, 1, cudaBoundaryModeClamp) == 5 && surf2Dread<int>(9, 8, 0, cudaBoundaryModeZero) == 0);
        })");
    checks.pass("make", {.block = {64}});
    checks.pass("use", {.block = {64}});
    checks.pass("calls", {.grid = {2}, .block = {64}, .shared_bytes = 256});
    const std::string rest = "|-7  |  1.00|0x10000000000|z|1|lo|%|%y\n";
    EXPECT_EQ(checks.run("print", {.grid = {2}}).printed, "a0" + rest + "a1" + rest);
    const Fault failure = checks.run("asserts", {.block = {64}}).faults.at(0);
    EXPECT_TRUE(failure.kind == Fault::Kind::assertion && failure.thread == 37);
    EXPECT_EQ(failure.message, "k.cu:36: threadIdx.x != 37");

    std::vector<std::uint8_t> colours{0, 255, 0, 0, 255, 255, 0, 0};
    std::vector<int> numbers{1, -2, 3, 4};
    using enum Texture::Channel;
    checks.pass("textures", {.textures = {{.handle = 7,
                                           .texels = bytes_of(colours),
                                           .size = {2, 1, 1},
                                           .channels = 4,
                                           .channel_bytes = 1,
                                           .channel = unsigned_integer,
                                           .is_linear = true,
                                           .reads_normalised = true},
                                          {8, bytes_of(numbers), {4, 1, 1}, 1, 4, signed_integer},
                                          {9, bytes_of(numbers), {2, 2, 1}, 1, 4, signed_integer}}});
}

TEST(SimulatedCuda, CooperativeGroupsBarriersAndPipelines) {
    SKIP_WITHOUT_CUDA_HEADERS();
    Checks checks(support::cooperative_groups + std::string(R"(
        #include <cooperative_groups/memcpy_async.h>
        #include <cuda/barrier>
        #include <cuda/pipeline>
        __device__ __align__(16) int counts[256];
        __global__ void whole_grid(int* failed) {
            const cg::grid_group grid = cg::this_grid();
            const int t = grid.thread_rank();
            counts[t] = t;
            grid.sync();
            CHECK(counts[255 - t] == 255 - t);
        }
        __global__ void large_tiles(int* failed) {
            const auto tile = cg::tiled_partition<64>(cg::this_thread_block());
            CHECK(cg::reduce(tile, int(threadIdx.x), cg::plus<int>()) == 2016 + threadIdx.x / 64 * 4096);
        }
        __global__ void copies(int* failed) {
            const cg::thread_block block = cg::this_thread_block();
            const int t = threadIdx.x;
            __shared__ __align__(16) int tile[128];
            __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
            if (t == 0) init(&barrier, 128);
            block.sync();
            for (int round = 0; round < 3; ++round) {
                cuda::memcpy_async(block, tile, counts + 4 * round, cuda::aligned_size_t<16>(512), barrier);
                barrier.arrive_and_wait();
                CHECK(tile[127 - t] == 127 - t + 4 * round);
                barrier.arrive_and_wait();
            }
            __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
            auto pipeline = cuda::make_pipeline(block, &state);
            pipeline.producer_acquire();
            cuda::memcpy_async(&tile[t], &counts[t + 1], 4, pipeline);
            pipeline.producer_commit();
            pipeline.consumer_wait();
            CHECK(tile[127 - t] == 128 - t);
            pipeline.consumer_release();
        })"));
    checks.pass("k", {.grid = {2, 3}, .block = {16, 4}});
    checks.pass("whole_grid", {.grid = {4}, .block = {64}, .is_cooperative = true});
    EXPECT_EQ(checks.run("whole_grid", {.grid = {4}, .block = {64}}).faults.at(0).kind, Fault::Kind::trap);
    checks.pass("large_tiles", {.grid = {2}, .block = {128}});
    checks.pass("copies", {.grid = {2}, .block = {128}});
}

TEST(SimulatedCuda, CurandHalvesTensorCoresAndCub) {
    SKIP_WITHOUT_CUDA_HEADERS();
    Checks checks(R"(
        #include <cub/block/block_radix_sort.cuh>
        #include <cub/block/block_reduce.cuh>
        #include <cub/block/block_scan.cuh>
        #include <cuda_bf16.h>
        #include <cuda_fp16.h>
        #include <curand_kernel.h>
        #include <mma.h>
        __global__ void random(int* failed) {
            curandStatePhilox4_32_10_t philox;
            curand_init(*failed, 0, 0, &philox);
            const uint4 bits = curand4(&philox);  // Philox's published answer for a key and a counter of zero.
            CHECK(bits.x == 0x6627e8d5 && bits.y == 0xe169c58d && bits.z == 0xbc57ac4c && bits.w == 0x9b00dbd8);
            curandState stepped, skipped;
            curand_init(7, threadIdx.x % 2, 0, &stepped);
            curand_init(7, threadIdx.x % 2, threadIdx.x, &skipped);
            for (int i = 0; i < threadIdx.x; ++i) curand(&stepped);
            CHECK(curand(&stepped) == curand(&skipped));
            float sum = 0, squares = 0;
            for (int i = 0; i < 400; ++i) { const float x = curand_normal(&stepped); sum += x; squares += x * x; }
            CHECK(fabsf(sum) < 80 && fabsf(squares - 400) < 120);
        }

        __device__ __half total;
        __global__ void halves(int* failed) {
            const float x = threadIdx.x;
            const __half2 pair = __hfma2(__floats2half2_rn(x, -x), __float2half2_rn(0.5f), __float2half2_rn(1));
            CHECK(__low2float(pair) == x / 2 + 1 && __high2float(pair) == 1 - x / 2 && __hbge2(pair, -pair) == (x <= 2));
            CHECK(float(__half(x) / __half(4)) == x / 4 && float(hsqrt(__half(x * x))) == x && int(hexp2(__half(x / 4))) == int(exp2f(x / 4)));
            CHECK(float(__nv_bfloat16(x) * __nv_bfloat16(4) + __nv_bfloat16(1024)) == 1024 + 8 * rintf(x / 2));
            atomicAdd(&total, __half(x));
            __syncthreads();
            CHECK(float(total) == 496);
        }

        __global__ void tensor(int* failed) {
            using namespace nvcuda::wmma;
            __shared__ __align__(32) __half a[16][24], b[16][16];
            __shared__ __align__(32) float c[16][16];
            for (int e = threadIdx.x; e < 256; e += 32) { a[e / 16][e % 16] = e % 7; b[e / 16][e % 16] = e % 5; }
            __syncwarp();
            fragment<matrix_a, 16, 16, 16, __half, row_major> left;
            fragment<matrix_b, 16, 16, 16, __half, col_major> right;
            fragment<accumulator, 16, 16, 16, float> sum;
            load_matrix_sync(left, a[0], 24);
            load_matrix_sync(right, b[0], 16);
            fill_fragment(sum, 0.5f);
            mma_sync(sum, left, right, sum);
            store_matrix_sync(c[0], sum, 16, mem_row_major);
            __syncwarp();
            for (int e = threadIdx.x; e < 256; e += 32) {
                float wanted = 0.5f;
                for (int k = 0; k < 16; ++k) wanted += float(a[e / 16][k]) * float(b[e % 16][k]);
                CHECK(c[e / 16][e % 16] == wanted);
            }
        }

        __global__ void blocks(int* failed) {
            const int t = threadIdx.x;
            int keys[2] = {t * 74 % 256, (t * 74 + 37) % 256}, before = 0;
            cub::BlockRadixSort<int, 128, 2>().Sort(keys);
            CHECK(keys[0] == 2 * t && keys[1] == 2 * t + 1);
            cub::BlockScan<int, 128>().ExclusiveSum(t, before);
            CHECK(before == t * (t - 1) / 2);
            CHECK(cub::BlockReduce<double, 128>().Sum(t * 0.5) == 4064 || t != 0);
        })");
    checks.pass("random", {.block = {32}});
    checks.pass("halves", {.block = {32}});
    checks.pass("tensor", {.block = {32}});
    checks.pass("blocks", {.grid = {2}, .block = {128}});
}

}  // namespace
}  // namespace heddle::simulator

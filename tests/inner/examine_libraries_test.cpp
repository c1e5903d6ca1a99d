// NVIDIA's libraries synchronise in every way that there is, and the check study must follow them all.
#include "support/examined.h"

namespace heddle {
namespace {

TEST(ExamineLibraries, CubGroupsBarriersAndPipelines) {
    SKIP_WITHOUT_CUDA_HEADERS();
    const char* includes = R"(
        #include <cooperative_groups.h>
        #include <cooperative_groups/reduce.h>
        #include <cooperative_groups/scan.h>
        #include <cub/block/block_radix_sort.cuh>
        #include <cub/block/block_reduce.cuh>
        #include <cub/block/block_scan.cuh>
        #include <cuda/barrier>
        #include <cuda/pipeline>
        #include <cuda_pipeline_primitives.h>
        #include <mma.h>
    )";
    support::Examined k(R"(
        namespace cg = cooperative_groups;

        KERNEL(cub_blocks) {
            using Reduce = cub::BlockReduce<int, 128, cub::BLOCK_REDUCE_RAKING>;
            using Scan = cub::BlockScan<int, 128>;
            using Sort = cub::BlockRadixSort<int, 128, 2>;
            __shared__ union { Reduce::TempStorage reduce; Scan::TempStorage scan; Sort::TempStorage sort; } room;
            int keys[2] = {a[I] * 77 % 101, Reduce(room.reduce).Sum(a[I], 70)};
            __syncthreads();
            Scan(room.scan).ExclusiveSum(keys[0], keys[1]);
            __syncthreads();
            Sort(room.sort).Sort(keys, 0, 8);
            b[I] = keys[0] + keys[1];
        }
        KERNEL(cub_reused) {
            using Reduce = cub::BlockReduce<int, 128>;
            __shared__ Reduce::TempStorage room;
            int sum = 0;
            for (int k = 0; k < a[2]; ++k) sum += Reduce(room).Sum(a[I + k]);  // here
            if (T == 0) b[blockIdx.x] = sum;
        }
        KERNEL(tiles) {
            __shared__ int s[128];
            const auto block = cg::this_thread_block();
            const auto eight = cg::tiled_partition<8>(block);
            const auto large = cg::tiled_partition<64>(block);
            s[T] = a[I];
            eight.sync();
            int v = s[T ^ 7];
            large.sync();
            v += s[T ^ 63];
            for (int k = 0; k < a[2]; ++k) v += cg::reduce(large, v, cg::plus<int>()) + cg::inclusive_scan(large, v);
            v += cg::reduce(cg::tiled_partition<128>(block), v, cg::plus<int>());
            if (T % 3 == 0) v += cg::reduce(cg::coalesced_threads(), v, cg::plus<int>());
            b[I] = v;
        }
        KERNEL(matrices) {
            using namespace nvcuda::wmma;
            alignas(32) __shared__ __half s[256];
            s[T] = s[T + 128] = x[T] / 128;
            __syncthreads();
            fragment<matrix_a, 16, 16, 16, __half, row_major> left;
            fragment<matrix_b, 16, 16, 16, __half, col_major> right;
            fragment<accumulator, 16, 16, 16, float> sum;
            fill_fragment(sum, 0);
            load_matrix_sync(left, s, 16);
            load_matrix_sync(right, s, 16);
            mma_sync(sum, left, right, sum);
            store_matrix_sync(x + 256 + I / 32 * 256, sum, 16, mem_row_major);
        }
        KERNEL(whole_grid) {
            b[I] = I + 1;
            cg::this_grid().sync();
            a[I] = b[383 - I];
        }
        KERNEL(split_barrier) {
            __shared__ int s[128];
            __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
            if (T == 0) init(&barrier, 128);
            __syncthreads();
            for (int k = 0; k < a[3]; ++k) {
                cuda::memcpy_async(s + T, a + I + k, cuda::aligned_size_t<4>(4), barrier);
                barrier.arrive_and_wait();
                b[I] += s[127 - T];
                barrier.wait(barrier.arrive());
            }
        }
        KERNEL(write_after_arrival) {
            __shared__ int s[128];
            __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
            if (T == 0) init(&barrier, 128);
            __syncthreads();
            auto token = barrier.arrive();
            s[T] = T;  // here
            barrier.wait(static_cast<decltype(token)&&>(token));
            b[I] = s[127 - T];  // here
        }
        KERNEL(pipeline) {
            __shared__ int s[2][64];
            __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
            auto pipe = cuda::make_pipeline(cg::this_thread_block(), &state, 64);
            for (int k = 0; k < a[5]; ++k) {
                if (T < 64) {
                    pipe.producer_acquire();
                    cuda::memcpy_async(&s[k % 2][T], a + I + k, cuda::aligned_size_t<4>(4), pipe);
                    pipe.producer_commit();
                } else {
                    pipe.consumer_wait();
                    b[I] += s[k % 2][127 - T];
                    pipe.consumer_release();
                }
            }
        }
        #define COPIES(between) \
            __shared__ int s[2][128]; \
            for (int k = 0; k < 2; ++k) { __pipeline_memcpy_async(&s[k][T], a + I + k, 4); __pipeline_commit(); } \
            between; b[I] = s[0][127 - T];
        KERNEL(awaited) { COPIES(__pipeline_wait_prior(1); __syncthreads()) }
        KERNEL(not_awaited) { COPIES(__pipeline_wait_prior(2); __syncthreads()) }  // here
        KERNEL(awaited_late) { COPIES(__syncthreads(); __pipeline_wait_prior(0)) }  // here
    )",
                        includes);
    for (const char* name : {"cub_blocks", "tiles", "matrices", "split_barrier", "pipeline", "awaited"})
        EXPECT_TRUE(k.passes(name)) << name;
    EXPECT_TRUE(k.passes("whole_grid", {.grid = {3}, .block = {128}, .is_cooperative = true}));
    EXPECT_TRUE(k.finds(Defect::Kind::race, "cub_reused", {"__syncthreads()"}));
    EXPECT_TRUE(k.finds(Defect::Kind::race, "write_after_arrival", {}));
    EXPECT_TRUE(k.finds(Defect::Kind::race, "not_awaited", {"The copy may not have finished"}));
    EXPECT_TRUE(k.finds(Defect::Kind::race, "awaited_late", {}));
}

}  // namespace
}  // namespace heddle

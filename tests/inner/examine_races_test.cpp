// The check study finds races by happens-before, among plain accesses and barriers.
#include "support/examined.h"

namespace heddle {
namespace {

using support::Examined;
constexpr auto race = Defect::Kind::race;

TEST(ExamineRaces, MissingBarriersAndSharedElements) {
    SKIP_WITHOUT_NVRTC();
    Examined k(R"(
        KERNEL(neighbour) {
            __shared__ int s[128];
            s[T] = a[I];  // here
            b[I] = T > 0 ? s[T - 1] : 0;  // here
        }
        KERNEL(reversed) {
            __shared__ int s[128];
            s[T] = a[I];  // here
            b[I] = s[127 - T];  // here
        }
        KERNEL(zeros) {
            __shared__ int s[128];
            s[T] = 0;  // here
            b[I] = s[a[T] / 2];  // here
        }
        KERNEL(in_a_warp) {
            __shared__ int s[128];
            s[T] = a[I];  // here
            b[I] = s[T ^ 1];  // here
        }
        KERNEL(half_warps) {
            __shared__ int s[128];
            s[T] = a[I];  // here
            __syncwarp(T % 32 < 16 ? 0xffff : 0xffff0000);
            b[I] = s[T ^ 1];
            b[I] += s[T ^ 16];  // here
        }
        KERNEL(second_barrier) {
            __shared__ int s[128];
            int sum = 0;
            for (int k = 0; k < a[3]; ++k) {
                s[T] = a[k * 128 + T];  // here
                __syncthreads();
                sum += s[127 - T];  // here
            }
            b[I] = sum;
        }
        KERNEL(scan_in_place) {
            __shared__ int s[128];
            s[T] = a[I];
            for (int d = 1; d < blockDim.x; d *= 2) {
                __syncthreads();
                if (T >= d) s[T] += s[T - d];  // here
            }
            b[I] = s[T];
        }
        KERNEL(bins) {
            __shared__ int s[8];
            if (T < 8) s[T] = 0;
            __syncthreads();
            s[T * 5 % 8]++;  // here
            __syncthreads();
            if (T < 8) b[blockIdx.x * 8 + T] = s[T];
        }
        KERNEL(block_sums) {
            if (T == 0) b[0] += a[I + 1];  // here
        }
        KERNEL(largest) {
            if (a[I] > b[0])  // here
                b[0] = a[I];  // here
        }
        KERNEL(no_block_index) {
            b[T] = I;  // here
        }
        KERNEL(stencil) {
            if (I > 0) x[I] = x[I - 1] * x[I + 1];  // here
        }
        KERNEL(across_blocks) {
            b[I] = I + 1;  // here
            __syncthreads();
            a[I] = b[I + 128];  // here
        }
        KERNEL(bits) {
            reinterpret_cast<char*>(b)[I / 8] |= 1 << I % 8;  // here
        }
        KERNEL(flag_unsynchronised) {
            __shared__ int any;
            if (T == 0) any = 0;
            __syncthreads();
            if (T < 3) any = 1;  // here
            b[I] = any;  // here
        }
        KERNEL(chosen) {
            __shared__ int total;
            if (T == 0) total = a[5];  // here
            b[I] = a[I];
            a[I + 512] = T == 70 ? total + 1 : 0;  // here
        }
        KERNEL(in_a_function) {
            struct { __noinline__ __device__ void put(int* p, int v) { *p = v; } } helper;  // here
            helper.put(b + I / 2, I);
        }

        KERNEL(same_value) {
            __shared__ int n;
            n = a[7];
            b[0] = a[5];
            a[I + 512] = *(volatile int*)&n + n + b[a[0]];
        }
        KERNEL(invisible) { a[I] = a[I + 1] - 1; }
        KERNEL(bytes) {
            __shared__ char s[128];
            s[T] = T;
            reinterpret_cast<short*>(b)[I] = s[a[T]];
        }
        KERNEL(members) {
            float4* p = reinterpret_cast<float4*>(x);
            const float4 q = p[I + 1];
            p[I].w = q.x + q.y + q.z;
        }
        KERNEL(warp_steps) {
            __shared__ int s[128];
            s[T] = a[I];
            for (int d = 16; d > 0; d /= 2) {
                __syncwarp();
                if (T % 32 < d) s[T] += s[T + d];
            }
            b[I] = s[T];
        }
        KERNEL(volatile_warp) {
            __shared__ int s[128];
            s[T] = a[I];
            __syncthreads();
            volatile int* v = s;
            if (T < 32) for (int d = 32; d > 0; d /= 2) v[T] += v[T + d];
            if (T == 0) b[blockIdx.x] = s[0];
        }
        KERNEL(read_then_shuffled) {
            __shared__ int s[32];
            if (T < 32) s[T] = T;
            __syncthreads();
            if (T < 32) { const int v = __shfl_xor_sync(~0u, s[31 - T], 1); s[T] = v; }
            __syncthreads();
            b[I] = s[T % 32];
        }
        KERNEL(speculated) {
            __shared__ int s[128];
            s[T] = a[I];
            for (int d = blockDim.x / 2; d > 0; d /= 2) {
                __syncthreads();
                if (T < d) s[T] += s[T + d];
            }
            int total = 0;
            if (T == 0) total = s[0] + 1;
            b[I] = total;
            if (T == 0 && s[0] > 5) a[I] = 0;
        }
        KERNEL(hoisted) {
            __shared__ int own;
            if (T == a[0]) own = a[1];
            b[I] = a[I];
            int sum = 0;
            for (int k = 0; k < a[9]; ++k) {
                if (T + k == 0) sum += a[own + k];
            }
            b[I] += sum;
        }
        KERNEL(heap_is_reused) {
            if (T != 0) return;
            int* own = static_cast<int*>(malloc(5 << 20));
            own[a[0]] = I + 1;
            b[I] = own[b[I]];
            free(own);
        }
        KERNEL(writer_exits) {
            __shared__ int s;
            if (T == 100) { s = a[1]; return; }
            __syncthreads();
            b[I] = s;
        }
    )");
    EXPECT_TRUE(k.finds(race, "neighbour",
                        {"thread 32 of block 0 reads element 31 of the shared array 's', and thread 31 of block 0 "
                         "writes it at k.cu:4",
                         "Put __syncthreads() between the write and the read"}));
    EXPECT_TRUE(k.finds(race, "reversed", {"between the write and the read"}));
    EXPECT_TRUE(k.finds(race, "zeros", {}));
    EXPECT_TRUE(k.finds(race, "in_a_warp", {"Put __syncwarp()"}));
    EXPECT_TRUE(k.finds(race, "half_warps", {"__syncwarp()"}));
    EXPECT_TRUE(k.finds(race, "second_barrier", {"at the end of the loop"}));
    EXPECT_TRUE(k.finds(race, "scan_in_place", {"Put __syncthreads() between the steps", "read into a variable"}));
    EXPECT_TRUE(k.finds(race, "bins", {"atomicAdd"}));
    EXPECT_TRUE(k.finds(race, "block_sums", {"element 0 of the buffer 'b'", "of block 1", "atomicAdd"}));
    EXPECT_TRUE(k.finds(race, "largest", {"atomicMax"}));
    EXPECT_TRUE(k.finds(race, "no_block_index", {"another value", "blockIdx"}));
    EXPECT_TRUE(k.finds(race, "stencil", {"two buffers"}));
    EXPECT_TRUE(k.finds(race, "across_blocks", {"two kernels"}));
    EXPECT_TRUE(k.finds(race, "bits", {"atomic"}));
    EXPECT_TRUE(k.finds(race, "flag_unsynchronised", {"the shared variable 'any'"}));
    EXPECT_TRUE(k.finds(race, "chosen", {"thread 70 of block 0 reads"}));
    EXPECT_TRUE(k.finds(race, "in_a_function", {}));
    for (const char* name : {"same_value", "invisible", "bytes", "members", "warp_steps", "volatile_warp",
                             "read_then_shuffled", "speculated", "hoisted", "heap_is_reused", "writer_exits"})
        EXPECT_TRUE(k.passes(name)) << name;
}

}  // namespace
}  // namespace heddle

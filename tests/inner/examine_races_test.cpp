// The check study finds races by happens-before, and passes code that is synchronised in any of CUDA's ways.
#ifdef HEDDLE_HAS_NVRTC

#include "support/examined.h"

namespace heddle {
namespace {

using support::Examined;
constexpr auto race = Defect::Kind::race;

TEST(ExamineRaces, MissingBarriersAndSharedElements) {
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
                         "writes it at line 4",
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

TEST(ExamineRaces, AtomicsBesidePlainAccesses) {
    Examined k(R"(
        KERNEL(zeroed_late) {
            if (I == 0) b[0] = 0;  // here
            atomicAdd(b, 1);  // here
        }
        KERNEL(shared_zeroed_late) {
            __shared__ int n;
            if (T == 127) n = 0;  // here
            atomicAdd(&n, 1);  // here
            __syncthreads();
            b[I] = n;
        }
        KERNEL(total_too_soon) {
            atomicAdd(b, 1);  // here
            __syncthreads();
            if (I == 383) a[0] = b[0];  // here
        }
        KERNEL(merged_too_soon) {
            __shared__ int s[8];
            if (T < 8) s[T] = 0;
            __syncthreads();
            atomicAdd(&s[T % 8], 1);  // here
            if (T < 8 && s[T] > 0) atomicAdd(b + T, s[T]);  // here
        }
        KERNEL(peak_too_soon) {
            __shared__ int peak;
            if (T == 0) peak = 0;
            __syncthreads();
            atomicMax(&peak, a[I]);  // here
            if (T == 0) atomicMax(b, peak);  // here
        }
        KERNEL(slot_from_counter) {
            a[b[0]] = I;  // here
            atomicAdd(b, 1);  // here
        }
        KERNEL(block_scope) {
            atomicAdd_block(b, 1);  // here
        }

        KERNEL(tightens) { if (a[I] > b[I % 4]) atomicMax(b + I % 4, a[I]); }
        KERNEL(relaxes) { atomicMin(a + I + 1, a[I] - 2); }
        KERNEL(swaps) {
            int old = *b, assumed;
            do old = atomicCAS(b, assumed = old, old + 3); while (old != assumed);
            a[I] = old;
        }
        KERNEL(appends) {
            if (*b < 200) { const int slot = atomicAdd(b, 1); if (slot < 200) a[slot] = -I; }
        }
        KERNEL(own_block_scope) { atomicAdd_block(b + blockIdx.x, 1); }
        KERNEL(last_resets) { if (atomicAdd(b, 1) == 383) *b = 0; }
    )");
    EXPECT_TRUE(k.finds(race, "zeroed_late", {"earlier kernel"}));
    EXPECT_TRUE(k.finds(race, "shared_zeroed_late", {"__syncthreads()"}));
    EXPECT_TRUE(k.finds(race, "total_too_soon", {"later kernel"}));
    EXPECT_TRUE(k.finds(race, "merged_too_soon", {"Put __syncthreads() between them and the read"}));
    EXPECT_TRUE(k.finds(race, "peak_too_soon", {}));
    EXPECT_TRUE(k.finds(race, "slot_from_counter", {"the value that the atomic returns"}));
    EXPECT_TRUE(k.finds(race, "block_scope", {"without _block"}));
    for (const char* name : {"tightens", "relaxes", "swaps", "appends", "own_block_scope", "last_resets"})
        EXPECT_TRUE(k.passes(name)) << name;
}

TEST(ExamineRaces, FencesLocksAndNamedBarriers) {
    Examined k(R"(
        #define LAST_BLOCK(before, after) \
            __shared__ bool is_last; \
            a[I] = -I; before; __syncthreads(); \
            if (T == 0) { after; is_last = atomicInc((unsigned*)b, ~0u) == gridDim.x - 1; } \
            __syncthreads(); \
            if (is_last) { x[T] = a[T] + a[T + 128]; if (T == 1) *b = 0; }
        KERNEL(all_fence) { LAST_BLOCK(__threadfence(), ) }
        KERNEL(one_fences) { LAST_BLOCK(, __threadfence()) }
        KERNEL(none_fences) { LAST_BLOCK(, ) }  // here
        KERNEL(fence_for_block) { LAST_BLOCK(__threadfence_block(), ) }  // here

        #define LOCKED(lock, data, fence) while (atomicCAS(lock, 0, 1) != 0) {} fence; *(data) += 1; fence; atomicExch(lock, 0)
        KERNEL(lock) { LOCKED(b + I % 5, a + I % 5, __threadfence()); }
        KERNEL(lock_unfenced) { LOCKED(b, a, ); }  // here
        KERNEL(wrong_lock) { LOCKED(b + I % 2, a, __threadfence()); }  // here
        KERNEL(shared_lock) {
            __shared__ int s[2];
            if (T < 2) s[T] = 0;
            __syncthreads();
            LOCKED(s, s + 1, __threadfence_block());
        }
        KERNEL(chain) {
            volatile int* ready = b;
            if (T == 0 && blockIdx.x > 0) while (ready[blockIdx.x - 1] == 0) {}
            __syncthreads();
            a[I + 128] += a[I];
            __syncthreads();
            if (T == 0) { __threadfence(); ready[blockIdx.x] = 1; }
        }
        KERNEL(leader_signals) {
            a[I] = -I;
            __threadfence();
            __ballot_sync(~0u, true);
            const int ticket = __shfl_sync(~0u, T % 32 == 0 ? atomicAdd(b, 1) : 0, 0);
            if (ticket == 11) x[T] = a[T % 32 * 12];
        }
        KERNEL(write_after_fence) {
            volatile int* ready = b;
            if (I == 0) { __threadfence(); a[0] = 9; *ready = 1; }  // here
            if (I == 128) { while (*ready == 0) {} a[1] = a[0]; }  // here
        }
        KERNEL(release_and_acquire) {
            int seen = 0;
            if (I == 64) { a[0] = 9; asm volatile("st.release.gpu.u32 [%0], 1;" :: "l"(b) : "memory"); }
            if (T != 0) return;
            while (!seen) asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(seen) : "l"(b) : "memory");
            x[I] = a[0];
        }

        #define BAR(what, number) asm volatile("bar." #what " " #number ", 64;" ::: "memory")
        KERNEL(producer) {
            __shared__ int s[32];
            for (int k = 0; k < 3; ++k) {
                if (T < 32) { s[T] = a[T + k]; BAR(arrive, 1); BAR(sync, 2); }
                else if (T < 64) { BAR(sync, 1); b[I] += s[63 - T]; BAR(arrive, 2); }
            }
        }
        KERNEL(outsider) {
            __shared__ int s[32];
            if (T < 32) s[T] = a[T];  // here
            if (T < 64) BAR(sync, 1); else BAR(sync, 2);
            b[I] = s[T % 32];  // here
        }
    )");
    EXPECT_TRUE(k.finds(race, "none_fences", {"__threadfence()"}));
    EXPECT_TRUE(k.finds(race, "fence_for_block", {"__threadfence()"}));
    EXPECT_TRUE(k.finds(race, "lock_unfenced", {"__threadfence()"}));
    EXPECT_TRUE(k.finds(race, "wrong_lock", {}));
    EXPECT_TRUE(k.finds(race, "write_after_fence", {}));
    EXPECT_TRUE(k.finds(race, "outsider", {"thread 96 of block 0 reads"}));
    for (const char* name : {"all_fence", "one_fences", "lock", "shared_lock", "chain", "leader_signals",
                             "release_and_acquire", "producer"})
        EXPECT_TRUE(k.passes(name)) << name;
}

}  // namespace
}  // namespace heddle

#endif

// The check study finds bad accesses, unset shared memory, broken barriers and new NaNs.
#include "support/examined.h"

namespace heddle {
namespace {

using support::Examined;
using Kind = Defect::Kind;

TEST(Examine, BadAccessesAndFaults) {
    SKIP_WITHOUT_NVRTC();
    Examined k(R"(
        KERNEL(past_the_end) { x[I] = a[I + 1]; }  // here
        KERNEL(before_the_start) { b[I - 1] = I; }  // here
        KERNEL(no_halo) {
            __shared__ double row[128];
            if (T == 0) row[0] = 0;
            row[T + 1] = T;  // here
            __syncthreads();
            x[I] = row[T];
        }
        KERNEL(left_halo) {
            __shared__ int row[128];
            row[T] = T;
            __syncthreads();
            b[I] = row[T - 1];  // here
        }
        KERNEL(global_index) {
            __shared__ int row[128];
            row[I + 200 * blockIdx.x] = T;  // here
            __syncthreads();
            b[I] = row[T];
        }
        KERNEL(dynamic) {
            extern __shared__ int room[];
            room[T] = T;  // here
            __syncthreads();
            b[I] = room[0];
        }
        KERNEL(misaligned) { b[I] = reinterpret_cast<int2*>(a + 1)[I].x * reinterpret_cast<int2*>(a + 1)[I].y; }  // here
        KERNEL(no_cascade) {
            const int to = a[I + 3900];  // here
            b[to] = I;
            x[I] = 0.f / to;
        }
        KERNEL(far_out) { b[I] = -a[I * 64]; }  // here
        KERNEL(traps) { if (I == 130) __trap(); }  // here
        KERNEL(asserts) { const int v = a[I]; assert(v < 200); }  // here
        KERNEL(recurses) {
            struct Deep { static __noinline__ __device__ int f(int* p, int n) { return n < 0 ? 0 : f(p, n + 1) * p[n % 8] + 1; } };  // here
            b[I] = Deep::f(a, T);
        }
    )");
    EXPECT_TRUE(k.finds(Kind::bad_access, "past_the_end",
                        {"index 4096 is outside the buffer 'a', which has 4096 elements: a read of 4 bytes",
                         "thread 127 of block 31", "bounds check"},
                        {.grid = {32}, .block = {128}}));
    EXPECT_TRUE(k.finds(Kind::bad_access, "before_the_start", {"index -1 is outside the buffer 'b'", "a write"}));
    EXPECT_TRUE(
        k.finds(Kind::bad_access, "no_halo", {"index 128 is outside the shared array 'row', which has 128", "halo"}));
    EXPECT_TRUE(k.finds(Kind::bad_access, "left_halo", {"index -1 is outside the shared array 'row'"}));
    EXPECT_TRUE(k.finds(Kind::bad_access, "global_index", {"by threadIdx"}));
    EXPECT_TRUE(k.finds(Kind::bad_access, "dynamic", {"'room'", "128 bytes of dynamic"},
                        {.block = {128}, .shared_bytes = 128}));
    EXPECT_TRUE(k.passes("dynamic", {.block = {128}, .shared_bytes = 512}));
    EXPECT_TRUE(
        k.finds(Kind::bad_access, "misaligned", {"at offset 4 of the buffer 'a' is misaligned", "multiple of 8"}));
    EXPECT_TRUE(k.finds(Kind::bad_access, "no_cascade", {}));
    EXPECT_TRUE(k.finds(Kind::bad_access, "far_out", {}));
    EXPECT_TRUE(k.finds(Kind::fault, "traps", {"thread 2 of block 1 reached a trap"}));
    EXPECT_EQ(k.examine("traps", {.grid = {3}, .block = {128}}).blocks_run, 1);
    EXPECT_TRUE(k.finds(Kind::fault, "asserts", {"thread 72 of block 1: v < 200"}));
    EXPECT_TRUE(k.finds(Kind::fault, "recurses", {"stack overflowed"}));
}

TEST(Examine, UnsetSharedMemoryCountsOnlyIfItIsUsed) {
    SKIP_WITHOUT_NVRTC();
    Examined k(R"(
        KERNEL(peak) {
            __shared__ int peak;
            atomicMax(&peak, T);  // here
            __syncthreads();
            b[I] = peak;
        }
        KERNEL(sums) {
            __shared__ float s[128];
            for (int k = 0; k < a[4]; ++k) s[T] += x[k];  // here
            __syncthreads();
            x[I + 8] = s[127 - T];
        }
        KERNEL(partial_block) {
            __shared__ int s[128];
            if (I < 300) s[T] = a[I];
            for (int d = blockDim.x / 2; d > 0; d /= 2) {
                __syncthreads();
                if (T < d) s[T] += s[T + d];  // here
            }
            if (T == 0) b[blockIdx.x] = s[0];
        }
        KERNEL(halo) {
            __shared__ int s[129];
            s[T] = T;
            __syncthreads();
            b[I] = s[T + 1];  // here
        }
        KERNEL(chosen) {
            __shared__ int s[129];
            s[T] = T;
            __syncthreads();
            const int next = *(volatile int*)&s[T + 1];  // here
            b[I] = T < a[128] ? next * 3 : 7;
        }
        KERNEL(steers) {
            __shared__ int any;
            if (a[I] == 200) any = a[1];
            __syncthreads();
            if (any) b[I] = 1;  // here
        }
        KERNEL(too_few_warps) {
            __shared__ int s[32];
            if (T % 32 == 0) s[T / 32] = T;
            __syncthreads();
            int v = s[T % 32];  // here
            for (int d = a[16]; d > 0; d /= 2) v += __shfl_down_sync(~0u, v, d);
            if (T == 0) b[blockIdx.x] = v;
        }

        KERNEL(enough_warps) {
            __shared__ int s[32];
            if (T % 32 == 0) s[T / 32] = T;
            __syncthreads();
            int v = s[T % 32];
            for (int d = 2; d > 0; d /= 2) v += __shfl_down_sync(~0u, v, d);
            if (T == 0) b[blockIdx.x] = v;
        }
        KERNEL(discarded) {
            __shared__ int s[129];
            s[T] = T;
            __syncthreads();
            const int next = *(volatile int*)&s[T + 1];
            b[I] = T < 127 ? next * 3 : 7;
        }
        KERNEL(unused_tail) {
            __shared__ int s[128];
            if (T < 100) s[T] = T;
            for (int d = 1; d < 128; d *= 2) {
                __syncthreads();
                const int v = T >= d ? s[T - d] : 0;
                __syncthreads();
                s[T] += v;
            }
            if (T < 100) b[I] = s[T];
        }
        template <class Record> __device__ void copy_records(int* a, int* b) {
            __shared__ Record s[128];
            s[T].tag = T;
            s[T].value = a[T];
            __syncthreads();
            reinterpret_cast<Record*>(b)[I] = s[127 - T];
        }
        struct Narrow { char tag; int value; };
        struct Wide { int tag; double value; };
        struct alignas(16) Aligned { int tag; float value; };
        KERNEL(padding) { copy_records<Narrow>(a, b); }
        KERNEL(wide_padding) { copy_records<Wide>(a, b); }
        KERNEL(tail_padding) { copy_records<Aligned>(a, b); }
    )");
    EXPECT_TRUE(
        k.finds(Kind::unset_shared_memory, "peak", {"atomically updates the shared variable 'peak'", "first value"}));
    EXPECT_TRUE(k.finds(Kind::unset_shared_memory, "sums", {"does not start as zero"}));
    EXPECT_TRUE(k.finds(Kind::unset_shared_memory, "partial_block", {"of block 2"}));
    EXPECT_TRUE(k.finds(Kind::unset_shared_memory, "halo", {"thread 127 of block 0 reads element 128"}));
    EXPECT_TRUE(k.finds(Kind::unset_shared_memory, "chosen", {}));
    EXPECT_TRUE(k.finds(Kind::unset_shared_memory, "steers", {}));
    EXPECT_TRUE(k.finds(Kind::unset_shared_memory, "too_few_warps", {}));
    for (const char* name : {"enough_warps", "discarded", "unused_tail", "padding", "wide_padding", "tail_padding"})
        EXPECT_TRUE(k.passes(name)) << name;
}

TEST(Examine, BarriersAndWarpOperations) {
    SKIP_WITHOUT_NVRTC();
    Examined k(R"(
        KERNEL(two_barriers) {
            if (T < 64) {
                b[I] = 1;
                __syncthreads();  // here
                a[I] = 1;
            } else {
                atomicAdd(x, 1);
                __syncthreads();
                atomicAdd(x + 1, 1);
            }
        }
        KERNEL(inside_the_if) {
            __shared__ int s[128];
            s[T] = a[I];
            __syncthreads();
            for (int d = 64; d > 0; d /= 2) {
                if (T < d) {
                    s[T] += s[T + d];
                    __syncthreads();  // here
                }
            }
            if (T == 0) b[blockIdx.x] = s[0];
        }
        KERNEL(gone_round) {
            __shared__ int s[128];
            if (T < 64) {
                s[T] = T;
                __syncthreads();  // here
            }
            b[I] = s[T % 64];
        }
        KERNEL(full_mask) {
            int v = T;
            if (T % 32 < 16) v = __shfl_down_sync(~0u, v, 1);  // here
            __syncthreads();
            b[I] = v;
        }
        KERNEL(outside_mask) { b[I] = __shfl_sync(0xffff, T, 0); }  // here
        KERNEL(too_few) { asm volatile("bar.sync 1, 256;"); }  // here

        KERNEL(returns) {
            __shared__ int s[128];
            if (I >= 300) return;
            s[T] = T;
            __syncthreads();
            b[I] = s[0];
        }
        KERNEL(stores_and_returns) {
            __shared__ int s[128];
            if (I >= 300) { b[I] = -1; return; }
            s[T] = T;
            __syncthreads();
            b[I] = s[0];
        }
        KERNEL(whole_blocks) {
            for (int k = 0; k < a[4]; ++k) {
                if ((k + blockIdx.x) % 2 == 0) __syncthreads();
                if (T == 9 + k) return;
                b[I] += k;
            }
        }
    )");
    EXPECT_TRUE(k.finds(Kind::synchronisation, "two_barriers", {"thread 64 of block 0 waits at another, at k.cu:9"}));
    EXPECT_TRUE(k.finds(Kind::synchronisation, "inside_the_if", {"goes round it"}));
    EXPECT_TRUE(k.finds(Kind::synchronisation, "gone_round", {"Move it out of the if"}));
    EXPECT_TRUE(k.finds(Kind::synchronisation, "full_mask", {"waits for ever at this warp operation", "thread 16"}));
    EXPECT_TRUE(k.finds(Kind::synchronisation, "outside_mask", {"lane 16, which is not in the mask 0x0000ffff"}));
    EXPECT_TRUE(k.finds(Kind::synchronisation, "too_few", {"waits for ever at this barrier"}));
    for (const char* name : {"returns", "stores_and_returns", "whole_blocks"}) EXPECT_TRUE(k.passes(name)) << name;
}

TEST(Examine, ANewNanIsAWarningIfItIsStored) {
    SKIP_WITHOUT_NVRTC();
    Examined k(R"(
        KERNEL(normalises) {
            const float unit = x[I] / fabsf(x[I]);  // here
            x[I] = unit * 2 + 1;
        }
        KERNEL(root) { x[I] = sqrtf(x[I] - 5); }  // here
        KERNEL(logarithm) { x[I] = logf(x[I] - 5); }  // here
        KERNEL(power) { x[I] = powf(x[I] - 5, 0.3f); }  // here
        KERNEL(arc) { x[I] = acos(double(x[I])); }  // here
        KERNEL(through_shared) {
            __shared__ float s[128];
            s[T] = x[I] * (1 / x[I]);  // here
            __syncthreads();
            if (T == 5) atomicAdd(x + 1000, s[0]);
        }

        KERNEL(guarded) { const float r = sqrtf(x[I] - 5); x[I] = r == r ? r : fmaxf(r, 0); b[I] = 0x7fffffff; }
        KERNEL(library) { const float v = x[I]; x[I] = powf(v, 0.3f) + atan2f(v, v) + tanhf(v) + hypotf(v, v) + erfcf(v) + cbrtf(-v) + fmodf(v, 3) + pow(-v - 1., 2.); }
        KERNEL(marker) { x[I] = T % 2 ? x[I] : __int_as_float(0x7fffffff); }
        KERNEL(in_the_input) { x[I] = powf(x[I], x[I] / 1000) * x[1000 + a[1]] + sqrtf(x[1001]); }
    )");
    EXPECT_TRUE(
        k.finds(Kind::nan, "normalises", {"thread 0 of block 0 makes a NaN", "element 0 of the buffer 'x' at k.cu:4"}));
    EXPECT_TRUE(k.examine("normalises", {}).passed());
    for (const char* name : {"root", "logarithm", "power", "arc", "through_shared"})
        EXPECT_TRUE(k.finds(Kind::nan, name, {})) << name;
    for (const char* name : {"guarded", "library", "marker"}) EXPECT_TRUE(k.passes(name)) << name;
    k.nan_at = 1001;
    EXPECT_TRUE(k.passes("in_the_input"));
}

}  // namespace
}  // namespace heddle

// The check study tells sound uses of atomics, fences, locks and named barriers from races.
#include "support/examined.h"

namespace heddle {
namespace {

using support::Examined;
constexpr auto race = Defect::Kind::race;

TEST(ExamineRaces, AtomicsBesidePlainAccesses) {
    SKIP_WITHOUT_NVRTC();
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
    SKIP_WITHOUT_NVRTC();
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

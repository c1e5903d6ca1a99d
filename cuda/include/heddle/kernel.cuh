// The prelude of a kernel file. docs/kernels.md is its manual.
//
//     TUNABLE(float, gravity, 9.8f, 0.f, 30.f);  // type, name, default, and optionally a range
//
//     extern "C" __global__ void fall(Span<float4> velocity, float dt) {
//         for (auto i : items(velocity.size)) velocity[i].y -= gravity * dt;
//     }
//     COST(fall, .bytes = 32, .operations = 2);  // for each item; COMPARE and VARIANT are in docs/profiler.md
#pragma once

#ifndef HEDDLE_KERNEL_BUILD
#error "heddle/kernel.cuh is for kernel files. A header shared with host code includes heddle/shared.h."
#endif

#if defined(__CUDACC_RTC__) && defined(HEDDLE_QUICK_BUILD)
#include <heddle/detail/nvrtc_outlined.cuh>
#endif

// First, since the assembler's macros apply only to the code that follows them.
#if defined(HEDDLE_SATURATE) && defined(__x86_64__) && !defined(HEDDLE_ANALYSIS)
#include <heddle/detail/cpu_saturation.cuh>
#endif

#include <heddle/detail/annotations.h>
#include <heddle/shared.h>

#ifdef HEDDLE_GPU_BUILD
#include <heddle/detail/gpu_module.cuh>
#else
#include <heddle/detail/cpu_atomics.cuh>
#include <heddle/detail/cpu_module.cuh>
#endif

#ifdef __CUDACC_RTC__
#include <heddle/detail/nvrtc_standard.cuh>
#endif

// CUDA's vector types are global, and argument-dependent lookup searches only there.
using heddle::operator+, heddle::operator-, heddle::operator*, heddle::operator/;
using heddle::operator+=, heddle::operator-=, heddle::operator*=, heddle::operator/=;

#define TUNABLE(type, name, ...) HEDDLE_TUNABLE(type, #type, name, __VA_ARGS__)
#define HEDDLE_TUNABLE(type, spelling, name, ...)                                    \
    [[maybe_unused]] constexpr ::heddle::detail::TunableInfo heddle_tunable_##name = \
        ::heddle::detail::describe_tunable<type>(spelling, __VA_ARGS__);             \
    HEDDLE_TUNABLE_STORAGE type name;

// The engine writes the code for these after the end of the file.
#define COST(...) static_assert(true);
#define COMPARE(...) static_assert(true);
#define VARIANT(...) static_assert(true);

#ifdef HEDDLE_ANALYSIS
extern "C" unsigned heddle_items_mark[2];
#endif

namespace heddle {

namespace detail {

/// Defined after the end of the file. Classes with private members are made its friends.
struct Members;

/// A thread's global linear index, and the number of threads in its launch, which is below 2^31.
struct Rank {
    unsigned thread, threads;
};

// The engine looks in the compiled code for reads of threadIdx and its like, and must tell these from a kernel's own.
__device__ inline Rank launch_rank() {
#ifdef HEDDLE_ANALYSIS
    return {heddle_items_mark[0], heddle_items_mark[1]};
#else
#ifdef HEDDLE_GPU_BUILD
    uint3 thread, block, width, grid;
#define HEDDLE_READ(to, from)                                       \
    asm("mov.u32 %0, %%" #from ".x; // heddle items" : "=r"(to.x)); \
    asm("mov.u32 %0, %%" #from ".y; // heddle items" : "=r"(to.y)); \
    asm("mov.u32 %0, %%" #from ".z; // heddle items" : "=r"(to.z));
    HEDDLE_READ(thread, tid)
    HEDDLE_READ(block, ctaid)
    HEDDLE_READ(width, ntid)
    HEDDLE_READ(grid, nctaid)
#undef HEDDLE_READ
#elif defined(HEDDLE_CPU_GUARDS)
    const uint3 thread = heddle_items_mark[0], block = heddle_items_mark[1], width = heddle_items_mark[2],
                grid = heddle_items_mark[3];
#else
    const uint3 thread = threadIdx, block = blockIdx, width = blockDim, grid = gridDim;
#endif
    const unsigned in_block = width.x * width.y * width.z;
    return {((block.z * grid.y + block.y) * grid.x + block.x) * in_block + (thread.z * width.y + thread.y) * width.x +
                thread.x,
            grid.x * grid.y * grid.z * in_block};
#endif
}

}  // namespace detail

/// The indices that one thread handles. See `items`.
struct Items {
    struct Cursor {
        unsigned index, stride;
        __device__ unsigned operator*() const { return index; }
        __device__ void operator++() { index += stride; }
        __device__ bool operator!=(unsigned end) const { return index < end; }
    };
    Cursor first;
    unsigned limit;
    __device__ Cursor begin() const { return first; }
    __device__ unsigned end() const { return limit; }
};

/// Shares the indices 0 to count - 1 among the threads of a launch, whatever its shape. On the GPU it is a grid-stride
/// loop: neighbouring threads take neighbouring indices, so that their loads coalesce. On the CPU each thread takes one
/// contiguous range, which is the plain loop that compilers vectorise. `count` is below 2^31.
__device__ inline Items items(unsigned count) {
    const auto [thread, threads] = detail::launch_rank();
#ifdef HEDDLE_GPU_BUILD
    return {{thread, threads}, count};
#else
    const unsigned long long share = (count + threads - 1ULL) / threads, first = thread * share;
    if (first >= count) return {{0, 1}, 0};
    return {{static_cast<unsigned>(first), 1}, static_cast<unsigned>(first + share < count ? first + share : count)};
#endif
}

#ifdef HEDDLE_GPU_BUILD
namespace detail {
__device__ inline unsigned earlier_lanes() {
    unsigned mask;
    asm("mov.u32 %0, %%lanemask_lt;" : "=r"(mask));
    return mask;
}
}  // namespace detail
#endif

/// Atomic append, as in stream compaction. Adds one to `counter` and returns its old value: the caller's slot in a list
/// that many threads fill, in no particular order. The caller checks the slot against the list's capacity. On the GPU
/// it is a warp-aggregated atomic: the threads of a warp that name the same counter share one atomicAdd.
__device__ inline unsigned append(unsigned& counter) {
#ifdef HEDDLE_GPU_BUILD
    const unsigned peers = __match_any_sync(__activemask(), reinterpret_cast<unsigned long long>(&counter));
    const unsigned rank = __popc(peers & detail::earlier_lanes());
    const unsigned first = rank == 0 ? atomicAdd(&counter, __popc(peers)) : 0;
    return __shfl_sync(peers, first, __ffs(peers) - 1) + rank;
#else
    return atomicAdd(&counter, 1);
#endif
}

/// An atomic add that returns nothing. From compute capability 8.0 on, the threads of a warp that name the same total
/// first do a warp reduction, and share one atomicAdd.
__device__ inline void add_up(unsigned& total, unsigned amount) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    const unsigned peers = __match_any_sync(__activemask(), reinterpret_cast<unsigned long long>(&total));
    amount = __reduce_add_sync(peers, amount);
    if ((peers & detail::earlier_lanes()) != 0) return;
#endif
    atomicAdd(&total, amount);
}

}  // namespace heddle

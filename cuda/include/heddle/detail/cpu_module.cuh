// Runs the kernels of one file on the CPU, and holds its tunables.
#pragma once

#include <heddle/detail/cpu_abi.h>
#include <heddle/detail/cpu_builtins.cuh>
#include <heddle/detail/cpu_intrinsics.cuh>
#include <heddle/detail/cpu_warps.cuh>
#include <heddle/detail/reporting.cuh>

namespace heddle::detail {

/// The instruction set that the compiler's flags give, which in a live build is the machine's.
#if defined(__AVX512F__)
constexpr CpuLevel flags_level = cpu_avx512;
#elif defined(__AVX2__)
constexpr CpuLevel flags_level = cpu_avx2;
#else
constexpr CpuLevel flags_level = cpu_baseline;
#endif

/// That of the entry point that is running.
#ifdef HEDDLE_CPU_GUARDS
constexpr CpuLevel this_level = flags_level;
#else
inline thread_local CpuLevel this_level;
#endif

template <unsigned... Is>
struct Indices {};
template <unsigned N, unsigned... Is>
struct CountTo : CountTo<N - 1, N - 1, Is...> {};
template <unsigned... Is>
struct CountTo<0, Is...> : Indices<Is...> {};

#ifndef HEDDLE_CPU_GUARDS
template <auto kernel, class = decltype(kernel)>
struct Runner;

template <auto kernel, class... Parameters>
struct Runner<kernel, void (*)(Parameters...)> {
    static void run_blocks(const CpuWork& work, CpuLevel level, Parameters... arguments) {
        const uint3 grid = gridDim = work.grid, block = blockDim = work.block;
        heddle_log = work.log;
        this_scheduler = work.scheduler;
        const unsigned first = work.thread, end = work.scheduler != nullptr ? first + 1 : block.x * block.y * block.z;
        for (auto b = work.first_block; b < work.end_block; ++b) {
            blockIdx = {static_cast<unsigned>(b % grid.x), static_cast<unsigned>(b / grid.x % grid.y),
                        static_cast<unsigned>(b / grid.x / grid.y)};
            uint3 thread{first % block.x, first / block.x % block.y, first / block.x / block.y};
            for (unsigned t = first; t < end; ++t) {
                threadIdx = thread;
                this_level = level;
                kernel(arguments...);
                if (++thread.x == block.x)
                    thread = thread.y + 1 == block.y ? uint3{0, 0, thread.z + 1} : uint3{0, thread.y + 1, thread.z};
            }
        }
    }

    template <class T>
    static T load(const void* bytes) {
        alignas(T) unsigned char copy[sizeof(T)];
        __builtin_memcpy(copy, bytes, sizeof(T));
        return __builtin_bit_cast(T, copy);
    }

    template <unsigned... Is>
    static void unpack(const CpuWork& work, CpuLevel level, Indices<Is...> /*unused*/) {
        run_blocks(work, level, load<Parameters>(work.arguments[Is])...);
    }

    // `flatten` inlines the whole kernel into each entry, so it is compiled once for each instruction set, while no
    // function that the linker could share with other code gets instructions that the machine may lack.
    [[gnu::flatten]] static void baseline(const CpuWork& work) {
        unpack(work, flags_level, CountTo<sizeof...(Parameters)>{});
    }

#if defined(__x86_64__) && !defined(HEDDLE_LIVE_BUILD)
    [[gnu::flatten, gnu::target("avx2,fma,bmi,bmi2")]] static void avx2(const CpuWork& work) {
        unpack(work, cpu_avx2, CountTo<sizeof...(Parameters)>{});
    }
    [[gnu::flatten, gnu::target("avx2,fma,bmi,bmi2,avx512f,avx512vl,avx512bw,avx512dq")]] static void avx512(
        const CpuWork& work) {
        unpack(work, cpu_avx512, CountTo<sizeof...(Parameters)>{});
    }
#else
    static constexpr auto avx2 = baseline, avx512 = baseline;
#endif

    static constexpr CpuCode code(unsigned max_threads) {
        return {{baseline, avx2, avx512}, max_threads, nullptr};
    }
};
#endif

/// From the arguments of `__launch_bounds__`.
constexpr unsigned max_threads_of(long long threads = 1024, long long /*blocks*/ = 0, long long /*cluster*/ = 0) {
    return threads > 0 && threads < 1024 ? static_cast<unsigned>(threads) : 1024;
}

/// What the engine binds an `extern __shared__` array to.
struct DynamicShared {
    template <class T>
    operator T&() const {
        return *static_cast<T*>(static_cast<void*>(heddle_dynamic_shared));
    }
};

}  // namespace heddle::detail

#ifdef HEDDLE_CPU_GUARDS
#include <heddle/detail/cpu_guarded.cuh>
#endif

// Two kernel files in one program may define the same names. GCC keeps them apart with -fwhole-program.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpragma-clang-attribute"
#pragma clang diagnostic ignored "-Wignored-attributes"
// clang-format off
#define HEDDLE_BEGIN_USER_CODE \
    _Pragma("clang attribute push(__attribute__((internal_linkage)), apply_to = any(function, record, variable(is_global)))")
// clang-format on
#define HEDDLE_END_USER_CODE _Pragma("clang attribute pop")
#else
#define HEDDLE_BEGIN_USER_CODE
#define HEDDLE_END_USER_CODE
#endif

// A copy for each thread keeps two engines apart. Its address is never taken, so the compiler knows that no store
// through a Span changes it, and keeps it in a register.
#define HEDDLE_TUNABLE_STORAGE HEDDLE_FIXED_PLACE static thread_local

// CUDA's keywords and built-in variables, for a kernel file compiled as plain C++.
#pragma once

#include <heddle/detail/cuda_vectors.h>

// NOLINTBEGIN(readability-identifier-naming): these names are CUDA's
// The standard library spells an attribute __noinline__, so the engine removes that word from kernel files instead.
#define __global__
#define __device__
#define __host__
#define __constant__
#define __managed__
#define __shared__ thread_local
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __maxnreg__(...)
#define __grid_constant__
#define __align__(n) __attribute__((aligned(n)))
#define __builtin_align__(n) __align__(n)

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned across = 1, unsigned down = 1, unsigned deep = 1) : x(across), y(down), z(deep) {}
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};

#ifdef HEDDLE_CPU_GUARDS
// The engine defines these, and turns each use into one access at a fixed distance from a segment register.
#define HEDDLE_FIXED_PLACE [[gnu::tls_model("local-exec")]]
#ifdef __OPTIMIZE__
HEDDLE_FIXED_PLACE extern __thread uint3 threadIdx, blockIdx, blockDim, gridDim;
#else
// Clang tells a debugger only of what it defines. The engine drops these definitions.
HEDDLE_FIXED_PLACE __thread uint3 threadIdx, blockIdx, blockDim, gridDim;
#endif
/// The same four, under the name by which the engine tells `items` from a kernel's own reading of them.
HEDDLE_FIXED_PLACE extern __thread uint3 heddle_items_mark[4];
#else
#define HEDDLE_FIXED_PLACE
inline thread_local uint3 threadIdx, blockIdx, blockDim, gridDim;
#endif
inline constexpr int warpSize = 32;
// NOLINTEND(readability-identifier-naming)

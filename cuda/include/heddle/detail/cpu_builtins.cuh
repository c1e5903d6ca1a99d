// CUDA's keywords, built-in variables and vector constructors, for a kernel file compiled as plain C++.
#pragma once

#include <heddle/vector_types.h>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): these names are CUDA's
#define __global__ inline
#define __device__
#define __host__
#define __constant__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __grid_constant__
#define __align__(n) __attribute__((aligned(n)))

#define HEDDLE_CONSTRUCTORS(name, Scalar)                                      \
    using heddle::name##2, heddle::name##3, heddle::name##4;                   \
    constexpr name##2 make_##name##2(Scalar x, Scalar y) {                     \
        return {x, y};                                                         \
    }                                                                          \
    constexpr name##3 make_##name##3(Scalar x, Scalar y, Scalar z) {           \
        return {x, y, z};                                                      \
    }                                                                          \
    constexpr name##4 make_##name##4(Scalar x, Scalar y, Scalar z, Scalar w) { \
        return {x, y, z, w};                                                   \
    }
HEDDLE_CONSTRUCTORS(float, float)
HEDDLE_CONSTRUCTORS(int, int)
HEDDLE_CONSTRUCTORS(uint, unsigned)
HEDDLE_CONSTRUCTORS(ushort, unsigned short)
HEDDLE_CONSTRUCTORS(uchar, unsigned char)
#undef HEDDLE_CONSTRUCTORS

inline thread_local uint3 threadIdx, blockIdx, blockDim, gridDim;
inline constexpr int warpSize = 32;
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

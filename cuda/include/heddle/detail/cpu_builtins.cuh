// CUDA's keywords, built-in variables and vector constructors, for a kernel file compiled as plain C++.
#pragma once

#include <heddle/vector_types.h>

// NOLINTBEGIN(readability-identifier-naming): these names are CUDA's
namespace heddle {
struct alignas(16) double2 {
    double x, y;
};
struct double3 {
    double x, y, z;
};
struct alignas(16) double4 {
    double x, y, z, w;
};
}  // namespace heddle

// The standard library spells an attribute __noinline__, so the engine removes that word from kernel files instead.
#define __global__ inline
#define __device__
#define __host__
#define __constant__
#define __shared__ thread_local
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
HEDDLE_CONSTRUCTORS(double, double)
#undef HEDDLE_CONSTRUCTORS

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned across = 1, unsigned down = 1, unsigned deep = 1) : x(across), y(down), z(deep) {}
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};

inline thread_local uint3 threadIdx, blockIdx, blockDim, gridDim;
inline constexpr int warpSize = 32;
// NOLINTEND(readability-identifier-naming)

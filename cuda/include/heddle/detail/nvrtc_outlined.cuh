// Each sinf or cosf inlines a long path for huge angles, and compiling those takes half of a typical live build.
// A quick build calls one copy of each instead, with the same results.
#pragma once

__device__ __noinline__ inline float heddle_sinf(float x) {
    return sinf(x);
}
__device__ __noinline__ inline float heddle_cosf(float x) {
    return cosf(x);
}

#define sinf heddle_sinf
#define cosf heddle_cosf

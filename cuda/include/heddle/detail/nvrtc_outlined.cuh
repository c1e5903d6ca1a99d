// Each sinf or cosf inlines a long path for huge angles, and compiling those takes half of a typical live build.
// A quick build calls one copy of sincosf instead, with the same results.
#pragma once

__device__ __noinline__ inline float heddle_sine_or_cosine(float x, bool is_sine) {
    float sine, cosine;
    sincosf(x, &sine, &cosine);
    return is_sine ? sine : cosine;
}
__device__ __forceinline__ float heddle_sinf(float x) {
    return heddle_sine_or_cosine(x, true);
}
__device__ __forceinline__ float heddle_cosf(float x) {
    return heddle_sine_or_cosine(x, false);
}

#define sinf heddle_sinf
#define cosf heddle_cosf

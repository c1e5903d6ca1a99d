// Which of the three kinds of translation unit this is: host code, a kernel file for the GPU, or one for the CPU.
#pragma once

#if defined(HEDDLE_KERNEL_BUILD) && defined(__CUDACC__)
#define HEDDLE_GPU_BUILD 1
#elif defined(HEDDLE_KERNEL_BUILD)
#define HEDDLE_CPU_BUILD 1
#endif

/// Marks a function that both host code and kernels may call.
#if defined(__CUDACC__)
#define HEDDLE_FN __host__ __device__ inline
#define HEDDLE_DEVICE __device__
#define HEDDLE_COLD __noinline__
#else
#define HEDDLE_FN inline
#define HEDDLE_DEVICE
#define HEDDLE_COLD __attribute__((noinline, cold))
#endif

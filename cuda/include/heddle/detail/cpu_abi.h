// The boundary between the engine and a kernel file compiled for the CPU.
#pragma once

#include <heddle/detail/descriptors.h>

namespace heddle::detail {

/// Instruction sets that a kernel is compiled for. The engine picks the widest that the machine has.
enum CpuLevel : unsigned { cpu_baseline, cpu_avx2, cpu_avx512, cpu_level_count };

/// One worker's share of a launch.
struct CpuWork {
    void* const* arguments;
    uint3 grid, block;
    unsigned long long first_block, end_block;
};

struct CpuKernel {
    const char* name;
    KernelInfo info;
    void (*run[cpu_level_count])(const CpuWork&);
    const CpuKernel* next;
};

struct CpuTunable {
    const char* name;
    TunableInfo info;
    void (*assign)(const void* value);  ///< Sets the calling thread's copy.
    const CpuTunable* next;
};

struct CpuModule {
    const CpuKernel* kernels;
    const CpuTunable* tunables;
};

}  // namespace heddle::detail

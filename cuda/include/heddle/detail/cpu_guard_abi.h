// The boundary between the engine and a guarded build for the CPU, in which the engine loops over blocks and rows.
#pragma once

#include <heddle/detail/cpu_abi.h>

namespace heddle::detail {

struct CpuGuardedKernel {
    /// Runs the threads of one row, from `first_x` to before `end_x`. The engine has set the rest of their position.
    void (*run)(const CpuWork& work, void (*kernel)(), unsigned first_x, unsigned end_x);
    const unsigned* argument_bytes;  ///< Ends with zero.
    unsigned max_threads;            ///< In a block.
};

}  // namespace heddle::detail

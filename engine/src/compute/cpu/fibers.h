#pragma once

#include <heddle/detail/cpu_abi.h>

#include <functional>
#include <string>

namespace heddle::compute {

/// Emulates barriers and warp operations on the CPU. Each thread of a block is a fiber (a stackful coroutine) that
/// yields when it must wait. Threads that would deadlock are released, and `problem` says where the first one waited.
void run_as_fibers(void (*entry)(const detail::CpuWork&), detail::CpuWork work, std::string& problem);

/// From a fiber, runs `errand` on the worker's own stack, which has room for any code. No other fiber runs meanwhile.
void run_outside_fiber(const std::function<void()>& errand);

/// Forgets the calling worker's fibers after a fault has abandoned them.
void abandon_fibers();

}  // namespace heddle::compute

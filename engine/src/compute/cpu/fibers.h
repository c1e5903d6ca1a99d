#pragma once

#include <heddle/detail/cpu_abi.h>

#include <string>

namespace heddle::compute {

/// Runs a worker's blocks of a kernel that has barriers or warp operations, with a fiber for each thread of a block.
/// Threads that would wait for ever are let go, and `problem` says where the first such wait was.
void run_as_fibers(void (*entry)(const detail::CpuWork&), detail::CpuWork work, std::string& problem);

/// Forgets the calling worker's fibers after a fault has abandoned them.
void abandon_fibers();

}  // namespace heddle::compute

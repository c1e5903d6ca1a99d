// Runs one core's share of a guarded launch, and answers its guards.
#pragma once

#include <string>

#include "compute/cpu/guards/launch.h"

namespace heddle::compute::cpu_guards {

/// Makes the module's thread-local variables, such as its tunables, reachable from the calling thread.
State& bind_thread(const Image& image);

/// Runs those blocks, until they end or the launch is stopped. `problem` is as for `run_as_fibers`.
void run_share(Launch& launch, State& state, unsigned long long first_block, unsigned long long end_block,
               bool is_launcher, std::string& problem);

}  // namespace heddle::compute::cpu_guards

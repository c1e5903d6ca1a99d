// The host's side of a guarded launch: a kernel's arguments in, its guards' extra argument and table of memory out.
#pragma once

#include <heddle/detail/guard_abi.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "compute/guard_context.h"
#include "compute/source/manifest.h"

namespace heddle::ptx {

/// A guarded module's array of GuardState, which GuardNeeds::number indexes.
constexpr const char* guard_states_symbol = "heddle_guard_states";

/// The extra argument is a ticket, and then one of these for each of GuardNeeds::bounds.
struct PackedBound {
    std::uint64_t start, size_bytes;
    std::uint64_t limit;         ///< The span fits at any offset or index below this.
    std::uint64_t narrow_limit;  ///< The same for an index of 32 bits, whether or not it has a sign.
};

struct GuardedLaunch {
    std::vector<std::uint64_t> argument;     ///< It goes after the kernel's own.
    std::vector<detail::GuardRange> ranges;  ///< For GuardSettings::ranges.
    detail::GuardSettings settings;          ///< Without the addresses and the stack, which are the device's to give.
};

/// Finds the program's own allocation that an address is in.
using AllocationFinder = std::function<std::optional<compute::MemoryRange>(std::uintptr_t)>;

/// `serial` counts the module's launches. `arguments` has a pointer to each, as for cuLaunchKernel.
GuardedLaunch pack_launch(const source::GuardNeeds& needs, unsigned serial, const void* const* arguments,
                          const compute::GuardContext& context, const AllocationFinder& find_allocation);

/// The size of the GuardHeap, with its words, that has that reach.
constexpr std::size_t heap_shadow_bytes(std::size_t reach_bytes) {
    return sizeof(detail::GuardHeap) + (2 * reach_bytes / detail::GuardHeap::granule_bytes + 2) * sizeof(unsigned);
}

}  // namespace heddle::ptx

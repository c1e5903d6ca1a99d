// The memory that guarded kernels get from `malloc` and `new`. It is the C library's, with a record of each block.
#pragma once

#include <array>
#include <map>
#include <shared_mutex>

#include "compute/guard_context.h"

namespace heddle::compute::cpu_guards {

/// One for a device, since a block outlives its launch and its module. Workers may call it at once.
class Heap {
public:
    /// Like a GPU's, it is finite, so a loop that leaks cannot take the machine's memory.
    static constexpr std::size_t capacity_bytes = std::size_t{256} << 20U;
    static constexpr std::size_t redzone_bytes = 64;

    ~Heap();

    /// Zero if it is full.
    std::uintptr_t allocate(std::size_t size_bytes, std::size_t alignment);
    /// False if that is not the start of a live block.
    bool release(std::uintptr_t address);
    /// Gives what was released back to the C library. Until the launch ends, another worker may have its range cached.
    void end_launch();

    /// The live blocks on each side of that address, or empty ranges.
    [[nodiscard]] std::array<MemoryRange, 2> neighbours(std::uintptr_t address) const;

private:
    mutable std::shared_mutex mutex_;
    std::map<std::uintptr_t, std::size_t> live_;
    std::multimap<std::size_t, std::uintptr_t> released_;  ///< By the size that they really have.
    std::size_t used_bytes_ = 0;
};

}  // namespace heddle::compute::cpu_guards

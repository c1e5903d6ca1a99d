// The memory that one worker's threads may use. It also gives shared and local arrays their places, each far from any
// other memory, so that a wild index lands on nothing.
#pragma once

#include "compute/cpu/guards/launch.h"

namespace heddle::compute::cpu_guards {

/// A buffer, a variable or any other run of bytes that an access must stay within.
struct Object {
    enum class Kind {
        none,
        own,        ///< Writing it cannot affect anything but the launch's arguments and its module.
        constant,   ///< It cannot be written.
        elsewhere,  ///< Another buffer, or the heap.
        lent,       ///< Unknown, but an argument leads to it.
        unknown,
        ignored,  ///< The address sanitizer's records, which do not exist.
    };

    [[nodiscard]] bool holds(std::uintptr_t address, std::size_t size_bytes) const {
        return size_bytes <= range.size_bytes && address - range.start <= range.size_bytes - size_bytes;
    }

    Kind kind = Kind::none;
    MemoryRange range = {};
    std::string_view description = {};
};

class MemoryMap {
public:
    /// Points the module's thread-local variables at this worker's memory.
    MemoryMap(const Launch& launch, State& state, const detail::CpuScheduler& scheduler);

    /// The object that holds that access, or else the one that it has most likely run out of, or else none.
    [[nodiscard]] Object find(std::uintptr_t address, std::size_t size_bytes, const Probe& probe) const;

    /// Allocates a function's local arrays, and frees those of functions that have returned. Zero if there is no room.
    std::uintptr_t push_frame(std::uintptr_t stack_pointer, std::size_t size_bytes, const std::uint32_t* layout);

    /// Zeros, for a refused access to use.
    [[nodiscard]] std::uintptr_t scratch() const;

    unsigned fiber = 0;  ///< The running one. Zero if the kernel needs none.

private:
    class Search;
    struct Pages;

    void search_frames(Search& search, const Probe& probe) const;
    [[nodiscard]] Object find_unknown(std::uintptr_t address, const Search& search) const;

    const Launch& launch_;
    const State& state_;
    Pages& pages_;
    std::vector<Object> objects_;  ///< Those of this launch and worker.
};

}  // namespace heddle::compute::cpu_guards

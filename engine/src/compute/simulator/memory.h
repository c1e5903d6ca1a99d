// The simulator's address spaces. An address is valid only within a Region, which says where its bytes are on the host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "compute/simulator/instruction.h"

namespace heddle::simulator {

/// As on sm_80 and later, the first KiB of shared memory belongs to the system.
inline constexpr std::uint32_t reserved_shared_bytes = 1024;
/// Each thread's stack grows down from this local address.
inline constexpr std::uint64_t stack_top = 1U << 24U;
inline constexpr std::uint32_t max_frame_bytes = 512U << 10U;

/// The generic address of a space's address 0. Each window is 4 GiB, and above any address of the host's.
constexpr std::uint64_t window_of(Space space) {
    return space == Space::global || space == Space::generic
               ? 0
               : (std::uint64_t{1} << 24U | static_cast<unsigned>(space)) << 32U;
}

constexpr bool is_in_window(Space space, std::uint64_t generic) {
    return (generic ^ window_of(space)) >> 32U == 0;
}

/// As on a GPU, constants and a kernel's parameters are global memory to a generic pointer.
constexpr Space space_of(std::uint64_t generic) {
    return is_in_window(Space::shared, generic)  ? Space::shared
           : is_in_window(Space::local, generic) ? Space::local
                                                 : Space::global;
}

constexpr std::uint64_t align_up(std::uint64_t value, std::uint64_t alignment) {
    return (value + alignment - 1) / alignment * alignment;
}

inline std::uint64_t address_of(const void* bytes) {
    return reinterpret_cast<std::uintptr_t>(bytes);
}

/// A function's address is made from its place in the program. It is in no Region.
inline constexpr std::uint64_t function_spacing = 256;

inline std::uint64_t function_address(const ptx::Program& program, const ptx::Function& function) {
    return function_spacing * static_cast<std::uint64_t>(&function - program.functions.data() + 1);
}

inline const ptx::Function& function_at(const ptx::Program& program, std::uint64_t address) {
    return program.functions[address / function_spacing - 1];
}

/// Zeroed, aligned to 256 as by cudaMalloc, and free until it is touched. Throws an Error if there is no room.
std::shared_ptr<std::byte> allocate_zeroed(std::uint64_t size_bytes);

struct Region {
    [[nodiscard]] bool holds(std::uint64_t address, std::uint64_t count) const {
        return address - start < size_bytes && count <= size_bytes - (address - start);
    }
    [[nodiscard]] std::byte* at(std::uint64_t address) const { return bytes + (address - start); }

    std::uint64_t start = 0, size_bytes = 0;
    std::byte* bytes = nullptr;
    bool is_writable = true;
};

class AddressSpace {
public:
    AddressSpace() = default;
    /// Regions that overlap are joined.
    explicit AddressSpace(std::vector<Region> regions);

    /// The last that starts at or before `address`, or an empty one.
    [[nodiscard]] Region find(std::uint64_t address) const;
    void fill_with_zeros() const;

private:
    std::vector<Region> regions_;
};

/// The memory of `malloc` in a kernel, as a next-fit allocator, so that what was freed stays invalid for long. Any
/// thread may call it.
class Heap {
public:
    explicit Heap(std::size_t size_bytes) : size_bytes_(size_bytes) {}

    /// Zero if there is no room.
    std::uint64_t allocate(std::uint64_t size_bytes);
    /// False if no allocation starts there.
    bool release(std::uint64_t address);
    [[nodiscard]] Region find(std::uint64_t address) const;

private:
    mutable std::mutex mutex_;
    std::uint64_t size_bytes_, next_ = 0;
    std::shared_ptr<std::byte> storage_;
    std::map<std::uint64_t, std::uint64_t> sizes_;  ///< By offset.
};

}  // namespace heddle::simulator

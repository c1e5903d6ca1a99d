#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "compute/simulator/texture.h"

namespace heddle::compute {

/// Memory at the address by which kernels know it.
struct MemoryRange {
    std::uintptr_t start = 0;
    std::size_t size_bytes = 0;

    [[nodiscard]] void* address() const {
        return reinterpret_cast<void*>(start);  // NOLINT(performance-no-int-to-ptr)
    }
    bool operator==(const MemoryRange&) const = default;
};

/// What the guards of a launch enforce. A device has one, which a guarded Function reads when it is launched.
struct GuardContext {
    /// The buffer that `address` is in, or null. Just past the end counts too, since an empty Span may point there.
    [[nodiscard]] const MemoryRange* find(std::uintptr_t address) const {
        const auto after = std::ranges::upper_bound(buffers, address, {}, &MemoryRange::start);
        return after != buffers.begin() && address - after[-1].start <= after[-1].size_bytes ? &after[-1] : nullptr;
    }

    std::vector<MemoryRange> buffers;               ///< The engine's, in order of address.
    std::vector<simulator::Texture> textures = {};  ///< Those that the simulator can sample.
    /// True for a scene file. Otherwise a kernel may be given memory of the program's, which is not among `buffers`.
    bool knows_all_memory = false;
    float deadline_seconds = 0;  ///< For one launch. Zero is none.
    /// The device asks this, on the engine's thread, about every 20 ms once it has waited 100 ms for guarded kernels.
    /// It is given the time waited. If the answer is true, those kernels are stopped.
    std::function<bool(float waited_seconds)> should_interrupt = {};
};

}  // namespace heddle::compute

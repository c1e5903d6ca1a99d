#pragma once

#include "compute/kernel_state.h"
#include "compute/mapped_buffer.h"

namespace heddle::compute {

/// Lets one launch be run twice in the same memory. Make it before the first run: it copies every buffer that the
/// arguments point into, and the module's variables. The program's own memory may be in use elsewhere, so that is never
/// written: the second run gets the copy.
class LaunchSnapshot : core::NonCopyable {
public:
    /// Throws an input error if there is no room, or if it cannot copy all that the arguments lead to.
    LaunchSnapshot(Device& device, const Module& module, const Function& function, Arguments arguments);

    /// Exchanges the first run's results with the copies of its input.
    void rewind();
    /// For the second run.
    [[nodiscard]] Arguments arguments() const { return arguments_; }
    /// Overwrites the second run's results with the first's, and waits for that.
    void put_back();

private:
    struct Copy {
        MemoryRange original;
        bool is_programs;
        char* address = nullptr;
    };
    struct alignas(16) Chunk {
        char bytes[16];
    };

    void list_memory(const Module& module, const Function& function, const std::vector<PointerArgument>& pointers);
    void redirect(const Function& function, const std::vector<PointerArgument>& pointers);

    Device& device_;
    std::vector<Copy> copies_;
    Device::Memory memory_;
    std::size_t spare_bytes_ = 0;  ///< At the start of `memory_`, for exchanging.
    std::vector<const void*> arguments_;
    std::map<std::size_t, std::vector<Chunk>> redirected_;  ///< By argument.
};

}  // namespace heddle::compute

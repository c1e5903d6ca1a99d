#pragma once

#include "compute/kernel_state.h"
#include "compute/mapped_buffer.h"

namespace heddle::compute {

/// The input of a kernel replay: one launch, the buffers that its arguments point into, and where those pointers are.
struct Capture {
    struct Pointer {
        std::size_t argument, offset_bytes;
        std::size_t buffer, buffer_offset_bytes;
        bool is_read_only = false;
    };

    /// Throws if a replay could change something that is not one of `mapped` or a variable of the kernel's.
    Capture(const KernelState& launched, const Work& asked, Arguments given, const std::vector<MappedBuffer>& mapped,
            Device& device);

    const KernelState& kernel;
    Work work;
    Arguments arguments;
    std::vector<MappedBuffer> buffers;  ///< Its variables come last.
    std::vector<Pointer> pointers;

private:
    void find_pointers(const std::vector<MappedBuffer>& mapped);
    void add_variables(const std::vector<MappedBuffer>& mapped, Device& device);
};

}  // namespace heddle::compute

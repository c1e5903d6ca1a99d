#pragma once

#include "compute/kernel_state.h"
#include "compute/mapped_buffer.h"

namespace heddle::compute {

/// Undo for the effects of an edit: copies of the buffers that an edited file's kernels can write, each made just
/// before the new code first ran on it.
class Checkpoint : core::NonCopyable {
public:
    struct Copy {
        unsigned buffer;  ///< Its id.
        std::size_t used_bytes;
        std::size_t offset_bytes;
        Device::Memory memory;
    };

    explicit Checkpoint(Device& device) : device_(device) {}

    /// Drops the copies, and starts again for a new build of `file`.
    void restart(const KernelFile& file);
    void clear();
    /// Drops the copies of a pooled buffer, part of which is about to hold something else.
    void forget(unsigned buffer);
    [[nodiscard]] bool follows(const KernelFile& file) const { return file_ == &file; }
    /// Copies what the launch can write, unless it has that already. If there is no room, it drops all the copies.
    void save(const Function& function, Arguments arguments, const std::vector<MappedBuffer>& buffers);
    void save(const MappedBuffer& buffer, std::size_t offset_bytes, std::size_t size_bytes);

    /// Oldest first. They may overlap, so put them back in reverse.
    [[nodiscard]] const std::vector<Copy>& copies() const { return copies_; }

private:
    Device& device_;
    const KernelFile* file_ = nullptr;
    std::vector<Copy> copies_;
    std::size_t total_bytes_ = 0;
};

}  // namespace heddle::compute

#pragma once

#include <heddle/buffer.h>

#include "compute/device.h"
#include "gl/objects.h"
#include "interop/ranges.h"

namespace heddle::interop {

class BufferManager;

/// Who uses a buffer. This decides where its memory is, and what is copied between CUDA and GL.
enum class Role {
    compute,   ///< Kernels only.
    to_gl,     ///< Kernels or the host write it, and GL reads it.
    from_gl,   ///< GL writes it, and kernels read it.
    graphics,  ///< The host writes it, and GL reads it.
};

/// The memory behind a buffer, in whichever places its role and the mode need.
struct Allocation {
    std::size_t size_bytes = 0;
    compute::Device::Memory memory;                ///< Unless it is shared or for graphics.
    gl::Object imported;                           ///< If the GL buffer lies in memory from CUDA.
    gl::Object gl_buffer;                          ///< Unless it is for compute.
    compute::GlBridge::Registration registration;  ///< If it is shared. Released before the GL buffer.
};

}  // namespace heddle::interop

namespace heddle::detail {

/// The state of one buffer, which the engine calls Storage. Only its BufferManager changes it.
struct BufferState {
    interop::BufferManager* manager = nullptr;  ///< Null once the engine is gone.
    std::string name;
    std::string owner;
    std::string type;     ///< The name of its element type.
    std::string scalars;  ///< That type's scalars, a letter each.
    bool holds_numbers = true;
    core::TypePtr layout;  ///< If a kernel file declared the buffer. Otherwise the host did.
    GridShape shape;       ///< All zero if it was given only a count.
    std::size_t element_bytes = 1;
    std::size_t used_bytes = 0;  ///< A pool has spare room after these.
    interop::Role role = interop::Role::compute;
    unsigned id = 0;
    bool is_borrowed = false;  ///< Its GL buffer is the program's, which may write it too.
    bool is_dormant = false;   ///< It is unlikely to be used, so a phase maps it only on demand.
    std::unique_ptr<interop::Allocation> allocation;
    char* address = nullptr;                     ///< For kernels. Null while a shared or borrowed buffer is not mapped.
    interop::Ranges touched;                     ///< The dirty ranges, which go to GL when the phase ends.
    std::shared_ptr<interop::Ranges> write_log;  ///< If set, every write is added to it. Its owner clears it.
    std::size_t copy_limit_bytes = ~std::size_t{0};  ///< See BufferManager::limit_copies.

    /// If this is not zero, a buffer for GL may grow past it. It then becomes one for compute, and GL reads `pages` of
    /// this size, which take copies of what is written to it.
    std::size_t page_bytes = 0;
    std::vector<std::shared_ptr<BufferState>> pages;

    /// If `buffer` is set, an `unsigned` in it counts the elements that GL reads, and only those are copied.
    struct {
        const BufferState* buffer = nullptr;
        std::size_t offset_bytes = 0;
        std::size_t element_bytes = 0;
    } live_count;

    void note_write(interop::Range range) {
        touched.add(range);
        if (write_log) write_log->add(range);
    }
    /// Its sizes in NumPy's order.
    [[nodiscard]] std::vector<std::size_t> dimensions() const {
        std::vector<std::size_t> sizes;
        for (const int size : {shape.z, shape.y, shape.x}) {
            if (size > 0) sizes.push_back(static_cast<std::size_t>(size));
        }
        return sizes.empty() ? std::vector{used_bytes / element_bytes} : sizes;
    }
    [[nodiscard]] ElementType host_type() const { return {type, element_bytes, scalars, holds_numbers}; }
    [[nodiscard]] GLuint gl_name() const { return allocation->gl_buffer.get(); }
};

}  // namespace heddle::detail

namespace heddle::interop {

using Storage = detail::BufferState;

}  // namespace heddle::interop

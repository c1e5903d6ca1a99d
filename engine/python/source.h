#pragma once

#include "array.h"

namespace heddle::python {

using Range = std::pair<double, double>;

/// The kernels of arrays.cu.
struct ArrayKernels {
    explicit ArrayKernels(Engine& engine);

    Kernel pack, bound, copy_faces, copy_vertices;
    Buffer<BoundKeys> keys;
};

/// One array of a drawing. The engine reads it in place if it can. Otherwise it is packed into a buffer in each frame:
/// by a kernel, unless it is on the host and the engine on a GPU.
struct Source {
    /// Between frames, once `array` and `lanes` are set.
    void reserve(Engine& engine);
    /// Sets `view` and `numbers`.
    void stage(Frame& frame, const ArrayKernels& kernels);
    /// Each lane's finite values, once staged. A lane that has none is from 0 to 0. It waits for the device.
    std::array<Range, 3> bounds(Frame& frame, const ArrayKernels& kernels) const;

    Array array;
    unsigned lanes = 1;              ///< The size of the last dimension, if that makes vectors.
    bool needs_one_address = false;  ///< So it is always packed.
    ArrayView view{};
    Numbers numbers;

private:
    /// The distance between vectors, if it is constant and each vector is contiguous.
    [[nodiscard]] std::optional<std::size_t> row_stride() const;

    Buffer<unsigned long long> packed_;
    bool is_uploaded_ = false;
};

}  // namespace heddle::python

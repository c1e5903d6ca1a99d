#pragma once

#include "compute/kernels.h"
#include "interop/pool.h"
#include "kernels/common/reduce_args.h"

namespace heddle::scene {

/// Parallel reduction, scan and sort of arrays of any number type, within a phase. The kernels are in common/reduce.cu
/// and common/radix_sort.cu. Scratch buffers are made when first needed, and kept.
class Primitives {
public:
    /// Consecutive elements in a buffer.
    struct Array {
        char* first;
        unsigned count, element_bytes;
        kernels::Column::Type type;  ///< `none` unless they are numbers.

        [[nodiscard]] kernels::Column column() const { return {first, element_bytes, type}; }
    };

    Primitives(interop::BufferManager& buffers, compute::Kernels& kernels) : buffers_(buffers), kernels_(kernels) {}

    /// Writes the first element of `to`.
    void reduce(Array from, Array to, kernels::Reduction reduction, std::size_t level = 0);
    /// `to` may be `from`.
    void scan(Array from, Array to, bool is_inclusive, std::size_t level = 0);
    /// Keys have 4 or 8 bytes, and `values`, if there are any, a multiple of 4.
    void sort(Array keys, const std::optional<Array>& values);
    /// Exchanges the contents of two buffers of one size.
    void swap(interop::Storage& a, interop::Storage& b);

private:
    template <class T>
    Span<T> scratch(const std::string& name, std::size_t count);
    /// Room for the result of each tile of `from`, in 64 bits.
    Array tiles_of(Array from, std::size_t level);
    template <class Args>
    void run(const char* file, const char* kernel, std::size_t count, const Args& args);

    interop::BufferManager& buffers_;
    compute::Kernels& kernels_;
    std::map<std::string, std::shared_ptr<interop::Storage>> scratch_;
    std::map<std::string_view, compute::KernelState*> loaded_;
};

}  // namespace heddle::scene

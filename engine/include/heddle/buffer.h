// Use buffers on their engine's thread. Sizes and indices are in elements.
#pragma once

#include <heddle/export.h>

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace heddle {

/// The sizes of an array of up to three dimensions, x fastest. Those that it does not have are zero.
struct GridShape {
    int x = 0, y = 0, z = 0;
    bool operator==(const GridShape&) const = default;
};

namespace detail {

struct BufferState;

/// Marks a range of a pooled buffer as still owned. Once the lease has ended, the pool may reuse the range.
struct Lease {
    bool has_ended = false;
};

/// The untyped part of Buffer.
struct HEDDLE_API BufferBytes {
    std::shared_ptr<BufferState> state;
    std::size_t offset = 0;
    std::size_t size = 0;
    std::shared_ptr<const Lease> lease = {};

    void write(const void* data) const;
    void read(void* data) const;
    [[nodiscard]] BufferBytes part(std::size_t first, std::size_t count, std::size_t element_bytes) const;
    [[nodiscard]] bool overlaps(const BufferBytes& other) const {
        return state == other.state && offset < other.offset + other.size && other.offset < offset + size;
    }
};

}  // namespace detail

/// An array in device memory, which kernels read and write through `Frame::span`. It starts as zeros. Copies of a
/// Buffer share the memory, which is freed after the last is gone. Using one after its engine is destroyed throws.
template <class T>
class Buffer {
    static_assert(std::is_trivially_copyable_v<T>, "kernels see a buffer as plain bytes");

public:
    Buffer() = default;
    explicit Buffer(detail::BufferBytes bytes) : bytes_(std::move(bytes)) {}

    [[nodiscard]] std::size_t size() const { return bytes_.size / sizeof(T); }

    /// Copies `values` in, from element `first` on, after any kernels launched so far.
    void write(std::span<const T> values, std::size_t first = 0) const {
        bytes_.part(first, values.size(), sizeof(T)).write(values.data());
    }

    /// Waits for the kernels launched so far, and copies everything out.
    [[nodiscard]] std::vector<T> read() const {
        std::vector<T> values(size());
        bytes_.read(values.data());
        return values;
    }

    /// A view of `count` elements of the same memory.
    [[nodiscard]] Buffer part(std::size_t first, std::size_t count) const {
        return Buffer(bytes_.part(first, count, sizeof(T)));
    }

    [[nodiscard]] const detail::BufferBytes& bytes() const { return bytes_; }

private:
    detail::BufferBytes bytes_;
};

}  // namespace heddle

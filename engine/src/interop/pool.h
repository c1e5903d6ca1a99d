#pragma once

#include "interop/buffer_manager.h"

namespace heddle::interop {

/// A typed, growable array in a buffer, like a std::vector for kernels and GL. Its memory moves when it grows, so both
/// address elements by index. Within a phase, `in` gives a span to read and `out` a span to write.
template <class T>
class Pool {
public:
    Pool(BufferManager& buffers, const std::string& name, Role role, std::size_t count = 0)
        : buffers_(&buffers),
          storage_(buffers.create(name, count * sizeof(T), role, detail::element_type<T>())),
          size_(count) {}

    /// Uploads constant data that only kernels read.
    Pool(BufferManager& buffers, const std::string& name, const std::vector<T>& values)
        : Pool(buffers, name, Role::compute, values.size()) {
        write(0, values);
    }

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] Storage& storage() const { return *storage_; }
    [[nodiscard]] GLuint gl_name() const { return storage_->gl_name(); }

    /// Makes sure that it can have `count` elements without failing for lack of memory. Spare room stops at `limit`.
    void reserve(std::size_t count, std::size_t limit = ~std::size_t{0} / sizeof(T)) {
        buffers_->reserve(*storage_, count * sizeof(T), limit * sizeof(T));
    }

    /// These return the index of the first new element.
    unsigned extend(std::size_t count) {
        resize(size_ + count);
        return static_cast<unsigned>(size_ - count);
    }
    unsigned append(std::span<const T> values) {
        const unsigned first = extend(values.size());
        write(first, values);
        return first;
    }

    /// Elements that come back after it has shrunk keep their old values.
    void resize(std::size_t count) {
        reserve(count);
        size_ = count;
        storage_->used_bytes = count * sizeof(T);
    }
    /// `resize`, which also gives memory back if most of it is then spare.
    void fit(std::size_t count) {
        resize(count);
        buffers_->trim(*storage_);
    }
    void grow_to(std::size_t count) { resize(std::max(count, size_)); }
    void assign(std::span<const T> values) {
        resize(values.size());
        write(0, values);
    }

    void write(std::size_t first, std::span<const T> values) const {
        buffers_->write(*storage_, bytes(first, values.size()), values.data());
    }

    /// Writes in pieces, so that millions of elements need no large array on the host.
    void fill(std::size_t first, std::size_t count, const T& value) const {
        const std::vector<T> piece(std::min<std::size_t>(count, 1U << 18U), value);
        for (std::size_t done = 0; done < count; done += piece.size())
            write(first + done, std::span(piece).first(std::min(piece.size(), count - done)));
    }

    [[nodiscard]] std::vector<T> read(std::size_t first, std::size_t count) const {
        std::vector<T> values(count);
        buffers_->read(*storage_, bytes(first, count), values.data());
        return values;
    }

    [[nodiscard]] Span<const T> in(std::size_t first, std::size_t count) const {
        return buffers_->span<const T>(*storage_, bytes(first, count));
    }
    [[nodiscard]] Span<T> out(std::size_t first, std::size_t count) const {
        return buffers_->span<T>(*storage_, bytes(first, count));
    }
    [[nodiscard]] Span<const T> in() const { return in(0, size_); }
    [[nodiscard]] Span<T> out() const { return out(0, size_); }

    /// Like `out`, but first sets every byte to zero.
    Span<T> zeroed() const {
        const Span<T> all = out();
        if (size_ > 0) buffers_->device().clear(all.data, size_ * sizeof(T));
        return all;
    }

    [[nodiscard]] Buffer<T> buffer(std::size_t first, std::size_t count,
                                   std::shared_ptr<const detail::Lease> lease = {}) const {
        return Buffer<T>({storage_, first * sizeof(T), count * sizeof(T), std::move(lease)});
    }
    [[nodiscard]] Buffer<T> buffer() const { return buffer(0, size_); }

private:
    static Range bytes(std::size_t first, std::size_t count) {
        return {first * sizeof(T), (first + count) * sizeof(T)};
    }

    BufferManager* buffers_;
    std::shared_ptr<Storage> storage_;
    std::size_t size_;
};

}  // namespace heddle::interop

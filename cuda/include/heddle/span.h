#pragma once

#include <heddle/detail/config.h>

namespace heddle {

namespace detail {
template <class T>
struct Tag {
    using Type = T;
};

// A concept, since NVRTC would make a global variable of each instance of a variable template.
template <class A, class B>
concept same_type = requires(Tag<A>* a, Tag<B>* b) {
    a = b;
};

/// A checked build adds this to the address of an element outside its Span, so that the guards refuse the access.
inline constexpr unsigned long long outside_span = 1ULL << 62U;
}  // namespace detail

/// A buffer as a kernel sees it: a device pointer and a size. `Frame::span` makes one. It is valid only until that
/// frame's callback returns, because the memory may move. Host code passes it on and never dereferences it.
template <class T>
struct Span {
    T* data;
    unsigned size;    ///< In elements.
    unsigned buffer;  ///< Identifies the callback that made it, so that a stale one is refused. Otherwise zero.

    /// A checked build does bounds checking: a bad index is reported, a read gives zeros and a write is discarded.
    template <class Index>
    HEDDLE_FN T& operator[](Index index) const {
#ifdef HEDDLE_CHECKED
        const unsigned long long mark = static_cast<unsigned long long>(index) < size ? 0 : detail::outside_span;
        return *(T*)((const char*)(data + index) + mark);
#else
        return data[index];
#endif
    }

    template <class Const>
    requires(detail::same_type<Const, const T>) HEDDLE_FN operator Span<Const>() const {
        return {data, size, buffer};
    }
};

static_assert(sizeof(Span<float>) == 16);

}  // namespace heddle

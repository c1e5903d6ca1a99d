#pragma once

#include <heddle/detail/config.h>

namespace heddle {

namespace detail {
template <class A, class B>
inline constexpr bool same_type = false;
template <class A>
inline constexpr bool same_type<A, A> = true;
}  // namespace detail

/// A buffer as a kernel sees it. `Frame::span` makes one, and it is good until that frame's callback returns: the
/// memory may move between frames. Host code passes it on and never reads through it.
template <class T>
struct Span {
    T* data;
    unsigned size;    ///< In elements.
    unsigned buffer;  ///< Identifies the buffer in reports.

    template <class Index>
    HEDDLE_FN T& operator[](Index index) const {
        return data[index];
    }

    template <class Const>
    requires(detail::same_type<Const, const T>) HEDDLE_FN operator Span<Const>() const { return {data, size, buffer}; }
};

static_assert(sizeof(Span<float>) == 16);

}  // namespace heddle

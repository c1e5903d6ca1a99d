#pragma once

#include <cstddef>

#include "core/os/machine.h"

namespace heddle::core {

/// `reserve`, for a vector or string that may be large and is about to be filled. Faulting in its pages one by one
/// would take longer than filling them.
template <class Array>
void reserve_large(Array& array, std::size_t count) {
    array.reserve(count);
    os::prefer_huge_pages(array.data(), count * sizeof(array[0]));
}

template <class Array>
void resize_large(Array& array, std::size_t count) {
    reserve_large(array, count);
    array.resize(count);
}

}  // namespace heddle::core

// Reads NumPy's .npy format, versions 1 to 3, as numpy.lib.format describes it.
#pragma once

#include <string_view>

#include "core/npy.h"

namespace heddle::assets {

/// One number in each element of an array. A complex number is two of these.
struct NpyNumber {
    std::string name;  ///< As in "v[2].x". Empty unless the dtype is structured.
    std::size_t offset_bytes, size_bytes;
    char kind;  ///< 'f', 'i', 'u' or 'b'.
    bool is_big_endian;

    /// A long double holds each of them exactly.
    [[nodiscard]] long double value_in(const char* element) const;
};

struct NpyFile {
    /// Keeps a view of `bytes`. Throws Invalid.
    explicit NpyFile(std::string_view bytes);
    static bool is_one(std::string_view bytes) { return bytes.starts_with("\x93NUMPY"); }

    /// The element that comes at that place in C order.
    [[nodiscard]] const char* element(std::size_t index) const;

    core::Dimensions dimensions;
    bool is_fortran = false, is_structured = false, is_complex = false;
    std::string type;                ///< As in "float64".
    std::vector<NpyNumber> numbers;  ///< None if its elements are raw bytes.
    std::size_t element_bytes = 0, count = 1;
    std::string_view data;
};

}  // namespace heddle::assets

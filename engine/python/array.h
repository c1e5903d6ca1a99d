#pragma once

#include <heddle/engine.h>
#include <pybind11/pybind11.h>

#include "array_view.h"

namespace heddle::python {

namespace py = pybind11;

/// Another library's array, through the buffer protocol, DLPack or the CUDA array interface. Its memory lasts as long
/// as this does. Making and destroying one needs the GIL.
struct Array {
    Array() = default;
    /// Raises TypeError or ValueError, about `name`, unless it holds numbers that `engine` can reach. Lists and plain
    /// numbers are taken only if `may_copy`.
    Array(const py::handle& object, const std::string& name, Engine& engine, bool may_copy);

    [[nodiscard]] std::size_t count() const;
    [[nodiscard]] std::size_t size_bytes() const { return count() * size_of(type); }
    [[nodiscard]] bool is_contiguous() const;
    /// It has at most four dimensions, and under 2^31 numbers.
    [[nodiscard]] ArrayView view() const;
    /// As in "(3, 4)".
    [[nodiscard]] std::string shape_text() const;

    char* first = nullptr;
    std::vector<std::ptrdiff_t> shape, strides_bytes;
    Number type = Number::float32;
    bool is_on_gpu = false, is_read_only = false, is_boolean = false;
    py::object owner;
};

/// As NumPy names it.
const char* to_string(Number type);

}  // namespace heddle::python

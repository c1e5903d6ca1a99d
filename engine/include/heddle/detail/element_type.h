#pragma once

#include <cstddef>
#include <string_view>

namespace heddle::detail {

/// What a buffer holds. The engine finds the type's members by looking its name up in the kernel files.
struct ElementType {
    std::string_view name = "unsigned char";
    std::size_t size_bytes = 1;
};

template <class T>
ElementType element_type() {
    // GCC ends it with "[with T = NAME]" and Clang with "[T = NAME]".
    const std::string_view signature = __PRETTY_FUNCTION__;
    const std::size_t first = signature.find("T = ") + 4;
    return {signature.substr(first, signature.size() - 1 - first), sizeof(T)};
}

}  // namespace heddle::detail

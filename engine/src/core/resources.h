#pragma once

#include <heddle/detail/embedded.h>

#include <optional>

namespace heddle::core {

/// The shaders and assets that the build put into the library, by their paths in the project.
std::span<const detail::EmbeddedFile> resources();

inline std::optional<std::string_view> find_resource(std::string_view path) {
    for (const detail::EmbeddedFile& file : resources()) {
        if (file.path == path) return file.bytes;
    }
    return std::nullopt;
}

}  // namespace heddle::core

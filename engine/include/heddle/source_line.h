#pragma once

#include <filesystem>
#include <string>

namespace heddle {

/// A line of a kernel file, or of a header of the user's.
struct SourceLine {
    bool operator==(const SourceLine&) const = default;

    std::filesystem::path file = {};
    int line = 0;  ///< From 1. Zero if it is unknown.
};

/// As in "blur.cu:12".
inline std::string to_string(const SourceLine& place) {
    return place.file.filename().string() + ':' + std::to_string(place.line);
}

}  // namespace heddle

// Plain data, in pixels. These need no engine, and may be used on any thread.
#pragma once

#include <heddle/export.h>
#include <heddle/options.h>
#include <heddle/vector_types.h>

#include <filesystem>
#include <vector>

namespace heddle {

/// 8-bit sRGB with straight alpha, top row first.
struct Image {
    Size size;
    std::vector<uchar4> pixels;

    [[nodiscard]] const uchar4& at(int x, int y) const {
        return pixels.at(static_cast<std::size_t>(y) * static_cast<std::size_t>(size.width) +
                         static_cast<std::size_t>(x));
    }
};

/// Loads a PNG, JPEG, WebP, BMP or TGA file of up to 16,384 pixels a side.
HEDDLE_API Image load_image(const std::filesystem::path& path);
HEDDLE_API void save_png(const Image& image, const std::filesystem::path& path);

}  // namespace heddle

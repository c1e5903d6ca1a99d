#pragma once

#include <heddle/image.h>

#include <array>
#include <string_view>

namespace heddle::assets {

inline constexpr int max_image_side = 16384;
inline constexpr const char* ktx_remedy =
    "Convert the textures to PNG, as `gltf-transform ktxdecompress in.glb out.glb` does";

/// These read an encoded image with libwebp or stb_image, and throw Invalid. `measure_image` reads only the header.
Size measure_image(std::string_view bytes);
Image decode_image(std::string_view bytes);

/// An image with its file's own numbers, of 8 or 16 bits.
struct DeepImage {
    std::vector<std::array<unsigned short, 4>> pixels;
    unsigned highest = 255;
};
DeepImage decode_deep_image(std::string_view bytes);

/// Whether the size is within the limit and matches the pixels.
bool is_whole(const Image& image);

}  // namespace heddle::assets

#include "assets/images.h"

#include <fmt/core.h>
#include <heddle/error.h>
#include <stb_image.h>
#include <stb_image_write.h>
#include <webp/decode.h>

#include <cstdint>

#include "assets/model_data.h"
#include "core/os/files.h"

namespace heddle {
namespace {

bool is_webp(std::string_view bytes) {
    return bytes.starts_with("RIFF") && bytes.size() > 12 && bytes.substr(8, 4) == "WEBP";
}

Image decode_webp(std::string_view bytes, Size size) {
    Image image{size,
                std::vector<uchar4>(static_cast<std::size_t>(size.width) * static_cast<std::size_t>(size.height))};
    if (WebPDecodeRGBAInto(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(),
                           reinterpret_cast<std::uint8_t*>(image.pixels.data()), image.pixels.size() * sizeof(uchar4),
                           4 * size.width) == nullptr)
        throw assets::Invalid("the image is damaged, or is an animation");
    return image;
}

}  // namespace

Size assets::measure_image(std::string_view bytes) {
    const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
    const auto length = static_cast<int>(std::min<std::size_t>(bytes.size(), 0x7FFFFFFF));
    Size size;
    int channels = 0;
    if (bytes.starts_with("\xABKTX")) throw Invalid(std::string("it is a KTX image. ") + ktx_remedy);
    if ((is_webp(bytes) ? WebPGetInfo(data, bytes.size(), &size.width, &size.height)
                        : stbi_info_from_memory(data, length, &size.width, &size.height, &channels)) == 0)
        throw Invalid("it is not a PNG, JPEG, WebP, BMP or TGA image");
    if (size.width > max_image_side || size.height > max_image_side)
        throw Invalid(fmt::format("it is {}x{}, and the limit is {} a side", size.width, size.height, max_image_side));
    return size;
}

Image assets::decode_image(std::string_view bytes) {
    Size size = measure_image(bytes);
    if (is_webp(bytes)) return decode_webp(bytes, size);
    int channels = 0;
    const std::unique_ptr<void, void (*)(void*)> decoded(
        stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()),
                              static_cast<int>(std::min<std::size_t>(bytes.size(), 0x7FFFFFFF)), &size.width,
                              &size.height, &channels, 4),
        stbi_image_free);
    if (!decoded || size.width < 1 || size.height < 1) throw Invalid("the image is damaged");
    const auto* pixels = static_cast<const uchar4*>(decoded.get());
    return {size, {pixels, pixels + std::ptrdiff_t{size.width} * size.height}};
}

assets::DeepImage assets::decode_deep_image(std::string_view bytes) {
    Size size = measure_image(bytes);
    const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
    const auto length = static_cast<int>(std::min<std::size_t>(bytes.size(), 0x7FFFFFFF));
    DeepImage image;
    if (stbi_is_16_bit_from_memory(data, length) == 0) {
        for (const uchar4 pixel : decode_image(bytes).pixels)
            image.pixels.push_back({pixel.x, pixel.y, pixel.z, pixel.w});
        return image;
    }
    int channels = 0;
    const std::unique_ptr<void, void (*)(void*)> decoded(
        stbi_load_16_from_memory(data, length, &size.width, &size.height, &channels, 4), stbi_image_free);
    if (!decoded) throw Invalid("the image is damaged");
    const auto* pixels = static_cast<const std::array<unsigned short, 4>*>(decoded.get());
    return {{pixels, pixels + std::ptrdiff_t{size.width} * size.height}, 65535};
}

bool assets::is_whole(const Image& image) {
    const auto fits = [](int side) { return side >= 1 && side <= max_image_side; };
    return fits(image.size.width) && fits(image.size.height) &&
           std::ssize(image.pixels) == std::ptrdiff_t{image.size.width} * image.size.height;
}

Image load_image(const std::filesystem::path& path) try {
    return assets::decode_image(os::read_file(path));
} catch (const assets::Invalid& invalid) {
    throw Error(Blame::input, "load " + path.string(), invalid.what());
}

void save_png(const Image& image, const std::filesystem::path& path) {
    if (!assets::is_whole(image))
        throw Error(Blame::input, "write " + path.string(), "the image's pixels do not match its size");
    std::string bytes;
    const auto append = [](void* out, void* data, int size) {
        static_cast<std::string*>(out)->append(static_cast<const char*>(data), static_cast<std::size_t>(size));
    };
    if (stbi_write_png_to_func(append, &bytes, image.size.width, image.size.height, 4, image.pixels.data(), 0) == 0)
        throw Error(Blame::system, "write " + path.string(), "there is no memory to encode it");
    os::write_file(path, bytes);
}

}  // namespace heddle

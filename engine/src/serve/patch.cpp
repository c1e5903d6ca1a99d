#include "patch.h"

#include <heddle/error.h>
#include <turbojpeg.h>
#include <webp/encode.h>

#include <climits>
#include <utility>

namespace heddle::serving {
namespace {

template <class... Numbers>
void write_numbers(std::string& bytes, Numbers... numbers) {
    for (const std::uint32_t number : {static_cast<std::uint32_t>(numbers)...}) {
        for (unsigned shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(number >> shift);
    }
}

Rect bounds_of(const std::vector<Rect>& rects) {
    int left = INT_MAX, top = INT_MAX, right = 0, bottom = 0;
    for (const Rect& rect : rects) {
        left = std::min(left, rect.x);
        top = std::min(top, rect.y);
        right = std::max(right, rect.x + rect.width);
        bottom = std::max(bottom, rect.y + rect.height);
    }
    return {left, top, right - left, bottom - top};
}

uchar4* row_of(Image& image, int y) {
    return image.pixels.data() + std::ptrdiff_t{y} * image.size.width;
}

/// What lies between the rectangles becomes flat blocks, which cost almost nothing. They keep about their colour, since
/// JPEG's subsampled chroma bleeds over an edge.
Image crop(const FramePixels& frame, const Rect& bounds, const std::vector<Rect>& rects) {
    Image image{{bounds.width, bounds.height}, {}};
    image.pixels.resize(static_cast<std::size_t>(std::ptrdiff_t{bounds.width} * bounds.height));
    for (int y = 0; rects.size() > 1 && y < bounds.height; ++y) {
        const uchar4* samples = frame.row(bounds.y + y / 16 * 16) + bounds.x;
        for (int x = 0; x < bounds.width; x += 16)
            std::fill_n(row_of(image, y) + x, std::min(16, bounds.width - x), samples[x]);
    }
    for (const Rect& rect : rects) {
        for (int y = rect.y; y < rect.y + rect.height; ++y)
            std::copy_n(frame.row(y) + rect.x, rect.width, row_of(image, y - bounds.y) + (rect.x - bounds.x));
    }
    return image;
}

/// A box filter.
Image halve(Image image) {
    const auto [width, height] = image.size;
    Image half{{(width + 1) / 2, (height + 1) / 2}, {}};
    half.pixels.reserve(static_cast<std::size_t>(std::ptrdiff_t{half.size.width} * half.size.height));
    for (int y = 0; y < height; y += 2) {
        const uchar4 *upper = row_of(image, y), *lower = row_of(image, std::min(y + 1, height - 1));
        for (int x = 0; x < width; x += 2) {
            const int next = std::min(x + 1, width - 1);
            const auto mean = [&](unsigned char uchar4::*c) {
                return static_cast<unsigned char>((upper[x].*c + upper[next].*c + lower[x].*c + lower[next].*c + 2) /
                                                  4);
            };
            half.pixels.push_back({mean(&uchar4::x), mean(&uchar4::y), mean(&uchar4::z), 255});
        }
    }
    return half;
}

std::string encode_jpeg(const Image& image, int quality) {
    const std::unique_ptr<void, int (*)(tjhandle)> encoder(tjInitCompress(), tjDestroy);
    unsigned char* data = nullptr;
    unsigned long size = 0;
    const int status = tjCompress2(encoder.get(), &image.pixels[0].x, image.size.width, 0, image.size.height, TJPF_RGBX,
                                   &data, &size, quality > 90 ? TJSAMP_444 : TJSAMP_420, quality, 0);
    const std::unique_ptr<unsigned char, void (*)(unsigned char*)> owner(data, tjFree);
    if (status != 0) throw Error(Blame::system, "encode a frame", tjGetErrorStr2(encoder.get()));
    return {data, data + size};
}

std::string encode_webp(const Image& image) {
    std::string bytes;
    WebPConfig config{};
    WebPPicture picture{};
    const bool is_set_up =
        WebPConfigInit(&config) != 0 && WebPConfigLosslessPreset(&config, 0) != 0 && WebPPictureInit(&picture) != 0;
    const std::unique_ptr<WebPPicture, void (*)(WebPPicture*)> owner(&picture, WebPPictureFree);
    picture.use_argb = 1;
    picture.width = image.size.width;
    picture.height = image.size.height;
    picture.custom_ptr = &bytes;
    picture.writer = [](const std::uint8_t* data, std::size_t size, const WebPPicture* from) {
        static_cast<std::string*>(from->custom_ptr)->append(data, data + size);
        return 1;
    };
    if (!is_set_up || WebPPictureImportRGBX(&picture, &image.pixels[0].x, image.size.width * 4) == 0 ||
        WebPEncode(&config, &picture) == 0)
        throw Error(Blame::system, "encode a frame", "libwebp gave error " + std::to_string(picture.error_code));
    return bytes;
}

}  // namespace

void Patch::encode(const FramePixels& frame) {
    Image image = crop(frame, bounds_of(rects), rects);
    for (int shrink = quality.shrink; shrink > 1; shrink /= 2) image = halve(std::move(image));
    bytes = quality.jpeg == 0 ? encode_webp(image) : encode_jpeg(image, quality.jpeg);
}

std::string write_update(std::uint32_t id, const TiledFrame& frame, const std::vector<Patch>& patches) {
    const auto& [size, margins, number, data] = *frame.pixels;
    std::string bytes;
    write_numbers(bytes, 0, id, frame.inputs_taken, size.width, size.height, margins.left, margins.top, margins.right,
                  margins.bottom);
    for (const Patch& patch : patches) {
        const Rect bounds = bounds_of(patch.rects);
        write_numbers(bytes, patch.quality.jpeg == 0, bounds.x, bounds.y, bounds.width, bounds.height,
                      patch.rects.size());
        for (const Rect& rect : patch.rects) write_numbers(bytes, rect.x, rect.y, rect.width, rect.height);
        write_numbers(bytes, patch.bytes.size());
        bytes += patch.bytes;
    }
    return bytes;
}

std::string write_download(std::string_view piece) {
    std::string bytes;
    write_numbers(bytes, 1);
    return bytes.append(piece);
}

}  // namespace heddle::serving

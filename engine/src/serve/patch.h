// The binary messages that the page gets. Every number is 32 bits, little-endian.
//
//   An update:   0, its id, the inputs taken, width, height, the left, top, right and bottom margins; then patches.
//   A patch:     1 if it is WebP and 0 if JPEG, its bounds, the number of rectangles, those, the image's length, the
//                image. The image is stretched over the bounds, and only the rectangles are drawn.
//   A download:  1, then a piece of the file.
#pragma once

#include "tiles.h"

namespace heddle::serving {

struct Quality {
    int jpeg = 0;    ///< From 1 to 100, or 0 for lossless WebP.
    int shrink = 1;  ///< The image has one pixel for so many a side.
};

/// One image of an update. Encoding it is one thread's work.
struct Patch {
    std::vector<Rect> rects;
    Quality quality;
    std::string bytes = {};

    void encode(const FramePixels& frame);
};

std::string write_update(std::uint32_t id, const TiledFrame& frame, const std::vector<Patch>& patches);
std::string write_download(std::string_view piece);

}  // namespace heddle::serving

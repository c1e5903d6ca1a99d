// Damage tracking: which parts of the display have changed, and when.
#pragma once

#include <heddle/remote_window.h>

#include "bounds.h"

namespace heddle::serving {

struct Rect {
    int x = 0, y = 0, width = 0, height = 0;
};

struct Tile {
    Rect rect;
    bool is_panel;  ///< It is in the margins.
};

/// A frame, cut into tiles of at most 64x32 pixels, in reading order. None crosses the picture's edge, so that a moving
/// scene does not keep the text beside it from being still.
struct TiledFrame {
    /// Compares the pixels with those of `before`, which may be null.
    TiledFrame(std::shared_ptr<const FramePixels> frame, const TiledFrame* before, Time now);

    std::shared_ptr<const FramePixels> pixels;
    std::shared_ptr<const std::vector<Tile>> tiles;  ///< Shared for as long as the size and the margins stay.
    std::vector<Time> changed;                       ///< For each tile, the time of the last frame that changed it.
    Time time;
    std::uint32_t inputs_taken = 0;  ///< How many of the page's input messages the engine had taken by this frame.
};

/// Joins neighbours into larger rectangles. They must be in reading order.
std::vector<Rect> merge(const std::vector<Rect>& rects);

}  // namespace heddle::serving

#include "tiles.h"

#include <cstring>
#include <utility>

namespace heddle::serving {
namespace {

struct Stretch {
    int start, length;
    bool is_margin;
};

std::vector<Stretch> cut(int length, int margin_before, int margin_after, int step) {
    const int first = std::min(margin_before, length);
    const std::array edges{0, first, std::max(length - margin_after, first), length};
    std::vector<Stretch> stretches;
    for (std::size_t part = 0; part < 3; ++part) {
        for (int at = edges[part]; at < edges[part + 1]; at += step)
            stretches.push_back({at, std::min(step, edges[part + 1] - at), part != 1});
    }
    return stretches;
}

std::vector<Tile> make_tiles(Size size, const Margins& margins) {
    std::vector<Tile> tiles;
    const std::vector<Stretch> columns = cut(size.width, margins.left, margins.right, 64);
    for (const Stretch& row : cut(size.height, margins.top, margins.bottom, 32)) {
        for (const Stretch& column : columns)
            tiles.push_back({{column.start, row.start, column.length, row.length}, row.is_margin || column.is_margin});
    }
    return tiles;
}

bool differ(const FramePixels& a, const FramePixels& b, const Rect& rect) {
    for (int y = rect.y; y < rect.y + rect.height; ++y) {
        if (std::memcmp(a.row(y) + rect.x, b.row(y) + rect.x, sizeof(uchar4) * static_cast<std::size_t>(rect.width)) !=
            0)
            return true;
    }
    return false;
}

}  // namespace

TiledFrame::TiledFrame(std::shared_ptr<const FramePixels> frame, const TiledFrame* before, Time now)
    : pixels(std::move(frame)), time(now) {
    if (before == nullptr || before->pixels->size != pixels->size || before->pixels->margins != pixels->margins) {
        tiles = std::make_shared<std::vector<Tile>>(make_tiles(pixels->size, pixels->margins));
        changed.assign(tiles->size(), now);
        return;
    }
    tiles = before->tiles;
    changed = before->changed;
    for (std::size_t i = 0; i < changed.size(); ++i) {
        if (differ(*pixels, *before->pixels, (*tiles)[i].rect)) changed[i] = now;
    }
}

std::vector<Rect> merge(const std::vector<Rect>& rects) {
    std::vector<Rect> runs, merged;
    for (const Rect& rect : rects) {
        if (!runs.empty() && runs.back().y == rect.y && runs.back().x + runs.back().width == rect.x)
            runs.back().width += rect.width;
        else
            runs.push_back(rect);
    }
    for (const Rect& run : runs) {
        const auto above = std::find_if(merged.rbegin(), merged.rend(), [&](const Rect& rect) {
            return rect.x == run.x && rect.width == run.width && rect.y + rect.height == run.y;
        });
        if (above != merged.rend())
            above->height += run.height;
        else
            merged.push_back(run);
    }
    return merged;
}

}  // namespace heddle::serving

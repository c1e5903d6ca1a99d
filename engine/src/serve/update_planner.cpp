#include "update_planner.h"

namespace heddle::serving {
namespace {

using std::chrono::milliseconds;

struct Rung {
    Quality quality;
    double size;  ///< Roughly, against the others'.
};
constexpr std::array<Rung, 12> ladder{{{{92}, 2.7},
                                       {{85}, 1.4},
                                       {{75}, 1.05},
                                       {{62}, 0.82},
                                       {{50}, 0.7},
                                       {{38}, 0.58},
                                       {{28}, 0.48},
                                       {{70, 2}, 0.3},
                                       {{50, 2}, 0.22},
                                       {{30, 2}, 0.16},
                                       {{55, 4}, 0.07},
                                       {{30, 4}, 0.05}}};

// Lossless encoding is slow, so an update holds only so many such pixels. Fewer are added to one that shows movement.
constexpr double max_lossless_pixels = 300e3, max_sharpened_in_motion = 40e3;

double area_of(const std::vector<Rect>& rects) {
    double area = 0;
    for (const Rect& rect : rects) area += 1.0 * rect.width * rect.height;
    return area;
}

/// Cuts between rows of tiles, into parts of about equal area.
std::vector<std::vector<Rect>> cut_into_bands(const std::vector<Rect>& rects, int count) {
    const double band_area = std::max(area_of(rects) / count, 100e3);
    std::vector<std::vector<Rect>> bands;
    double area = 0;
    for (const Rect& rect : rects) {
        if (bands.empty() || (area >= band_area && rect.y != bands.back().back().y)) {
            bands.emplace_back();
            area = 0;
        }
        bands.back().push_back(rect);
        area += 1.0 * rect.width * rect.height;
    }
    return bands;
}

}  // namespace

// A better rung must fit with room to spare, or the picture would flicker between two.
Quality UpdatePlanner::fit_quality(double pixels, double budget_bytes) {
    std::size_t rung = 0;
    while (rung + 1 < ladder.size() &&
           pixels * lossy_bytes_per_pixel_ * ladder[rung].size > budget_bytes * (rung < rung_ ? 0.85 : 1))
        ++rung;
    return ladder[rung_ = rung].quality;
}

std::vector<Patch> UpdatePlanner::plan(const TiledFrame& frame, double budget_bytes, int bands, Time now,
                                       bool is_exact) {
    if (tiles_ != frame.tiles) sent_.assign((tiles_ = frame.tiles)->size(), {});
    const std::vector<Tile>& tiles = *tiles_;
    double panel_pixels = 0, scene_pixels = 0;
    for (std::size_t i = 0; i < tiles.size(); ++i) {
        if (sent_[i].version == frame.changed[i]) continue;
        (tiles[i].is_panel ? panel_pixels : scene_pixels) += 1.0 * tiles[i].rect.width * tiles[i].rect.height;
    }
    // Text takes about a fifth of a byte for each pixel.
    const bool panels_fit = panel_pixels <= std::min(max_lossless_pixels, 5 * budget_bytes);
    const bool is_moving = !is_exact && scene_pixels > max_sharpened_in_motion;
    double room = is_moving ? std::min(max_sharpened_in_motion, budget_bytes / 4 / lossless_bytes_per_pixel_)
                            : std::min(max_lossless_pixels, 2 * budget_bytes / lossless_bytes_per_pixel_);
    // A later frame must have shown a tile to be still, unless frames have stopped coming.
    const Time still_since = std::max(frame.time - milliseconds(200), now - milliseconds(1500));

    std::vector<Rect> lossy, lossless;
    for (std::size_t i = 0; i < tiles.size(); ++i) {
        const auto& [rect, is_panel] = tiles[i];
        const bool is_new = sent_[i].version != frame.changed[i];
        if (is_new && !is_exact) {
            sent_[i] = {frame.changed[i], !(is_panel && panels_fit)};
            (sent_[i].is_lossy ? lossy : lossless).push_back(rect);
        } else if (room > 0 && (is_new || sent_[i].is_lossy) && (is_exact || frame.changed[i] <= still_since)) {
            room -= 1.0 * rect.width * rect.height;
            sent_[i] = {frame.changed[i], false};
            lossless.push_back(rect);
        }
    }

    std::vector<Patch> patches;
    if (!lossy.empty()) {
        const Quality quality = fit_quality(area_of(lossy), budget_bytes);
        for (const std::vector<Rect>& band : cut_into_bands(lossy, bands)) patches.push_back({merge(band), quality});
    }
    for (const Rect& rect : merge(lossless)) patches.push_back({{rect}, {}});
    return patches;
}

void UpdatePlanner::learn(const std::vector<Patch>& patches) {
    for (const bool is_lossy : {true, false}) {
        double pixels = 0, bytes = 0;
        for (const Patch& patch : patches) {
            if ((patch.quality.jpeg != 0) != is_lossy) continue;
            pixels += area_of(patch.rects);
            bytes += static_cast<double>(patch.bytes.size());
        }
        if (pixels == 0) continue;
        double& estimate = is_lossy ? lossy_bytes_per_pixel_ : lossless_bytes_per_pixel_;
        // A few tiles say little of the rest.
        const double weight = std::min(pixels / 400e3, 0.7);
        estimate += weight * (bytes / pixels / (is_lossy ? ladder[rung_].size : 1) - estimate);
    }
}

}  // namespace heddle::serving

#pragma once

#include "patch.h"

namespace heddle::serving {

/// Remembers what one viewer has been sent, and chooses its next update. Tiles that changed go as JPEG, at the best
/// quality that fits the budget. Those of panels, and those that have since been still, go without loss.
class UpdatePlanner {
public:
    /// Returns nothing if the viewer is up to date. The lossy part is cut into at most `bands` patches. With
    /// `is_exact`, all is sent without loss, as far as the budget goes.
    std::vector<Patch> plan(const TiledFrame& frame, double budget_bytes, int bands, Time now, bool is_exact);
    /// Takes the last plan's patches, once encoded, to predict the size of the next.
    void learn(const std::vector<Patch>& patches);

private:
    struct Sent {
        Time version = {};
        bool is_lossy = false;
    };

    Quality fit_quality(double pixels, double budget_bytes);

    std::shared_ptr<const std::vector<Tile>> tiles_;
    std::vector<Sent> sent_;
    std::size_t rung_ = 0;
    double lossy_bytes_per_pixel_ = 0.15;  ///< At a rung whose `size` is 1.
    double lossless_bytes_per_pixel_ = 1;
};

}  // namespace heddle::serving

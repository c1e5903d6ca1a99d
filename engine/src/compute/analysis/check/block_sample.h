// Chooses which blocks of a launch to simulate, one at a time, from what those before have cost.
//
// It starts in order, which is all that it does if the launch fits. Otherwise it takes the last block, the block where
// the work ends if the grid is too large, and then boxes of neighbouring blocks: at the corners, and all over the grid.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <unordered_set>

#include "compute/simulator/launch.h"

namespace heddle::compute::check {

class BlockSample {
public:
    BlockSample(simulator::Dim3 grid, unsigned seed);

    /// `spent` is the part of the budget that has gone, which may be over 1. No block is given twice.
    std::optional<std::uint64_t> next(double spent);
    /// The last block that was given waits for one that has not run. So blocks can only be taken in order.
    void keep_order() { phase_ = Phase::only_in_order; }
    /// Whether every block before the last one given has been given too.
    [[nodiscard]] bool is_in_order() const { return last_ < prefix_; }

private:
    enum class Phase : std::uint8_t { in_order, ends, bisection, boxes, only_in_order };

    std::optional<std::uint64_t> choose(double spent, double last_cost);
    std::optional<std::uint64_t> next_in_order();
    std::optional<std::uint64_t> next_queued();
    std::optional<std::uint64_t> bisect(double last_cost);
    void queue_box(simulator::Dim3 corner);
    [[nodiscard]] std::uint64_t number_of(std::uint64_t x, std::uint64_t y, std::uint64_t z) const;

    simulator::Dim3 grid_, box_, boxes_;
    Phase phase_ = Phase::in_order;
    std::uint64_t prefix_ = 0;                 ///< All before it have been given,
    std::unordered_set<std::uint64_t> taken_;  ///< and so have these.
    std::deque<std::uint64_t> queue_;
    std::uint64_t last_ = 0, busy_ = 0, idle_ = 0;
    std::uint64_t next_box_, box_stride_, boxes_left_;
    double spent_ = 0, usual_cost_ = 0;
};

}  // namespace heddle::compute::check

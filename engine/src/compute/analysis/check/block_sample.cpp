#include "compute/analysis/check/block_sample.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <utility>

namespace heddle::compute::check {
namespace {

using simulator::Dim3;

/// Parts of the budget. The first is for a long run from block 0, which shows races between blocks that are a row of an
/// image apart. The second is how far the first block's neighbours may overrun it.
constexpr double in_order_part = 0.35, neighbours_part = 3;

std::uint32_t boxes_along(std::uint32_t blocks, std::uint32_t box) {
    return (blocks - 1) / box + 1;
}

}  // namespace

BlockSample::BlockSample(Dim3 grid, unsigned seed)
    : grid_(grid),
      box_{std::min(grid.x, grid.y > 1 ? 3U : 4U), std::min(grid.y, 2U), std::min(grid.z, 2U)},
      boxes_{boxes_along(grid.x, box_.x), boxes_along(grid.y, box_.y), boxes_along(grid.z, box_.z)},
      next_box_(std::mt19937_64(seed)() % boxes_.count()),
      box_stride_(static_cast<std::uint64_t>(static_cast<double>(boxes_.count()) * 0.6180339887)),
      boxes_left_(boxes_.count()) {
    // Steps of the golden ratio spread evenly, and with no common factor they reach every box.
    while (std::gcd(box_stride_, boxes_.count()) != 1) ++box_stride_;
}

std::uint64_t BlockSample::number_of(std::uint64_t x, std::uint64_t y, std::uint64_t z) const {
    return (z * grid_.y + y) * grid_.x + x;
}

std::optional<std::uint64_t> BlockSample::next(double spent) {
    const std::optional<std::uint64_t> block = choose(spent, spent - std::exchange(spent_, spent));
    if (!block) return block;
    last_ = *block;
    if (last_ >= prefix_) taken_.insert(last_);
    return block;
}

std::optional<std::uint64_t> BlockSample::choose(double spent, double last_cost) {
    const std::uint64_t last_block = grid_.count() - 1;
    if (phase_ == Phase::only_in_order) return spent < 1 ? next_in_order() : std::nullopt;
    if (phase_ == Phase::in_order) {
        usual_cost_ = spent / static_cast<double>(std::max<std::uint64_t>(prefix_, 1));
        if (spent < in_order_part || usual_cost_ * static_cast<double>(grid_.count()) <= 1.1) return next_in_order();
        phase_ = Phase::ends;
        for (const std::uint64_t block : {number_of(1, 0, 0), number_of(0, 1, 0), number_of(0, 0, 1)}) {
            if (block < last_block && spent + usual_cost_ * static_cast<double>(queue_.size()) < neighbours_part)
                queue_.push_back(block);
        }
        queue_.push_back(last_block);
    }
    if (phase_ == Phase::ends) {
        if (const std::optional<std::uint64_t> block = next_queued()) return block;
        phase_ = Phase::bisection;
        busy_ = prefix_ - 1;
        idle_ = last_block;
        for (unsigned corner = 8; corner-- > 0;)
            queue_box({corner % 2 * (grid_.x - box_.x), corner / 2 % 2 * (grid_.y - box_.y),
                       corner / 4 * (grid_.z - box_.z)});
    }
    if (spent >= 1) return std::nullopt;
    if (phase_ == Phase::bisection) {
        if (const std::optional<std::uint64_t> block = bisect(last_cost)) return block;
        phase_ = Phase::boxes;
    }
    for (;; --boxes_left_) {
        if (const std::optional<std::uint64_t> block = next_queued(); block || boxes_left_ == 0) return block;
        const Dim3 box = boxes_.index_of(next_box_);
        queue_box({box.x * box_.x, box.y * box_.y, box.z * box_.z});
        next_box_ = (next_box_ + box_stride_) % boxes_.count();
    }
}

// A mistaken bounds check shows in the last block that has work, or in the first that has next to none.
std::optional<std::uint64_t> BlockSample::bisect(double last_cost) {
    (last_cost < 0.8 * usual_cost_ ? idle_ : busy_) = last_;
    for (std::uint64_t middle = std::midpoint(busy_, idle_); middle > busy_ && middle < idle_; ++middle) {
        if (middle >= prefix_ && !taken_.contains(middle)) return middle;
    }
    return std::nullopt;
}

std::optional<std::uint64_t> BlockSample::next_in_order() {
    while (taken_.erase(prefix_) > 0) ++prefix_;
    if (prefix_ == grid_.count()) return std::nullopt;
    return prefix_++;
}

std::optional<std::uint64_t> BlockSample::next_queued() {
    for (; !queue_.empty(); queue_.pop_front()) {
        if (queue_.front() >= prefix_ && !taken_.contains(queue_.front())) return queue_.front();
    }
    return std::nullopt;
}

void BlockSample::queue_box(Dim3 corner) {
    for (std::uint64_t i = 0; i < box_.count(); ++i) {
        const Dim3 step = box_.index_of(i), at{corner.x + step.x, corner.y + step.y, corner.z + step.z};
        if (at.x < grid_.x && at.y < grid_.y && at.z < grid_.z) queue_.push_back(number_of(at.x, at.y, at.z));
    }
}

}  // namespace heddle::compute::check

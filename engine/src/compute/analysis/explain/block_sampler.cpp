// The steps:
//  1. A patch of blocks at the grid's origin runs whole. That is where the work is if the grid is sized for a capacity,
//     and it shows what neighbouring blocks share.
//  2. The other blocks run in a low-discrepancy order, so that wherever it stops, they are spread evenly over the grid.
//  3. If no long block has ended, two warps of one stand for all of its warps.
//  4. If few long blocks fitted, more are started, just to learn what part of the grid is long (double sampling).
#include "compute/analysis/explain/block_sampler.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <numeric>
#include <tuple>
#include <unordered_set>
#include <utility>
#include <vector>

namespace heddle::compute {
namespace {

constexpr std::uint64_t max_overrun = 4, batch_blocks = 4096;
/// With this many long blocks found, their part of the grid is known to about 2%.
constexpr double enough_heavy_blocks = 64;

/// How evenly multiples of `step` fill a circle of `size`, from 0 to about 0.4: the least of n times the nth one's
/// distance from the start. It is low if some few steps come back to where they began.
double evenness(std::uint64_t step, std::uint64_t size) {
    double least = 1;
    std::uint64_t at = 0;
    for (std::uint64_t n = 1; n <= std::min<std::uint64_t>(size / 4, 2048); ++n) {
        at = (at + step) % size;
        least = std::min(
            least, static_cast<double>(n) * static_cast<double>(std::min(at, size - at)) / static_cast<double>(size));
    }
    return least;
}

/// A rank-1 lattice: repeated steps of this size reach every block once. Irrational fractions of the grid spread them
/// best, so it is near the golden ratio of the grid's length, and the square root of 2 across its rows.
std::uint64_t scattering_step(const simulator::Dim3& grid) {
    const auto part = [](std::uint64_t whole, double fraction) {
        return static_cast<std::uint64_t>(static_cast<double>(whole) * fraction);
    };
    constexpr std::uint64_t side = 8;  // Of the square of candidates.
    const std::uint64_t total = grid.count(), rows = total / grid.x;
    const bool is_flat = rows < side || grid.x < side;
    const std::uint64_t first =
        is_flat ? part(total, 0.6180339887) : part(rows, 0.6180339887) * grid.x + part(grid.x, 0.4142135624);
    std::uint64_t best = 0;
    double best_evenness = 0;
    for (std::uint64_t i = 0; i < side * side || best == 0; ++i) {
        const std::uint64_t step = first + i / side * (is_flat ? side : grid.x) + i % side;
        if (step == 0 || std::gcd(step, total) != 1) continue;
        const double found = evenness(step, total) * (is_flat ? 1 : evenness(step, grid.x));
        if (best == 0 || found > best_evenness) std::tie(best, best_evenness) = std::pair(step, found);
    }
    return total > 1 ? best % total : 1;
}

class BlockSampler {
public:
    BlockSampler(const SimulatedLaunch& simulated, std::uint64_t budget, Counter& counter)
        : simulated_(simulated),
          launch_(simulated.launch),
          counter_(counter),
          total_(launch_.grid.count()),
          budget_(std::clamp<std::uint64_t>(budget, 1U << 14U, std::uint64_t{1} << 56U)),
          light_work_(std::max<std::uint64_t>(budget_ / 256, 4096)),
          step_(scattering_step(launch_.grid)) {
        launch_.max_warp_instructions = UINT64_MAX;
    }

    BlockSample run() {
        if (launch_.is_cooperative) return run_together();
        End end = run_patch();
        if (end == End::finished) end = run_scattered();
        if (end == End::waiting) {
            // Blocks need those before them, as in a single-pass scan, so the sample has to be the first ones.
            counter_.discard();
            is_in_order_ = true;
            step_ = 1;
            next_ = steps_taken_ = 0;
            end = run_scattered();
        }
        if (end == End::spent && is_stopped_block_unlike_any()) end = run_two_warps();
        if (end == End::failed && (done_.empty() || !is_complete_)) {
            counter_.keep(heavy_blocks);
            return {{1, 1, static_cast<double>(total_ - done_.size())}, done_.size(), false};
        }
        if (end == End::spent) note_stopped_block();
        counter_.discard();
        if (end != End::failed && !is_in_order_) probe();
        return {weights(), done_.size()};
    }

    [[nodiscard]] std::uint64_t thread_instructions() const { return thread_instructions_; }

private:
    /// A run fails if the kernel cannot go on, or the caller says to stop.
    enum class End : std::uint8_t { finished, spent, waiting, failed };

    End run_blocks(std::vector<std::uint64_t> blocks, const std::function<bool()>& is_spent) {
        End end = End::failed;
        launch_.blocks = std::move(blocks);
        launch_.should_stop = [&] {
            if (simulated_.launch.should_stop && simulated_.launch.should_stop()) return true;
            if (counter_.is_waiting() && !is_in_order_)
                end = End::waiting;
            else if (is_spent())
                end = End::spent;
            return end != End::failed;
        };
        const simulator::Outcome outcome = simulated_.kernel.run(launch_, &counter_);
        thread_instructions_ += outcome.thread_instructions;
        return outcome.is_complete ? End::finished : end;
    }

    /// `grid.sync()` needs every block.
    BlockSample run_together() {
        is_in_order_ = true;
        const bool is_complete =
            run_blocks({}, [&] { return counter_.work() > max_overrun * budget_; }) == End::finished;
        counter_.keep(patch_blocks);
        return {.blocks_run = is_complete ? total_ : 0, .is_complete = is_complete};
    }

    void keep_block(Stratum stratum) {
        counter_.keep(stratum);
        done_.insert(counter_.block());
        ++counts_[stratum];
        longest_work_ = std::max(longest_work_, counter_.block_work());
    }

    /// A quarter of the budget is held back for probing, unless it would see the whole launch out.
    [[nodiscard]] bool is_sample_spent() const {
        const auto work = static_cast<double>(counter_.work()), budget = static_cast<double>(budget_);
        const double whole = work / static_cast<double>(done_.size() + 1) * static_cast<double>(total_);
        return work > (whole <= 1.25 * budget ? 1.25 : done_.empty() ? 1 : 0.75) * budget;
    }

    /// The box doubles along its shortest side, so that it stays about square.
    End run_patch() {
        counter_.on_finished_block = [&] { keep_block(patch_blocks); };
        const std::array<std::uint64_t, 3> grid{launch_.grid.x, launch_.grid.y, launch_.grid.z};
        std::array<std::uint64_t, 3> from{}, to{1, 1, 1};
        while (true) {
            std::vector<std::uint64_t> blocks;
            for (std::uint64_t z = from[2]; z < to[2]; ++z) {
                for (std::uint64_t y = from[1]; y < to[1]; ++y) {
                    for (std::uint64_t x = from[0]; x < to[0]; ++x) blocks.push_back((z * grid[1] + y) * grid[0] + x);
                }
            }
            const End end = run_blocks(std::move(blocks), [&] { return is_sample_spent(); });
            if (end != End::finished || to == grid || counter_.work() > budget_ / 8) return end;
            std::size_t axis = 0;
            for (std::size_t other = 1; other < 3; ++other) {
                if (to[other] < grid[other] && (to[axis] == grid[axis] || to[other] < to[axis])) axis = other;
            }
            from = {};
            from[axis] = to[axis];
            to[axis] = std::min(2 * to[axis], grid[axis]);
        }
    }

    std::vector<std::uint64_t> next_batch() {
        std::vector<std::uint64_t> blocks;
        for (; steps_taken_ < total_ && blocks.size() < batch_blocks; ++steps_taken_) {
            if (!done_.contains(next_)) blocks.push_back(next_);
            next_ = (next_ + step_) % total_;
        }
        return blocks;
    }

    /// Runs until `is_spent` stops a block. A later call goes on with the one after it.
    End run_sequence(const std::function<bool()>& is_spent) {
        while (true) {
            if (batch_.empty()) batch_ = next_batch();
            if (batch_.empty()) return End::finished;
            const End end = run_blocks(batch_, is_spent);
            batch_.erase(batch_.begin(), std::ranges::find(batch_, counter_.block()) + 1);
            if (end != End::finished) return end;
        }
    }

    End run_scattered() {
        batch_.clear();
        counter_.on_finished_block = [&] { keep_block(is_block_heavy() ? heavy_blocks : light_blocks); };
        return run_sequence([&] { return is_sample_spent(); });
    }

    [[nodiscard]] bool is_block_heavy() const { return counter_.block_work() > light_work_; }

    [[nodiscard]] bool is_stopped_block_unlike_any() const {
        return counts_[heavy_blocks] == 0 && is_block_heavy() && counter_.block_work() > longest_work_ * 5 / 4;
    }

    void note_stopped_block() {
        if (is_block_heavy()) ++unfinished_;
    }

    /// The first warp often has work of its own, so it stands only for itself, and one from the middle for the rest.
    End run_two_warps() {
        const std::uint64_t block = counter_.block();
        const auto warps = static_cast<std::uint32_t>((launch_.block.count() - 1) / simulator::warp_size + 1);
        counter_.on_finished_block = {};
        counter_.discard();
        const auto run_warp = [&](std::uint32_t warp, std::uint64_t limit) {
            counter_.only_warp = warp;
            const End end = run_blocks({block}, [&] { return counter_.work() > limit; });
            counter_.only_warp.reset();
            return end == End::finished;
        };
        const std::uint64_t limit = max_overrun * budget_, start = counter_.work();
        is_complete_ = run_warp(0, limit);
        if (!is_complete_) return End::failed;
        const bool has_time = warps > 1 && counter_.work() + (counter_.work() - start) < limit;
        counter_.keep(heavy_blocks, has_time ? 1 : warps);
        if (has_time) {
            is_complete_ = run_warp(warps / 2, limit);
            counter_.keep(heavy_blocks, warps - 1);
            if (!is_complete_) return End::failed;
        }
        done_.insert(block);
        ++counts_[heavy_blocks];
        return End::finished;
    }

    void probe() {
        if (longest_work_ <= light_work_ && counts_[heavy_blocks] == 0) return;
        counter_.on_finished_block = [&] {
            if (!is_block_heavy()) return keep_block(light_blocks);
            ++unfinished_;
            counter_.discard();
        };
        const std::uint64_t limit = counter_.work() + budget_ / 3;
        const auto is_enough = [&] {
            return counter_.work() > limit || counts_[heavy_blocks] + unfinished_ >= enough_heavy_blocks;
        };
        while (!is_enough() && run_sequence([&] { return is_block_heavy() || is_enough(); }) == End::spent) {
            note_stopped_block();
            counter_.discard();
        }
    }

    /// A long block that did not end is taken to be like those that did.
    [[nodiscard]] ByStratum<double> weights() const {
        const auto [patch, light, heavy] = counts_;
        const double rest = static_cast<double>(total_) - patch, examined = light + heavy + unfinished_;
        if (examined == 0) return {1 + rest / patch, 0, 0};
        const double weight = rest / examined;
        if (heavy == 0) return {1 + weight * unfinished_ / std::max(patch, 1.0), weight, 0};
        return {1, weight, weight * (heavy + unfinished_) / heavy};
    }

    const SimulatedLaunch& simulated_;
    simulator::Launch launch_;
    Counter& counter_;
    const std::uint64_t total_, budget_, light_work_;
    std::uint64_t step_, next_ = 0, steps_taken_ = 0;
    std::vector<std::uint64_t> batch_;

    std::unordered_set<std::uint64_t> done_;
    ByStratum<double> counts_ = {};
    double unfinished_ = 0;  ///< Long blocks that were started, and not counted.
    std::uint64_t longest_work_ = 0, thread_instructions_ = 0;
    bool is_complete_ = true, is_in_order_ = false;
};

}  // namespace

BlockSample sample_blocks(const SimulatedLaunch& simulated, std::uint64_t budget, Counter& counter) {
    BlockSampler sampler(simulated, budget, counter);
    BlockSample sample = sampler.run();
    sample.thread_instructions = sampler.thread_instructions();
    counter.on_finished_block = {};
    return sample;
}

}  // namespace heddle::compute

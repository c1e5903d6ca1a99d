#include "compute/analysis/explain/footprint.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_set>
#include <utility>

#include "compute/analysis/explain/requests.h"
#include "compute/simulator/memory.h"

namespace heddle::compute {

void SectorSet::allocate() {
    storage_ = simulator::allocate_zeroed((size_ / group_size + 1) * sizeof(Group));
    groups_ = reinterpret_cast<Group*>(storage_.get());
}

void SectorSet::keep(std::uint64_t block, Stratum stratum, double copies) {
    if (pending_.empty()) return;
    blocks_.push_back(block);
    for (const std::uint64_t index : pending_) {
        Group& group = groups_[index];
        const std::uint64_t bits = std::exchange(group.pending, 0);
        const std::uint64_t low = index * group_size + static_cast<unsigned>(std::countr_zero(bits));
        const std::uint64_t high = (index + 1) * group_size - 1 - static_cast<unsigned>(std::countl_zero(bits));
        const auto widen = [&](Range& range) { range = {std::min(range.low, low), std::max(range.high, high)}; };
        widen(range_);
        touches_[stratum] += std::popcount(bits);
        copied_touches_[stratum] += std::popcount(bits) * copies;
        if (stratum == patch_blocks) {
            patch_sectors_ += std::popcount(bits & ~group.in_patch);
            group.in_patch |= bits;
            continue;
        }
        widen(scattered_range_);
        recaptures_ += std::popcount(bits & group.in_patch);
        std::uint64_t carry = bits & ~group.in_patch;
        for (std::size_t level = 0; level < seen_.size() && carry != 0; ++level) {
            seen_[level] += std::popcount(carry & ~group.seen[level]);
            carry &= std::exchange(group.seen[level], group.seen[level] | carry);
        }
    }
    pending_.clear();
    if (stratum == patch_blocks)
        ++patch_blocks_;
    else
        range_history_.push_back(scattered_range_.size());
}

void SectorSet::discard() {
    for (const std::uint64_t index : pending_) groups_[index].pending = 0;
    pending_.clear();
}

// Scattered blocks soon span their whole range, unless they take their places from a counter, as an append does. Then
// they never come back to the patch's sectors, but for its last.
bool SectorSet::is_range_growing() const {
    if (recaptures_ > static_cast<double>(range_history_.size())) return false;
    return range_history_.size() < 2 || range_history_.back() > 1.5 * range_history_[range_history_.size() / 2 - 1];
}

// Two of ecology's estimators of a population. Each errs low if some sectors are more popular than others, but not for
// the same patterns, so this takes the larger.
double SectorSet::estimate_outside_patch(double scale) const {
    const double if_none_shared = seen_[0] * scale;
    if (is_range_growing()) return if_none_shared;

    // Chao's: the sectors seen once and twice tell how many are unseen, and more blocks find those at a falling rate.
    const double once = seen_[0] - seen_[1], twice = seen_[1] - seen_[2];
    double found = once * (scale - 1);
    if (once > 0 && twice > 0) {
        const double unseen = once * once / (2 * twice);
        found = -unseen * std::expm1(-found / unseen);
    }
    if (patch_sectors_ == 0) return seen_[0] + found;

    // Mark and recapture: the patch has the same part of all the sectors as it has of the other blocks' touches.
    const double others = touches_[light_blocks] + touches_[heavy_blocks] - recaptures_;
    const double population = recaptures_ > 0 ? patch_sectors_ * others / recaptures_ : if_none_shared;
    const double reached = population > 0 ? -population * std::expm1(-others * scale / population) : 0;
    return std::min(if_none_shared, std::max(seen_[0] + found, reached));
}

// Blocks that differ only along axes that no address depends on touch the same sectors, so they count as one.
double SectorSet::estimate_by_axes() const {
    const simulator::Dim3 kept{(block_axes_ & 1U) != 0 ? grid_.x : 1, (block_axes_ & 2U) != 0 ? grid_.y : 1,
                               (block_axes_ & 4U) != 0 ? grid_.z : 1};
    if (kept == grid_) return static_cast<double>(size_);
    std::unordered_set<std::uint64_t> classes;
    for (const std::uint64_t block : blocks_) {
        const simulator::Dim3 index = grid_.index_of(block);
        classes.insert((std::uint64_t{index.z % kept.z} * kept.y + index.y % kept.y) * kept.x + index.x % kept.x);
    }
    const double copies = touches_[heavy_blocks] > 0 ? copied_touches_[heavy_blocks] / touches_[heavy_blocks] : 1;
    const double scale = static_cast<double>(kept.count()) / static_cast<double>(classes.size());
    return std::min((patch_sectors_ + seen_[0]) * scale * copies, static_cast<double>(size_));
}

double SectorSet::estimate(const ByStratum<double>& weights) const {
    if (blocks_.empty()) return 0;
    const double sampled = touches_[light_blocks] + touches_[heavy_blocks];
    const double scaled =
        copied_touches_[light_blocks] * weights[light_blocks] + copied_touches_[heavy_blocks] * weights[heavy_blocks];
    double sectors = patch_sectors_ * weights[patch_blocks];
    if (sampled == 0) return std::min(sectors, estimate_by_axes());
    sectors += estimate_outside_patch(scaled / sampled);

    // The patch speaks for the rest only if its blocks touch about as much as they do.
    const auto blocks = static_cast<double>(range_history_.size());
    const double in_patch = touches_[patch_blocks];
    if (patch_blocks_ > 1 && std::abs(in_patch / patch_blocks_ / (sampled / blocks) - 1) < 0.25)
        sectors = std::min(sectors, patch_sectors_ / in_patch * (in_patch * weights[patch_blocks] + scaled));

    Range reach{0, size_ - 1};
    if (!is_range_growing()) {
        const auto gap = static_cast<std::uint64_t>(2 * range_.size() / blocks);  // Between two sampled blocks.
        reach = {range_.low - std::min(range_.low, gap), std::min(range_.high + gap, size_ - 1)};
    }
    return std::max(patch_sectors_ + seen_[0], std::min({sectors, reach.size(), estimate_by_axes()}));
}

Footprint::Footprint(const SimulatedLaunch& simulated) : grid_(simulated.launch.grid) {
    std::vector<std::pair<std::uint64_t, std::uint64_t>> ranges;  // In sectors, from the first to past the last.
    const auto add = [&](std::uint64_t start, std::uint64_t size_bytes) {
        if (size_bytes > 0) ranges.emplace_back(start / sector_bytes, (start + size_bytes - 1) / sector_bytes + 1);
    };
    for (const std::span<std::byte> bytes : simulated.launch.memory)
        add(simulator::address_of(bytes.data()), bytes.size());
    for (const simulator::Symbol& each : simulated.module.variables()) {
        if (each.space == simulator::Space::global) add(each.address, each.size_bytes);
    }
    // Two arguments may be parts of one buffer.
    std::ranges::sort(ranges);
    for (std::size_t i = 0; i < ranges.size();) {
        auto [first, end] = ranges[i];
        for (; i < ranges.size() && ranges[i].first < end; ++i) end = std::max(end, ranges[i].second);
        add_array(first, end - first);
    }
}

void Footprint::add_array(std::uint64_t first_sector, std::uint64_t sector_count) {
    read_.emplace_back(first_sector, sector_count, grid_);
    written_.emplace_back(first_sector, sector_count, grid_);
}

SectorSet& Footprint::set_of(std::uint64_t sector, bool is_write) {
    const auto found = std::ranges::find_if(sets(is_write), [&](const SectorSet& set) { return set.holds(sector); });
    const bool is_in_heap = found == sets(is_write).end();
    if (is_in_heap) {
        const std::uint64_t heap_sectors = simulator::ModuleOptions().heap_bytes / sector_bytes;
        add_array(sector / heap_sectors * heap_sectors, heap_sectors);
    }
    SectorSet& set = is_in_heap ? sets(is_write).back() : *found;
    if (set.ordinal == 0) set.ordinal = ++sets_used_;
    return set;
}

void Footprint::keep(std::uint64_t block, Stratum stratum, double copies) {
    for (SectorSet& set : read_) set.keep(block, stratum, copies);
    for (SectorSet& set : written_) set.keep(block, stratum, copies);
}

void Footprint::discard() {
    for (SectorSet& set : read_) set.discard();
    for (SectorSet& set : written_) set.discard();
}

}  // namespace heddle::compute

// A launch's memory footprint. The sectors that some of its blocks touch go in, and an estimate of the distinct sectors
// that all of them touch comes out, for each array. It is exact if every block ran.
//
// Scaling a sample up counts a sector again for each block that shares it. So this takes the least of four estimates,
// each of which sees one kind of sharing and errs high on the rest:
//  - which axes of the grid the addresses depend on (a table, a matrix product's rows and columns);
//  - how often blocks that are far apart meet the same sector (a random gather);
//  - how much a patch of neighbouring blocks overlaps (a halo, a transposed access);
//  - the range of addresses that the sample spans, and the array's size.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "compute/analysis/explain/strata.h"
#include "compute/analysis/simulated_launch.h"

namespace heddle::compute {

/// The sectors of one array that are read, or those that are written.
class SectorSet {
public:
    SectorSet(std::uint64_t first_sector, std::uint64_t sector_count, const simulator::Dim3& grid)
        : first_(first_sector), size_(sector_count), grid_(grid) {}

    [[nodiscard]] bool holds(std::uint64_t sector) const { return sector - first_ < size_; }
    /// Unlike its address, this is the same in every run.
    [[nodiscard]] std::uint64_t name_of(std::uint64_t sector) const { return sector - first_ + (ordinal << 32U); }
    /// `block_axes` has a bit for each axis of the grid that the address may depend on.
    void touch(std::uint64_t sector, unsigned block_axes) {
        block_axes_ |= block_axes;
        if (!storage_) allocate();
        const std::uint64_t index = sector - first_;
        Group& group = groups_[index / group_size];
        if (group.pending == 0) pending_.push_back(index / group_size);
        group.pending |= std::uint64_t{1} << index % group_size;
    }
    /// These end a block, whose touches are kept or forgotten.
    void keep(std::uint64_t block, Stratum stratum, double copies);
    void discard();

    [[nodiscard]] double estimate(const ByStratum<double>& weights) const;

    std::uint64_t ordinal = 0;  ///< From 1, in order of first use.

private:
    static constexpr unsigned group_size = 64;

    /// A bit for each of 64 sectors.
    struct Group {
        std::uint64_t pending, in_patch;
        std::array<std::uint64_t, 3> seen;  ///< Not in the patch, and by more than 0, 1 and 2 of the other blocks.
    };
    struct Range {
        [[nodiscard]] double size() const { return high >= low ? static_cast<double>(high - low + 1) : 0; }

        std::uint64_t low = UINT64_MAX, high = 0;
    };

    void allocate();
    [[nodiscard]] double estimate_outside_patch(double scale) const;
    [[nodiscard]] bool is_range_growing() const;
    [[nodiscard]] double estimate_by_axes() const;

    std::uint64_t first_, size_;
    simulator::Dim3 grid_;
    unsigned block_axes_ = 0;
    std::vector<std::uint64_t> blocks_;  ///< That touched it.
    std::shared_ptr<std::byte> storage_;
    Group* groups_ = nullptr;
    std::vector<std::uint64_t> pending_;

    ByStratum<double> touches_ = {};         ///< Each block's distinct sectors, summed.
    ByStratum<double> copied_touches_ = {};  ///< With those of warps that did not run.
    double patch_blocks_ = 0, patch_sectors_ = 0;
    double recaptures_ = 0;  ///< Touches of the patch's sectors by other blocks.
    std::array<double, 3> seen_ = {};
    Range range_, scattered_range_;
    std::vector<double> range_history_;  ///< The size of `scattered_range_` after each block.
};

class Footprint {
public:
    explicit Footprint(const SimulatedLaunch& simulated);

    /// The set that a sector belongs in. It lives as long as this does.
    SectorSet& set_of(std::uint64_t sector, bool is_write);
    [[nodiscard]] std::deque<SectorSet>& sets(bool is_write) { return is_write ? written_ : read_; }
    void keep(std::uint64_t block, Stratum stratum, double copies);
    void discard();

private:
    void add_array(std::uint64_t first_sector, std::uint64_t sector_count);

    simulator::Dim3 grid_;
    std::deque<SectorSet> read_, written_;
    std::uint64_t sets_used_ = 0;
};

}  // namespace heddle::compute

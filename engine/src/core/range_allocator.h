#pragma once

#include <cstddef>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "core/handle.h"

namespace heddle::core {

/// A best-fit free-list allocator of index ranges, as in a pooled buffer. Each call takes logarithmic time.
class RangeAllocator : NonCopyable {
public:
    /// Owns a range, and frees it when destroyed. The allocator must outlive it.
    class Range {
    public:
        Range() = default;
        Range(RangeAllocator& owner, std::size_t first, std::size_t count)
            : handle_(owner, {first, count}, [](RangeAllocator& from, Place place) { from.free(place); }) {}

        [[nodiscard]] unsigned first() const { return static_cast<unsigned>(handle_.get().first); }
        [[nodiscard]] std::size_t count() const { return handle_.get().second; }

    private:
        Handle<RangeAllocator, std::pair<std::size_t, std::size_t>> handle_;
    };

    /// Where `allocate` would put that many: in the smallest gap that fits, or else at the end.
    [[nodiscard]] std::size_t place_for(std::size_t count) const {
        const auto gap = by_size_.lower_bound({count, 0});
        return gap != by_size_.end() ? gap->second : end_;
    }

    Range allocate(std::size_t count) {
        if (count == 0) return {};
        const std::size_t first = place_for(count);
        if (first == end_)
            end_ += count;
        else if (const std::size_t room = take_gap(gaps_.find(first)); room > count)
            add_gap(first + count, room - count);
        return {*this, first, count};
    }

    /// One past the last index in use.
    [[nodiscard]] std::size_t end() const { return end_; }

private:
    using Place = std::pair<std::size_t, std::size_t>;
    using Gaps = std::map<std::size_t, std::size_t>;

    void add_gap(std::size_t first, std::size_t count) {
        gaps_.emplace(first, count);
        by_size_.emplace(count, first);
    }
    std::size_t take_gap(Gaps::iterator gap) {
        const auto [first, count] = *gap;
        by_size_.erase({count, first});
        gaps_.erase(gap);
        return count;
    }

    void free(Place place) {
        auto [first, count] = place;
        if (const auto after = gaps_.find(first + count); after != gaps_.end()) count += take_gap(after);
        if (const auto next = gaps_.lower_bound(first); next != gaps_.begin()) {
            if (const auto before = std::prev(next); before->first + before->second == first) {
                first = before->first;
                count += take_gap(before);
            }
        }
        if (first + count == end_)
            end_ = first;
        else
            add_gap(first, count);
    }

    Gaps gaps_;                ///< Counts, by first index.
    std::set<Place> by_size_;  ///< The same gaps, as a count and a first index.
    std::size_t end_ = 0;
};

}  // namespace heddle::core

#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

namespace heddle::interop {

/// Bytes from `begin` up to `end`.
struct Range {
    std::size_t begin = 0;
    std::size_t end = 0;
    [[nodiscard]] std::size_t size() const { return end - begin; }
};

/// Dirty ranges: disjoint ranges, in order, that cover all that were added. It never allocates. When full, it merges
/// the two that are closest.
class Ranges {
public:
    void add(Range range) {
        if (range.size() == 0) return;
        Range *all = ranges_.data(), *end = all + count_;
        Range* first = std::partition_point(all, end, [&](Range each) { return each.end < range.begin; });
        Range* last = std::partition_point(first, end, [&](Range each) { return each.begin <= range.end; });
        if (first != last) {
            *first = {std::min(range.begin, first->begin), std::max(range.end, (last - 1)->end)};
            count_ = static_cast<std::size_t>(std::rotate(first + 1, last, end) - all);
            return;
        }
        *end = range;
        std::rotate(first, end, end + 1);
        if (++count_ < ranges_.size()) return;
        std::size_t closest = 1;
        const auto gap_before = [&](std::size_t i) { return all[i].begin - all[i - 1].end; };
        for (std::size_t i = 2; i < count_; ++i) closest = gap_before(i) < gap_before(closest) ? i : closest;
        add({all[closest - 1].begin, all[closest].end});
    }

    void clear() { count_ = 0; }
    [[nodiscard]] bool empty() const { return count_ == 0; }
    [[nodiscard]] const Range* begin() const { return ranges_.data(); }
    [[nodiscard]] const Range* end() const { return ranges_.data() + count_; }

private:
    std::array<Range, 32> ranges_{};
    std::size_t count_ = 0;
};

}  // namespace heddle::interop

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

/// Dirty ranges: a few disjoint ranges that cover all that were added. It never allocates. When full, it merges them.
class Ranges {
public:
    void add(Range range) {
        if (range.size() == 0) return;
        const bool full = count_ == ranges_.size();
        for (std::size_t i = 0; i < count_;) {
            if (!full && (range.begin > ranges_[i].end || ranges_[i].begin > range.end)) {
                ++i;
                continue;
            }
            range = {std::min(range.begin, ranges_[i].begin), std::max(range.end, ranges_[i].end)};
            ranges_[i] = ranges_[--count_];
        }
        ranges_[count_++] = range;
    }

    void clear() { count_ = 0; }
    [[nodiscard]] bool empty() const { return count_ == 0; }
    [[nodiscard]] const Range* begin() const { return ranges_.data(); }
    [[nodiscard]] const Range* end() const { return ranges_.data() + count_; }

private:
    std::array<Range, 16> ranges_{};
    std::size_t count_ = 0;
};

}  // namespace heddle::interop

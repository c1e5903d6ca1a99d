#include "core/range_allocator.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

namespace heddle::core {
namespace {

TEST(RangeAllocator, NeverOverlapsAndGivesEverythingBack) {
    RangeAllocator allocator;
    std::vector<RangeAllocator::Range> held(200);
    std::vector<int> owners(100'000);
    std::mt19937 random(7);
    for (int turn = 0; turn < 20'000; ++turn) {
        RangeAllocator::Range& range = held[random() % held.size()];
        std::fill_n(owners.begin() + range.first(), range.count(), 0);
        range = {};
        range = allocator.allocate(random() % 50);
        for (std::size_t i = 0; i < range.count(); ++i) ASSERT_EQ(owners.at(range.first() + i)++, 0);
    }
    EXPECT_LT(allocator.end(), 200 * 25 * 3 / 2);
    held.clear();
    EXPECT_EQ(allocator.end(), 0U);
}

}  // namespace
}  // namespace heddle::core

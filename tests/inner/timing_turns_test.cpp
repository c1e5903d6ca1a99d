#include "profile/timing_turns.h"

#include <gtest/gtest.h>

namespace heddle::profile {
namespace {

struct TimingTurnsTest : testing::Test {
    TimingTurns turns;
    Timing timing{"kernel", TimingKind::kernel};
    std::uint64_t frame = 0;

    /// How many of the frames were timed.
    int run(int frames, int launches, float ms, std::uint64_t stride = 1) {
        int timed = 0;
        for (int i = 0; i < frames; ++i, frame += stride) {
            int due = 0;
            for (int launch = 0; launch < launches; ++launch) {
                if (!turns.is_due(timing, frame)) continue;
                ++due;
                timing.add(frame, ms / static_cast<float>(launches));
            }
            EXPECT_TRUE(due == 0 || due == launches) << "part of frame " << frame;
            timed += due > 0 ? 1 : 0;
        }
        return timed;
    }
};

TEST_F(TimingTurnsTest, AFewLaunchesAreAlwaysTimed) {
    EXPECT_EQ(run(100, 24, 0.01F), 100);
}

TEST_F(TimingTurnsTest, LongWorkIsAlwaysTimed) {
    EXPECT_EQ(run(100, 50, 1.2F), 100);
}

TEST_F(TimingTurnsTest, AThousandShortLaunchesRest) {
    run(32, 1000, 8);
    EXPECT_EQ(run(80, 1000, 8), 5);
}

TEST_F(TimingTurnsTest, ShortWorkInACrowdRestsOnceItIsKnown) {
    EXPECT_EQ(run(32, 25, 0.1F), 32);
    EXPECT_EQ(run(80, 25, 0.1F), 5);
    EXPECT_EQ(run(40, 25, 0.1F, 2), 4);
}

TEST_F(TimingTurnsTest, WorkThatGrowsIsSoonTimedInEveryFrame) {
    run(50, 25, 0.1F);
    run(16, 25, 2);
    EXPECT_EQ(run(20, 25, 2), 20);
}

TEST_F(TimingTurnsTest, AClearedTimingStartsAtOnce) {
    run(33, 25, 0.1F);
    EXPECT_FALSE(turns.is_due(timing, frame));
    timing.clear();
    EXPECT_EQ(run(32, 25, 0.1F), 32);
}

}  // namespace
}  // namespace heddle::profile

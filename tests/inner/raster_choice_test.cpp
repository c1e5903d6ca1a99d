#include "frame/raster_choice.h"

#include <gtest/gtest.h>

namespace heddle::frame {
namespace {

/// A machine whose costs are known, in milliseconds.
struct Machine {
    double gl_ms, splat_ms, splat_passes_ms = 0.2, phase_ms = 0.4;
    RasterChoice choice{{4096, 1U << 18U, 1U << 22U, 2}};
    int trials = 0;

    bool run(int frames, float frame_ms = 10, bool needs_phase = false, std::uint64_t count = 50'000'000) {
        for (int i = 0; i < frames; ++i) {
            choice.expect(count);
            choice.review(count, {640, 480}, frame_ms, needs_phase, [&](bool by_kernels, float share) {
                ++trials;
                EXPECT_LE(share * count, 4.2e6);
                return phase_ms + (by_kernels ? splat_passes_ms + splat_ms * share : gl_ms * share);
            });
        }
        return choice.expect(count);
    }
};

TEST(RasterChoice, PicksTheFasterFromASample) {
    Machine fast_gl{3, 8}, slow_gl{70, 8};
    EXPECT_FALSE(fast_gl.run(2));
    EXPECT_TRUE(slow_gl.run(2));
    EXPECT_NEAR(slow_gl.choice.gl_ms, 70, 0.01);
    EXPECT_NEAR(slow_gl.choice.kernels_ms, 8.2, 0.01);
}

TEST(RasterChoice, CountsAnExtraPhaseAndLeavesAFewPointsToGl) {
    EXPECT_TRUE((Machine{0.5, 0.1}.run(2, 10, false, 100'000)));
    EXPECT_FALSE((Machine{0.5, 0.1}.run(2, 10, true, 100'000)));
    Machine few{70, 8};
    EXPECT_FALSE(few.run(5, 10, false, 1000));
    EXPECT_EQ(few.trials, 0);
}

TEST(RasterChoice, MeasuresAgainOnlyWhenFramesChange) {
    Machine machine{70, 8};
    machine.run(200);
    const int settled = machine.trials;
    EXPECT_TRUE(machine.run(5000));
    EXPECT_EQ(machine.trials, settled);
    machine.splat_ms = 200;
    EXPECT_FALSE(machine.run(15, 200));
}

TEST(RasterChoice, AfterItsFirstLookRunsAtMostOneTrialInAFrame) {
    Machine machine{70, 8};
    machine.run(2);
    for (int frame = 0; frame < 300; ++frame) {
        const int before = machine.trials;
        machine.run(1, frame < 200 ? 10 : 50);
        EXPECT_LE(machine.trials - before, 1) << frame;
    }
    EXPECT_EQ(machine.trials, 3 * 12);
}

}  // namespace
}  // namespace heddle::frame

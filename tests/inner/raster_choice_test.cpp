#include "frame/raster_choice.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>

#include "support/private_home.h"

namespace heddle::frame {
namespace {

SystemInfo info_of(const std::string& device) {
    SystemInfo info;
    info.device = device;
    return info;
}

/// A machine whose costs are known, in milliseconds.
struct Machine {
    double gl_ms, splat_ms, splat_passes_ms = 0.2, phase_ms = 0.4;
    bool remembers = false;
    std::string device = {};
    RasterMemory memory{info_of(device), remembers};
    RasterChoice choice{{4096, 1U << 18U, 1U << 22U, 2}, memory, "points"};
    int trials = 0;
    double longest_trial_ms = 0;

    bool run(int frames, float frame_ms = 10, bool needs_phase = false, std::uint64_t count = 50'000'000) {
        for (int i = 0; i < frames; ++i) {
            choice.expect(count, {640, 480});
            choice.review(count, {640, 480}, frame_ms, needs_phase, [&](bool by_kernels, float share) {
                ++trials;
                EXPECT_LE(share * count, 4.2e6);
                const double ms = phase_ms + (by_kernels ? splat_passes_ms + splat_ms * share : gl_ms * share);
                longest_trial_ms = std::max(longest_trial_ms, ms);
                return ms;
            });
        }
        return choice.expect(count, {640, 480});
    }
};

TEST(RasterChoice, PicksTheFasterFromASample) {
    Machine fast_gl{3, 8}, slow_gl{70, 8};
    EXPECT_FALSE(fast_gl.run(2));
    EXPECT_TRUE(slow_gl.run(2));
    EXPECT_NEAR(slow_gl.choice.times.gl_ms, 70, 0.01);
    EXPECT_NEAR(slow_gl.choice.times.kernels_ms, 8.2, 0.01);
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
    EXPECT_FALSE(machine.run(20, 200));
}

TEST(RasterChoice, AfterItsFirstLookRunsAtMostOneShortTrialInAFrame) {
    Machine machine{200, 8};
    machine.run(2);
    EXPECT_GT(machine.longest_trial_ms, 6);
    machine.longest_trial_ms = 0;
    for (int frame = 0; frame < 300; ++frame) {
        const int before = machine.trials;
        machine.run(1, frame < 200 ? 250 : 600);
        EXPECT_LE(machine.trials - before, 1) << frame;
    }
    EXPECT_EQ(machine.trials, 3 * 12);
    EXPECT_LT(machine.longest_trial_ms, 2.5);
}

TEST(RasterChoice, DoesNotTryAgainAPathThatIsSlowerThanTheWholeFrame) {
    Machine machine{70, 8};
    machine.run(300, 10);
    EXPECT_TRUE(machine.run(300, 30));
    EXPECT_EQ(machine.trials, 12);
}

TEST(RasterChoice, MeasuresAgainIfAnotherSceneHasTheRememberedTotal) {
    const support::PrivateHome home;
    EXPECT_FALSE((Machine{3, 80, 0.2, 0.4, true}.run(300, 5)));
    Machine other{40, 2, 0.2, 0.4, true};
    EXPECT_FALSE(other.run(30, 42));
    EXPECT_TRUE(other.run(60, 42));
}

TEST(RasterChoice, IsRememberedForTheSceneAndTheDevice) {
    const support::PrivateHome home;
    const auto trials_of = [](const char* device, std::uint64_t count, bool remembers = true) {
        Machine machine{3, 80, 0.2, 0.4, remembers, device};
        EXPECT_FALSE(machine.run(300, 5, false, count));
        return machine.trials;
    };
    EXPECT_EQ(trials_of("one", 50'000'000), 12);
    EXPECT_EQ(trials_of("one", 50'000'000), 0);
    EXPECT_EQ(trials_of("one", 50'000'000, false), 12);
    EXPECT_EQ(trials_of("one", 50'000'001), 12);
    EXPECT_EQ(trials_of("another", 50'000'000), 12);
    for (const auto& entry : std::filesystem::recursive_directory_iterator(home.folder / "")) {
        if (entry.is_regular_file())
            std::ofstream(entry.path()) << R"({"format": "heddle-raster-times", "version": 1})";
    }
    EXPECT_EQ(trials_of("one", 50'000'000), 12);
    EXPECT_EQ(trials_of("one", 50'000'000), 0);
}

}  // namespace
}  // namespace heddle::frame

#include "frame/dynamic_resolution.h"

#include <gtest/gtest.h>

namespace heddle::frame {
namespace {

/// A machine whose drawing time follows the number of pixels.
struct SoftwareGl {
    double full_ms, simulating_ms = 0;
    Size picture{1280, 720};
    DynamicResolution resolution = {};
    std::size_t moment = 0;

    /// Returns the next frame's width.
    int run(int frames, bool moves = true) {
        for (int i = 0; i < frames; ++i) {
            const Size size = resolution.size_for(picture);
            moment += moves ? 1 : 0;
            resolution.review(picture, 10'000 * moment + static_cast<std::size_t>(size.width),
                              full_ms * size.width * size.height / (picture.width * picture.height), simulating_ms);
        }
        return resolution.size_for(picture).width;
    }
};

TEST(DynamicResolution, SettlesOnTheLargestSizeThatIsFastEnough) {
    for (const auto& [full_ms, width] : {std::pair{40, 1280}, {90, 896}, {180, 640}, {5000, 448}}) {
        SoftwareGl machine{1.0 * full_ms};
        machine.run(12);
        for (int frame = 0; frame < 10; ++frame) EXPECT_EQ(machine.run(1), width) << full_ms;
        machine.full_ms = 10;
        EXPECT_EQ(machine.run(12), 1280);
    }
}

TEST(DynamicResolution, LeavesASmallPictureASlowSimulationAndOneSlowFrameAlone) {
    EXPECT_EQ((SoftwareGl{500, 0, {480, 270}}.run(20)), 480);
    EXPECT_EQ((SoftwareGl{200, 500}.run(20)), 1280);
    SoftwareGl machine{20};
    machine.run(5);
    machine.full_ms = 2000;
    machine.run(1);
    machine.full_ms = 20;
    for (int frame = 0; frame < 5; ++frame) EXPECT_EQ(machine.run(1), 1280);
}

TEST(DynamicResolution, APictureThatRestsOrIsHeldIsDrawnInFull) {
    SoftwareGl machine{180};
    EXPECT_EQ(machine.run(12), 640);
    EXPECT_EQ(machine.run(1, false), 640);
    for (int frame = 0; frame < 9; ++frame) EXPECT_EQ(machine.run(1, false), 1280);
    EXPECT_EQ(machine.run(1), 640);
    for (int frame = 0; frame < 5; ++frame) {
        machine.resolution.hold();
        EXPECT_EQ(machine.run(1), 1280);
    }
    EXPECT_EQ(machine.run(1), 640);
}

}  // namespace
}  // namespace heddle::frame

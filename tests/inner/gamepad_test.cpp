#include "platform/gamepad.h"

#include <gtest/gtest.h>

#include "platform/input_events.h"

namespace heddle::platform {
namespace {

TEST(Gamepad, HasADeadZoneAndLetsGoWhenUnplugged) {
    GamepadEvents source;
    Input input;
    const auto poll = [&](const std::optional<RawGamepad>& raw) {
        input.events.clear();
        source.poll(raw, input.events);
        apply_events(input);
    };
    const RawGamepad raw{{0, 1}, {1, -1, 0.1F, 0.05F, -1, 1}};
    poll(raw);
    const Gamepad& pad = input.gamepad;
    EXPECT_TRUE(pad.is_connected && input.pressed(GamepadButton::b));
    EXPECT_LT(length(pad.left_stick - normalize(float2{1, 1})), 1e-6F);
    EXPECT_EQ(length(pad.right_stick) + pad.left_trigger, 0);
    EXPECT_EQ(pad.right_trigger, 1);
    poll(raw);
    EXPECT_TRUE(input.events.empty());
    poll(std::nullopt);
    EXPECT_TRUE(!pad.is_connected && input.released(GamepadButton::b));
    EXPECT_EQ(length(pad.left_stick) + pad.right_trigger, 0);
}

}  // namespace
}  // namespace heddle::platform

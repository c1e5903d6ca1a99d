// The HUD, the overlay's options, and the input that a game reads.
#include <heddle/overlay.h>
#include <imgui.h>

#include <algorithm>
#include <cmath>

#include "support/pictures.h"

namespace heddle {
namespace {

class HudTest : public support::PictureTest {
protected:
    /// What is not black: its box, how much light it has, and the share of it that is only partly covered.
    struct Ink {
        float2 low{1e9F, 1e9F}, high{-1, -1};
        float amount = 0, soft_share = 0;
    };

    Ink draw_ink() {
        const Image picture = draw();
        Ink ink;
        float lit = 0;
        for (int i = 0; i < 160 * 120; ++i) {
            const int x = i % 160, y = i / 160, value = picture.at(x, y).x;
            if (value < 16) continue;
            ink.low = {std::min<float>(ink.low.x, x), std::min<float>(ink.low.y, y)};
            ink.high = {std::max<float>(ink.high.x, x + 1), std::max<float>(ink.high.y, y + 1)};
            ink.amount += value / 255.0F;
            ink.soft_share += value < 240 ? 1 : 0;
            ++lit;
        }
        ink.soft_share /= lit;
        return ink;
    }

    Ink ink_of(std::string_view text, const TextStyle& style = {}) {
        engine->hud().text(text, {10, 10}, style);
        return draw_ink();
    }

    support::Scratch scratch;
};
IN_ALL_MODES(HudTest);

TEST_P(HudTest, DrawsInOrderForOneFrame) {
    Hud& hud = engine->hud();
    hud.rectangle({10, 10}, {40, 20}, {255, 0, 0, 255});
    hud.image(std::make_shared<Image>(Image{{1, 2}, {{0, 255, 0, 255}, {0, 0, 255, 255}}}), {30, 10}, {40, 40});
    hud.rectangle({10, 20}, {10, 10}, {0, 0, 255, 128});
    const Image picture = draw();
    EXPECT_TRUE(support::near(to_float3(picture.at(10, 10)), {255, 0, 0}));
    EXPECT_TRUE(support::near(to_float3(picture.at(35, 12)), {0, 255, 0}));
    EXPECT_TRUE(support::near(to_float3(picture.at(35, 48)), {0, 0, 255}));
    EXPECT_TRUE(support::near(to_float3(picture.at(15, 25)), {127, 0, 128}, 2));
    EXPECT_EQ(draw_ink().amount, 0);
}

TEST_P(HudTest, TextIsWhereItIsMeasuredAndSharpAtAnySize) {
    const Ink small = ink_of("H", {.size = 12}), large = ink_of("H", {.size = 96});
    EXPECT_NEAR(large.amount / small.amount, 64, 5);
    EXPECT_LT(large.soft_share, 0.25F);

    const float2 size = engine->hud().measure("Hello\nHi"), middle{80, 60};
    EXPECT_FLOAT_EQ(size.y, 60);
    engine->hud().text("Hello\nHi", middle, {}, {0.5F, 0.5F});
    const Ink ink = draw_ink();
    EXPECT_NEAR(ink.high.x - ink.low.x, size.x, 4);
    EXPECT_LT(length((ink.low + ink.high) / 2 - middle), 2);

    engine->hud().text(std::string(100'000, 'H'), middle, {}, {0.5F, 0.5F});
    const Ink long_line = draw_ink();
    EXPECT_GT(long_line.high.x - long_line.low.x, 150);
}

TEST_P(HudTest, TextIsUtf8AndNeverAFormat) {
    EXPECT_LT(ink_of("É").low.y, ink_of("E").low.y - 2);
    EXPECT_NEAR(ink_of("Α").amount, ink_of("A").amount, 1);  // The first is Greek.
    EXPECT_GT(ink_of("%s{}").amount, 100);
    EXPECT_EQ(ink_of("a\xFF").amount, ink_of("a\uFFFD").amount);
    EXPECT_EQ(ink_of("a\r\n").amount, ink_of("a").amount);
    EXPECT_EQ(ink_of(" \t").amount, 0);
}

TEST_P(HudTest, ALabelFollowsTheFramesCamera) {
    engine->hud().label("H", {3, 2, 0}, {}, {0.5F, 0.5F});
    engine->hud().label("Behind", {0, 0, 9});
    engine->camera() = {.eye = {1, 0, 6}, .target = {1, 0, 0}, .fov_radians = pi / 2};
    const Ink ink = draw_ink();
    EXPECT_LT(length((ink.low + ink.high) / 2 - float2{100, 40}), 2);
}

TEST_P(HudTest, TakesAFontAndRefusesWhatIsNone) {
    const std::filesystem::path bold = std::filesystem::path(HEDDLE_FONT).replace_filename("Inter-Black.otf");
    EXPECT_GT(ink_of("H", {.font = load_font(bold)}).amount, 1.3F * ink_of("H").amount);

    std::filesystem::copy_file(bold, scratch / "cut.otf");
    std::filesystem::resize_file(scratch / "cut.otf", 3000);
    for (const std::filesystem::path& bad : {scratch.write("a.ttf", "not a font"), scratch / "cut.otf"}) {
        EXPECT_REFUSED(load_font(bad), "TrueType");
        EXPECT_REFUSED(add_overlay(*engine, {.fonts = {{bad}}}), "TrueType");
    }
    EXPECT_REFUSED(engine->hud().text("a", {}, {.size = 0}), "2,048");
    EXPECT_REFUSED(engine->hud().rectangle({NAN, 0}, {}, {}), "NaN");
    EXPECT_REFUSED(engine->hud().image(nullptr, {}, {}), "load_texture");
}

TEST_P(HudTest, TheOverlayCanLeaveEverythingToTheProgram) {
    float width = 0;
    const auto panels = [&](Engine& /*own*/) {
        width = ImGui::GetIO().Fonts->Fonts[1]->CalcTextSizeA(40, 1e9F, 0, "Ωmega").x;
    };
    add_overlay(*engine,
                {.panels = panels, .shows_own_panels = false, .has_shortcuts = false, .fonts = {{HEDDLE_FONT, 40}}});
    for (const Key key : {Key::space, Key::f1}) engine->send({InputEvent::Type::key, static_cast<int>(key), true});
    EXPECT_EQ(draw_ink().amount, 0);
    EXPECT_FALSE(engine->paused());
    EXPECT_GT(width, 80);
}

TEST_P(HudTest, ButtonsAndAGamepadReachTheUpdate) {
    using Type = InputEvent::Type;
    const Input& input = engine->input();
    for (const bool down : {true, false}) engine->send({Type::mouse_button, 1, down});
    engine->send({Type::gamepad_button, static_cast<int>(GamepadButton::start), true});
    engine->send({Type::gamepad_axes, static_cast<int>(GamepadAxes::triggers), false, {0.25F, 1}});
    engine->step();
    EXPECT_TRUE(input.pressed(MouseButton::right) && input.released(MouseButton::right));
    EXPECT_FALSE(input.held(MouseButton::right) || input.pressed(MouseButton::left));
    EXPECT_TRUE(input.pressed(GamepadButton::start));
    engine->step();
    EXPECT_TRUE(input.held(GamepadButton::start) && !input.pressed(GamepadButton::start));
    EXPECT_EQ(input.gamepad.left_trigger, 0.25F);
    EXPECT_REFUSED(engine->send({Type::gamepad_button, 15, true}), "GamepadButton");
}

}  // namespace
}  // namespace heddle

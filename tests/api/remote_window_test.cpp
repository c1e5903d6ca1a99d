#include <heddle/shapes.h>

#include <cstring>

#include "support/engines.h"

namespace {

using namespace heddle;

struct FakeWindow final : RemoteWindow {
    std::optional<Shape> poll(Engine& /*engine*/, Input& input) override {
        input.events.push_back({InputEvent::Type::key, 'W', true});
        return Shape{size, 2};
    }
    bool wants_frame() override { return is_watching; }
    void show(std::shared_ptr<const FramePixels> frame) override { frames.push_back(std::move(frame)); }
    void set_title(const std::string& text) override { title = text; }
    void set_clipboard(const std::string& text) override { clipboard = text; }
    void offer_download(const std::filesystem::path& /*file*/) override {}

    Size size{200, 100};
    bool is_watching = false;
    std::vector<std::shared_ptr<const FramePixels>> frames;
    std::string title, clipboard;
};

using RemoteWindows = support::DrawingTest;

TEST_P(RemoteWindows, GetOnlyTheFramesThatTheyWantAndKeepThemUnchanged) {
    auto made = std::make_unique<FakeWindow>();
    FakeWindow& window = *made;
    EXPECT_FALSE(engine->is_interactive());
    engine->attach(std::move(made));
    EXPECT_THROW(engine->attach(std::make_unique<FakeWindow>()), Error);
    engine->set_clipboard("copied");
    engine->step();
    engine->finish();
    EXPECT_TRUE(engine->is_interactive() && engine->input().held(Key{'W'}) && window.frames.empty());
    EXPECT_EQ(window.title + ' ' + window.clipboard, "Heddle copied");
    EXPECT_EQ(engine->interface_scale(), 2);

    window.is_watching = true;
    engine->step();
    const Image first = engine->screenshot();
    engine->set_background(uchar4{255, 0, 0, 255});
    for (int i = 0; i < 15; ++i) engine->step();
    engine->finish();
    ASSERT_EQ(window.frames.size(), 12U);
    ASSERT_EQ(window.frames[0]->size, (Size{200, 100}));
    for (int y = 0; y < 100; ++y) ASSERT_EQ(std::memcmp(window.frames[0]->row(y), &first.at(0, y), 800), 0) << y;
    EXPECT_EQ(window.frames[11]->frame, 12U);
    EXPECT_EQ(window.frames[11]->row(0)->y, 0);
}

TEST_P(RemoteWindows, ASlowPictureThatMovesInSoftwareHasFewerPixelsButItsHudAndScreenshotsDoNot) {
    if (!engine->info().software_gl) GTEST_SKIP() << "GL is not in software";
    EngineOptions options = support::options_for(GetParam(), Display::headless);
    options.fixed_dt = 0;
    engine = std::make_unique<Engine>(options);
    auto made = std::make_unique<FakeWindow>();
    FakeWindow& window = *made;
    window.size = {900, 500};
    window.is_watching = true;
    engine->attach(std::move(made));
    // Stripes of one pixel, whose colour follows the time. The loop makes the frame slow on any machine.
    const support::Scratch scratch;
    const std::filesystem::path shader = scratch.write("stripes.glsl", R"(
        void surface(inout Appearance look, Place place) {
            float waste = 0.0;
            for (int i = 0; i < 600; ++i) waste = sin(waste + place.position.x);
            look.glow = vec3(step(0.5, fract(place.position.x / 2.0)), fract(7.0 * frame.seconds), 1e-9 * waste);
        })");
    engine->add_instances(
        engine->make_model({{make_box({900, 500, 1}), {.base_color = {0, 0, 0, 1}, .shader = shader}}}));
    engine->camera() = {.eye = {0, 0, 9}, .target = {}, .orthographic_height = 500};
    engine->lighting() = {.sun = {}, .zenith = {}, .horizon = {}, .ground = {}};
    engine->tunables().set("picture.anti_aliasing", 0);
    const auto count_stripes = [](const uchar4* row) {
        int count = 0;
        for (int x = 1; x < 900; ++x) count += row[x].x > 128 && row[x - 1].x <= 128 ? 1 : 0;
        return count;
    };
    const auto run = [&](int frames) {
        for (int i = 0; i < frames; ++i) {
            window.frames.clear();
            engine->hud().rectangle({101, 0}, {1, 9}, {0, 0, 255, 255});
            engine->step();
            engine->finish();
        }
        const uchar4* top = window.frames.at(0)->row(2);
        EXPECT_TRUE(top[100].z < 9 && top[101].z == 255 && top[102].z < 9);
        EXPECT_EQ(engine->size(), window.size);
        return count_stripes(window.frames[0]->row(250));
    };
    EXPECT_LT(run(5), 320);
    EXPECT_EQ(count_stripes(&engine->screenshot().at(0, 250)), 450);
    EXPECT_LT(run(3), 320);
    engine->set_paused(true);
    EXPECT_EQ(run(5), 450);
}

IN_ALL_MODES(RemoteWindows);

}  // namespace

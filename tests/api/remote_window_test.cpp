#include <cstring>

#include "support/engines.h"

namespace {

using namespace heddle;

struct FakeWindow final : RemoteWindow {
    std::optional<Shape> poll(Engine& /*engine*/, Input& input) override {
        input.events.push_back({InputEvent::Type::key, 'W', true});
        return Shape{{200, 100}, 2};
    }
    bool wants_frame() override { return is_watching; }
    void show(std::shared_ptr<const FramePixels> frame) override { frames.push_back(std::move(frame)); }
    void set_title(const std::string& text) override { title = text; }
    void set_clipboard(const std::string& text) override { clipboard = text; }
    void offer_download(const std::filesystem::path& /*file*/) override {}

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

IN_ALL_MODES(RemoteWindows);

}  // namespace

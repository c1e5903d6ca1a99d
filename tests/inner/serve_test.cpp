// The parts of the browser view that need no socket.
#include <random>

#include "serve/inbox.h"
#include "serve/link_model.h"
#include "serve/update_planner.h"
#include "support/checks.h"

namespace {

using namespace heddle;
using namespace heddle::serving;
using namespace std::chrono_literals;

message::Events events_of(std::string_view text) {
    return std::get<message::Events>(read_message(text));
}

TEST(PageMessages, AreReadOrRefused) {
    const InputEvent key = events_of("key 87 1 0 122").at(0);
    EXPECT_TRUE(key.code == 'W' && key.down && !key.repeat && key.letter == 'z');
    EXPECT_EQ(events_of("text é \x01你").size(), 3U);
    EXPECT_EQ(events_of("move -1.5 2").at(0).value.x, -1.5F);
    EXPECT_EQ(std::get<message::File>(read_message("file 3 a b/..c")).name, "a b/..c");
    for (const char* bad : {"", "key", "key 158 1 0 0", "key -1 1 0 0", "button 3 1", "move inf 0", "move 1 2 3",
                            "move 1x 2", "size 0 1 1", "text \xC3", "file 1 /a", "file 1 a/../../b", "file 1 ..",
                            "file 1 a\nb", "file -1 a", "file 1 ", "hello", "pong 1"})
        EXPECT_THROW(read_message(bad), Error) << bad;
}

TEST(PageInput, HeldKeysAreLetGoAndAFloodIsRefused) {
    Inbox inbox;
    for (const char* text : {"key 87 1 0 119", "key 65 1 0 97", "key 65 0 0 97", "button 1 1", "pad-axes 0 1 0"})
        inbox.add(events_of(text));
    for (int i = 0; i < 20000; ++i) inbox.add(events_of("move 1 1"));
    EXPECT_EQ(inbox.take().events.size(), 6U);
    inbox.release();
    const message::Events released = inbox.take().events;
    ASSERT_EQ(released.size(), 3U);
    EXPECT_EQ(released[0].code, 'W');
    for (const InputEvent& event : released) EXPECT_TRUE(!event.down && event.value.x == 0);
    for (std::size_t i = 0; i < max_waiting_events; ++i) inbox.add(events_of("text a"));
    EXPECT_THROW(inbox.add(events_of("text a")), Error);
}

TEST(PageInput, ADragThatArrivesAllAtOnceEndsInTheNextFrame) {
    Inbox inbox;
    for (const char* text : {"move 1 1", "button 0 1", "move 9 1", "button 0 0", "move 20 1"})
        inbox.add(events_of(text));
    const message::Events drag = inbox.take().events, rest = inbox.take().events;
    ASSERT_EQ(drag.size(), 3U);
    EXPECT_EQ(drag[2].value.x, 9);
    ASSERT_EQ(rest.size(), 2U);
    EXPECT_TRUE(rest[0].type == InputEvent::Type::mouse_button && !rest[0].down);
}

TEST(LinkModel, FindsTheRateAndKeepsTheQueueShortWhenItFalls) {
    LinkModel link;
    link.note_ping(50ms);
    std::deque<std::pair<std::uint32_t, Time>> acknowledgements;
    Time now = Clock::now(), link_free = now;
    std::uint32_t id = 0;
    for (const double rate : {2.5e6, 2e5, 2.5e7}) {
        int sent = 0;
        Clock::duration longest_wait{};
        for (int ms = 0; ms < 6000; ++ms, now += 1ms) {
            for (; !acknowledgements.empty() && acknowledgements[0].second <= now; acknowledgements.pop_front())
                ASSERT_TRUE(link.note_received(acknowledgements[0].first, acknowledgements[0].second));
            if (link.idle_at(now) > now) continue;
            if (ms >= 5000) ++sent, longest_wait = std::max(longest_wait, link_free - now);
            const double bytes = link.budget_bytes();
            link_free = std::max(link_free, now) + std::chrono::nanoseconds(std::llround(1e9 * bytes / rate));
            link.note_sent(id, static_cast<std::size_t>(bytes), now);
            acknowledgements.emplace_back(id++, link_free + 50ms);
        }
        EXPECT_NEAR(link.bytes_per_second() / rate, 1, 0.1) << rate;
        EXPECT_GE(sent, 30) << rate;
        EXPECT_LT(longest_wait, 10ms) << rate;
    }
}

TEST(UpdatePlanner, FitsTheBudgetAndSendsPanelsExactly) {
    std::vector<std::vector<uchar4>> memory;
    std::minstd_rand random(1);
    const auto noise = [&] {
        std::vector<uchar4>& pixels = memory.emplace_back(std::size_t{640} * 360);
        for (uchar4& pixel : pixels) pixel.y = static_cast<unsigned char>(100 + random() % 40);
        return std::make_shared<FramePixels>(FramePixels{{640, 360}, {.left = 50}, 0, pixels.data()});
    };
    for (const double budget : {5e3, 20e3, 1e6}) {
        UpdatePlanner planner;
        std::optional<TiledFrame> frame;
        std::vector<Patch> patches;
        for (int i = 0; i < 8; ++i) {
            frame = TiledFrame(noise(), frame ? &*frame : nullptr, Clock::now());
            patches = planner.plan(*frame, budget, 2, frame->time, false);
            for (Patch& patch : patches) patch.encode(*frame->pixels);
            planner.learn(patches);
        }
        double lossy_bytes = 0;
        for (const Patch& patch : patches) {
            EXPECT_EQ(patch.quality.jpeg == 0, patch.rects.at(0).x + patch.rects.at(0).width == 50);
            lossy_bytes += patch.quality.jpeg == 0 ? 0 : static_cast<double>(patch.bytes.size());
        }
        EXPECT_LT(lossy_bytes, 1.5 * budget);
        EXPECT_EQ(patches[0].quality.jpeg > 90, budget == 1e6);
        EXPECT_TRUE(planner.plan(*frame, budget, 2, frame->time, false).empty());
    }
}

}  // namespace

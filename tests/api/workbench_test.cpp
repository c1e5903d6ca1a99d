// Margins, the scene's lists, and the workbench driven by events, with no window.
#include <heddle/overlay.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "support/engines.h"
#include "support/private_home.h"

namespace heddle {
namespace {

using Type = InputEvent::Type;

class Workbench : public support::DrawingTest {
protected:
    void open() {
        EngineOptions options = support::options_for(GetParam(), Display::headless);
        options.size = {960, 540};
        engine = std::make_unique<Engine>(options);
        for (const char* name : {"shadows", "ambient_occlusion", "bloom", "anti_aliasing"})
            engine->tunables().set(name, 0);
        engine->camera() = {.eye = {0, 0, 8}, .target = {0, 0, 0}};
        add_overlay(*engine, {.workbench = WorkbenchOptions{layout_file}});
        engine->step();
    }
    /// With a key that means nothing, since the panels are laid out only now and then for a mouse that hovers.
    void point(float2 pixel) {
        engine->send({Type::mouse_move, 0, false, pixel});
        engine->send({Type::key, static_cast<int>(Key::alt), false});
        for (int i = 0; i < 2; ++i) engine->step();
    }
    void drag(float2 from, float2 to) {
        for (const bool down : {true, false}) {
            point(down ? from : to);
            engine->send({Type::mouse_button, 0, down});
            engine->step();
        }
        point(to);
    }
    void click(float2 pixel) { drag(pixel, pixel); }
    void press(Key key, bool control = false, bool shift = false) {
        const char letter =
            key >= Key{'A'} && key <= Key{'Z'} ? static_cast<char>(static_cast<int>(key) - 'A' + 'a') : '\0';
        for (const bool down : {true, false}) {
            engine->send({Type::key, static_cast<int>(Key::control), down && control});
            engine->send({Type::key, static_cast<int>(Key::shift), down && shift});
            engine->send({Type::key, static_cast<int>(key), down, {}, false, letter});
        }
    }
    void type(std::string_view text) {
        for (const char c : text) engine->send({Type::character, c});
    }
    float2 on_display(float3 place) {
        return *engine->to_screen(place) + float2{float(engine->margins().left), float(engine->margins().top)};
    }
    std::string layout_text() const { return (std::ostringstream() << std::ifstream(layout_file).rdbuf()).str(); }

    support::PrivateHome home;
    std::filesystem::path layout_file = home.folder / "new/layout.txt";
};

TEST_P(Workbench, MarginsMoveThePictureTheMouseAndTheHud) {
    engine->set_background(uchar4{0, 0, 255, 255});
    engine->set_margins({40, 10, 20, 30});
    engine->send({Type::mouse_move, 0, false, {45, 17}});
    engine->step([&](float /*dt*/) { engine->hud().rectangle({0, 0}, {2, 2}, {255, 0, 0, 255}); });
    EXPECT_EQ(engine->size(), (Size{100, 80}));
    EXPECT_EQ(length(engine->input().mouse - float2{5, 7}), 0);
    const Image whole = engine->screenshot();
    EXPECT_EQ(whole.size, engine->display_size());
    EXPECT_EQ(std::ranges::count(whole.pixels, 255, &uchar4::z), 100 * 80 - 4);
    EXPECT_TRUE(whole.at(41, 11).x == 255 && whole.at(139, 89).z == 255);
    EXPECT_EQ(std::ranges::count(engine->screenshot({.overlay = false}).pixels, 255, &uchar4::z), 100 * 80);
    EXPECT_EQ(std::ranges::count(engine->screenshot({.size = {50, 50}, .overlay = false}).pixels, 255, &uchar4::z),
              50 * 50);
    EXPECT_EQ(engine->screenshot().size, whole.size);

    engine->set_margins({1000, 1000, 1000, 1000});
    engine->step();
    EXPECT_EQ(engine->size(), (Size{1, 1}));
    engine->set_margins({});
    engine->step();
    EXPECT_EQ(length(engine->input().mouse - float2{45, 17}), 0);
    EXPECT_REFUSED(engine->set_margins({-1}), "negative");
}

TEST_P(Workbench, NoPanelCoversThePictureAndTheLayoutIsKept) {
    open();
    engine->set_background(uchar4{255, 0, 255, 255});
    const auto expect_clear = [&] {
        point({0, 0});
        const auto is_background = [](uchar4 p) { return p.x == 255 && p.y == 0; };
        EXPECT_EQ(std::ranges::count_if(engine->screenshot().pixels, is_background),
                  engine->size().width * engine->size().height);
    };
    expect_clear();
    const int left = engine->margins().left;
    drag({float(left - 2), 200}, {float(left - 42), 200});
    EXPECT_NEAR(engine->margins().left, left - 40, 3);
    press(Key::f3);
    expect_clear();
    EXPECT_GT(engine->margins().right, 400);
    press(Key::f1);
    expect_clear();
    EXPECT_EQ(engine->margins(), Margins{});

    open();
    EXPECT_NEAR(engine->margins().left, left - 40, 3);
    // Another version's file is neither used nor replaced.
    for (const char* text : {"heddle-layout 2\nside_ems 25\n", "heddle-layout 1\nside_ems nan\n"}) {
        save_file(layout_file, text);
        open();
        EXPECT_EQ(engine->margins().left, left);
        drag({float(left - 2), 200}, {400, 200});
        EXPECT_EQ(layout_text(), text);
    }
    save_file(layout_file, "heddle-layout 1\r\nside_ems 1e30\r\ntools_share -5\r\nshows_editor 1\r\n");
    open();
    EXPECT_GT(engine->size().width, 150);
    EXPECT_GT(engine->margins().right, 400);
}

TEST_P(Workbench, AClickSelectsAndTheGizmoMoves) {
    open();
    Part part = support::square();
    part.name = "tile";
    const Instances tiles = engine->add_instances(engine->make_model({part}), 2);
    tiles.part(0, 1).set_position({-2.5F, 0, 0});
    const SceneLight lamp = engine->add_light({.position = {2, 2, 0}, .intensity = {1, 1, 1}, .casts_shadow = false});
    ASSERT_EQ(engine->objects().size(), 1U);
    EXPECT_EQ(engine->objects()[0].info().model, "tile");
    engine->step();

    click(on_display({0.5F, 0.5F, 0}));
    // The handle of X is five lines of text from the centre. The drag is up as well, which must not count.
    const float2 handle = on_display({}) + float2{80, 0};
    drag(handle, handle + on_display({1, 1, 0}) - on_display({}));
    EXPECT_LT(length(tiles.part(1, 1).position() - float3{1, 0, 0}), 0.02F);
    EXPECT_EQ(tiles.part(0, 1).position().x, -2.5F);
    EXPECT_EQ(engine->camera().eye.x, 0);

    click(on_display({2, 2, 0}));
    drag(on_display({2, 2, 0}), on_display({2, 1.5F, 0}));
    EXPECT_LT(length(lamp.light().position - float3{2, 1.5F, 0}), 0.15F);
    engine->clear_scene();
    drag({500, 300}, {520, 300});
    EXPECT_NE(engine->camera().eye.x, 0);
}

TEST_P(Workbench, EveryKindOfThingHasAFormThatKeepsItValid) {
    open();
    const Instances tile = engine->add_instances(engine->make_model({support::square()}));
    engine->add_light({.intensity = {1, 1, 1}, .kind = Light::Kind::spot, .casts_shadow = false});
    const Particles sparks = engine->add_particles({.emitters = {{.count = 10}}});
    click({100, 51});  // Scene.
    click({100, 133});
    // Each row of the emitter's form, far below any limit.
    for (float y = 150; y < 290; y += 26) drag({170, y}, {-5000, y});
    const Emitter& emitter = sparks.options().emitters[0];
    EXPECT_LT(emitter.position.x, -10);
    EXPECT_EQ(emitter.spread_radians, 0);
    EXPECT_EQ(emitter.radius, 0);
    EXPECT_EQ(tile.material(0).roughness, Material().roughness);
}

TEST_P(Workbench, KeysReachTheSearchOrTheCodeInOrder) {
    open();
    const std::string head =
        "#include <heddle/scene.cuh>\nBUFFER(int, n, 1); EACH_FRAME(k, 1);\n__global__ void k(int* n) {\n";
    const std::filesystem::path path = home.folder.write("s.cu", head + "    *n = 1;\n    *n += 1;\n}\n");
    engine->add_scene_file(path);
    engine->step();
    // All within one frame.
    press(Key::f2);
    press(Key{'F'}, true);
    type("+=");
    press(Key::escape);
    type("-=");
    press(Key{'H'}, true);
    type("1;");
    press(Key::tab);
    type("7;");
    press(Key::enter, false, true);
    press(Key{'G'}, true);
    type("5");
    press(Key::enter);
    press(Key{'/'}, true);
    press(Key::enter, true);
    engine->step();
    EXPECT_EQ(engine->live().open(path).text, head + "    *n = 7;\n    // *n -= 7;\n}\n");
    engine->live().settle();
    point({0, 0});
    EXPECT_EQ(engine->inspector().values("n", 0, 1)[0], 7);
    EXPECT_FALSE(engine->paused());

    click({920, 487});  // Restore, in the history's second row.
    engine->live().settle();
    engine->step();
    EXPECT_EQ(engine->inspector().values("n", 0, 1)[0], 2);
    EXPECT_EQ(engine->live().open(path).text, engine->live().open(path).saved_text);
}

IN_ALL_MODES(Workbench);

}  // namespace
}  // namespace heddle

// What layers draw over the picture.
#include <heddle/layer.h>
#include <heddle/live.h>

#include "support/pictures.h"
#include "support/private_home.h"

namespace heddle {
namespace {

class Canvases : public support::PictureTest {};
IN_ALL_MODES(Canvases);

void add_box(Canvas& canvas, float2 low, float2 high, uchar4 color) {
    const auto base = static_cast<unsigned>(canvas.corners.size());
    canvas.batches.push_back(
        {nullptr, {low.x, low.y, high.x, high.y}, static_cast<unsigned>(canvas.indices.size()), 6});
    for (const float2 corner : {low, float2{high.x, low.y}, high, float2{low.x, high.y}})
        canvas.corners.push_back({corner, {}, color});
    for (const unsigned index : {0, 1, 2, 0, 2, 3}) canvas.indices.push_back(base + index);
}

/// A kept canvas, between a green box and a small white one.
struct Sandwich : Layer {
    std::shared_ptr<const Canvas> kept;

    void keep(float left) {
        auto made = std::make_shared<Canvas>();
        add_box(*made, {left, 10}, {left + 60, 50}, {255, 0, 0, 128});
        add_box(*made, {left + 30, 30}, {500, 70}, {0, 0, 255, 64});
        kept = made;
    }
    void update(Engine& /*engine*/, Input& /*input*/, Canvas& canvas) override {
        add_box(canvas, {0, 0}, {40, 120}, {0, 200, 0, 255});
        canvas.batches.emplace_back().kept = kept;
        add_box(canvas, {24, 14}, {28, 18}, {255, 255, 255, 255});
    }
};

TEST_P(Canvases, AKeptCanvasLooksTheSameInEveryFrame) {
    const auto layer = std::make_shared<Sandwich>();
    engine->add_layer(layer);
    for (const float left : {20.0F, -15.0F}) {
        layer->keep(left);
        const Image first = draw();
        EXPECT_NEAR(first.at(22, 12).x, 128, 1);
        EXPECT_NEAR(first.at(22, 12).y, 100, 1);
        EXPECT_EQ(first.at(25, 15).z, 255);
        EXPECT_NEAR(first.at(159, 69).z, 64, 1);
        for (int frame = 0; frame < 3; ++frame) EXPECT_EQ(support::count_differences(first, draw(), 2), 0);
    }
    EXPECT_EQ(engine->counts().gl_errors, 0U);
}

TEST_P(Canvases, AKeptCanvasFollowsAnEditOfItsShader) {
    const support::PrivateHome home;
    const auto layer = std::make_shared<Sandwich>();
    layer->keep(50);
    engine->add_layer(layer);
    engine->step();
    EXPECT_NEAR(draw().at(60, 20).x, 128, 1);

    Live& live = engine->live();
    for (const LiveUnit* unit : live.units()) {
        if (unit->files[0].filename() != "canvas.glsl") continue;
        std::string text = live.open(unit->files[0]).text;
        live.edit(unit->files[0], text.replace(text.find("result = color"), 14, "result = color.grba"));
        live.apply(unit->files[0]);
    }
    live.settle();
    EXPECT_NEAR(draw().at(60, 20).y, 128, 1);
}

}  // namespace
}  // namespace heddle

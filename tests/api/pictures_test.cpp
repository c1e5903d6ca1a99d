#include <heddle/overlay.h>
#include <heddle/random.h>

#include <cmath>

#include "support/pictures.h"

namespace heddle {
namespace {

using support::square;

using Pictures = support::PictureTest;
IN_ALL_MODES(Pictures);

TEST_P(Pictures, ShowWhatKernelsWroteInTheSameFrame) {
    const Points points = engine->add_points({.count = 1, .look = {.colors = {{0, 0.5F, 0}}, .sizes = {0.6F}}});
    const Instances tile = add(square(glowing({0.5F, 0, 0})));
    const Kernel place_point = engine->load_kernel("test_kernels.cu", "place_point"),
                 place_object = engine->load_kernel("test_kernels.cu", "place_object");
    for (const float x : {-4.F, 4.F, 40.F, -4.F}) {
        const Image image = draw([&](Frame& frame) {
            frame.launch(place_point, 1, frame.span(points.positions()), float4{x, 3, 0, 1});
            frame.launch(place_object, 1, frame.span(tile.transforms()), float3{x, -3, 0});
        });
        for (const float at : {-4.F, 4.F}) {
            EXPECT_EQ(color_at(image, at, 3).y > 150, at == x);
            EXPECT_TRUE(support::near(color_at(image, at, -3), {at == x ? 188.F : 0.F, 0, 0}, 2));
        }
    }
}

TEST_P(Pictures, HideWhatIsBehind) {
    add(square(glowing({0, 0, 0.5F})), {make_transform({0, 0, 1})});
    add(square(glowing({0.5F, 0, 0})), {make_transform({0, 0, -5000}, {0, 0, 0, 1}, {3000, 3000, 1})});
    engine->add_points({.count = 1, .look = {.colors = {{0, 1, 0}}, .sizes = {1}}})
        .positions()
        .write(std::vector{float4{0, 0, 0, 1}});
    const Image image = draw();
    EXPECT_TRUE(support::near(color_at(image, 0, 0), {0, 0, 188}, 2));
    EXPECT_TRUE(support::near(color_at(image, 3, 0), {188, 0, 0}, 2));
}

TEST_P(Pictures, LightFrontFacesByTheCosineEvenWhenMirrored) {
    engine->lighting().sun = {2, 2, 2};
    engine->lighting().towards_sun = {0, std::sin(pi / 3), std::cos(pi / 3)};
    const float4 away = rotation_about({0, 1, 0}, pi);
    add(square({.roughness = 1}), {make_transform({-4, 0, 0}), make_transform({4, 0, 0}, {0, 0, 0, 1}, {-1, 1, 1}),
                                   make_transform({0, 0, 0}, away)});
    add(square({.roughness = 1, .double_sided = true}),
        {make_transform({-4, 3, 0}, away), make_transform({4, 3, 0}, away, {-1, 1, 1})});
    const Image image = draw();
    // 2 cos(60) / pi is 0.318, which is 153 in sRGB.
    for (const float2 at : {float2{-4, 0}, {4, 0}, {-4, 3}, {4, 3}}) EXPECT_NEAR(color_at(image, at.x, at.y).x, 153, 4);
    EXPECT_LE(color_at(image, 0, 0).x, 1);
}

TEST_P(Pictures, ShowTexturesOfEverySizeTheRightWayUp) {
    float x = -5;
    for (const int side : {10, 100, 120, 300}) {
        auto texture = std::make_shared<Image>(Image{{side, side}, std::vector(side * side, uchar4{0, 0, 128, 255})});
        const auto mark = static_cast<unsigned char>(side / 2 + 40);
        for (int i = 0; i < side * side / 2; ++i)
            texture->pixels[i] = i % side < side / 2 ? uchar4{mark, 0, 0, 255} : uchar4{0, 128, 0, 255};
        Material material = glowing({1, 1, 1});
        material.emissive_texture.image = texture;
        add(square(material), {make_transform({x, 0, 0})});
        const Image image = draw();
        EXPECT_TRUE(support::near(color_at(image, x - 0.5F, 0.5F), {1.F * mark, 0, 0}, 4)) << side;
        EXPECT_TRUE(support::near(color_at(image, x + 0.5F, -0.5F), {0, 0, 128}, 4)) << side;
        EXPECT_TRUE(support::near(color_at(image, -5.5F, 0.5F), {45, 0, 0}, 4)) << side;
        x += 3;
    }
}

TEST_P(Pictures, EndAtTheFarPlaneAndKeepTheCamerasAspectInView) {
    add(square(glowing({0.5F, 0, 0})), {make_transform({-3, 0, 1}), make_transform({3, 0, -1})});
    for (const Raster path : {Raster::gl, Raster::compute}) {
        engine->set_raster(path);
        engine->camera().far_distance = 6;
        const Image cut = draw();
        EXPECT_GT(color_at(cut, -3.6F, 0).x, 150);
        EXPECT_LT(color_at(cut, 2.6F, 0).x, 5);
        engine->camera().far_distance = 8;
        EXPECT_GT(color_at(draw(), 2.6F, 0).x, 150);
    }
    EXPECT_NEAR(engine->pick({44, 60}).value().position.z, 1, 1e-3);
    // Twice the picture's own aspect halves everything.
    engine->camera().aspect = 8.0F / 3;
    const Image wide = draw();
    EXPECT_GT(color_at(wide, -1.8F, 0).x, 150);
    EXPECT_LT(color_at(wide, -3.6F, 0).x, 5);
}

TEST_P(Pictures, KeepLightAboveOneApart) {
    add(square(glowing({1, 1, 1})), {make_transform({-3, 0, 0})});
    add(square(glowing({4, 4, 4})), {make_transform({3, 0, 0})});
    const Image image = draw();
    EXPECT_GT(color_at(image, 3, 0).x, color_at(image, -3, 0).x + 10);
    engine->tunables().set("render.exposure", 0.125);
    EXPECT_NEAR(color_at(draw(), 3, 0).x, 188, 2);
}

TEST_P(Pictures, AreTheSameWithAndWithoutCulling) {
    engine->lighting() = {};
    Random random(4);
    std::vector<Transform> transforms(24);
    for (int i = 0; i < 24; ++i) {
        const float3 position = random.direction() * 7.0F, axis = random.direction();
        transforms[i] = make_transform(position, rotation_about(axis, i), random.direction() * 3.0F);
    }
    transforms[0] = make_transform({50, 0, 0});
    transforms[1] = make_transform({0, -3, 0}, rotation_about({0, 1, 0}, 1), {3, 3, 3});
    engine->add_instances(engine->load_model("builtin:creature.glb"), transforms.size()).transforms().write(transforms);
    engine->set_paused(true);
    const Image culled = draw();
    engine->finish();
    EXPECT_LT(engine->counts().objects_drawn, transforms.size());
    engine->set_culling(Culling::none);
    const Image whole = draw();
    int different = 0, covered = 0;
    for (std::size_t i = 0; i < whole.pixels.size(); ++i) {
        different += length(to_float3(whole.pixels[i]) - to_float3(culled.pixels[i])) > 0 ? 1 : 0;
        covered += whole.pixels[i].x > whole.pixels[i].z + 30 ? 1 : 0;
    }
    EXPECT_GT(covered, 100);
    EXPECT_LE(different, 2);
}

TEST_P(Pictures, SendNothingPerItemThroughTheHostInSharedMode) {
    engine->set_raster(Raster::gl);
    engine->set_lod(false);
    engine->add_particles({.emitters = {{.count = 10000}}});
    engine->add_instances(engine->load_model("builtin:creature.glb"), 3);
    for (int i = 0; i < 3; ++i) engine->step();
    if (GetParam() == Mode::shared) {
        EXPECT_LE(engine->counts().host_bytes_per_frame, 200U);
    } else {
        EXPECT_GE(engine->counts().host_bytes_per_frame, 16 * (10000 + 3 * 3000U));
    }
}

TEST_P(Pictures, SurviveAThrowingCallbackAndASecondEngine) {
    add(square(glowing({0.5F, 0, 0})));
    EXPECT_THROW(engine->step([](Frame& /*frame*/) { throw std::logic_error("mine"); }), std::logic_error);
    auto other = make_engine();
    other->step();
    EXPECT_NEAR(color_at(draw(), 0, 0).x, 188, 2);
    EXPECT_GT(other->screenshot().at(80, 0).z, 100);
    other.reset();
    EXPECT_NEAR(color_at(draw(), 0, 0).x, 188, 2);
}

TEST_P(Pictures, ShowTheOverlayFromTheFirstFrame) {
    add_overlay(*engine);
    const Image image = draw();
    EXPECT_GT(std::count_if(image.pixels.begin(), image.pixels.end(), [](uchar4 p) { return p.x > 200; }), 100);
}

}  // namespace
}  // namespace heddle

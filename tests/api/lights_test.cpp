#include <heddle/random.h>
#include <heddle/shapes.h>

#include "support/pictures.h"

namespace heddle {
namespace {

using support::square;

class Lights : public support::PictureTest {
protected:
    /// It fills the view, at z = 0.
    void add_wall() {
        add(square({.base_color = {0.5F, 0.5F, 0.5F, 1}, .roughness = 1}),
            {make_transform({}, {0, 0, 0, 1}, {9, 9, 1})});
    }
};
IN_ALL_MODES(Lights);

TEST_P(Lights, CullingThousandsByDepthChangesNothing) {
    add(square({.roughness = 1}), {make_transform({}, rotation_about({1, 0, 0}, -0.9F), {12, 7, 1})});
    engine->tunables().set("picture.shadows", 0);
    Random random(5);
    std::vector<Light>& lights = engine->lighting().lights;
    const auto spread = [&](float half) { return (2 * random.uniform() - 1) * half; };
    for (int i = 0; i < 1500; ++i)
        lights.push_back({{spread(9), spread(7), spread(8)},
                          {0.2F, 0.1F * (i % 3), 0.05F},
                          i % 2 == 0 ? Light::Kind::point : Light::Kind::spot,
                          {spread(1), spread(1), spread(1)},
                          0,
                          0.2F + 1.3F * random.uniform(),
                          0.5F + 3 * random.uniform()});
    // With the near plane this close, every pixel is in the last slice of depth.
    for (const float height : {0.0F, 12.0F}) {
        engine->camera().orthographic_height = height;
        engine->camera().near_distance = 0.05F;
        const Image culled = draw();
        engine->camera().near_distance = 1e-9F;
        EXPECT_LE(support::count_differences(culled, draw(), 2), 10);
        EXPECT_GT(std::ranges::count_if(culled.pixels, [](uchar4 p) { return p.x > 60; }), 2000);
    }
}

TEST_P(Lights, EachLightsAllOfItsRangeAndTheLastIsNotDropped) {
    add_wall();
    std::vector<Light>& lights = engine->lighting().lights;
    lights.assign(4000, {.position = {0, 0, -50}, .intensity = {1, 1, 1}, .range = 1});
    lights.push_back({.position = {3, 1, 0.6F}, .intensity = {300, 300, 300}, .range = 2});
    const Image image = draw();
    for (int step = 0; step < 32; ++step) {
        const auto at = [&](float radius) {
            return color_at(image, 3 + radius * std::cos(step * pi / 16), 1 + radius * std::sin(step * pi / 16)).x;
        };
        EXPECT_GT(at(1.75F), 100) << step;
        EXPECT_LT(at(2.15F), 3) << step;
    }
    lights.resize(Lighting::max_lights + 1);
    EXPECT_REFUSED(draw(), "the limit is 16384");
}

TEST_P(Lights, AClosedRoomStaysDarkWithALampOutside) {
    Mesh room = make_box({8, 8, 16});
    for (std::size_t i = 0; i < room.indices.size(); i += 3) std::swap(room.indices[i], room.indices[i + 1]);
    for (float3& normal : room.normals) normal = -normal;
    // Its walls have one side, which faces in. The box around it gives them a thickness.
    add({room});
    const Instances outside = add({make_box({8.4F, 8.4F, 16.4F})});
    std::vector<Light>& lights = engine->lighting().lights;
    for (const float3 place : {float3{4.5F, 1, -2}, {-9, 7, 0}, {1, 0, -8.5F}, {0, -4.4F, 3}})
        lights.push_back({.position = place, .intensity = {60, 60, 60}});
    lights.push_back({.position = {0, 6, -3}, .intensity = {90, 90, 90}, .kind = Light::Kind::spot});
    const auto lit_pixels = [&] { return std::ranges::count_if(draw().pixels, [](uchar4 p) { return p.x > 8; }); };
    for (const Raster path : {Raster::gl, Raster::compute}) {
        engine->set_raster(path);
        outside.set_visible(true);
        EXPECT_EQ(lit_pixels(), 0);
        // Without it, only the seams leak.
        outside.set_visible(false);
        EXPECT_LT(lit_pixels(), 400);
    }
    engine->tunables().set("picture.shadowed_lights", 0);
    EXPECT_GT(lit_pixels(), 15000);
}

TEST_P(Lights, ALampShinesOutOfAGlowingMeshButNotOutOfAnother) {
    add_wall();
    engine->lighting().lights = {{{0, 0, 2}, {20, 20, 20}}};
    for (const Raster path : {Raster::gl, Raster::compute}) {
        engine->set_raster(path);
        for (const float glow : {0.0F, 1.0F}) {
            const Instances bulb =
                add({make_sphere(0.3F), {.emissive = {glow, 0, 0}, .double_sided = true}}, {make_transform({0, 0, 2})});
            EXPECT_EQ(color_at(draw(), 2, 0).y > 50, glow > 0);
            engine->remove(bulb);
        }
    }
}

TEST_P(Lights, AFlatWallDoesNotShadowItself) {
    add_wall();
    Random random(4);
    for (int i = 0; i < 8; ++i)
        engine->lighting().lights.push_back({{2.0F * i - 7, 4 - 1.0F * i, 0.3F + 3 * random.uniform()},
                                             {3, 3, 3},
                                             i % 2 == 0 ? Light::Kind::point : Light::Kind::spot,
                                             {random.uniform() - 0.5F, 1, -1},
                                             0.9F,
                                             1});
    const Image shadowed = draw();
    engine->tunables().set("picture.shadows", 0);
    EXPECT_EQ(support::count_differences(shadowed, draw(), 1), 0);
}

TEST_P(Lights, ShadowsFollowTheirLightsAndCastersAndAreKeptWhileNeitherMoves) {
    add_wall();
    const Instances caster = add({make_sphere(0.5F, 24)}, {make_transform({-2, 0, 2})});
    const SceneLight lamp =
        engine->add_light({.position = {-4, 0, 4}, .intensity = {90, 90, 90}, .direction = {1, 0, -1}});
    const auto is_shadowed_at = [&](float x, float y) { return color_at(draw(), x, y).x < 10; };
    for (const Raster path : {Raster::gl, Raster::compute}) {
        for (const Light::Kind kind : {Light::Kind::point, Light::Kind::spot}) {
            engine->set_raster(path);
            lamp.light().kind = kind;
            lamp.light().position.y = 0;
            caster.set_position({-2, 0, 2});
            EXPECT_TRUE(is_shadowed_at(0, 0));
            EXPECT_GT(support::counts_now(*engine).shadow_triangles, 0U);
            EXPECT_TRUE(is_shadowed_at(0, 0));
            EXPECT_EQ(support::counts_now(*engine).shadow_triangles, 0U);
            caster.set_position({-2, 1, 2});
            EXPECT_FALSE(is_shadowed_at(0, 0));
            EXPECT_TRUE(is_shadowed_at(0, 2));
            lamp.light().position.y = 2;
            EXPECT_TRUE(is_shadowed_at(0, 0));
            caster.set_visible(false);
            EXPECT_FALSE(is_shadowed_at(0, 0));
            caster.set_visible(true);
        }
    }
}

TEST_P(Lights, AnAttachedLightShadowsACharacterInTheFrameThatMovesIt) {
    add_wall();
    const Model creature = engine->load_model("builtin:creature.glb");
    const float3 middle = (creature.bounds.low + creature.bounds.high) / 2.0F;
    engine->add_instances(creature, 1).set_position(float3{0, 0.2F, 2} - middle);
    const Instances carrier = add({make_sphere(0.01F, 8)});
    engine->attach(engine->add_light({.position = {0, 0, 1}, .intensity = {150, 150, 150}}), carrier);
    for (const Raster path : {Raster::gl, Raster::compute}) {
        engine->set_raster(path);
        for (const float x : {-4.0F, 4.0F}) {
            carrier.set_position({x, 0, 3});
            const Image image = draw();
            EXPECT_LT(color_at(image, -x, 0).x, 10) << x;
            EXPECT_GT(color_at(image, x, 0).x, 100) << x;
        }
    }
}

TEST_P(Lights, SpheresCastTheShadowsThatMeshesOfThemDo) {
    add_wall();
    const Instances mesh = add({make_sphere(0.6F, 48)}, {make_transform({-6, 0, 3})});
    const Points points = engine->add_points({.count = 1, .look = {.style = PointStyle::sphere, .sizes = {1.2F}}});
    points.positions().write(std::vector<float4>{{-6, 0, 3, 0}});
    for (const bool by_sun : {true, false}) {
        // The lamp's shadow falls across an edge of its cube.
        engine->lighting().lights.assign(by_sun ? 0 : 1, {{-11, 0, 8}, {600, 600, 600}});
        engine->lighting().sun = by_sun ? Color{3, 3, 3} : Color{};
        engine->lighting().towards_sun = {-2, 0, 1};
        engine->lighting().shadow_distance = 15;
        engine->set_lod(false);
        points.look().casts_shadow = false;
        mesh.set_visible(true);
        const Image wanted = draw();
        mesh.set_visible(false);
        EXPECT_GT(support::count_differences(wanted, draw(), 60), 150);
        points.look().casts_shadow = true;
        for (const Raster path : {Raster::gl, Raster::compute}) {
            engine->set_raster(path);
            EXPECT_LE(support::count_differences(wanted, draw(), 60), 5) << by_sun;
        }
    }
}

TEST_P(Lights, AmbientOcclusionDarkensOnlyWhatIsNearSomethingElse) {
    const Color sky{0.8F, 0.8F, 0.8F};
    engine->lighting() = {.sun = {}, .zenith = sky, .horizon = sky, .ground = sky};
    add_wall();
    add({make_box({2, 2, 1.5F})}, {make_transform({0, 0, 0})});
    // This one is too far from the wall to shade it.
    add(square(), {make_transform({-2.5F, 0, 3}, {0, 0, 0, 1}, {0.3F, 0.3F, 1})});
    const Image occluded = draw();
    engine->tunables().set("picture.ambient_occlusion", 0);
    const Image plain = draw();
    const auto darkening = [&](float x, float y) { return color_at(plain, x, y).x - color_at(occluded, x, y).x; };
    EXPECT_GT(darkening(1.3F, 0), 8);
    EXPECT_GT(darkening(0, -1.25F), 8);
    for (const float2 open : {float2{0, 0}, {5, 4}, {-4.2F, 0}, {-5, 0}, {7.9F, -5.9F}})
        EXPECT_NEAR(darkening(open.x, open.y), 0, 1) << open.x;
}

TEST_P(Lights, ALampsLargeTrianglesOverflowAndGrowTheirOwnList) {
    add_wall();
    add(square(), std::vector(5000, make_transform({-2, 0, 2}, {0, 0, 0, 1}, {0.4F, 0.4F, 1})));
    engine->lighting().lights = {{{-4, 0, 4}, {90, 90, 90}}};
    engine->set_raster(Raster::compute);
    for (int frame = 0; frame < 3; ++frame) {
        engine->lighting().lights[0].position.y = 0.01F * frame;
        EXPECT_LT(color_at(draw(), 0, 0).x, 10) << frame;
        engine->finish();
    }
    EXPECT_EQ(engine->counts().lists_grown, 1U);
    EXPECT_GT(engine->counts().clusters_rasterised, 0U);
}

TEST_P(Lights, TheBrightestGetTheShadowMaps) {
    add_wall();
    add(square(), {make_transform({0, 0, 2}, {0, 0, 0, 1}, {0.4F, 0.4F, 1})});
    engine->tunables().set("picture.shadowed_lights", 1);
    engine->lighting().lights = {{{-3, 0, 4}, {15, 0, 0}}, {{3, 0, 4}, {0, 40, 0}}};
    Image image = draw();
    EXPECT_GT(color_at(image, 3, 0).x, 30);
    EXPECT_LT(color_at(image, -3, 0).y, 10);
    engine->lighting().lights[1].casts_shadow = false;
    image = draw();
    EXPECT_LT(color_at(image, 3, 0).x, 10);
    EXPECT_GT(color_at(image, -3, 0).y, 30);
}

}  // namespace
}  // namespace heddle

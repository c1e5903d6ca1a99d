// Changing objects, nodes, materials, textures and lights once they are in the scene.
#include <cmath>

#include "support/gltf_file.h"
#include "support/pictures.h"

namespace heddle {
namespace {

using support::count_differences, support::near, support::square;

class Changes : public support::PictureTest {
protected:
    /// A red square named "door" at the origin, and a green one named "sign" three metres above it.
    Model make_house() {
        return engine->make_model({{square().mesh, glowing({1, 0, 0}), identity_transform(), "door"},
                                   {square().mesh, glowing({0, 1, 0}), make_transform({0, 3, 0}), "sign"}});
    }

    /// At x = -4, 0 and 4.
    Instances add_three(const Model& model) {
        Instances three = engine->add_instances(model, 3);
        for (std::size_t i = 0; i < 3; ++i) three.part(i, 1).set_position({4.0F * i - 4, 0, 0});
        return three;
    }

    /// A letter for each place of `add_three`, at that height: its brightest channel, or '-' if it is dark.
    static std::string row(const Image& picture, float y) {
        std::string letters;
        for (const float x : {-4.0F, 0.0F, 4.0F}) {
            const float3 c = color_at(picture, x, y);
            letters += length(c) < 40 ? '-' : c.x > std::max(c.y, c.z) ? 'r' : c.y > c.z ? 'g' : 'b';
        }
        return letters;
    }

    support::Scratch scratch;
};
IN_ALL_MODES(Changes);

TEST_P(Changes, OneObjectIsMovedTurnedHiddenAndRead) {
    const Instances three = add_three(make_house()), one = three.part(1, 1);
    one.set_scale({2, 1, 1});
    one.set_rotation(rotation_about({0, 0, 1}, pi / 2) * 3);
    one.set_position({1, 2, 3});
    EXPECT_TRUE(near(transform_point(one.transform(), {1, 0, 0}), {1, 4, 3}));
    one.set_scale({0, 0, 0});
    one.set_scale({1, 1, 1});
    EXPECT_TRUE(near(transform_point(one.transform(), {1, 0, 0}), {1, 3, 3}));
    one.set_transform(identity_transform());
    one.set_visible(false);
    EXPECT_EQ(row(draw(), 0), "r-r");
    EXPECT_FALSE(one.is_visible());
    EXPECT_TRUE(near(one.position(), {}));
    three.set_visible(true);
    EXPECT_EQ(row(draw(), 0), "rrr");

    EXPECT_REFUSED(static_cast<void>(three.position()), "part(index, 1)");
    EXPECT_REFUSED(one.set_position({NAN, 0, 0}), "set_visible");
    EXPECT_REFUSED(one.set_rotation({}), "rotation_about");
    EXPECT_REFUSED(one.set_scale({1, -1, 1}), "set_transform");
    engine->set_parent(one, three.part(0, 1));
    EXPECT_REFUSED(one.set_position({}), "detach");
    engine->remove(three);
    EXPECT_REFUSED(one.set_visible(true), "removed");
}

TEST_P(Changes, EachCopyHasItsOwnNodesAndMaterialsByEitherRasterPath) {
    const Model house = make_house();
    const Instances three = add_three(house);
    for (const Raster raster : {Raster::gl, Raster::compute}) {
        engine->set_raster(raster);
        const Image before = draw();
        three.part(0, 2).set_node_visible("sign", false);
        three.part(1, 2).set_material("door", glowing({0, 0, 1}));
        three.part(2, 1).set_node_pose(1, make_transform({0, -7, 0}));
        Image picture = draw();
        EXPECT_EQ(row(picture, 3) + row(picture, 0) + row(picture, -4), "---rbb--g");

        const Material original = engine->material(house, "door");
        engine->set_material(house, 0, glowing({0, 1, 0}));
        EXPECT_EQ(row(draw(), 0), "gbb");
        engine->set_material(house, 0, original);
        three.set_node_visible("sign", true);
        three.reset_material("door");
        three.set_node_pose("sign", identity_transform());
        EXPECT_EQ(count_differences(before, draw()), 0);
    }
    EXPECT_REFUSED(three.set_node_visible("roof", false), "It has: door, sign");
    EXPECT_REFUSED(three.set_material(2, {}), "below 2");
    EXPECT_REFUSED(three.set_node_pose("door", make_transform({}, {0, 0, 0, 1}, {-1, 1, 1})), "mirrors");
    EXPECT_REFUSED(three.set_material(0, {.base_color_texture = {std::make_shared<Image>()}}), "width times height");
    engine->step([&](Frame& /*frame*/) { EXPECT_REFUSED(three.reset_material(0), "update callback"); });
}

TEST_P(Changes, APosedNodeIsNotCulledByItsRestBoundsAndCarriesItsAttachments) {
    const Instances house = engine->add_instances(make_house()), lamp = add(square(glowing({0, 0, 1})));
    house.set_position({0, 100, 0});
    house.set_node_pose("sign", make_transform({0, -103, 0}));
    engine->attach(lamp, house, "sign", make_transform({4, 0, 0}));
    EXPECT_EQ(row(draw(), 0), "-gb");
}

TEST_P(Changes, APoseAddsToAClipAndHidingTakesTheNodesBelow) {
    support::GltfFile file;
    file.json["nodes"] = nlohmann::json::parse(
        R"([{"name": "body", "mesh": 0, "children": [1]}, {"name": "sword", "mesh": 0, "translation": [0, 2, 0]}])");
    file.add_clip(0, "translation", "STEP", {0, 1}, {5, 0, 0, 5, 0, 0});
    const Instances two = engine->add_instances(engine->load_model(scratch.write("m.glb", file.glb())), 2);
    engine->set_culling(Culling::none);
    two.part(1, 1).set_node_pose("body", make_transform({}, rotation_about({0, 0, 1}, pi / 2)));
    engine->step();
    const Mesh mesh = engine->drawn_triangles();
    ASSERT_EQ(mesh.positions.size(), 12U);
    EXPECT_TRUE(near(mesh.positions[3], {5, 2, 0}));
    EXPECT_TRUE(near(mesh.positions[9], {3, 0, 0}));

    two.part(0, 1).set_node_visible("sword", false);
    two.part(1, 1).set_node_visible("body", false);
    engine->step();
    EXPECT_EQ(engine->drawn_triangles().positions.size(), 3U);
    two.set_node_visible("body", false);
    EXPECT_EQ(row(draw(), 0), "---");
}

TEST_P(Changes, ACopyCanHaveACustomShader) {
    const Instances three = add_three(make_house());
    Material material;
    material.shader = scratch.write("s.glsl", "void surface(inout Appearance a, Place p) { a.glow = vec3(0, 0, 1); }");
    three.part(2, 1).set_material("door", material);
    material.shader = scratch.write("bad.glsl", "nonsense");
    EXPECT_REFUSED(three.set_material("door", material), "bad.glsl");
    EXPECT_EQ(row(draw(), 0), "rrb");
}

TEST_P(Changes, ATintsAlphaFadesInTheSameFrameWhoeverWritesIt) {
    engine->tunables().set("picture.anti_aliasing", 0);
    const Instances three = add_three(engine->make_model({square(glowing({0.3F, 0, 0}))}));
    add(square(glowing({0, 0, 0.3F})), {make_transform({0, 0, -0.1F}, {0, 0, 0, 1}, {9, 9, 1})});
    const auto tint = engine->make_buffer<uchar4>(1);
    const auto blends = [&] {
        engine->clear_timings();
        draw();
        engine->finish();
        return std::ranges::any_of(engine->timings(),
                                   [](const Timing& t) { return t.name() == "transparency" && t.size() > 0; });
    };
    for (const Raster raster : {Raster::gl, Raster::compute}) {
        engine->set_raster(raster);
        EXPECT_FALSE(blends());
        three.part(0, 1).set_tint({255, 255, 255, 0});
        tint.write(std::vector<uchar4>{{255, 255, 255, 128}});
        const Image picture = draw([&](Frame& frame) { frame.copy(tint, three.part(1, 1).tints()); });
        const float3 gone = color_at(picture, -4, 0), half = color_at(picture, 0, 0), whole = color_at(picture, 4, 0);
        EXPECT_TRUE(near(gone, color_at(picture, -4, 3), 1));
        EXPECT_NEAR(half.x, half.z, 6);
        EXPECT_TRUE(half.x > gone.x + 30 && half.x < whole.x - 15) << half.x;
        EXPECT_TRUE(blends());
        three.set_tint({255, 255, 255, 255});
        for (int i = 0; i < 70; ++i) engine->step();
    }
}

TEST_P(Changes, AFadedObjectCastsALighterShadow) {
    engine->lighting() = {.towards_sun = {1, 0, 1}, .sun = {2, 2, 2}, .zenith = {}, .horizon = {}, .ground = {}};
    add(square(), {make_transform({}, {0, 0, 0, 1}, {9, 9, 1})});
    const Instances caster = add(square(), {make_transform({3, 0, 3})});
    std::vector<float> light;
    for (const unsigned char alpha : {255, 128, 0}) {
        caster.set_tint({255, 255, 255, alpha});
        light.push_back(color_at(draw(), 0, 0).x);
    }
    EXPECT_GT(light[1], light[0] + 40);
    EXPECT_LT(light[1], light[2] - 15);
}

TEST_P(Changes, ATextureIsWrittenByTheHostOrAKernelAndIsNeverTakenForAnEqualOne) {
    const WrittenTexture one = engine->add_texture(4, 2), other = engine->add_texture(4, 2);
    const Instances three = add_three(make_house());
    const auto showing = [](Texture texture) {
        return Material{.base_color = {}, .emissive = {1, 1, 1}, .emissive_texture = std::move(texture)};
    };
    three.part(0, 1).set_material(0, showing(one.texture()));
    three.part(1, 1).set_material(0, showing(other.texture()));
    save_png({{1, 1}, {{0, 0, 255, 255}}}, scratch / "blue.png");
    three.part(2, 1).set_material(0, showing(load_texture(scratch / "blue.png")));
    EXPECT_EQ(row(draw(), 0), "--b");

    one.pixels().write(std::vector(8, uchar4{0, 255, 0, 255}));
    EXPECT_EQ(row(draw(), 0), "g-b");
    engine->hud().image(other.texture().image, {30, 90}, {20, 20});
    const Image picture = draw([&](Frame& frame) { frame.copy(one.pixels(), other.pixels()); });
    EXPECT_EQ(row(picture, 0) + row(picture, -4), "ggbg--");

    engine->remove(one);
    EXPECT_EQ(row(draw(), 0), "ggb");
    EXPECT_REFUSED(engine->remove(one), "add_texture");
    EXPECT_REFUSED(engine->add_texture(0, 4), "width times height");
}

TEST_P(Changes, ALightFollowsAJointInTheSameFrame) {
    add(square(), {make_transform({}, {0, 0, 0, 1}, {9, 9, 1})});
    const Instances house = engine->add_instances(make_house());
    house.set_visible(false);
    house.set_transform(make_transform({-4, 0, 0}, rotation_about({0, 0, 1}, -pi / 2)));
    for (const Light::Kind kind : {Light::Kind::point, Light::Kind::spot}) {
        engine->lighting().lights = {{{-1, -1, 1}, {0, 2, 0}, kind, {0, -1, -1}}};
        const Image expected = draw();
        engine->lighting().lights.clear();
        const SceneLight light = engine->add_light({{1, 0, 1}, {0, 2, 0}, kind, {1, 0, -1}});
        engine->attach(light, house, "sign");
        EXPECT_EQ(count_differences(expected, draw(), 1), 0);
        engine->detach(light);
        EXPECT_GT(count_differences(expected, draw(), 9), 100);

        EXPECT_REFUSED(engine->attach(light, house, "roof"), "It has: door, sign");
        EXPECT_REFUSED(engine->attach(light, house.part(0, 0)), "exactly one");
        engine->remove(light);
        EXPECT_EQ(row(draw(), 0), "---");
        EXPECT_REFUSED(static_cast<void>(light.light()), "removed");
        EXPECT_REFUSED(engine->remove(light), "add_light");
    }
    engine->lighting().lights.resize(Lighting::max_lights);
    EXPECT_REFUSED(engine->add_light({}), "16384");
}

TEST_P(Changes, AnEmitterFollowsAJointLeavingATrailButNotSmearingABurst) {
    const Instances house = engine->add_instances(make_house());
    const Emitter still{.count = 600, .position = {1, 0, 0}, .spread_radians = 0, .speed = {1e-3F, 1e-3F}, .rate = 0};
    const Particles sparks = engine->add_particles({.emitters = {still, still}, .gravity = {}, .drag = 0});
    for (const std::size_t emitter : {0, 1}) engine->attach(sparks, emitter, house, "sign");
    const Particles::Page page = sparks.pages()[0];
    house.set_rotation(rotation_about({0, 0, 1}, pi / 2));
    engine->step();

    house.set_position({0, 0, 10});
    sparks.burst(0, 600);
    sparks.options().emitters[1].rate = 600 / support::dt;
    engine->step();
    const std::vector<float4> points = page.positions.read();
    for (std::size_t i = 0; i < 600; ++i) ASSERT_TRUE(near(xyz(points[i]), {-3, 1, 10}, 1e-3F));
    EXPECT_NEAR(std::count_if(points.begin() + 600, points.end(), [](float4 p) { return p.w < 1 && p.z < 5; }), 300,
                50);
    EXPECT_TRUE(near(xyz(page.velocities.read()[0]) * 1000, {-1, 0, 0}, 1e-2F));
    EXPECT_REFUSED(engine->attach(sparks, 2, house), "below 2");
}

TEST_P(Changes, TheUpdateCallbackMayDoAnythingAndKnowsTheStep) {
    std::vector<float> steps;
    std::optional<Instances> three;
    const auto update = [&](float dt) {
        steps.push_back(dt);
        if (steps.size() == 1) three = add_three(make_house());
        if (steps.size() == 2) {
            EXPECT_EQ(row(engine->screenshot(), 0), "rrr");
            engine->remove(*engine->pick({80, 60}).value().object);
            engine->set_paused(true);
        }
        if (steps.size() == 3) engine->stop();
        EXPECT_REFUSED(engine->step(), "already running");
    };
    engine->step(update, [](auto& frame) { EXPECT_EQ(frame.dt(), support::dt); });
    engine->run(update);
    EXPECT_EQ(steps, (std::vector{support::dt, support::dt, 0.0F}));
    EXPECT_EQ(row(engine->screenshot(), 0), "r-r");
}

}  // namespace
}  // namespace heddle

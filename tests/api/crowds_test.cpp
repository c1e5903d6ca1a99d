// Blending, the simple calls, attachments, large skeletons, and what is skinned when.
#include <cmath>
#include <numeric>

#include "support/gltf_file.h"
#include "support/pictures.h"

namespace heddle {
namespace {

using support::GltfFile, support::near;

/// Clip 0 takes the triangle along x at a metre a second, and clip 1 along z. Node 1, "hand", hangs from it.
GltfFile slider() {
    GltfFile file;
    file.json["nodes"] =
        nlohmann::json::parse(R"([{"mesh": 0, "children": [1]}, {"name": "hand", "translation": [0, 2, 0]}])");
    file.add_clip(0, "translation", "LINEAR", {0, 1}, {0, 0, 0, 1, 0, 0});
    file.add_clip(0, "translation", "LINEAR", {0, 1}, {0, 0, 0, 0, 0, 1});
    file.json["animations"][1]["name"] = "Away";
    return file;
}

template <class Base>
class WithModels : public Base {
protected:
    Instances add_file(const GltfFile& file, std::size_t count = 1) {
        return this->engine->add_instances(this->engine->load_model(scratch.write("model.glb", file.glb())), count);
    }

    Mesh after(int frames) {
        this->engine->set_culling(Culling::none);
        for (int i = 0; i < frames; ++i) this->engine->step();
        return this->engine->drawn_triangles();
    }

    support::Scratch scratch;
};

using Crowds = WithModels<support::ComputeTest>;
ON_BOTH_BACKENDS(Crowds);

TEST_P(Crowds, BlendTurnsWithoutShrinkingAndMixesMorphs) {
    GltfFile file;
    file.primitive()["targets"].push_back({{"POSITION", file.add_floats("VEC3", {0, 0, 8, 0, 0, 0, 0, 0, 0})}});
    file.add_clip(0, "rotation", "STEP", {0}, {0, 0, 0.70710678F, 0.70710678F});
    file.add_clip(0, "weights", "STEP", {0}, {1});
    add_file(file, 2).playback().write(std::vector<Playback>{{.clip = 1, .other_clip = 0, .blend = 1.F / 3},
                                                             {.clip = 1, .other_clip = 0, .blend = NAN}});
    const Mesh mesh = after(1);
    EXPECT_TRUE(near(mesh.positions.at(1), {std::sqrt(0.75F), 0.5F, 0}));
    EXPECT_TRUE(near(mesh.positions.at(0), {0, 0, 16.F / 3}));
    EXPECT_TRUE(near(mesh.positions.at(4), {1, 0, 0}));
}

TEST_P(Crowds, PlayFadePauseAndHoldOnRequest) {
    const Instances all = add_file(slider(), 4);
    all.part(0, 1).cross_fade("Away", 1);
    all.part(1, 1).play(1, {.speed = -2, .loop = false});
    all.part(2, 2).set_loop(false);
    // A frame is posed before its clocks move, so this one shows a quarter of a second.
    Mesh mesh = after(16);
    EXPECT_TRUE(near(mesh.positions.at(0), {0.75F * 0.25F, 0, 0.25F * 0.25F}));
    EXPECT_TRUE(near(mesh.positions.at(3), {0, 0, 0.5F}));
    all.part(2, 2).part(1, 1).set_paused(true);
    mesh = after(60);
    EXPECT_TRUE(near(mesh.positions.at(0), {0, 0, 0.25F}));
    EXPECT_TRUE(near(mesh.positions.at(3), {0, 0, 0}));
    EXPECT_TRUE(near(mesh.positions.at(6), {1, 0, 0}));
    EXPECT_TRUE(near(mesh.positions.at(9), {16.F / 60, 0, 0}));

    EXPECT_REFUSED(all.play("Fly"), "It has: 0, Away");
    EXPECT_REFUSED(all.play(2), "has 2");
    EXPECT_REFUSED(all.cross_fade(0, NAN), "finite");
    EXPECT_REFUSED(static_cast<void>(all.part(3, 2)), "it has 4");
    EXPECT_REFUSED(add_file(GltfFile()).play(0), "nothing in their model moves");
    engine->clear_scene();
    EXPECT_REFUSED(all.set_paused(true), "cleared");
}

TEST_P(Crowds, CarryObjectsInTheSameFrameAndThroughChains) {
    const Instances swords = add_file(GltfFile(), 3), riders = add_file(slider(), 3), horses = add_file(slider(), 4);
    horses.transforms().write(
        std::vector{make_transform({0, 0, 10}), make_transform({0, 0, 20}, rotation_about({0, 1, 0}, pi / 2))}, 2);
    engine->attach(swords, riders, "hand", make_transform({0, 0.5F, 0}));
    engine->attach(riders, horses.part(1, 3), "hand");
    Mesh mesh = after(31);
    EXPECT_TRUE(near(mesh.positions.at(3), {1, 4.5F, 10}));
    EXPECT_TRUE(near(mesh.positions.at(6), {0, 4.5F, 19}));

    engine->detach(swords.part(1, 1));
    mesh = after(15);
    EXPECT_TRUE(near(mesh.positions.at(0), {1.5F, 4.5F, 0}));
    EXPECT_TRUE(near(mesh.positions.at(3), {1, 4.5F, 10}));
    EXPECT_TRUE(near(mesh.positions.at(6), {0, 4.5F, 18.5F}));

    EXPECT_REFUSED(engine->attach(horses.part(1, 1), riders.part(0, 1), "hand"), "their own carriers");
    EXPECT_REFUSED(engine->attach(swords, horses, "hand"), "3 objects to 4");
    EXPECT_REFUSED(engine->attach(swords, riders, "foot"), "It has: hand");
    EXPECT_REFUSED(make_engine()->attach(swords, riders, "hand"), "not part of");
}

TEST_P(Crowds, PoseHundredsOfStretchedJointsBesideOtherModels) {
    // A chain that is listed from its tip, and turns once round in 300 links. Its root is twice as wide as it is tall.
    constexpr int joints = 300;
    GltfFile file;
    file.json["nodes"][0]["skin"] = 0;
    for (int j = 1; j <= joints; ++j) {
        file.json["nodes"].push_back(
            {{"translation", {0, 0.1, 0}}, {"rotation", {0, 0, std::sin(pi / joints), std::cos(pi / joints)}}});
        if (j > 1) file.json["nodes"][j]["children"] = {j - 1};
        file.json["skins"][0]["joints"].push_back(j);
    }
    file.json["nodes"].push_back({{"children", {joints}}});
    file.json["scenes"][0]["nodes"].push_back(joints + 1);
    file.add_clip(joints + 1, "scale", "STEP", {0}, {2, 1, 1});
    file.primitive()["attributes"]["JOINTS_0"] = file.add_integers("VEC4", {0, 0, 0, 0, 150, 0, 0, 0, 225, 0, 0, 0});
    file.primitive()["attributes"]["WEIGHTS_0"] = file.add_floats("VEC4", {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0});
    add_file(file, 17);
    add_file(slider(), 33).playback().write(std::vector(33, Playback{1, 0.5F, 0}));

    const auto tip = [](int links, float3 corner) {
        const auto turned = [](float3 v, int steps) {
            return transform_point(make_transform({}, rotation_about({0, 0, 1}, 2 * pi * steps / joints)), v);
        };
        float3 sum = turned(corner, links);
        for (int k = 0; k < links; ++k) sum += turned({0, 0.1F, 0}, k);
        return sum * float3{2, 1, 1};
    };
    for (const auto& [pose, skin] : {std::pair("pose", "skin"), {"pose_by_warp", "skin_in_batches"}}) {
        engine->profiler().choose("pose", {pose});
        engine->profiler().choose("skin", {skin});
        const Mesh mesh = after(1);
        EXPECT_TRUE(near(mesh.positions.at(48), tip(300, {0, 0, 0}), 2e-3F)) << pose;
        EXPECT_TRUE(near(mesh.positions.at(49), tip(150, {1, 0, 0}), 2e-3F)) << pose;
        EXPECT_TRUE(near(mesh.positions.at(50), tip(75, {0, 1, 0}), 2e-3F)) << pose;
        EXPECT_TRUE(near(mesh.positions.back(), {0, 1, 0.5F})) << pose;
    }
}

TEST_P(Crowds, AFullPoolCostsDetailAndNeverAPose) {
    // Where each creature's vertices are, from the side, and how many there are in all.
    const auto draw = [&](std::size_t budget) {
        EngineOptions options = support::options_for(GetParam(), Display::none);
        options.max_skinned_vertices = budget;
        engine = std::make_unique<Engine>(options);
        engine->set_lod(false);
        engine->set_culling(Culling::none);
        const Instances herd = engine->add_instances(engine->load_model("builtin:creature.glb"), 20);
        for (std::size_t i = 0; i < herd.count(); ++i) {
            herd.part(i, 1).set_position({10.0F * i, 0, 0});
            herd.part(i, 1).set_node_pose(0, make_transform({0, 3.0F * i, 0}));
        }
        const Mesh mesh = after(3);
        std::vector<float> tops(herd.count(), -1e9F);
        for (const unsigned v : mesh.indices) {
            float& top = tops.at(std::lround(mesh.positions[v].x / 10));
            top = std::max(top, mesh.positions[v].y);
        }
        engine->finish();
        return tops;
    };
    const std::vector<float> whole = draw(1'000'000);
    const std::size_t wanted = engine->counts().skinned_vertices;
    EXPECT_EQ(engine->counts().stand_ins, 0U);
    EXPECT_GT(whole[19], whole[0] + 50);
    for (const std::size_t budget : {wanted - 1, wanted / 5, std::size_t{1}}) {
        const std::vector<float> coarse = draw(budget);
        for (std::size_t i = 0; i < whole.size(); ++i) EXPECT_NEAR(coarse[i], whole[i], 1) << i << " with " << budget;
        EXPECT_EQ(engine->counts().stand_ins, 20U);
        EXPECT_LE(engine->counts().skinned_vertices, std::max(budget, wanted / 8));
        EXPECT_GT(engine->counts().skinned_vertices, budget / 4);
    }
}

using CrowdPictures = WithModels<support::PictureTest>;
IN_ALL_MODES(CrowdPictures);

TEST_P(CrowdPictures, NeitherAMeshNorItsShadowVanishesFarFromItsRestPose) {
    engine->lighting() = {.towards_sun = {1, 0, 1}, .sun = {2, 2, 2}, .zenith = {}, .horizon = {}, .ground = {}};
    for (const bool by_morph : {false, true}) {
        // It rests far to the left. At 1 s it is in view, and at 2 s only its shadow is.
        GltfFile file;
        file.json["materials"][0] = {{"doubleSided", true}, {"emissiveFactor", {0, 0.5, 0}}};
        file.primitive()["material"] = 0;
        file.primitive()["attributes"]["POSITION"] = file.add_floats("VEC3", {-200, 0, 1, -197, 0, 1, -200, 3, 1});
        if (by_morph) {
            for (const float3 by : {float3{200, 0, 0}, {211, 0, 10}})
                file.primitive()["targets"].push_back(
                    {{"POSITION", file.add_floats("VEC3", {by.x, 0, by.z, by.x, 0, by.z, by.x, 0, by.z})}});
            file.add_clip(0, "weights", "STEP", {0, 1, 2}, {0, 0, 1, 0, 0, 1});
        } else {
            file.add_skin({0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0}, {1, 0, 0, 0, 0.5F, 0.5F, 0, 0, 1, 0, 0, 0});
            file.add_clip(1, "translation", "STEP", {0, 1, 2}, {0, 0, 0, 200, 0, 0, 211, 0, 10});
        }
        engine->clear_scene();
        add(support::square({.base_color = {1, 0, 0, 1}}), {make_transform({}, {0, 0, 0, 1}, {9, 9, 1})});
        const Instances character = add_file(file);
        const auto at = [&](float time) {
            character.playback().write(std::vector{Playback{0, time, 0}});
            const float3 color = color_at(draw(), 0.8F, 0.8F);
            engine->finish();
            return color;
        };
        EXPECT_GT(at(0).x, 150);
        EXPECT_EQ(engine->counts().skinned_vertices, 0U);
        EXPECT_GT(at(1).y, 150);
        EXPECT_EQ(engine->counts().skinned_vertices, 3U) << "once, for all its passes";
        EXPECT_LT(length(at(2)), 80);
        EXPECT_TRUE(by_morph || engine->counts().objects_drawn == 1) << "only the sun's view had it";
    }
}

TEST_P(CrowdPictures, TheVertexShaderSkinsTheSamePicture) {
    engine->lighting() = {};
    add(support::square(), {make_transform({0, 0, -3}, {0, 0, 0, 1}, {9, 9, 1})});
    const Instances deer = engine->add_instances(engine->load_model("builtin:creature.glb"), 2);
    deer.transforms().write(std::vector{make_transform({-3, -3, 0}, rotation_about({0, 1, 0}, 1), {3, 3, 3}),
                                        make_transform({3, -3, 0}, {0, 0, 0, 1}, {-3, 3, 3})});
    deer.playback().write(std::vector<Playback>{{2, 0.1F, 0}, {1, 0.4F, 0}});
    const auto differing = [](const Image& a, const Image& b) {
        return std::inner_product(a.pixels.begin(), a.pixels.end(), b.pixels.begin(), 0, std::plus(),
                                  [](uchar4 p, uchar4 q) { return std::abs(p.x - q.x) > 8; });
    };
    const Image by_kernel = draw();
    engine->tunables().set("picture.skin_in_shader", 1);
    EXPECT_LT(differing(draw(), by_kernel), 40);
    engine->finish();
    EXPECT_EQ(engine->counts().skinned_vertices, 0U);
    deer.play(-1);
    EXPECT_GT(differing(draw(), by_kernel), 200);
}

}  // namespace
}  // namespace heddle

// Whatever is added can be removed, and gives back its memory.
#include <heddle/random.h>

#include <algorithm>
#include <set>
#include <utility>

#include "support/pictures.h"

namespace heddle {
namespace {

using support::count_differences, support::counts_now, support::square;

class Removal : public support::PictureTest {
protected:
    /// The bytes that the engine holds, after what was let go has been freed. `name` picks one kind.
    std::size_t held_bytes(std::string_view name = {}) {
        engine->step();
        engine->step();
        engine->finish();
        std::size_t sum = 0;
        for (const MemoryUse& use : engine->inspector().memory())
            sum += name.empty() || use.name == name ? use.size_bytes : 0;
        return sum;
    }

    static Material textured(unsigned shade, int side = 8) {
        const uchar4 color{static_cast<unsigned char>(shade), static_cast<unsigned char>(shade >> 8U), 200, 255};
        const Texture texture{
            std::make_shared<Image>(Image{{side, side}, std::vector(std::size_t(side) * side, color)})};
        return {.emissive = {1, 1, 1}, .emissive_texture = texture};
    }

    support::Scratch scratch;
};
IN_ALL_MODES(Removal);

TEST_P(Removal, AThousandLevelsHoldMemoryFlat) {
    engine->tunables().set("picture.anti_aliasing", 0);
    const Model creature = engine->load_model("builtin:creature.glb");
    const auto play_level = [&](unsigned level) {
        const Model wall = engine->make_model({{make_cylinder(0.2F, 1, 3 + level % 7), textured(level)}});
        const Instances walls = engine->add_instances(wall, 1 + level % 300), hero = engine->add_instances(creature);
        walls.set_transform(make_transform({0, 0, 50}));
        const WrittenTexture map = engine->add_texture(16, 16);
        walls.part(0, 1).set_material(0, {.base_color_texture = map.texture()});
        walls.part(0, 1).set_node_pose(0, make_transform({0, 1e-4F * level, 0}));
        hero.set_node_pose("head", make_transform({0, 0.1F, 0}));
        const SceneLight light = engine->add_light({.intensity = {1, 1, 1}});
        const Particles sparks = engine->add_particles({.emitters = {{.count = 50}}});
        engine->attach(light, hero, "head");
        engine->attach(sparks, 0, hero);
        engine->hud().text(std::to_string(level), {});
        engine->step();
        EXPECT_TRUE(engine->cast_ray({{0, 0, 60}, {0, 0, -1}}));
        engine->remove(hero);
        engine->remove(light);
        engine->remove(sparks);
        engine->remove(map);
        engine->remove(wall);
    };
    for (unsigned level = 0; level < 300; ++level) play_level(level);
    const std::size_t early = held_bytes(), allocations = engine->inspector().memory().size();
    for (unsigned level = 300; level < 1200; ++level) play_level(level);
    EXPECT_LE(held_bytes(), early + 4096);
    EXPECT_EQ(engine->inspector().memory().size(), allocations);
    EXPECT_EQ(counts_now(*engine).objects + engine->counts().particles, 0U);
}

TEST_P(Removal, LargeThingsGiveTheirMemoryBack) {
    const Model small = engine->make_model({square(textured(1))});
    engine->add_instances(small);
    const std::size_t before = held_bytes();
    const Model large = engine->make_model({{make_sphere(1, 300), textured(2, 1024)}});
    engine->add_instances(large, 200'000).set_visible(false);
    const Model creature = engine->load_model("builtin:creature.glb");
    engine->add_instances(creature, 500).set_visible(false);
    const Particles sparks = engine->add_particles({.emitters = {{.count = 500'000, .rate = 0}}});
    engine->set_raster(Raster::gl);
    engine->set_culling(Culling::frustum);
    EXPECT_GT(held_bytes(), before + (100U << 20U));
    engine->remove(large);
    engine->remove(creature);
    engine->remove(sparks);
    EXPECT_LT(held_bytes(), before + (1U << 20U));

    EXPECT_REFUSED(engine->add_instances(large), "Load it again");
    EXPECT_REFUSED(engine->remove(large), "Load it again");
    EXPECT_REFUSED(engine->remove(sparks), "add_particles");
    EXPECT_REFUSED(sparks.burst(0, 1), "removed");
}

TEST_P(Removal, EqualModelsAndImagesAreHeldOnceAndChangedApart) {
    std::vector<Model> models{engine->make_model({{make_sphere(1, 100), textured(0, 256)}})};
    const std::size_t vertices = held_bytes("vertices"), textures = held_bytes("material textures");
    for (int i = 0; i < 20; ++i) models.push_back(engine->make_model({{make_sphere(1, 100), textured(0, 256)}}));
    EXPECT_EQ(held_bytes("vertices"), vertices);
    EXPECT_EQ(held_bytes("material textures"), textures);
    EXPECT_EQ(engine->material(models[0], 0).emissive_texture.image,
              engine->material(models[20], 0).emissive_texture.image);

    engine->add_instances(models[7]);
    engine->set_material(models[6], 0, glowing({1, 0, 0}));
    for (const Model& model : std::span(models).first(7)) engine->remove(model);
    EXPECT_GT(color_at(draw(), 0, 0).z, 100);
}

TEST_P(Removal, AGroupGoesWithItsLastPartUnlessOneHasComeBack) {
    const Instances three = engine->add_instances(engine->make_model({square()}), 3);
    engine->remove(three.part(0, 1));
    three.part(0, 1).set_transform(identity_transform());
    engine->remove(three.part(1, 2));
    engine->remove(three.part(1, 1));
    draw();
    EXPECT_EQ(counts_now(*engine).objects_drawn, 1U);
    engine->remove(three.part(0, 1));
    EXPECT_EQ(counts_now(*engine).objects, 0U);
    EXPECT_REFUSED(three.set_visible(true), "removed");
}

TEST_P(Removal, WhatARemovedObjectCarriedStaysWhereItWas) {
    const Model model = engine->make_model({square()});
    const Instances carriers = engine->add_instances(model, 3), carried = engine->add_instances(model, 3);
    engine->attach(carried, carriers, "");
    carriers.set_position({1, 0, 0});
    engine->step();
    engine->remove(carriers.part(1, 1));
    EXPECT_FALSE(carriers.part(1, 1).is_visible());
    carriers.set_position({2, 0, 0});
    engine->step();
    for (std::size_t i = 0; i < 3; ++i) EXPECT_EQ(carried.part(i, 1).position().x, i == 1 ? 1 : 2);
    engine->remove(carriers);
    engine->step();
    EXPECT_EQ(carried.part(0, 1).position().x, 2);
    carried.set_position({});
}

TEST_P(Removal, CharactersAddedOneByOneShareTheirLaunches) {
    const Model creature = engine->load_model("builtin:creature.glb");
    std::set<const void*> blocks;
    for (int i = 0; i < 300; ++i) blocks.insert(engine->add_instances(creature).playback().bytes().state.get());
    EXPECT_LE(blocks.size(), 10U);
}

TEST_P(Removal, EffectsSceneFilesAndLayersGoOneAtATime) {
    const Effect red =
        engine->add_effect(scratch.write("r.glsl", "vec3 effect(vec2 p) { return color_at(p) + vec3(1, 0, 0); }"));
    engine->add_effect(scratch.write("g.glsl", "vec3 effect(vec2 p) { return color_at(p) + vec3(0, 1, 0); }"));
    const float with_red = color_at(draw(), 0, 0).x;
    engine->remove(red);
    const float3 left = color_at(draw(), 0, 0);
    EXPECT_TRUE(left.x < with_red - 50 && left.y > 100);
    EXPECT_REFUSED(engine->remove(red), "add_effect");

    const std::size_t buffers = engine->inspector().buffers().size();
    const SceneFile ocean = engine->add_scene_file("builtin:ocean.cu", {.count = 1024});
    draw();
    EXPECT_GT(counts_now(*engine).triangles_drawn, 0U);
    engine->remove(ocean);
    draw();
    EXPECT_EQ(counts_now(*engine).triangles_drawn, 0U);
    EXPECT_EQ(engine->inspector().buffers().size(), buffers);
    EXPECT_REFUSED(engine->remove(ocean), "add_scene_file");

    struct Once : Layer, std::enable_shared_from_this<Once> {
        void update(Engine& own, Input& /*input*/, Canvas& /*canvas*/) override {
            ++updates;
            own.remove(shared_from_this());
        }
        int updates = 0;
    };
    const auto first = std::make_shared<Once>(), second = std::make_shared<Once>();
    engine->add_layer(first);
    engine->add_layer(second);
    for (int frame = 0; frame < 2; ++frame) {
        draw();
        EXPECT_EQ(first->updates + second->updates, 2);
    }
    EXPECT_REFUSED(engine->remove(first), "add_layer");
}

// Each of 48 cells of the picture has at most one object, so what it must look like is known after any history.
TEST_P(Removal, RandomChangesLeaveThePictureOfASceneBuiltAfresh) {
    struct Cell {
        int model = -1, shade = -1;
        bool is_posed = false, is_shown = true, has_sign = true;
        unsigned char alpha = 255;
    };
    const auto make_models = [](Engine& own) {
        const Part sign{make_box({0.3F, 0.3F, 0.3F}), textured(255), make_transform({0, 0.6F, 0}), "head"};
        return std::vector{own.make_model({{make_sphere(0.4F), textured(9)}, sign}),
                           own.load_model("builtin:creature.glb")};
    };
    const auto dress = [](const Instances& object, const Cell& cell, std::size_t i) {
        const std::size_t row = i / 8;
        object.set_transform(
            make_transform({i % 8 * 1.8F - 6.3F, row * 1.8F - 5, 0}, {0, 0, 0, 1}, {0.7F, 0.7F, 0.7F}));
        cell.shade < 0 ? object.reset_material(0) : object.set_material(0, textured(cell.shade << 14));
        object.set_node_pose("head", make_transform({cell.is_posed ? 0.5F : 0, 0, 0}));
        object.set_node_visible("head", cell.has_sign);
        object.set_visible(cell.is_shown);
        object.set_tint({255, 255, 255, cell.alpha});
    };
    const std::unique_ptr<Engine> fresh = make_engine();
    fresh->camera() = engine->camera();
    engine->lighting() = {};
    fresh->tunables().set("picture.bloom", 0);
    for (Engine* each : {engine.get(), fresh.get()}) each->set_paused(true);

    const std::vector<Model> models = make_models(*engine);
    std::array<Cell, 48> cells;
    std::array<std::optional<Instances>, 16> triples;
    Random random(5);
    for (int turn = 1; turn <= 600; ++turn) {
        const std::size_t i = random.bits() % cells.size(), first = i / 3 * 3;
        std::optional<Instances>& triple = triples[i / 3];
        if (!triple) {
            const int model = static_cast<int>(random.bits() % 2);
            triple = engine->add_instances(models[model], 3);
            for (std::size_t k = 0; k < 3; ++k) dress(triple->part(k, 1), cells[first + k] = {model}, first + k);
        } else if (random.uniform() < (turn / 150 % 2 == 0 ? 0.1F : 0.6F)) {
            engine->remove(*std::exchange(triple, std::nullopt));
            std::fill_n(cells.begin() + first, 3, Cell{});
        } else {
            const unsigned bits = random.bits();
            cells[i] = {cells[i].model,    static_cast<int>(bits % 4) - 1,
                        (bits & 4) != 0,   (bits & 56) != 0,
                        (bits & 192) != 0, static_cast<unsigned char>((bits & 768) != 0 ? 255 : 100)};
            dress(triple->part(i % 3, 1), cells[i], i);
        }
        if (turn % 4 == 0) engine->step();
        if (turn % 100 != 0) continue;

        fresh->clear_scene();
        const std::vector<Model> own = make_models(*fresh);
        for (std::size_t k = 0; k < cells.size(); ++k) {
            if (cells[k].model >= 0) dress(fresh->add_instances(own[cells[k].model]), cells[k], k);
        }
        for (Engine* each : {engine.get(), fresh.get()}) {
            each->set_raster(turn % 200 == 0 ? Raster::gl : Raster::compute);
            each->set_culling(turn % 300 == 0 ? Culling::occlusion : Culling::frustum);
        }
        fresh->step();
        EXPECT_LE(count_differences(fresh->screenshot(), draw(), 4), 3) << turn;
        EXPECT_GT(counts_now(*engine).objects_drawn, 9U);
        EXPECT_EQ(engine->counts().triangles, counts_now(*fresh).triangles);
    }
}

}  // namespace
}  // namespace heddle

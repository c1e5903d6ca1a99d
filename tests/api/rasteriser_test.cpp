#include <heddle/random.h>

#include <cmath>

#include "shapes.h"
#include "support/pictures.h"

namespace heddle {
namespace {

using samples::shapes::sheet, support::count_differences, support::counts_now;

class Rasteriser : public support::PictureTest {
protected:
    void SetUp() override {
        PictureTest::SetUp();
        if (!engine) return;
        engine->set_lod(false);
        engine->tunables().set("picture.anti_aliasing", 0);
    }

    void open_with_cluster_room(std::size_t room) {
        EngineOptions options = support::options_for(GetParam(), Display::headless);
        options.first_cluster_room = room;
        engine = std::make_unique<Engine>(options);
        engine->set_lod(false);
    }

    Image draw_by(Raster raster) {
        engine->set_raster(raster);
        return draw();
    }

    /// A sheet over the whole view whose corners are all at pixels' centres, as are points along its edges.
    void add_lattice() {
        Mesh mesh = sheet(34, 26, [](float u, float v) { return float3{u, v, 0}; });
        Random random(1);
        for (float3& p : mesh.positions) {
            const float x = std::round(p.x * 34) * 5 + static_cast<float>(random.bits() % 2 * 2),
                        y = std::round(p.y * 26) * 5 + static_cast<float>(random.bits() % 2 * 2);
            p = float3{x - 85.5F, y - 65.5F, 0} / 10.0F;
        }
        add({mesh, {.unlit = true}});
    }

    void add_hills() {
        engine->lighting() = {.shadow_distance = 12};
        engine->camera() = {.eye = {0.3F, 1.2F, 3}, .target = {0, 0.3F, 0}, .near_distance = 1.3F};
        auto checks = std::make_shared<Image>(Image{{64, 64}, {}});
        for (int i = 0; i < 64 * 64; ++i)
            checks->pixels.push_back((i / 8 + i / 512) % 2 == 0 ? uchar4{255, 200, 60, 255} : uchar4{60, 90, 255, 255});
        add({sheet(90, 90,
                   [](float u, float v) {
                       return float3{16 * u - 8, 0.3F * std::sin(20 * u) * std::sin(17 * v), 6 - 16 * v};
                   }),
             {.base_color_texture = {.image = checks, .scale = {5, 5}}}});
        const Instances deer = engine->add_instances(engine->load_model("builtin:creature.glb"), 2);
        deer.transforms().write(
            std::vector{make_transform({-1, 0, 0}), make_transform({1, 0, 0}, {0, 0, 0, 1}, {-1, 0.7F, 1})});
        deer.set_paused(true);
    }
};
IN_ALL_MODES(Rasteriser);

TEST_P(Rasteriser, LeavesNoCrackBetweenSmallAndLargeTriangles) {
    add_lattice();
    draw_by(Raster::compute);
    // All large, a mixture, and all small.
    std::vector<std::uint64_t> large;
    for (const int largest : {0, 36, 4096}) {
        engine->tunables().set("raster.largest_box", largest);
        const Image picture = draw();
        EXPECT_EQ(std::count_if(picture.pixels.begin(), picture.pixels.end(), [](uchar4 p) { return p.x < 128; }), 0)
            << largest;
        large.push_back(counts_now(*engine).large_triangles);
    }
    EXPECT_GT(large[0], large[1] + 300);
    EXPECT_GT(large[1], large[2] + 300);
}

TEST_P(Rasteriser, GivesAPixelOnAnEdgeToTheTriangleThatGlDoes) {
    Mesh mesh;
    Random random(2);
    for (int i = 0; i < 3 * 150; ++i) {
        const int cell = i / 3, column = cell % 15, row = cell / 15;
        const auto offset = [&] { return static_cast<float>(random.bits() % 4 * 2) + 0.5F; };
        mesh.positions.push_back(float3{10.F * column - 75 + offset(), 10.F * row - 50 + offset(), 0} / 10.0F);
    }
    add({mesh, {.double_sided = true, .unlit = true}});
    const Image by_gl = draw_by(Raster::gl);
    EXPECT_EQ(count_differences(by_gl, draw_by(Raster::compute), 8), 0);
    EXPECT_GT(counts_now(*engine).clusters_rasterised, 0U);
    EXPECT_EQ(counts_now(*engine).large_triangles, 0U);
    engine->tunables().set("raster.largest_box", 0);
    EXPECT_EQ(count_differences(by_gl, draw(), 8), 0);
    EXPECT_GT(counts_now(*engine).large_triangles, 50U);
}

// From inside a closed surface, many triangles pass the eye, and every pixel is covered.
TEST_P(Rasteriser, LeavesNoCrackBetweenTrianglesThatPassTheEye) {
    for (const auto& [cells, radius] : {std::pair{3U, 5.F}, {8U, 4e4F}, {60U, 30.F}}) {
        engine->clear_scene();
        const auto on_sphere = [&, radius = radius](float u, float v) {
            const float around = 2 * pi * (u < 1 ? u : 0), across = v > 0 && v < 1 ? std::sin(pi * v) : 0;
            return float3{across * std::cos(around), std::cos(pi * v), across * std::sin(around)} * radius;
        };
        add({sheet(cells, cells, on_sphere), {.base_color = {0, 1, 0, 1}, .double_sided = true, .unlit = true}});
        Random random(cells);
        for (int view = 0; view < 12; ++view) {
            const float3 eye = random.direction() * (radius * (cells > 3 ? 0.85F : 0.3F));
            engine->camera() = {.eye = eye, .target = eye + random.direction() * radius, .fov_radians = 2.4F};
            const Image picture = draw_by(Raster::compute);
            EXPECT_EQ(std::ranges::count_if(picture.pixels, [](uchar4 p) { return p.y < 200 || p.z > 50; }), 0)
                << cells << " cells, view " << view;
            EXPECT_GT(counts_now(*engine).large_triangles, 0U);
        }
    }
}

TEST_P(Rasteriser, LargeTrianglesAgreeWithGlOnDepthClippingAndShadows) {
    Mesh mesh;
    Random random(3);
    for (int i = 0; i < 3 * 40; ++i) mesh.positions.push_back(random.direction() * random.uniform(1, 9));
    add({mesh, {.double_sided = true}});
    engine->lighting() = {.lights = {{.position = {1, 5, 2}, .intensity = {20, 9, 9}, .range = 6}},
                          .shadow_distance = 12};
    for (const float height : {0.F, 14.F}) {
        engine->camera() = {.eye = {1, 2, 6}, .target = {}, .near_distance = 2};
        engine->camera().orthographic_height = height;
        const Image by_gl = draw_by(Raster::gl);
        draw_by(Raster::compute);
        for (const char* variant : {"rasterise_large", "rasterise_large_by_block"}) {
            engine->profiler().choose("rasterise_large", {variant});
            EXPECT_LT(count_differences(by_gl, draw(), 8), 160 * 120 / 200) << variant << ' ' << height;
        }
        EXPECT_GT(counts_now(*engine).large_triangles, 40U);
    }
}

TEST_P(Rasteriser, ItsOwnDepthHidesObjectsAndSplattedGlowEvenIfAListOverflows) {
    for (const std::size_t room : {1U << 20U, 1U}) {
        open_with_cluster_room(room);
        engine->set_culling(Culling::occlusion);
        engine->camera() = {.eye = {0, 0, 9}, .target = {}};
        add({sheet(30, 30, [](float u, float v) { return float3{-6 * (1 - u), 6 * v - 3, 0}; }), glowing({0, 1, 0})});
        add(support::square(glowing({0, 0, 1})), {make_transform({-2.5F, 0, -3}, {0, 0, 0, 1}, {0.2F, 0.2F, 0.2F})});
        const Points points = engine->add_points({.count = 2, .look = {.colors = {{9, 0, 0}}, .sizes = {0.6F}}});
        points.positions().write(std::vector<float4>{{-2, -1, -0.5F, 1}, {2, -1, -0.5F, 1}});
        for (int frame = 0; frame < 4; ++frame) {
            const Image picture = draw_by(Raster::compute);
            std::array<int, 2> red{};
            for (int i = 0; i < 160 * 120; ++i) {
                const uchar4 pixel = picture.at(i % 160, i / 160);
                red[i % 160 < 80 ? 0 : 1] += pixel.x > 200 && pixel.x > pixel.z + 30 ? 1 : 0;
            }
            EXPECT_EQ(red[0], 0) << room << ' ' << frame;
            EXPECT_GT(red[1], 10) << room << ' ' << frame;
        }
        const Counts counts = counts_now(*engine);
        EXPECT_EQ(counts.points_splatted, 2U);
        EXPECT_EQ(counts.objects_drawn, 1U);
        // GL copies depth for kernels only in the frames that overflow.
        const auto has_run = [&](std::string_view name) {
            return std::ranges::any_of(engine->timings(), [&](const Timing& t) { return t.name() == name; });
        };
        EXPECT_FALSE(has_run("depth tiles"));
        EXPECT_EQ(has_run("depth for kernels"), room == 1);
    }
}

TEST_P(Rasteriser, AgreesWithGlOnTexturesShadowsSkinAndClipping) {
    add_hills();
    const Image by_gl = draw_by(Raster::gl);
    EXPECT_EQ(counts_now(*engine).clusters_rasterised, 0U);
    EXPECT_LT(count_differences(by_gl, draw_by(Raster::compute), 8), 160 * 120 / 100);
    for (const char* variant : {"rasterise", "rasterise_from_array", "rasterise_by_warp"}) {
        engine->profiler().choose("rasterise", {variant});
        EXPECT_LT(count_differences(by_gl, draw(), 8), 160 * 120 / 100) << variant;
    }
    engine->tunables().set_text("picture.show", "rasteriser");
    const Image who = draw();
    EXPECT_GT(std::count_if(who.pixels.begin(), who.pixels.end(), [](uchar4 p) { return p.x > p.z + 40; }), 2000);
}

// There are more of them than warps are launched, so a warp takes several, of different sizes.
TEST_P(Rasteriser, ManySmallClustersAreDrawnAsThePlainKernelDrawsThem) {
    engine->set_lod(false);
    engine->tunables().set("picture.shadows", 0);
    Random random(5);
    for (const auto& [cells, count] : {std::pair{1U, 30'000U}, {3U, 3'000U}, {8U, 3'000U}}) {
        std::vector<Transform> transforms(count);
        for (Transform& each : transforms) each = make_transform(random.direction() * 4.0F);
        add({sheet(cells, cells,
                   [](float u, float v) {
                       return float3{u, v, 0} / 16.0F;
                   }),
             glowing({1, static_cast<float>(cells) / 8, 0})},
            transforms);
    }
    draw_by(Raster::compute);
    engine->profiler().choose("rasterise", {"rasterise"});
    const Image plain = draw();
    EXPECT_GT(counts_now(*engine).clusters_rasterised, 35'000U);
    engine->profiler().choose("rasterise", {"rasterise_by_warp"});
    EXPECT_EQ(count_differences(plain, draw(), 8), 0);
}

TEST_P(Rasteriser, ItsDepthHidesParticlesAndGlass) {
    add({sheet(30, 30, [](float u, float v) { return float3{-6 * (1 - u), 6 * v - 3, 0}; }), glowing({0, 1, 0})});
    add(support::square({.base_color = {1, 0, 0, 0.9F}, .alpha = Alpha::blend, .unlit = true}),
        {make_transform({0, 2, -0.1F})});
    const Points points = engine->add_points({.count = 2, .look = {.colors = {{9, 0, 0}}, .sizes = {0.6F}}});
    points.positions().write(std::vector<float4>{{-2, -2, -0.1F, 1}, {2, -2, -0.1F, 1}});
    const Image picture = draw_by(Raster::compute);
    EXPECT_GT(counts_now(*engine).clusters_rasterised, 0U);
    for (const float2 place : {float2{0.5F, 2}, {2, -2}})
        EXPECT_GT(color_at(picture, place.x, place.y).x, color_at(picture, -place.x, place.y).x + 60);
}

TEST_P(Rasteriser, AFullListIsReportedAndGrownAndNoFrameIsWrong) {
    std::string said;
    EngineOptions options = support::options_for(GetParam(), Display::headless);
    options.first_cluster_room = 5;
    options.log = [&](LogLevel, std::string_view message) { said += message; };
    engine = std::make_unique<Engine>(options);
    engine->set_lod(false);
    engine->set_culling(Culling::occlusion);
    add_hills();
    const Image by_gl = draw_by(Raster::gl);
    for (int frame = 0; frame < 4; ++frame) {
        EXPECT_LT(count_differences(by_gl, draw_by(Raster::compute), 8), 160 * 120 / 50) << frame;
        engine->finish();
    }
    EXPECT_NE(said.find("clusters to draw was full"), std::string::npos) << said;
    EXPECT_GT(engine->counts().lists_grown, 0U);
    EXPECT_GT(engine->counts().clusters_rasterised, 100U);
    engine.reset();
}

// While kernels draw everything, GL's depth buffer and shadow maps are not even cleared.
TEST_P(Rasteriser, NothingThatGlDrewEarlierShowsAgain) {
    for (const std::size_t room : {1U << 20U, 5U}) {
        open_with_cluster_room(room);
        add_hills();
        const Image without = draw_by(Raster::gl);
        const Instances wall = add(support::square({.double_sided = true}), {make_transform({0, 1, 1})});
        EXPECT_GT(count_differences(without, draw(), 8), 160 * 120 / 4);
        engine->remove(wall);
        EXPECT_LT(count_differences(without, draw_by(Raster::compute), 8), 160 * 120 / 50) << room;
    }
}

TEST_P(Rasteriser, AutoMeasuresBothPathsWithoutChangingThePicture) {
    add({sheet(300, 300, [](float u, float v) { return float3{6 * u - 3, 6 * v - 3, u * v}; }), glowing({0, 1, 0})});
    const Image by_gl = draw_by(Raster::gl);
    for (int frame = 0; frame < 8; ++frame) {
        EXPECT_LT(count_differences(by_gl, draw_by(Raster::automatic), 8), 20) << frame;
        EXPECT_EQ(counts_now(*engine).triangles_drawn, 180'000U);
    }
    EXPECT_GT(engine->counts().triangles_by_gl_ms + engine->counts().triangles_by_kernels_ms, 0);
}

TEST_P(Rasteriser, ATrialLeavesTheFramesCounts) {
    // With so many triangles, though most are out of view, kernels draw from the start.
    std::vector transforms(24, make_transform({99, 0, 0}));
    transforms[0] = identity_transform();
    add({sheet(300, 300,
               [](float u, float v) {
                   return float3{6 * u - 3, 6 * v - 3, u * v};
               }),
         glowing({0, 1, 0})},
        transforms);
    engine->set_raster(Raster::automatic);
    for (int frame = 0; frame < 4; ++frame) {
        engine->step();
        engine->finish();
    }
    EXPECT_GT(engine->counts().triangles_by_gl_ms + engine->counts().triangles_by_kernels_ms, 0);
    EXPECT_GT(engine->counts().clusters_rasterised, 1000U);
}

TEST_P(Rasteriser, TheListOfLargeTrianglesGrowsWhenItIsFull) {
    EngineOptions options = support::options_for(GetParam(), Display::headless);
    options.size = {600, 600};
    engine = std::make_unique<Engine>(options);
    engine->set_lod(false);
    engine->camera() = {.eye = {0, 0, 9}, .target = {}};
    add({sheet(300, 300, [](float u, float v) { return float3{6 * u - 3, 6 * v - 3, u * v}; }), glowing({0, 1, 0})});
    const Image by_gl = draw_by(Raster::gl);
    draw_by(Raster::compute);  // This loads the kernel, with its tunable.
    engine->tunables().set("raster.largest_box", 0);
    for (int frame = 0; frame < 3; ++frame) {
        EXPECT_LT(count_differences(by_gl, draw_by(Raster::compute), 8), 600 * 600 / 100) << frame;
        engine->finish();
    }
    EXPECT_EQ(engine->counts().lists_grown, 1U);
    EXPECT_GT(engine->counts().large_triangles, 1U << 16U);
}

}  // namespace
}  // namespace heddle

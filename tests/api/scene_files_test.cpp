#include <algorithm>

#include "support/engines.h"
#include "support/private_home.h"

namespace heddle {
namespace {

/// Seen so that a metre at the origin is about 22 pixels.
class SceneFiles : public support::DrawingTest {
protected:
    std::filesystem::path write(const std::string& text) {
        return scratch.write("scene.cu",
                             "#include <heddle/scene.cuh>\nSKY(night); CAMERA({0, 0, 6}, {0, 0, 0});\n" + text);
    }

    Image after_saving(const std::string& text) {
        write(text);
        engine->live().settle();
        engine->step();
        return engine->screenshot();
    }

    static float3 color(const Image& image, int x, int y) { return to_float3(image.at(x, y)); }

    support::PrivateHome home;
    support::Scratch scratch;
};
IN_ALL_MODES(SceneFiles);

TEST_P(SceneFiles, WhatIsDrawnFollowsASwap) {
    engine->add_scene_file(write(R"(BUFFER(float4, shown, 1); BUFFER(float4, hidden, 1); DRAW_POINTS(shown, .size = 1);
        AT_START { const float4 far = {2, 0, 0, 1}; cudaMemcpy(hidden, &far, 16, cudaMemcpyHostToDevice); }
        EVERY_FRAME { swap(shown, hidden); })"));
    for (const int x : {124, 80, 124}) {
        engine->step();
        EXPECT_GT(engine->screenshot().at(x, 60).x, 100);
        EXPECT_LT(engine->screenshot().at(204 - x, 60).x, 30);
    }
}

TEST_P(SceneFiles, ALoadFollowsItsFileAndAFieldKeepsItsLookAcrossEdits) {
    const auto save = [&](unsigned char red) { save_png({{1, 1}, {{red, 0, 0, 255}}}, scratch.write("dot.png", "")); };
    const std::string scene = "BUFFER(uchar4, dot, 1); LOAD(dot, \"dot.png\"); DRAW_IMAGE(dot, 1, 1);";
    save(10);
    engine->add_scene_file(write(scene));
    EXPECT_EQ(after_saving(scene).at(80, 60).x, 10);
    save(200);
    EXPECT_EQ(after_saving(scene).at(80, 60).x, 200);
    scratch.write("dot.png", "half a file");
    EXPECT_EQ(after_saving(scene).at(80, 60).x, 200);
    engine->fields().at(0).look().map = ColorMap::grey;
    EXPECT_EQ(after_saving(scene + "int edited;").at(80, 60).y, 255);
    after_saving("BUFFER(float, f, 4, 2); DRAW_IMAGE(f, 2, 4);");
    EXPECT_EQ(engine->live().units()[0]->diagnostics.at(0).message, "f is 4x2, and this draws it as 2x4");
}

TEST_P(SceneFiles, KeepBuffersAcrossEditsAndRestartOnlyWhenOneIsNew) {
    const auto scene = [](const char* step, const char* more = "") {
        return std::string(R"(BUFFER(uchar4, pixels, 2); DRAW_IMAGE(pixels, 1, 2);
            __global__ void begin(uchar4* pixels) { pixels[0].y = 200; }
            ON_START(begin, 1); EACH_FRAME(tick, dim3(1), dim3(1));
            __global__ void tick(Span<uchar4> pixels) { pixels[0].x += )") +
               step + "; }\n" + more;
    };
    engine->add_scene_file(write(scene("1")));
    for (int i = 0; i < 5; ++i) engine->step();
    const Image image = after_saving(scene("10"));
    EXPECT_TRUE(support::near(color(image, 80, 10), {15, 200, 0}));
    EXPECT_TRUE(support::near(color(image, 80, 110), {0, 0, 0}));
    EXPECT_EQ(after_saving(scene("typo")).at(80, 10).x, 25);
    EXPECT_EQ(after_saving(scene("3", "EACH_FRAME(missing, 1);")).at(80, 10).x, 35);
    EXPECT_TRUE(support::near(color(after_saving(scene("3", "BUFFER(float, extra, 9);")), 80, 10), {3, 200, 0}));
    engine->clear_scene();
    engine->step();
    EXPECT_LT(engine->screenshot().at(80, 10).y, 50);
}

TEST_P(SceneFiles, FillParametersByName) {
    engine->add_scene_file(write(R"(TUNABLE(float, gain, 0.5f); BUFFER(float, cells, count_or(1) * 3);
        template <int last> __global__ void show(const float* cells, int width, short height, long count, double time, float dt, unsigned frame, float gain, Viewpoint camera, Mouse mouse) {
            if (blockIdx.x * blockDim.x + threadIdx.x == last && threadIdx.y == 2 && blockDim.y == 4 && frame == 2)
                printf("%d %d %ld %.3f %.3f %g %g %d", width, height, count, time, dt, gain, camera.eye.z, mouse.over);
        }
        constexpr int last = 19;
        EACH_FRAME(show<last>, count_or(1), 3, blocks_of(8, 4)))"),
                           {.count = 20});
    for (int i = 0; i < 3; ++i) engine->step();
    engine->finish();
    ASSERT_EQ(engine->live().console().size(), 1U);
    EXPECT_EQ(engine->live().console()[0].text, "20 3 60 0.033 0.017 0.5 6 0");
}

TEST_P(SceneFiles, DrawPointsLinesAndLitMeshesWhateverTheIndices) {
    engine->add_scene_file(write(R"(
        BUFFER(float4, dot, 1); BUFFER(float4, ends, 2); BUFFER(Vertex, corners, 3); BUFFER(unsigned, triangles, 6);
        __global__ void make(Span<float4> dot, Span<float4> ends, Span<Vertex> corners, Span<unsigned> triangles) {
            dot[0] = {-2, 0, 0, 1};
            ends[0] = {2, -2, 0, 0}; ends[1] = {2, 2, 0, 0};
            for (int i = 0; i < 3; ++i) { corners[i] = make_vertex({i - 1.f, i == 1 ? 1.f : -1.f, 0}, {0, 0, 1}); triangles[i] = i; triangles[i + 3] = 2000000000u + i; }
        }
        ON_START(make, dim3(1), dim3(1));
        DRAW_POINTS(dot, .size = 0.5f, .hot = {0, 0.3f, 0}); DRAW_LINES(ends, .cold = {0, 0, 0.5f}); DRAW_MESH(corners, triangles, .color = {1, 0, 0});
        SKY({.towards_sun = {0, 0.5f, 1}, .sun = {1.5f, 1.5f, 1.5f}});)"));
    engine->step();
    const Image image = engine->screenshot();
    EXPECT_GT(image.at(36, 60).y, 200);
    EXPECT_GT(image.at(123, 60).z + image.at(124, 60).z + image.at(125, 60).z, 180);
    EXPECT_TRUE(image.at(80, 60).x > 150 && image.at(80, 60).y < 70);
}

TEST_P(SceneFiles, DrawALargeGridFromTheFirstFrame) {
    engine->add_scene_file(write(R"(BUFFER(Vertex, sheet, 300 * 300);
        __global__ void lay(Span<Vertex> sheet) { for (auto i : items(sheet.size)) sheet[i] = make_vertex({i % 300 / 150.f - 1, i / 300 / 150.f - 1, 0}, {0, 0, 1}); }
        ON_START(lay, 300 * 300); DRAW_GRID(sheet, 300, 300, .color = {0, 1, 0}); SKY({.towards_sun = {0, 0.5f, 1}, .sun = {1.5f, 1.5f, 1.5f}});)"));
    engine->step();
    const Image image = engine->screenshot();
    for (const int y : {42, 60, 78}) EXPECT_GT(image.at(80, y).y, 150) << y;
    EXPECT_LT(image.at(110, 60).y, 50);
}

TEST_P(SceneFiles, ExplainTheirMistakes) {
    const auto add = [&](const std::string& text) { engine->add_scene_file(write(text)); };
    EXPECT_REFUSED(add("__global__ void k() {}"), "it launches nothing");
    EXPECT_REFUSED(add("BUFFER(float4, b, 1LL << 30);\nBUFFER(float, c, -1); EACH_FRAME(k, 1); __global__ void k() {}"),
                   "scene.cu:4: error: c has -1 elements");
    EXPECT_REFUSED(
        add("struct Big { char bytes[1 << 20]; }; BUFFER(Big, b, 1 << 30); EACH_FRAME(k, 1); __global__ void k() {}"),
        "free");
    EXPECT_REFUSED(add("__global__ void k(int N) {} EACH_FRAME(k, 8, 8);"), "a side or the total");
    EXPECT_REFUSED(add("__global__ void k(int n) {} EACH_FRAME(k, dim3(4), 256);"), "blocks_of");
    EXPECT_REFUSED(add("__global__ void k(int* b) { *b = threadIdx.x; } BUFFER(int, b, 1); EACH_FRAME(k, 40, 256);"),
                   "write dim3(40), dim3(256)");
    EXPECT_REFUSED(add("BUFFER(int, b, 1); __global__ void k() { b[0] = 1; }"), "through a parameter");
    EXPECT_REFUSED(add("__global__ void k() {}\nvoid run() { k<<<1, 1>>>(); }"), "has no host code");
    try {
        add("BUFFER(int, b, 4);\nDRAW_GRID(b, 2, 2);\n__global__ void k(Span<float> b) {}\n__global__ void j(float "
            "speed) "
            "{}\nEACH_FRAME(k, 1); EACH_FRAME(j, 1);");
        FAIL();
    } catch (const Error& error) {
        for (const char* text :
             {":4: error: b holds int, and this draws Vertex", ":5: error: the parameter `Span<float> b`",
              ":6: error: the parameter `float speed` of j has nothing"}) {
            EXPECT_NE(error.cause().find(text), std::string::npos) << error.cause();
        }
    }
}

TEST_P(SceneFiles, ShadersReloadAndABrokenOneKeepsTheLast) {
    engine->step();
    Live& live = engine->live();
    const std::vector<const LiveUnit*> units = live.units();
    const LiveUnit& sky = **std::find_if(units.begin(), units.end(), [](const LiveUnit* unit) {
        return unit->files[0].filename() == "deferred_lighting.glsl";
    });
    const std::filesystem::path included = sky.files.at(0).parent_path().parent_path() / "include/atmosphere.glsl";
    const auto show = [&](const std::string& body) {
        live.edit(included, "#include \"frame.glsl\"\nvec3 sky_light(vec3 d) {\n" + body +
                                "\n}\n#define environment_light(d, s) sky_light(d)");
        live.apply(included);
        engine->step();
        return color(engine->screenshot(), 80, 5);
    };
    EXPECT_TRUE(support::near(show("return vec3(0.5, 0.0, 0.0);"), {188, 0, 0}, 12));
    EXPECT_TRUE(support::near(show("return typo;"), {188, 0, 0}, 12));
    ASSERT_EQ(sky.state, LiveUnit::State::failed);
    EXPECT_EQ(std::pair(sky.diagnostics.at(0).file, sky.diagnostics[0].line), std::pair(included, 3));
}

}  // namespace
}  // namespace heddle

#include <heddle/random.h>
#include <heddle/report.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <tuple>

#include "support/engines.h"

namespace heddle {
namespace {

using Rgb = std::tuple<int, int, int>;
constexpr Rgb magenta{255, 0, 255}, white{255, 255, 255};
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

Rgb rgb(uchar4 color) {
    return {color.x, color.y, color.z};
}

/// Seen along -z without perspective, with 50 pixels to a metre, on white.
class Fields : public support::DrawingTest {
protected:
    void SetUp() override {
        support::DrawingTest::SetUp();
        if (!engine) return;
        engine->camera() = {.eye = {0, 0, 5}, .target = {0, 0, 0}, .orthographic_height = 2.4F};
        engine->set_background(uchar4{255, 255, 255, 255});
    }

    template <class T, class Make>
    Buffer<T> grid(GridShape shape, const Make& make) {
        std::vector<T> values;
        for (int z = 0; z < std::max(shape.z, 1); ++z) {
            for (int y = 0; y < std::max(shape.y, 1); ++y) {
                for (int x = 0; x < shape.x; ++x) values.push_back(make(x, y, z));
            }
        }
        const Buffer<T> buffer = engine->make_grid<T>(shape, "cells");
        buffer.write(values);
        return buffer;
    }
    const Image& draw() {
        engine->step();
        return picture = engine->screenshot();
    }
    Rgb at(float x, float y) const {
        return rgb(picture.at(static_cast<int>(80 + 50 * x), static_cast<int>(60 - 50 * y)));
    }
    long count(Rgb color) const { return std::ranges::count(picture.pixels, color, rgb); }
    void add_wall(float x, float z) {
        engine->add_instances(engine->make_model({support::square({.base_color = {0, 0, 0, 1}, .unlit = true})}))
            .transforms()
            .write(std::array{make_transform({x, 0, z})});
    }

    const std::vector<uchar4> viridis = color_table(ColorMap::viridis);
    Image picture;
};
IN_ALL_MODES(Fields);

TEST_P(Fields, AnImageFollowsItsDataInAnyType) {
    EXPECT_EQ(rgb(viridis[0]), Rgb(68, 1, 84));
    EXPECT_EQ(rgb(viridis[255]), Rgb(253, 231, 37));
    const auto check = [&]<class T>(T first, T step) {
        const FieldView view =
            engine->add_field({.data = grid<T>({4, 3}, [&](int x, int, int) { return T(first + x * step); })});
        draw();
        EXPECT_EQ(view.range(), std::pair(static_cast<double>(first), static_cast<double>(T(first + 3 * step))));
        for (int x = 0; x < 4; ++x)
            EXPECT_EQ(rgb(picture.at(20 + 40 * x, 60)), rgb(viridis[std::min(x * 256 / 3, 255)])) << x;
        engine->remove(view);
        EXPECT_THROW(static_cast<void>(view.range()), Error);
    };
    check(0.0F, 0.04F);
    check(1e300, 1e288);
    check(-1.5e308, 0.5e308);
    check(static_cast<signed char>(-100), static_cast<signed char>(60));
    check(static_cast<unsigned short>(5), static_cast<unsigned short>(20000));
    check(1ULL << 63U, 1ULL << 40U);
    const auto is_3d = [](const Timing& t) {
        return t.name() == "light" || t.name() == "tone map" || t.name() == "meshes";
    };
    EXPECT_TRUE(std::ranges::none_of(engine->timings(), is_3d));
}

TEST_P(Fields, ImagesSitSideBySideAndZoom) {
    struct Cell {
        int id;
        float heat;
    };
    const auto cells = grid<Cell>({8, 12}, [](int x, int y, int) {
        return Cell{0, x == 7 && y == 0 ? not_a_number : x == 0 && y == 0 ? INFINITY : static_cast<float>(y)};
    });
    const FieldView heat = engine->add_field({.data = {cells, &Cell::heat}});
    engine->add_field({.data = grid<uchar4>({8, 12}, [](int, int, int) { return uchar4{1, 128, 254, 0}; })});
    draw();
    EXPECT_EQ(heat.range(), std::pair(0.0, 11.0));
    EXPECT_EQ(rgb(picture.at(75, 6)), magenta);
    EXPECT_EQ(rgb(picture.at(5, 6)), rgb(viridis[255]));
    EXPECT_EQ(rgb(picture.at(40, 6)), rgb(viridis[0]));
    EXPECT_EQ(rgb(picture.at(120, 60)), Rgb(1, 128, 254));
    const long before = count(magenta);
    engine->send({.type = InputEvent::Type::mouse_move, .value = {77, 4}});
    engine->send({.type = InputEvent::Type::wheel, .value = {0, 4}});
    draw();
    EXPECT_NEAR(static_cast<double>(count(magenta)) / before, std::pow(1.25, 8), 1.5);
    EXPECT_EQ(rgb(picture.at(120, 60)), Rgb(1, 128, 254));
    heat.look().low = heat.look().high = 3;
    EXPECT_THROW(engine->step(), Error);
}

TEST_P(Fields, ASliceHasItsLegendsColoursWhateverTheLight) {
    const auto cells =
        grid<float>({256, 256, 2}, [](int x, int, int z) { return z == 0 ? not_a_number : static_cast<float>(x); });
    const FieldView slice =
        engine->add_field({.kind = FieldKind::slice, .data = cells, .look = {.size = 2.5F, .axes = false}});
    engine->lighting().fog_per_metre = 0.5F;
    engine->tunables().set("render.exposure", 3);
    engine->tunables().set("picture.anti_aliasing", 0);
    for (const ColorMap map : {ColorMap::viridis, ColorMap::inferno, ColorMap::turbo, ColorMap::grey}) {
        slice.look().map = map;
        engine->step();
        const Image figure = engine->screenshot({.size = {266, 256}});
        engine->camera().orthographic_height = 2.5F;
        const Image exact = engine->screenshot({.size = {256, 256}});
        for (int x = 0; x < 256; ++x) ASSERT_EQ(rgb(exact.at(x, 100 + x % 7)), rgb(color_table(map)[x])) << x;
        EXPECT_EQ(figure.size, (Size{266, 256}));
        EXPECT_EQ(engine->screenshot().size, (Size{160, 120}));
    }
    engine->tunables().set("fields.cells_slice_at", 0);
    draw();
    EXPECT_EQ(at(0, 0), magenta);
}

TEST_P(Fields, AVolumeFollowsBeersLawAndSolidsCutIt) {
    const FieldView volume = engine->add_field({.kind = FieldKind::volume,
                                                .data = grid<float>({17, 17, 17}, [](int, int, int) { return 0.0F; }),
                                                .look = {.map = ColorMap::grey, .opacity = {1}, .axes = false}});
    const auto encoded = [](double light) { return 255 * (1.055 * std::pow(light, 1 / 2.4) - 0.055); };
    for (const float density : {0.05F, 0.3F, 1.0F, 2.0F}) {
        volume.look().density = density;
        draw();
        EXPECT_NEAR(std::get<0>(at(0.3F, 0.2F)), encoded(std::exp(-2 * density)), 2) << density;
        EXPECT_EQ(at(1.2F, 0), white);
    }
    // A white fog, before one black wall that is inside it, and behind another.
    volume.look().high = -1;
    volume.look().low = -2;
    std::ranges::fill(volume.look().opacity, 0.25F);
    add_wall(-1.2F, 0.5F);
    add_wall(1.2F, 1.5F);
    draw();
    EXPECT_NEAR(std::get<0>(at(-0.6F, 0)), encoded(1 - std::exp(-0.25)), 2);
    EXPECT_EQ(at(0.6F, 0), Rgb(0, 0, 0));
    engine->set_background(uchar4{});
    const uchar4 clear = draw().at(80, 60);
    EXPECT_NEAR(clear.w, 255 * (1 - std::exp(-1.0)), 2);
    EXPECT_GE(clear.x, 253);
    EXPECT_EQ(picture.at(80, 2).w, 0);
}

/// Each edge must be used as often one way as the other. Returns the area.
double expect_closed(const std::vector<Vertex>& vertices) {
    using Point = std::tuple<float, float, float>;
    std::map<std::pair<Point, Point>, int> uses;
    double area = 0;
    for (std::size_t i = 0; i < vertices.size(); ++i) {
        const float3 a = vertices[i].position, b = vertices[i / 3 * 3 + (i + 1) % 3].position;
        const Point from{a.x, a.y, a.z}, to{b.x, b.y, b.z};
        if (from != to) uses[std::minmax(from, to)] += from < to ? 1 : -1;
        if (i % 3 == 0) area += length(cross(b - a, vertices[i + 2].position - a)) / 2;
    }
    EXPECT_TRUE(std::ranges::all_of(uses, [](const auto& edge) { return edge.second == 0; }));
    return area;
}

TEST_P(Fields, ASpheresIsosurfaceIsClosedAndHasItsArea) {
    const auto inside = [](int x, int y, int z) { return -length(to_float3(int3{x, y, z}) - 19.5F) / 20; };
    const FieldView sphere = engine->add_field(
        {.kind = FieldKind::isosurface, .data = grid<float>({40, 40, 40}, inside), .look = {.level = -0.8}});
    draw();
    const std::vector<Vertex> vertices = sphere.vertices().read();
    EXPECT_NEAR(expect_closed(vertices) / (4 * pi * 0.64), 1, 0.01);
    for (std::size_t i = 0; i < vertices.size(); i += 3) {
        const float3 a = vertices[i].position,
                     facing = cross(vertices[i + 1].position - a, vertices[i + 2].position - a);
        ASSERT_GT(dot(unpack_frame(vertices[i].frame).normal, normalize(a)), 0.999F);
        ASSERT_GE(dot(facing, a), 0);
    }
    EXPECT_NE(at(0.7F, 0), white);
    EXPECT_EQ(at(0.9F, 0), white);
    sphere.look().level = 5;
    draw();
    EXPECT_EQ(at(0, 0), white);
}

TEST_P(Fields, NoiseMeetsEveryCaseAndIsWholeInItsFirstFrame) {
    Random random(1);
    const auto noise = [&](int x, int y, int z) {
        return x % 33 == 0 || y % 33 == 0 || z % 33 == 0 ? 0.0 : random.uniform();
    };
    const FieldView foam = engine->add_field(
        {.kind = FieldKind::isosurface, .data = grid<double>({34, 34, 34}, noise), .look = {.level = 0.5}});
    engine->step();
    EXPECT_GT(foam.vertices().size(), 3U << 16U);
    expect_closed(foam.vertices().read());
}

TEST_P(Fields, StreamlinesCircleAndArrowsPoint) {
    const auto whirl = grid<float2>({40, 40}, [](int x, int y, int) { return float2{19.5F - y, x - 19.5F} * 1e-25F; });
    const FieldView line = engine->add_field(
        {.kind = FieldKind::streamlines,
         .data = whirl,
         .look = {.count = 1, .seeds_from = {0.8F, 0.5F, 0}, .seeds_to = {0.8F, 0.5F, 0}, .width = 4, .axes = false}});
    draw();
    for (float angle = 0; angle < 6.2F; angle += 0.3F) {
        EXPECT_NE(at(0.6F * std::cos(angle), 0.6F * std::sin(angle)), white) << angle;
        for (const float radius : {0.5F, 0.7F})
            EXPECT_EQ(at(radius * std::cos(angle), radius * std::sin(angle)), white);
    }
    engine->remove(line);
    engine->add_field({.kind = FieldKind::arrows,
                       .data = grid<float3>({1, 1, 1},
                                            [](int, int, int) {
                                                return float3{0, 3, 0};
                                            }),
                       .look = {.width = 6, .axes = false}});
    draw();
    EXPECT_EQ(at(0, -0.8F), rgb(viridis[255]));
    EXPECT_EQ(at(0.13F, 0.47F), rgb(viridis[255]));
    EXPECT_EQ(at(0.13F, -0.47F), white);
}

TEST_P(Fields, PointsLinesAndMeshesTakeValues) {
    const auto ends = grid<std::array<double, 2>>({2}, [](int x, int, int) { return std::array{2.0 * x - 1, 1.0}; });
    const auto values = grid<int>({2}, [](int x, int, int) { return 7 * x; });
    engine->add_field({.kind = FieldKind::lines, .data = ends, .look = {.width = 6, .color = {1, 0, 0}}});
    engine->add_field({.kind = FieldKind::points,
                       .data = grid<float2>({2},
                                            [](int x, int, int) {
                                                return float2{2.4F * x - 1.2F, 0};
                                            }),
                       .look = {.point_size = 0.4F, .legend = false},
                       .values = values});
    const WrittenMesh mesh = engine->add_mesh({.vertex_count = 3, .triangle_count = 1});
    mesh.vertices().write(std::array{make_vertex({-0.8F, -1, 0}, {0, 0, 1}), make_vertex({0.8F, -1, 0}, {0, 0, 1}),
                                     make_vertex({0, 0.6F, 0}, {0, 0, 1})});
    mesh.triangles().write(std::array{uint3{0, 1, 2}});
    const auto heights = grid<float>({3}, [](int x, int, int) { return x == 2 ? 1.0F : 0.0F; });
    const FieldView colors =
        engine->add_field({.kind = FieldKind::mesh, .data = heights, .look = {.legend = false}, .mesh = mesh});
    engine->tunables().set("picture.anti_aliasing", 0);
    draw();
    EXPECT_NEAR(count({255, 0, 0}), 106 * 6, 40);
    EXPECT_EQ(at(-1.2F, 0), rgb(viridis[0]));
    EXPECT_EQ(at(1.2F, 0.12F), rgb(viridis[255]));
    EXPECT_EQ(at(1.37F, 0.17F), white);
    // The value is interpolated, and not the colour.
    EXPECT_NE(std::ranges::find(viridis.begin() + 122, viridis.begin() + 134, at(0, -0.2F), rgb),
              viridis.begin() + 134);
    engine->remove(colors);
    EXPECT_EQ(std::ranges::count(viridis, rgb(draw().at(80, 70)), rgb), 0);
    EXPECT_THROW(engine->add_field({.kind = FieldKind::mesh, .data = values, .mesh = mesh}), Error);
}

TEST_P(Fields, APlotKeepsEveryPeakAndItsHistory) {
    const FieldView curve =
        engine->add_field({.kind = FieldKind::plot,
                           .data = grid<float>({100'000}, [](int x, int, int) { return x == 77'777 ? 9.0F : -1.0F; })});
    const Buffer<double> one = engine->make_buffer<double>(1);
    const FieldView history = engine->add_field({.kind = FieldKind::plot, .data = one});
    for (const double value : {5.0, 2.0, 3.0}) {
        one.write({&value, 1});
        engine->step();
    }
    EXPECT_EQ(curve.range(), std::pair(-1.0, 9.0));
    EXPECT_EQ(history.range(), std::pair(2.0, 5.0));
    picture = engine->screenshot({.size = {640, 360}});
    EXPECT_GT(count({230, 126, 34}), 1000);
    EXPECT_EQ(history.range(), std::pair(2.0, 5.0));
    engine->restart();
    engine->step();
    EXPECT_EQ(history.range(), std::pair(0.0, 3.0));
}

TEST_P(Fields, ALegendShowsTheMapAndAFigureLeavesOutTheOverlay) {
    engine->add_field({.data = grid<float>({8, 8}, [](int, int, int) { return 1.0F; }), .look = {.low = 0, .high = 2}});
    engine->hud().rectangle({0, 0}, {5, 5}, {255, 0, 0, 255});
    engine->step();
    picture = engine->screenshot({.size = {640, 480}});
    EXPECT_EQ(count({255, 0, 0}), 25);
    for (const uchar4 color : viridis) ASSERT_GT(count(rgb(color)), 0);
    picture = engine->screenshot({.overlay = false});
    EXPECT_EQ(count({255, 0, 0}), 0);
    EXPECT_EQ(rgb(engine->screenshot().at(1, 1)), Rgb(255, 0, 0));
}

TEST_P(Fields, ABackgroundLeavesTheLightAlone) {
    engine->add_instances(engine->make_model(
        {{make_sphere(0.7F), {.base_color = {0.9F, 0.4F, 0.2F, 1}, .metallic = 1, .roughness = 0.3F}}}));
    engine->set_background(std::nullopt);
    const Image under_sky = draw();
    for (const uchar4 background : {uchar4{255, 255, 255, 255}, uchar4{12, 200, 99, 255}, uchar4{}}) {
        engine->set_background(background);
        for (const int samples : {2, 1}) {
            engine->tunables().set("picture.supersample", samples);
            draw();
            EXPECT_EQ(std::pair(at(1.3F, 1), picture.at(3, 3).w), std::pair(rgb(background), background.w));
            EXPECT_EQ(picture.at(80, 60).w, 255);
            const auto is_edge = [](uchar4 pixel) { return pixel.w > 30 && pixel.w < 225; };
            EXPECT_EQ(std::ranges::count_if(picture.pixels, is_edge) > 40, background.w == 0);
        }
        for (int x = 55; x < 105; ++x)
            ASSERT_TRUE(support::near(to_float3(picture.at(x, 60)), to_float3(under_sky.at(x, 60)), 2)) << x;
    }
}

TEST_P(Fields, RefuseWhatCannotBeDrawnAndReadTheProgramsMemory) {
    const auto cells = grid<float>({4, 4}, [](int x, int, int) { return static_cast<float>(x); });
    EXPECT_THROW(engine->add_field({}), Error);
    EXPECT_THROW(engine->add_field({.data = cells, .shape = {4, 5}}), Error);
    EXPECT_THROW(engine->add_field({.data = engine->make_buffer<float>(16)}), Error);
    EXPECT_THROW(engine->add_field({.kind = FieldKind::arrows, .data = cells}), Error);
    EXPECT_THROW(engine->add_field({.kind = FieldKind::isosurface, .data = cells}), Error);
    EXPECT_THROW(engine->add_field({.data = reinterpret_cast<const float*>(16), .shape = {4, 4}}),
                 Error);  // NOLINT(performance-no-int-to-ptr)
    const float* own = nullptr;
    engine->compute([&](Frame& frame) { own = frame.const_span(cells).data; });
    const FieldView view = engine->add_field({.data = Numbers(own + 1, 8), .shape = {2, 4}});
    engine->step();
    EXPECT_EQ(view.range(), std::pair(1.0, 3.0));
    engine->step([&](Frame&) { view.set_data(cells); });
    EXPECT_EQ(view.range(), std::pair(0.0, 3.0));
}

TEST_P(Fields, TunedKernelsAgreeWithPlainOnes) {
    SKIP_WITHOUT_SIMULATOR(*engine);
    const auto wave = [](int x, int y, int z) {
        return x == 3 && y == 3 ? not_a_number : std::sin(0.7F * x + 0.3F * y * z);
    };
    const auto cells = grid<float>({13, 7, 19}, wave);
    const auto flow = grid<float3>({5, 6, 7}, [](int x, int y, int z) { return float3{1.0F + y, 0.1F * z, 0.2F * x}; });
    for (const FieldKind kind : {FieldKind::volume, FieldKind::isosurface, FieldKind::plot})
        engine->add_field({.kind = kind, .data = cells});
    for (const FieldKind kind :
         {FieldKind::slice, FieldKind::arrows, FieldKind::streamlines, FieldKind::points, FieldKind::image})
        engine->add_field({.kind = kind, .data = flow, .look = {.axis = 0, .count = 4}});
    engine->profiler().request(Study::check);
    engine->step();
    engine->finish();
    const std::vector<KernelProfile> kernels = engine->profiler().kernels();
    EXPECT_EQ(std::ranges::count(kernels, KernelProfile::CheckOutcome::passed, &KernelProfile::check_outcome), 9)
        << check_text(*engine);
}

}  // namespace
}  // namespace heddle

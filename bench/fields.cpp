// The benchmarks of steps and fields.
#include <fmt/core.h>
#include <heddle/files.h>

#include <cmath>

#include "measure.h"

namespace bench {
namespace {

using namespace heddle;

/// A cube of floats that changes in every frame.
struct Shells {
    Shells(Engine& engine, int own_side)
        : side(own_side),
          field(engine.make_grid<float>({side, side, side}, "shells")),
          kernel(engine.load_kernel("bench.cu", "make_shells")) {}

    void operator()(Frame& frame) const {
        frame.launch(kernel, field.size(), frame.span(field), side, static_cast<float>(side) / 4,
                     static_cast<float>(frame.index() % 16) / 256);
    }

    int side;
    Buffer<float> field;
    Kernel kernel;
};

double copy_bytes_per_second(Engine& engine, std::size_t count) {
    const Buffer<float> from = engine.make_buffer<float>(count), to = engine.make_buffer<float>(count);
    engine.clear_timings();
    time_steps(
        engine, [&](Frame& frame) { frame.copy(from, to); }, 20);
    return per_second(2.0 * sizeof(float) * static_cast<double>(count), kernel_ms(engine, "copy")).value;
}

}  // namespace

Result wind(const Setup& setup) {
    const std::size_t cells = setup.has_gpu() ? 1U << 24U : 1U << 18U;
    constexpr int steps = 10;
    EngineOptions options = setup.options;
    options.display = Display::none;
    options.build_mode = BuildMode::fast;
    Engine engine(options);
    engine.add_scene_file("builtin:wind.cu", {.count = cells});
    engine.tunables().set("wind.steps", steps);
    const Spread frame_ms = time_steps(engine, {}, setup.has_gpu() ? 50 : 10);
    const double drag = engine.inspector().values("drag", 0, 1)[0];
    require(drag > 0.3 && drag < 10, "the cylinder's drag coefficient is far from 1");

    const double millions = 1e-6 * steps * static_cast<double>(cells);
    const GridShape shape = engine.inspector().buffer("velocity").shape;
    Result result{
        per_second(millions, kernel_ms(engine, "stream_and_collide")), "M cell updates/s",
        fmt::format("lattice Boltzmann, D3Q19 in fp32, on {}x{}x{} cells, as a scene file", shape.x, shape.y, shape.z)};
    result.baselines.push_back(
        {"with all else in a frame of 10 steps but GL", per_second(millions, frame_ms).value, result.unit});
    engine.clear_scene();
    result.baselines.push_back({"a copy of as many bytes",
                                1e-6 * copy_bytes_per_second(engine, 19 * cells) / (sizeof(float) * 2 * 19),
                                result.unit});
    return result;
}

Result volume(const Setup& setup) {
    EngineOptions options = setup.options;
    if (!setup.is_full_size()) options.size = {640, 360};
    Engine engine(options);
    const Shells shells(engine, setup.is_full_size() ? 512 : 96);
    // A ray along an axis is half absorbed, so none ends early.
    const FieldView view = engine.add_field({.kind = FieldKind::volume,
                                             .data = shells.field,
                                             .look = {.low = -1,
                                                      .high = 1,
                                                      .density = std::log(2.0F) / 2,
                                                      .opacity = {1, 1, 1, 1, 1, 1, 1, 1},
                                                      .legend = false,
                                                      .axes = false}});
    // The far face fills the view, so every ray crosses the whole cube.
    engine.camera() = {.eye = {0, 0, 10}, .target = {0, 0, 0}, .fov_radians = 0.1F};
    engine.set_background(uchar4{});
    engine.step(shells);
    const Image picture = engine.screenshot();
    require(std::abs(picture.at(0, 0).w - 128) <= 2 &&
                std::abs(picture.at(picture.size.width / 2, picture.size.height / 2).w - 128) <= 2,
            "the volume is not half transparent across the view");
    engine.set_background(std::nullopt);

    Result result{
        time_frames(engine, shells), "ms",
        fmt::format("a frame at {}x{} of a field of {}^3 floats that changes in each, with {} samples on every ray",
                    options.size.width, options.size.height, shells.side, shells.side)};
    add_longest_parts(result, engine, 4);
    engine.remove(view);
    result.baselines.push_back({"the same frame with no volume", time_steps(engine, shells, 20).value, "ms"});
    return result;
}

Result isosurface(const Setup& setup) {
    EngineOptions options = setup.options;
    options.size = {64, 64};
    Engine engine(options);
    const Shells shells(engine, setup.has_gpu() ? 512 : 96);
    const FieldView view = engine.add_field({.kind = FieldKind::isosurface, .data = shells.field});
    engine.step(shells);
    const std::vector<Vertex> vertices = view.vertices().read();
    require(vertices.size() / 3 > (setup.has_gpu() ? 2'000'000U : 20'000U), "the surface has too few triangles");
    // In the first frame the spheres' radii are multiples of a quarter of a metre.
    require(std::ranges::all_of(vertices,
                                [](const Vertex& v) {
                                    return length(v.position) > 0.9F ||
                                           std::abs(std::remainder(length(v.position), 0.25F)) < 0.005F;
                                }),
            "a vertex is off the surface");
    engine.clear_timings();
    time_steps(engine, shells, 30);
    const Spread find = kernel_ms(engine, "find_triangles"), write = kernel_ms(engine, "write_triangles");
    Result result{
        {find.value + write.value, find.low + write.low, find.high + write.high},
        "ms",
        fmt::format("{} triangles with normals, from a field of {}^3 floats", vertices.size() / 3, shells.side)};
    result.baselines.push_back({"of which find_triangles", find.value, "ms"});
    engine.remove(view);
    result.baselines.push_back({"reading the field at the speed of a copy",
                                1000.0 * sizeof(float) * static_cast<double>(shells.field.size()) /
                                    copy_bytes_per_second(engine, shells.field.size()),
                                "ms"});
    return result;
}

Result launches(const Setup& setup) {
    constexpr int count = 1000, frames = 200;
    const ScratchFolder folder;
    save_file(folder.path / "launches.cu", fmt::format(R"(#include <heddle/scene.cuh>
BUFFER(unsigned, counts, 32);
__global__ void count_up(unsigned* counts) {{ ++counts[threadIdx.x]; }}
EVERY_FRAME {{ for (int i = 0; i < {}; ++i) count_up<<<1, 32>>>(counts); }}
)",
                                                       count));
    EngineOptions options = setup.options;
    options.display = Display::none;
    const auto from_steps = [&](BuildMode mode) {
        options.build_mode = mode;
        Engine engine(options);
        engine.add_scene_file(folder.path / "launches.cu");
        engine.live().settle();
        const Spread ms = time_steps(engine, {}, frames);
        require(
            engine.inspector().values("counts", 31, 1)[0] == 1.0 * count * static_cast<double>(engine.frames_drawn()),
            "a launch was lost");
        return ms;
    };
    Result result{from_steps(BuildMode::checked), "ms", "1,000 launches of one warp, from EVERY_FRAME, with guards"};
    result.baselines.push_back({"with --build fast", from_steps(BuildMode::fast).value, "ms"});

    Engine engine(options);
    engine.profiler().set_enabled(false);
    const Buffer<unsigned> counts = engine.make_buffer<unsigned>(32);
    const Kernel kernel = engine.load_kernel("bench.cu", "count_up");
    const auto launch_all = [&](Frame& frame) {
        for (int i = 0; i < count; ++i) frame.launch(kernel, LaunchShape{{1}, {32}}, frame.span(counts));
    };
    result.baselines.push_back(
        {"from C++ through Frame::launch, untimed", time_steps(engine, launch_all, frames).value, "ms"});
    return result;
}

}  // namespace bench

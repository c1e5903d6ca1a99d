// What guards cost a played kernel, and how close the time shown for it is to that of an unguarded build.
#include <fmt/core.h>
#include <heddle/files.h>
#include <heddle/inspector.h>
#include <heddle/overlay.h>

#include <array>
#include <cmath>

#include "measure.h"

namespace bench {
namespace {

using namespace heddle;

/// A scene whose kernel `work` reads the buffer `in` and writes `out`. Each has `total` elements of type T.
struct Workload {
    const char* name;
    const char* declarations;  ///< Of T, n and total.
    const char* body;
    const char* shape;
};

constexpr std::array<Workload, 4> workloads{{
    {"a stream", "using T = float4; constexpr int n = ON_GPU ? 1 << 26 : 1 << 21, total = n;",
     R"(int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) out[i] = out[i] * 0.5f + in[i];)",
     "n"},
    {"a stencil", "using T = float; constexpr int n = ON_GPU ? 16384 : 2048, total = n * n;",
     R"(int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * n + x;
        if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
            out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);)",
     "dim3(n / 32, n / 8), dim3(32, 8)"},
    {"all pairs", "using T = float4; constexpr int n = ON_GPU ? 65536 : 2048, total = n;",
     R"(int i = blockIdx.x * blockDim.x + threadIdx.x;
        float3 own = xyz(in[i]), pull{};
        for (int j = 0; j < n; ++j) {
            float4 other = in[j];
            float3 d = xyz(other) - own;
            float r = rsqrtf(dot(d, d) + 0.01f);
            pull += d * (other.w * r * r * r);
        }
        out[i] = with_w(pull, 1);)",
     "dim3(n / 256), dim3(256)"},
    {"a tiled product", "using T = float; constexpr int n = ON_GPU ? 2048 : 128, total = n * n;",
     R"(__shared__ float a[16][16], b[16][16];
        int tx = threadIdx.x, ty = threadIdx.y, column = blockIdx.x * 16 + tx, row = blockIdx.y * 16 + ty;
        float sum = 0;
        for (int start = 0; start < n; start += 16) {
            a[ty][tx] = in[row * n + start + tx];
            b[ty][tx] = in[(start + ty) * n + column];
            __syncthreads();
            for (int k = 0; k < 16; ++k) sum += a[ty][k] * b[k][tx];
            __syncthreads();
        }
        out[row * n + column] = sum;)",
     "dim3(n / 16, n / 16), dim3(16, 16)"},
}};

std::string scene_of(const Workload& workload, bool uses_spans, bool on_gpu) {
    return fmt::format(R"(#include <heddle/scene.cuh>
#define ON_GPU {}
{}
BUFFER(T, in, total);
BUFFER(T, out, total);
__global__ void fill(T* in) {{
    for (auto i : items(total * (sizeof(T) / 4))) reinterpret_cast<float*>(in)[i] = Random(1, i, 0).uniform();
}}
__global__ void work({}) {{
{}
}}
ON_START(fill, total);
EACH_FRAME(work, {});
)",
                       on_gpu, workload.declarations,
                       uses_spans ? "Span<const T> in, Span<T> out" : "const T* in, T* out", workload.body,
                       workload.shape);
}

struct Played {
    double shown_ms, frame_ms;
    std::vector<double> results;
};

Played play(Engine& engine, const std::filesystem::path& file, int frames) {
    engine.clear_scene();
    engine.add_scene_file(file);
    engine.live().settle();
    engine.restart();
    const Spread frame = time_steps(engine, {}, frames);
    const Timing& timing = timing_of(engine, "work");
    require(!timing.checked() && engine.counts().kernel_problems == 0, "a time includes guards");
    const std::size_t middle = engine.inspector().buffer("out").count / 2;
    return {timing.median_ms(), frame.value, engine.inspector().values("out", middle, 1000)};
}

/// Plays each workload by default and with `--build fast`, and gives the worst `figure` with all the others.
Result compare_builds(const Setup& setup, const char* unit, double (*figure)(const Played&, const Played&)) {
    EngineOptions options = setup.options;
    if (setup.info.software_gl) options.size = {320, 180};
    Engine by_default(options);
    add_overlay(by_default);
    options.build_mode = BuildMode::fast;
    Engine unguarded(options);
    add_overlay(unguarded);

    const ScratchFolder folder;
    Result result{{}, unit, "the worst of four played kernels, each with pointers and with Span, against --build fast"};
    std::vector<double> figures;
    for (const Workload& workload : workloads) {
        for (const bool uses_spans : {false, true}) {
            const std::filesystem::path file = folder.path / fmt::format("scene-{}.cu", figures.size());
            save_file(file, scene_of(workload, uses_spans, setup.has_gpu()));
            const int frames = setup.has_gpu() ? 100 : 10;
            const Played guarded = play(by_default, file, frames), fast = play(unguarded, file, frames);
            for (std::size_t i = 0; i < fast.results.size(); ++i)
                require(std::abs(guarded.results[i] - fast.results[i]) <= 1e-3 * (1 + std::abs(fast.results[i])),
                        "the guards changed a result");
            figures.push_back(figure(guarded, fast));
            result.baselines.push_back(
                {fmt::format("{}, {}: {:.3f} ms", workload.name, uses_spans ? "Span" : "pointers", fast.shown_ms),
                 figures.back(), unit});
        }
    }
    const auto [least, most] = std::ranges::minmax(figures);
    result.spread = {most, least, most};
    return result;
}

}  // namespace

Result live_times(const Setup& setup) {
    return compare_builds(setup, "% off", [](const Played& guarded, const Played& fast) {
        return 100 * std::abs(guarded.shown_ms / fast.shown_ms - 1);
    });
}

Result live_frame(const Setup& setup) {
    return compare_builds(setup, "x",
                          [](const Played& guarded, const Played& fast) { return guarded.frame_ms / fast.frame_ms; });
}

}  // namespace bench

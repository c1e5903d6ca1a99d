#include <heddle/report.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "support/engines.h"
#include "support/private_home.h"

namespace heddle {
namespace {

enum class Runner { cpu, simulator, cuda };

/// The simulator's build has its steps run from PTX, as a GPU's does.
class Steps : public testing::TestWithParam<Runner> {
protected:
    void SetUp() override {
        const Mode mode = GetParam() == Runner::cuda ? Mode::copy : Mode::host;
        SKIP_UNLESS_MACHINE_HAS(mode);
        if (GetParam() == Runner::simulator) setenv("HEDDLE_CPU", "simulator", 1);
        EngineOptions options = support::options_for(mode, Display::none);
        options.deadline_seconds = 2;
        engine = std::make_unique<Engine>(options);
        if (GetParam() != Runner::cpu) {
            SKIP_WITHOUT_SIMULATOR(*engine);
        }
    }
    void TearDown() override {
        engine.reset();
        if (GetParam() == Runner::simulator) unsetenv("HEDDLE_CPU");
    }

    std::filesystem::path write(const std::string& text) {
        return scratch.write("scene.cu", "#include <heddle/scene.cuh>\n" + text);
    }
    void play(const std::string& text, int frames = 1) {
        engine->add_scene_file(write(text));
        step(frames);
    }
    void edit(const std::string& text) {
        write(text);
        engine->live().settle();
    }
    void step(int frames = 1) {
        for (int i = 0; i < frames; ++i) engine->step();
        engine->finish();
    }
    std::vector<double> values(const char* name) { return engine->inspector().values(name, 0, 1U << 30U); }
    std::string console() {
        std::string text;
        for (const ConsoleLine& line : engine->live().console()) text += line.text + '\n';
        return text;
    }
    void expect_checks_pass(std::size_t kernel_count) {
        if (!engine->profiler().simulator_obstacle().empty()) return;
        engine->profiler().request(Study::check);
        step();
        std::size_t passed = 0;
        for (const KernelProfile& kernel : engine->profiler().kernels()) {
            EXPECT_NE(kernel.check_outcome(), KernelProfile::CheckOutcome::failed) << check_text(*engine);
            passed += kernel.check_outcome() == KernelProfile::CheckOutcome::passed ? 1 : 0;
        }
        EXPECT_EQ(passed, kernel_count) << check_text(*engine);
    }

    support::PrivateHome home;
    support::Scratch scratch;
    std::unique_ptr<Engine> engine;
};
INSTANTIATE_TEST_SUITE_P(, Steps, testing::Values(Runner::cpu, Runner::simulator, Runner::cuda),
                         [](const auto& runner) {
                             return runner.param == Runner::cpu    ? "cpu"
                                    : runner.param == Runner::cuda ? "cuda"
                                                                   : "simulator";
                         });

using Values = std::vector<double>;

TEST_P(Steps, LaunchWithAnyArgumentsAndSwap) {
    play(R"(
        TUNABLE(int, rounds, 3, 1, 9);
        constexpr float dt = 100;
        struct Gain { char tag; double by; };
        BUFFER(float, a, 2, 2); BUFFER(float, b, 2, 2); BUFFER(float, c, 2, 2); BUFFER(int, seen, 6);
        namespace k { template <int n> __global__ void add(const float* from, Span<float> to, Gain gain) {
            to[threadIdx.x] = from[threadIdx.x] + n * gain.by; } }
        __global__ void seen(int* to, int value) { *to = value; }
        #define LAUNCH(kernel, ...) kernel<<<1, 1>>>(__VA_ARGS__)
        void twice(const float* from, Span<float> to) { k::add<2><<<1, 4, 0, 0>>>(from, to, {0, 0.5}); }
        AT_START { const float first[] = {1, 2, 3, 4}; cudaMemcpy(a, first, sizeof first, cudaMemcpyHostToDevice); }
        EVERY_FRAME {
            for (int i = 0; i < rounds; ++i) { twice(a, b); swap(a, b); }
            static int calls = 10;
            seen<<<1, 1>>>(seen, frame); seen<<<1, 1>>>(seen + 1, dt); seen<<<1, 1>>>(&seen[2], 600 * time + 0.5);
            seen<<<dim3(1, 1), (8 >> 3)>>>(seen + 3, calls++);
            cudaMemset(seen + 4, 255, 4);
        }
        EVERY_FRAME { copy(b, c); float* held = a; a = c; c = held; swap(a, c); clear(c.part(1, 2)); }
        __global__ void mark(int* to) { *to = 7; }
        EVERY_FRAME { LAUNCH(mark, seen + 5); })",
         3);
    EXPECT_EQ(values("a"), (Values{10, 11, 12, 13}));
    EXPECT_EQ(values("b"), (Values{9, 10, 11, 12}));
    EXPECT_EQ(values("c"), (Values{9, 0, 0, 12}));
    EXPECT_EQ(values("seen"), (Values{2, 100, 20, 12, -1, 7}));
    engine->tunables().set("rounds", 1);
    step();
    EXPECT_EQ(values("a")[0], 11);
    EXPECT_EQ(engine->counts().kernel_problems, 0U) << console();
    expect_checks_pass(3);
}

TEST_P(Steps, ConstantMemoryIsSetAndOutlastsEdits) {
    const auto scene = [](const char* weight, const char* more = "") {
        return std::string(R"(__constant__ float taps[3], late; BUFFER(float, sum, 2);
            __global__ void add(float* sum) { sum[0] += taps[0] + taps[2]; sum[1] = late; }
            __global__ void spoil(float* sum) { sum[0] = 500; }
            EVERY_FRAME { const float four = 4; if (frame == 0) cudaMemcpyToSymbol(late, &four, 4); add<<<1, 1>>>(sum); }
            AT_START { const float weights[3] = {1, 2, )") +
               weight + "}; cudaMemcpyToSymbol(taps, weights, sizeof weights);" + more + "}";
    };
    play(scene("3"), 2);
    EXPECT_EQ(values("sum"), (Values{8, 4}));
    edit(scene("30"));
    step();
    EXPECT_EQ(values("sum"), (Values{39, 4}));
    expect_checks_pass(1);
    edit(scene("30", "spoil<<<1, 1>>>(sum);"));
    step(2);
    EXPECT_EQ(values("sum"), (Values{531, 4}));
    EXPECT_EQ(console(), "");
}

TEST_P(Steps, EachFrameTakesThreeSizesAndConstants) {
    play(R"(
        struct Rule { int add; float times[2]; };
        constexpr Rule rule{5, {1, 2}};
        const float offset = 0.5f;
        constexpr int n = 3, width = 1000;
        __constant__ float forgotten;
        BUFFER(float, cells, 33, 5, 3); BUFFER(int, sizes, 1);
        __global__ void fill(float* cells, int width, int height, int depth, Rule rule, double offset) {
            const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z * blockDim.z + threadIdx.z;
            if (x < width && y < height && z < depth) cells[(z * height + y) * width + x] += z * rule.times[1] + rule.add + offset + forgotten;
        }
        __global__ void note(int* sizes, long long n) { sizes[0] = n; }
        EACH_FRAME(fill, 33, 5, 3); EACH_FRAME(fill, 33, 5, 3, dim3(4, 4, 4)); ON_START(note, dim3(1), dim3(1));)");
    const Values cells = values("cells");
    for (std::size_t i = 0; i < cells.size(); ++i) ASSERT_EQ(cells[i], 11 + 4 * (i / 165)) << i;
    EXPECT_EQ(values("sizes")[0], 3);
    EXPECT_NE(console().find("scene.cu:7: nothing sets the __constant__ variable forgotten"), std::string::npos)
        << console();
}

TEST_P(Steps, SortScanAndReduce) {
    constexpr std::size_t count = 4100;
    play(R"(
        constexpr int n = 4100;
        TUNABLE(int, used, n, 0, n);
        BUFFER(float, reals, n); BUFFER(long long, wide, n); BUFFER(uint3, tags, n); BUFFER(short, small, n);
        BUFFER(int, before, n); BUFFER(float, running, n); BUFFER(double, total, 3); BUFFER(long long, whole, 3);
        __global__ void fill(float* reals, long long* wide, uint3* tags, short* small) {
            for (int i : items(n)) {
                reals[i] = (i * 31 % 997 - 400) * 0.25f; wide[i] = (i * 7919 % 101 - 50) * (1LL << 40); tags[i] = {0, 0, unsigned(i)}; small[i] = i % 7 - 2;
            }
        }
        EVERY_FRAME {
            fill<<<4, 64>>>(reals, wide, tags, small);
            copy(reals, running);
            inclusive_scan(running.part(0, used), running.part(0, used));
            exclusive_scan(small.part(0, used), before.part(0, used));
            reduce_sum(reals.part(0, used), total); reduce_min(reals, total.part(1, 1)); reduce_max(reals, total.part(2, 1));
            reduce_sum(small.part(0, used), whole); reduce_min(wide, whole.part(1, 1)); reduce_max(small, whole.part(2, 1));
            sort(reals.part(0, used));
            sort_by_key(wide.part(0, used), tags.part(0, used));
        })",
         0);
    for (const std::size_t used : {0, 1, 31, 33, 1023, 1025, 2049, 4100}) {
        engine->tunables().set("used", static_cast<double>(used));
        step();
        Values reals(count), small(count), wide(count), order(count), running(count), before(count);
        for (std::size_t i = 0; i < count; ++i) {
            reals[i] = (static_cast<double>(i * 31 % 997) - 400) / 4;
            small[i] = static_cast<double>(i % 7) - 2;
            wide[i] = (static_cast<double>(i * 7919 % 101) - 50) * 0x1p40;
            order[i] = static_cast<double>(i);
        }
        running = reals;
        std::inclusive_scan(reals.begin(), reals.begin() + used, running.begin());
        std::exclusive_scan(small.begin(), small.begin() + used, before.begin(), 0.0);
        EXPECT_EQ(values("running"), running) << used;
        EXPECT_EQ(values("before"), before) << used;
        EXPECT_EQ(values("total"), (Values{std::accumulate(reals.begin(), reals.begin() + used, 0.0), -100, 149}))
            << used;
        EXPECT_EQ(values("whole"), (Values{std::accumulate(small.begin(), small.begin() + used, 0.0), -50 * 0x1p40, 4}))
            << used;
        std::sort(reals.begin(), reals.begin() + used);
        std::stable_sort(order.begin(), order.begin() + used, [&](double a, double b) { return wide[a] < wide[b]; });
        EXPECT_EQ(values("reals"), reals) << used;
        const Values tags = values("tags");
        for (std::size_t i = 0; i < count; ++i) ASSERT_EQ(tags[3 * i + 2], order[i]) << used << ' ' << i;
    }
    // This holds each tuned kernel to its plain one.
    if (GetParam() != Runner::simulator) expect_checks_pass(7);
}

TEST_P(Steps, BuildANeighbourGrid) {
    play(R"(
        BUFFER(float4, points, 100); BUFFER(int, near, 100); BUFFER(float4, sorted, 100);
        NEIGHBOUR_GRID(grid, 100, 1.1f, {0, 0, 0}, {10, 10, 1});
        __global__ void place(float4* points) { points[threadIdx.x] = {float(9 - threadIdx.x % 10), float(threadIdx.x / 10), 0, 0}; }
        __global__ void count(Neighbours grid, const float4* sorted, int* near) {
            for (auto i : items(grid.positions.size))
                grid.each(xyz(sorted[i]), [&](unsigned, float3, float) { ++near[grid.order[i]]; });
        }
        EVERY_FRAME {
            place<<<1, 100>>>(points);
            const Neighbours built = grid.build(points);
            grid.reorder(points, sorted);
            count<<<2, 32>>>(built, sorted, near);
        })");
    const Values near = values("near");
    for (std::size_t i = 0; i < 100; ++i) EXPECT_EQ(near[i], 5 - (i % 10 % 9 == 0) - (i / 10 % 9 == 0)) << i;
}

TEST_P(Steps, MakeAFilteredTexture) {
    SKIP_WITHOUT_SIMULATOR(*engine);
    play(R"(
        BUFFER(float, cells, 2, 2); BUFFER(uchar2, bytes, 2, 1, 2); BUFFER(float, read, 4);
        TEXTURE(smooth, cells); TEXTURE(tiled, bytes, .normalized = true, .wraps = true);
        __global__ void sample(cudaTextureObject_t flat, cudaTextureObject_t deep, float* read) {
            read[0] = tex2D<float>(flat, 1, 1); read[1] = tex2D<float>(flat, -5, 1.5f);
            read[2] = tex3D<float2>(deep, 1.75f, 0.5f, 0.75f).y; read[3] = tex3D<float2>(deep, 0.25f, 0.5f, 0.25f).y;
        }
        EVERY_FRAME {
            const float values[] = {0, 2, 4, 10};
            cudaMemcpy(cells, values, 16, cudaMemcpyHostToDevice);
            cudaMemset(bytes + 3, 255, 2);
            copy(cells, smooth); copy(bytes, tiled); clear(cells);
            sample<<<1, 1>>>(smooth, tiled, read);
        })");
    EXPECT_EQ(values("read"), (Values{4, 4, 1, 0}));
    expect_checks_pass(1);
}

TEST_P(Steps, AMistakeIsNamedAndHeldUntilASliderMoves) {
    play(
        R"(TUNABLE(int, which, 0, 0, 20); BUFFER(float, a, 4); BUFFER(float, b, 5); BUFFER(int, frames, 1); BUFFER(float2, pairs, 4);
        __constant__ float one; __global__ void tick(int* frames) { ++*frames; }
        EVERY_FRAME { float host[2] = {};
            if (which == 1) tick<<<1, 2000>>>(frames);
            if (which == 2) a[1] = 3;
            if (which == 3) copy(a, b);
            if (which == 4) cudaMemcpy(host, a, 8, cudaMemcpyDeviceToHost);
            if (which == 5) cudaMemcpyToSymbol(one, host, 8);
            if (which == 6) clear(a.part(2, 3));
            if (which == 7) sort(pairs);
            if (which == 8) reduce_sum(a, frames);
            for (volatile int i = 0; which == 9; i = 0) {}
            if (which == 10) swap(a, b);
            if (which == 0) tick<<<1, 1>>>(frames);
        })");
    const std::array expected{"scene.cu:5: cannot launch tick: the block is 2000x1x1",
                              "scene.cu:6: steps run on the host",
                              "scene.cu:7: cannot copy a to b: they differ in size",
                              "scene.cu:8: cannot use that memory",
                              "scene.cu:9: cannot copy 8 bytes to offset 0 of that symbol: it has 4",
                              "scene.cu:10: cannot use 12 bytes at offset 8 of a",
                              "scene.cu:11: cannot sort pairs: it holds float2",
                              "scene.cu:12: cannot reduce a: the result needs room for a float",
                              "scene.cu:13: the steps were still running here",
                              "scene.cu:4: cannot finish the steps: a no longer points"};
    for (std::size_t i = 0; i < expected.size(); ++i) {
        engine->tunables().set("which", static_cast<double>(i + 1));
        step(3);
        EXPECT_NE(console().find(expected[i]), std::string::npos) << expected[i] << '\n' << console();
        EXPECT_EQ(engine->counts().kernel_problems, i + 1);
    }
    engine->tunables().set("which", 0);
    step(2);
    EXPECT_EQ(values("frames")[0], 3);
    EXPECT_EQ(values("a"), Values(4));
}

TEST_P(Steps, ABadEditGoesBackAndItsSwapsCanBeUndone) {
    const auto scene = [](const char* added, const char* more = "") {
        return std::string(
                   "BUFFER(int, a, 1); BUFFER(int, b, 1); __global__ void add(const int* from, int* to) { *to = *from "
                   "+ ") +
               added + "; }\nEVERY_FRAME { add<<<1, 1>>>(a, b); swap(a, b);\n" + more + "}";
    };
    play(scene("1"), 3);
    edit(scene("100"));
    step(3);
    EXPECT_EQ(values("a")[0], 303);
    engine->live().restore_buffers();
    EXPECT_EQ(values("a")[0], 3);
    edit(scene("1000", "add<<<1, 0>>>(a, b);"));
    step(2);
    EXPECT_NE(console().find("the last good build of scene.cu runs again"), std::string::npos) << console();
    EXPECT_EQ(values("a")[0], 103);
    edit(scene("1", "add<<<1, 1>>>(a, 5);"));
    EXPECT_EQ(engine->live().units()[0]->diagnostics.at(0).line, 4);
}

}  // namespace
}  // namespace heddle

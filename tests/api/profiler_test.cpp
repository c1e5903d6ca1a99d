#include <heddle/report.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <tuple>

#include "support/engines.h"
#include "support/private_home.h"

namespace heddle {
namespace {

constexpr const char* scaling = R"(
    TUNABLE(float, factor, 2.F);
    __global__ void scale(Span<float> values) { for (auto i : items(values.size)) values[i] = values[i] * factor + 1; }
    COST(scale, .bytes = 2 * sizeof(float), .operations = factor);
    __global__ void scale_by_thread(Span<float> values) {
        const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < values.size) values[i] = values[i] * factor + 1;
    }
    VARIANT(scale_by_thread, scale);
)";

class Profiling : public support::ComputeTest {
protected:
    Kernel load(const std::string& text, const char* name) {
        return engine->load_kernel(scratch.write("k.cu", text), name);
    }

    /// Runs a frame that launches the kernel over the buffer.
    template <class T>
    void step(const Kernel& kernel, const Buffer<T>& buffer) {
        engine->step([&](Frame& frame) { frame.launch(kernel, buffer.size(), frame.span(buffer)); });
        engine->finish();
    }

    template <class T>
    KernelProfile study(Study which, const Kernel& kernel, const Buffer<T>& buffer) {
        engine->profiler().request(which);
        step(kernel, buffer);
        return engine->profiler().kernels().at(0);
    }

    Buffer<float> counting(std::size_t count) {
        std::vector<float> values(count);
        std::iota(values.begin(), values.end(), 0.F);
        auto buffer = engine->make_buffer<float>(count, "values");
        buffer.write(values);
        return buffer;
    }

    bool on_gpu() const { return GetParam() != Mode::host; }

    support::PrivateHome home;
    support::Scratch scratch;
};
ON_BOTH_BACKENDS(Profiling);

TEST_P(Profiling, CheckCatchesAWrongVariantAndTuningRejectsIt) {
    const Kernel kernel = load(scaling + std::string(R"(
        __global__ void scale_wrongly(Span<float> values) {
            for (auto i : items(values.size)) values[i] = values[i] * factor + (i == 700 ? 4 : i == 33 ? 2 : 1);
        }
        VARIANT(scale_wrongly, scale);)"),
                               "scale");
    const Buffer<float> values = counting(1025);
    engine->tunables().set("factor", 3);
    const KernelProfile checked = study(Study::check, kernel, values);
    const std::vector<Trial> trials = checked.check.result.value();
    ASSERT_EQ(trials.size(), on_gpu() ? 3U : 2U);
    for (const Trial& trial : trials) EXPECT_EQ(trial.passed(), trial.subject != "scale_wrongly") << trial.subject;
    const Difference& wrong = trials[1].buffers.at(0);
    EXPECT_EQ(std::tuple(wrong.buffer, wrong.differing, wrong.largest_error), std::tuple("values", 2U, 3.0));
    EXPECT_EQ(std::tuple(wrong.first->index, wrong.first->value, wrong.first->expected), std::tuple(33U, 101.0, 100.0));
    EXPECT_EQ(checked.check.left_out.size(), on_gpu() ? 0U : 1U);

    const KernelProfile tuned = study(Study::tune, kernel, values);
    EXPECT_NE(tuned.running, "scale_wrongly");
    EXPECT_NE(explanation_text(*engine).find("Left out scale_wrongly: its answer differs"), std::string::npos);
}

TEST_P(Profiling, CheckCatchesAKernelThatDiffersBetweenBackends) {
    if (!on_gpu()) GTEST_SKIP() << "it needs a GPU";
    const Kernel kernel = load(
        "#ifdef __CUDACC__\n#define V 1\n#else\n#define V 2\n#endif\n__global__ void k(Span<float> v) { v[5] = V; }",
        "k");
    const Trial trial = study(Study::check, kernel, counting(9)).check.result.value().at(0);
    EXPECT_EQ(trial.buffers.at(0).first.value().index, 5U);
}

TEST_P(Profiling, AppendedOutputIsComparedAsASet) {
    const std::string text = R"(
        __global__ void keep(Span<unsigned> list) { for (auto i : items(list.size - 1)) if (i % 3 == 0) list[1 + append(list[0])] = i; }
        __global__ void keep_backwards(Span<unsigned> list) {
            for (auto j : items(list.size - 1)) if (const unsigned i = list.size - 2 - j; i % 3 == 0) list[1 + append(list[0])] = i;
        }
        VARIANT(keep_backwards, keep);
    )";
    const Kernel kernel = load(text, "keep");
    EXPECT_FALSE(study(Study::check, kernel, engine->make_buffer<unsigned>(500)).check.result.value().at(0).passed());
    scratch.write("k.cu", text + "COMPARE(keep, unordered(list.data + 1, list[0]));");
    engine->live().settle();
    const std::vector<Trial> trials =
        study(Study::check, kernel, engine->make_buffer<unsigned>(500)).check.result.value();
    for (const Trial& trial : trials)
        EXPECT_TRUE(trial.passed() && trial.buffers.at(0).unordered) << to_string(trial.buffers.at(0));
}

TEST_P(Profiling, StudiesNeitherAdvanceTheSimulationNorPrint) {
    const Kernel kernel = load(scaling + std::string("__global__ void noisy(Span<float> v) { for (auto i : "
                                                     "items(v.size)) if (++v[i] == 1) printf(\"once\"); }"),
                               "noisy");
    const Buffer<float> values = counting(70001);
    for (const Study which : {Study::counters, Study::tune, Study::check}) engine->profiler().request(which);
    step(kernel, values);
    const std::vector<float> after = values.read();
    for (std::size_t i = 0; i < after.size(); ++i) ASSERT_EQ(after[i], i + 1.F);
    EXPECT_EQ(engine->live().console().size(), 1U);

    const KernelProfile profile = engine->profiler().kernel("noisy");
    EXPECT_FALSE(profile.check.pending || profile.sweep.pending || profile.counters.pending);
    EXPECT_EQ(profile.sweep.result.value().points.size(), on_gpu() ? 32U : 1U);
    EXPECT_NE(profile.counters.result.has_value(), !profile.counters.left_out.empty());
    if (profile.counters.result) {
        EXPECT_NEAR(profile.counters.result->sectors_per_load.value(), 4, 0.1);
    }
    for (const MemoryUse& use : engine->inspector().memory()) EXPECT_FALSE(use.name.starts_with("a copy"));
}

TEST_P(Profiling, WhatAReplayCouldDamageIsLeftOut) {
    const Kernel foreign =
        load("struct Args { int n; float* p; }; __global__ void foreign(Args a) { if (a.n > 0) *a.p = 1; }", "foreign");
    struct Args {
        int n;
        float* p;
    };
    float own = 0;
    engine->profiler().request(Study::tune, "foreign");
    engine->step([&](Frame& frame) { frame.launch(foreign, 1, Args{0, &own}); });
    EXPECT_NE(engine->profiler().kernel("foreign").sweep.left_out.at(0).find("not one of the engine's buffers"),
              std::string::npos);
}

TEST_P(Profiling, AReplayLeavesAloneANumberThatReadsAsAnAddressWithItsPadding) {
    const Kernel kernel = load(R"(struct Args { Span<float> out; unsigned not_low, spare, low; };
        __global__ void halves(Args a) { assert(a.low == ~a.not_low); a.out[0] += 1; })",
                               "halves");
    struct Args {
        Span<float> out;
        unsigned not_low, spare, low;
    };
    const Buffer<float> one = counting(1);
    engine->profiler().request(Study::check);
    engine->step([&](Frame& frame) {
        Args args{frame.span(one), 0, 0, 0};
        std::memcpy(reinterpret_cast<char*>(&args) + offsetof(Args, low), &args.out.data, sizeof(void*));
        args.not_low = ~args.low;
        frame.launch(kernel, LaunchShape{}, args);
    });
    const std::vector<Trial> trials = engine->profiler().kernel("halves").check.result.value();
    EXPECT_TRUE(std::ranges::all_of(trials, &Trial::passed));
    EXPECT_EQ(one.read()[0], 1);
}

TEST_P(Profiling, ACostFollowsArgumentsAndTunablesAndNoneIsGuessed) {
    const Kernel kernel = load(scaling + std::string("__global__ void bare(Span<float>) {}"), "scale");
    const Buffer<float> values = counting(1000);
    const Ceilings ceilings = engine->profiler().measure_ceilings();
    EXPECT_GT(std::min(ceilings.operations_per_second, ceilings.double_operations_per_second), 1e6);
    engine->tunables().set("factor", 5);
    step(kernel, values);
    const Prediction prediction = engine->profiler().kernel("scale").prediction.value();
    EXPECT_EQ(std::tuple(prediction.items, prediction.bytes, prediction.operations),
              std::tuple(1000.0, 8000.0, 5000.0));
    EXPECT_DOUBLE_EQ(prediction.memory_ms, 8e6 / ceilings.memory_bytes_per_second);

    step(engine->load_kernel(scratch / "k.cu", "bare"), values);
    const KernelProfile bare = engine->profiler().kernel("bare");
    EXPECT_FALSE(bare.prediction || bare.has_cost);
    EXPECT_EQ(bare.verdict, "no prediction yet");
    EXPECT_EQ(bare.occupancy.has_value(), on_gpu());
}

TEST_P(Profiling, MistakenDeclarationsAreRefusedAtTheirLine) {
    int number = 0;
    for (const auto& [text, message] :
         {std::pair("COST(missing, .bytes = 1);", "no __global__ function named missing"),
          std::pair("COST(k,\n.bytes = nothing);", ".cu:4"), std::pair("VARIANT(other, k);", "same parameters"),
          std::pair("VARIANT(k, k)", "itself"), std::pair("VARIANT(other, k, 0);", "from 1 to 1024")}) {
        const auto path =
            scratch.write(std::to_string(++number) + ".cu",
                          std::string("__global__ void k(float) {}\n__global__ void other(int) {}\n") + text);
        EXPECT_REFUSED(engine->load_kernel(path, "k"), message);
    }
}

TEST_P(Profiling, TuningIsKeptForTheSameTextAndAChoiceOverridesIt) {
    const std::string text = R"(
        __global__ void slow(Span<float> v) {
            for (auto i : items(v.size)) { float x = v[i]; for (int n = 0; n < 3000; ++n) x = fminf(x * 1.5F + 1, 7); v[i] = x; }
        }
        __global__ void quick(Span<float> v) { for (auto i : items(v.size)) v[i] = 7; }
        __global__ void slow_too(Span<float> v) { for (auto i : items(v.size)) for (int n = 0; n < 3000; ++n) v[i] = fminf(v[i] * 1.5F + 1, 7); }
        VARIANT(quick, slow); VARIANT(slow_too, slow);)";
    EngineOptions options = support::options_for(GetParam(), Display::none);
    options.tuning_file.reset();
    const auto restart = [&](const std::string& source) {
        engine = std::make_unique<Engine>(options);
        Kernel kernel = load(source, "slow");
        step(kernel, counting(2000));
        return kernel;
    };
    const auto running = [&] { return engine->profiler().kernel("slow").running; };
    const Kernel kernel = restart(text);
    const std::string usual = on_gpu() ? "slow_too" : "slow";
    EXPECT_EQ(running(), usual);
    EXPECT_EQ(study(Study::tune, kernel, counting(2000)).running, "quick");
    restart(text + "\n// edited");
    EXPECT_EQ(running(), usual);
    restart(text);
    EXPECT_EQ(running(), "quick");

    engine->profiler().choose("slow", {"slow", 64});
    EXPECT_EQ(running(), "slow");
    EXPECT_EQ(engine->profiler().kernel("slow").shape.block.x, on_gpu() ? 64U : 1U);
    EXPECT_REFUSED(engine->profiler().choose("slow", {"fast"}), "slow, quick, slow_too");
    EXPECT_REFUSED(engine->profiler().choose("slow", {"", 48}), "multiple of 32");
    EXPECT_REFUSED(engine->profiler().request(Study::tune, "slwo"), "Choose from: slow");
    engine->profiler().forget_tuning("slow");
    restart(text);
    EXPECT_EQ(running(), usual);
}

TEST_P(Profiling, OnlyBlockSizesThatAKernelCanTakeAreOffered) {
    if (!on_gpu()) GTEST_SKIP() << "it needs a GPU";
    const Kernel unguarded =
        load(R"(__global__ void unguarded(float* v) { v[blockIdx.x * blockDim.x + threadIdx.x] = 1; }
        __global__ void tiled(float* v) { __shared__ float t[12000]; t[threadIdx.x] = 1; __syncthreads(); v[threadIdx.x] = t[blockDim.x - 1]; })",
             "unguarded");
    step(unguarded, counting(512));
    step(engine->load_kernel(scratch / "k.cu", "tiled"), counting(512));
    EXPECT_EQ(engine->profiler().kernel("unguarded").block_sizes, (std::vector<unsigned>{32, 64, 128, 256, 512}));
    const KernelProfile tiled = engine->profiler().kernel("tiled");
    EXPECT_TRUE(tiled.block_sizes.empty());
    EXPECT_EQ(tiled.occupancy.value().limit, Occupancy::Limit::shared_memory);
}

using Inspecting = support::DrawingTest;
IN_ALL_MODES(Inspecting);

TEST_P(Inspecting, ABufferIsSummarisedAndItsMemoryIsPutDownToItsOwner) {
    const Inspector& inspector = engine->inspector();
    const Points points = engine->add_points({.count = 4});
    points.positions().write(std::vector<float4>{{1, NAN, 0, 0}, {2, INFINITY, 0, 0}, {2, 7, 0, 0}, {5, NAN, 0, 0}});
    const std::vector<FieldSummary> fields = inspector.summarise("4 points");
    EXPECT_EQ(std::tuple(fields.at(0).low, fields[0].high, fields[0].mean), std::tuple(1.0, 5.0, 2.5));
    EXPECT_EQ(std::tuple(fields[0].histogram[0], fields[0].histogram[16], fields[0].histogram[63]),
              std::tuple(1U, 2U, 1U));
    EXPECT_EQ(std::tuple(fields.at(1).field, fields[1].nans, fields[1].infinities, fields[1].finite),
              std::tuple("y", 2U, 1U, 1U));
    EXPECT_EQ(inspector.values("4 points", 2, 1), (std::vector<double>{2, 7, 0, 0}));
    EXPECT_TRUE(inspector.values("4 points", 9, 9).empty());
    EXPECT_REFUSED(static_cast<void>(inspector.summarise("5 points")), "4 points");

    const auto held_by = [&](const std::string& owner) {
        std::size_t total = 0;
        for (const MemoryUse& use : inspector.memory()) total += use.owner == owner ? use.size_bytes : 0;
        return total;
    };
    EXPECT_GE(held_by("renderer"), 160U * 120 * 16);
    {
        const auto first = engine->make_buffer<Playback>(100, "twin"),
                   second = engine->make_buffer<Playback>(0, "twin");
        EXPECT_EQ(inspector.buffer("twin").fields.at(1).name, "time");
        EXPECT_EQ(inspector.summarise("twin 2").at(0).finite, 0U);
        EXPECT_EQ(held_by("program"), 100 * sizeof(Playback) + 16);
    }
    engine->step();
    EXPECT_EQ(held_by("program"), 0U);
}

TEST_P(Inspecting, TheTimelinePutsEveryTrackOnOneClock) {
    engine->set_raster(Raster::gl);
    engine->add_particles({.emitters = {{.count = 50'000}}});
    for (int frame = 0; frame < 3; ++frame) engine->step();
    engine->profiler().record_timeline(2);
    for (int frame = 0; frame < 5; ++frame) engine->step();
    engine->finish();
    ASSERT_EQ(engine->profiler().timeline().size(), 2U);
    const TimelineFrame& frame = engine->profiler().timeline().back();
    EXPECT_EQ(frame.frame, 7U);
    const auto start_of = [&](Track track, std::string_view name) {
        for (const TimelineFrame::Event& event : frame.events) {
            if (event.track == track && event.name == name) return event.start_ms;
        }
        return std::nan("");
    };
    constexpr double slack_ms = 0.1;
    EXPECT_LT(start_of(Track::cpu, "launch kernels"), start_of(Track::kernels, "move_particles") + slack_ms);
    EXPECT_LT(start_of(Track::kernels, "move_particles"), start_of(Track::gl, "points") + slack_ms);
    EXPECT_LT(start_of(Track::map, "map"), start_of(Track::gl, "points") + slack_ms);
    EXPECT_LT(start_of(Track::gl, "points"), start_of(Track::cpu, "update") + 5000);

    engine->profiler().set_enabled(false);
    engine->clear_timings();
    engine->step();
    engine->finish();
    for (const Timing& timing : engine->timings())
        EXPECT_EQ(timing.size() > 0, timing.kind() == TimingKind::frame) << timing.name();
}

}  // namespace
}  // namespace heddle

// The warp simulator through the API: checks, explanations, and kernels that only NVRTC compiles.
#include <heddle/report.h>

#include <algorithm>
#include <numeric>
#include <string>
#include <tuple>
#include <vector>

#include "support/engines.h"
#include "support/private_home.h"

namespace heddle {
namespace {

using Outcome = KernelProfile::CheckOutcome;

#define EXPECT_HAS(text, part) EXPECT_NE(std::string(text).find(part), std::string::npos) << (text)

class Simulated : public support::ComputeTest {
protected:
    void SetUp() override {
        support::ComputeTest::SetUp();
        if (IsSkipped()) return;
        SKIP_WITHOUT_SIMULATOR(*engine);
    }

    void play(const std::string& text) { engine->add_scene_file(scratch.write("k.cu", text)); }
    void save(const std::string& text) {
        scratch.write("k.cu", text);
        engine->live().settle();
    }
    void step(const Engine::FrameCallback& callback = {}) {
        engine->step(callback);
        engine->finish();
    }
    KernelProfile study(Study which, const char* kernel = "k") {
        engine->profiler().request(which);
        step();
        engine->profiler().await_explanations();
        return engine->profiler().kernel(kernel);
    }
    std::vector<double> values(const char* buffer, std::size_t count) {
        return engine->inspector().values(buffer, 0, count);
    }
    std::string console() {
        std::string all;
        for (const ConsoleLine& line : engine->live().console()) all += line.text + '\n';
        return all;
    }
    static bool on_gpu() { return GetParam() != Mode::host; }

    support::PrivateHome home;
    support::Scratch scratch;
};
ON_BOTH_BACKENDS(Simulated);

TEST_P(Simulated, ACheckExaminesEveryFormOnTheLaunchsOwnInput) {
    // The index comes from far into one buffer, from a tunable and from a variable, so each must have been copied.
    play(R"(BUFFER(int, table, 1 << 20); BUFFER(int, out, 64); TUNABLE(int, shift, 0); __device__ int base;
        __global__ void fill(int* table) { table[1000000] = 3; base = 1; }
        __global__ void k(const int* table, int* out) { out[threadIdx.x] = 1; }
        __global__ void racy(const int* table, int* out) {
            out[threadIdx.x] = 1;
            if (threadIdx.x < 2 && table[1000000] + base + shift == 9) out[40] = threadIdx.x + 5;
        }
        VARIANT(racy, k); ON_START(fill, 1); EACH_FRAME(k, dim3(1), dim3(32));)");
    const KernelProfile sound = study(Study::check);
    EXPECT_EQ(sound.check_outcome(), Outcome::passed) << check_text(*engine);
    EXPECT_EQ(sound.examinations.result.value().size(), 2U);

    engine->tunables().set("shift", 5);
    const KernelProfile racy = study(Study::check);
    EXPECT_EQ(racy.check_outcome(), Outcome::failed);
    EXPECT_TRUE(racy.examinations.result.value().at(0).passed());
    const Defect defect = racy.examinations.result->at(1).defects.at(0);
    EXPECT_EQ(std::tuple(defect.kind, to_string(defect.place)), std::tuple(Defect::Kind::race, "k.cu:6"));
    EXPECT_HAS(defect.message, "element 40 of the buffer 'out'");
    EXPECT_EQ(check_text(*engine).find("COMPARE"), std::string::npos);
}

TEST_P(Simulated, StudiesLeaveVariablesAsTheyWere) {
    play(R"(BUFFER(float, out, 1); __device__ unsigned calls; __device__ float sum = 1;
        __global__ void k(float* out) { *out = ++calls; sum += 0.1F; }
        __global__ void alike(float* out) { *out = ++calls; sum += 0.1000001F; }
        VARIANT(alike, k); EACH_FRAME(k, dim3(1), dim3(1));)");
    engine->live().settle();
    for (const Study which : {Study::check, Study::tune, Study::explain, Study::check})
        EXPECT_EQ(study(which).check_outcome(), Outcome::passed) << check_text(*engine);
    EXPECT_EQ(values("out", 1)[0], 4);
}

TEST_P(Simulated, AKernelThatCannotBeExaminedIsNotAPass) {
    play(R"(BUFFER(int, out, 4); __device__ int* kept;
        __global__ void keep(int* out) { kept = out; }
        __global__ void k() { ++*kept; }
        EACH_FRAME(keep, 1); EACH_FRAME(k, 1);)");
    const KernelProfile profile = study(Study::check);
    EXPECT_EQ(profile.check_outcome(), Outcome::incomplete);
    EXPECT_HAS(check_text(*engine), "the variable kept may hold a pointer");
    EXPECT_HAS(check_text(*engine), "not a pass");
    EXPECT_EQ(values("out", 1)[0], 1);
}

TEST_P(Simulated, ACheckLeavesTheHeapAlone) {
    play(R"(BUFFER(int, out, 1); __device__ int* kept;
        __global__ void make() { kept=new int(7); }
        __global__ void k(int* out) { *out = ++*kept; }
        ON_START(make, 1); EACH_FRAME(k, 1);)");
    EXPECT_EQ(study(Study::check).check_outcome(), Outcome::incomplete);
    EXPECT_EQ(values("out", 1)[0], 8);
    save(
        "BUFFER(int, out, 1); __device__ long n;  // No malloc.\n__global__ void k(int* out) { *out = ++n; } "
        "EACH_FRAME(k, 1);");
    EXPECT_EQ(study(Study::check).check_outcome(), Outcome::passed);
}

TEST_P(Simulated, AVariableThatOnlyTheGpusBuildUsesIsCopiedOrNamed) {
    if (on_gpu()) GTEST_SKIP() << "it is about the CPU backend";
    const std::string kernel = R"(BUFFER(int, out, 32); __device__ int shift;
        __global__ void k(int* out) {
        #ifdef __CUDA_ARCH__
            out[threadIdx.x + shift] = 1;
        #endif
        }
        EACH_FRAME(k, dim3(1), dim3(32));)";
    play(kernel + "__global__ void set() { shift = 1000; } ON_START(set, 1);");
    EXPECT_EQ(study(Study::check).check_outcome(), Outcome::failed);
    save(kernel);
    EXPECT_EQ(study(Study::check).check_outcome(), Outcome::incomplete);
    EXPECT_HAS(check_text(*engine), "uses the variable shift");
}

TEST_P(Simulated, AKernelWithNoCostGetsAModelAndItsSlowLine) {
    const std::string text = R"(BUFFER(float, in, 1 << 20); BUFFER(float, out, 1 << 14); TUNABLE(int, stride, 8);
        __global__ void k(const float* in, float* out) {
            const int i = blockIdx.x * blockDim.x + threadIdx.x;
            const float value = in[i * stride];
            out[i] = fmaf(value, value, 1);
        }
        EACH_FRAME(k, 1 << 14);)";
    play(text);
    engine->profiler().measure_ceilings();
    const KernelProfile strided = study(Study::explain);
    const HotSpot spot = strided.explanation.result.value().hot_spots.at(0);
    EXPECT_EQ(std::tuple(spot.kind, to_string(spot.place)), std::tuple(HotSpot::Kind::uncoalesced, "k.cu:4"));
    EXPECT_DOUBLE_EQ(strided.prediction.value().bytes, (32 + 4) * 16384);
    EXPECT_DOUBLE_EQ(strided.prediction->operations, 2 * 16384);
    EXPECT_EQ((on_gpu() ? strided.occupancy : strided.h100_occupancy).value().theoretical, 1);

    engine->tunables().set("stride", 1);
    EXPECT_TRUE(engine->profiler().kernel("k").is_explanation_stale);
    const KernelProfile coalesced = study(Study::explain);
    EXPECT_TRUE(coalesced.explanation.result.value().hot_spots.empty() && !coalesced.is_explanation_stale);
    EXPECT_DOUBLE_EQ(coalesced.explanation.result->total.sectors_per_request(), 4);

    // An explanation that was begun before an edit is not given for the new text.
    engine->profiler().request(Study::explain);
    step();
    save("\n" + text + "COST(k, .bytes = 1);");
    engine->profiler().await_explanations();
    EXPECT_FALSE(engine->profiler().kernel("k").explanation.result);
    EXPECT_DOUBLE_EQ(study(Study::explain).prediction.value().bytes, 16384);
    for (const MemoryUse& use : engine->inspector().memory()) EXPECT_EQ(use.name.find("simulator"), std::string::npos);
}

std::string with_ptx(const std::string& statement) {
    return R"(BUFFER(unsigned, out, count_or(64, 32)); TUNABLE(int, more, 0);
        __global__ void k(Span<unsigned> out) {
            unsigned lane; asm("mov.u32 %0, %%laneid;" : "=r"(lane));
            )" +
           statement + R"(
        }
        COST(k, .bytes = 4); EACH_FRAME(k, dim3(1), dim3(count_or(64, 32)));)";
}

TEST_P(Simulated, WhatOnlyNvrtcCompilesRunsWithGuards) {
    play(with_ptx("out[threadIdx.x] = lane + more; if (lane == 7) printf(\"lane %u\", lane);"));
    engine->tunables().set("more", 100);
    step();
    EXPECT_EQ(engine->inspector().buffer("out").count, on_gpu() ? 64U : 32U);
    EXPECT_EQ(values("out", 32)[31], 131);
    EXPECT_HAS(console(), "lane 7");
    EXPECT_EQ(engine->profiler().kernel("k").timing->emulation,
              on_gpu() ? Timing::Emulation::none : Timing::Emulation::simulator);
    EXPECT_EQ(study(Study::check).check_outcome(), Outcome::passed) << check_text(*engine);

    save(with_ptx("out.data[threadIdx.x + 1] = 1;"));
    step();
    EXPECT_HAS(console(), on_gpu() ? "k.cu:4: index 64 is outside the buffer 'out'"
                                   : "k.cu:4: index 32 is outside the buffer 'out'");

    // The error is the real one, and not the C++ compiler's for the line above.
    save(with_ptx("out[0] = nothing;"));
    EXPECT_EQ(std::ranges::find_if(engine->live().units().back()->diagnostics, &Diagnostic::is_error)->line, 4);
}

TEST_P(Simulated, ALoopIsStoppedAndAnUnknownInstructionRefused) {
    if (on_gpu()) GTEST_SKIP() << "it is about the CPU backend";
    play(with_ptx("out[lane] = 5;"));
    engine->live().set_deadline(0.1F);
    save(with_ptx("while (*(volatile unsigned*)out.data != 9 + lane) {}"));
    step();
    step();
    EXPECT_HAS(console(), "k.cu:4: thread 0,0,0 of block 0,0,0 was still running");
    EXPECT_EQ(values("out", 1)[0], 5);

    save(with_ptx("asm volatile(\"pmevent 1;\");"));
    const LiveUnit& unit = *engine->live().units().back();
    EXPECT_EQ(unit.state, LiveUnit::State::failed);
    EXPECT_HAS(unit.diagnostics.at(0).message, "k.cu:4");
}

TEST_P(Simulated, ASimulatedKernelMayUseTheProgramsMemory) {
    if (on_gpu()) GTEST_SKIP() << "it is about the CPU backend";
    const Kernel kernel = engine->load_kernel(scratch.write("k.cu", R"(__global__ void k(const int* in, int* out) {
        asm("brev.b32 %0, %1;" : "=r"(out[threadIdx.x]) : "r"(in[threadIdx.x])); })"),
                                              "k");
    static const int in[2] = {1 << 30, 1 << 29};
    std::vector<int> out(2);
    step([&](Frame& frame) { frame.launch(kernel, LaunchShape{{1}, {2}}, &in[0], out.data()); });
    EXPECT_EQ(out, (std::vector{2, 4}));
    EXPECT_EQ(engine->counts().kernel_problems, 0U);
}

}  // namespace
}  // namespace heddle

// What a user sees of the guards: findings, stops, going back, restored buffers and real times.
#include <heddle/inspector.h>
#include <heddle/profiler.h>

#include <algorithm>
#include <chrono>
#include <numeric>
#include <thread>

#include "support/engines.h"
#include "support/private_home.h"

namespace heddle {
namespace {

using State = LiveUnit::State;
using Basis = Timing::Basis;

#define EXPECT_HAS(text, part) EXPECT_NE(std::string(text).find(part), std::string::npos) << (text)

// It takes some tens of seconds, and then ends, so that a broken guard could not hang a GPU.
const std::string long_loop =
    "for (int i = 0; i < 200000000; ++i) data[1] = int(9 * sinf(*(volatile int*)data + data[1] + i));";

class Guarded : public support::ComputeTest {
protected:
    /// The body is on line 5.
    static std::string scene(const std::string& body, const std::string& before = "") {
        return "#include <heddle/scene.cuh>\nBUFFER(int, data, 8); BUFFER(int, frames, 1);\n" + before +
               "\n__global__ void k(int* data) {\n" + body +
               "\n}\n__global__ void tick(int* frames) { ++*frames; }\n"
               "EACH_FRAME(k, dim3(1), dim3(1)); EACH_FRAME(tick, dim3(1), dim3(1));\n";
    }

    void start(const std::string& text) { engine->add_scene_file(scratch.write("k.cu", text)); }
    void save(const std::string& text) {
        scratch.write("k.cu", text);
        engine->live().settle();
    }
    void run(int frames = 1, const Engine::FrameCallback& callback = {}) {
        for (int i = 0; i < frames; ++i) {
            engine->step(callback);
            engine->finish();
        }
    }
    int first(const char* buffer) { return static_cast<int>(engine->inspector().values(buffer, 0, 1)[0]); }
    const LiveUnit& unit() { return *engine->live().units().back(); }
    const Timing& timing(const std::string& name) { return *std::ranges::find(engine->timings(), name, &Timing::name); }
    std::string console() {
        std::string all;
        for (const ConsoleLine& line : engine->live().console()) all += line.kernel + ": " + line.text + '\n';
        return all;
    }

    support::PrivateHome home;
    support::Scratch scratch;
};
ON_BOTH_BACKENDS(Guarded);

TEST_P(Guarded, EachMistakeIsNamedWithItsLineAndTheRunGoesOn) {
    start(R"(#include <heddle/scene.cuh>
BUFFER(float, data, 64); BUFFER(float, other, 64); BUFFER(int, zero, 2); BUFFER(float, seen, 4);
__global__ void past(float* data, float* other) { data[threadIdx.x + 33] = 1; other[threadIdx.x] = 2; }
__global__ void wild(float* data, float* seen) { seen[0] = 5 + data[-(1ll << 40)]; }
__global__ void nothing(int* zero) { ((int*)(size_t)zero[0])[4] = 1; }
__global__ void crooked(float* data, int* zero) { *(float*)((char*)data + 2 + zero[0]) = 3; }
__global__ void tile(float* seen, int* zero) { __shared__ float row[8]; row[threadIdx.x + 1] = 1; __syncthreads(); seen[1] = row[1 + zero[0]]; }
__global__ void own(float* seen, int* zero) { float few[4] = {1, 2, 3, 4}; few[zero[0] + 4000] = 9; seen[2] = few[zero[1]]; }
__device__ __noinline__ int deep(volatile int* p, int n) { return n > 1 << 30 ? 0 : deep(p, n + 1 + *p) * *p + deep(p, 1 << 30 | 1); }
__global__ void recurse(int* zero) { zero[1] = deep(zero, 0); }
__global__ void trap(int* zero) { if (zero[0] == 0) __trap(); }
__global__ void claim(int* zero) { assert(zero[0] == 1); }
__global__ void last(float* seen) { seen[3] += 1; }
ON_START(past, dim3(1), dim3(32)); ON_START(wild, 1); ON_START(nothing, 1); ON_START(crooked, 1);
ON_START(tile, dim3(1), dim3(8)); ON_START(own, 1); ON_START(recurse, 1); ON_START(trap, 1); ON_START(claim, 1);
EACH_FRAME(last, 1);)");
    run(2);
    const std::string said = console();
    EXPECT_HAS(said,
               "past: k.cu:3: index 64 is outside the buffer 'data', which has 64 elements: a write of 4 bytes at "
               "offset 256 (thread 31,0,0 of block 0,0,0)");
    EXPECT_HAS(said, "wild: k.cu:4: ");
    EXPECT_HAS(said, "nothing: k.cu:5: a write of 4 bytes is at offset 16 from a null pointer");
    EXPECT_HAS(said, "crooked: k.cu:6: a write of 4 bytes at offset 2 of the buffer 'data' is misaligned");
    EXPECT_HAS(said, "tile: k.cu:7: a write of 4 bytes at offset 32 is outside");
    EXPECT_HAS(said, "own: k.cu:8: a write of 4 bytes");
    EXPECT_HAS(said, "recurse: k.cu:9: the stack overflowed");
    EXPECT_HAS(said, "trap: k.cu:11: thread 0,0,0 of block 0,0,0 reached a trap");
    EXPECT_HAS(said, "claim: k.cu:12: an assertion failed in thread 0,0,0");
    EXPECT_EQ(engine->inspector().values("seen", 0, 4), (std::vector<double>{5, 1, 1, 2}));
    const auto sum = [&](const char* name) {
        const std::vector<double> values = engine->inspector().values(name, 0, 64);
        return std::accumulate(values.begin(), values.end(), 0.0);
    };
    EXPECT_EQ(sum("data"), 31);
    EXPECT_EQ(sum("other"), 64);
    EXPECT_EQ(unit().state, State::live);
}

TEST_P(Guarded, AStoppedEditGivesWayToTheLastGoodBuildAndCanBeUndone) {
    engine->live().set_deadline(0.3F);
    start(scene("data[0] += 1;"));
    run(3);
    EXPECT_REFUSED(engine->live().restore_buffers(), "no edit has run");
    save(scene("data[0] = -100; " + long_loop));
    run(3);
    EXPECT_HAS(console(), "k: k.cu:5: thread 0,0,0 of block 0,0,0 was still running here after 0.3 s");
    EXPECT_HAS(console(), "the last good build of k.cu runs again");
    EXPECT_EQ(unit().state, State::failed);
    EXPECT_EQ(unit().diagnostics.back().line, 5);
    EXPECT_EQ(std::pair(first("data"), first("frames")), std::pair(-98, 6));

    // The copies from before the bad edit outlast its fix.
    save(scene("data[0] += 10;"));
    run();
    engine->live().restore_buffers();
    run();
    EXPECT_EQ(std::pair(first("data"), first("frames")), std::pair(13, 4));
    EXPECT_EQ(unit().state, State::live);
}

TEST_P(Guarded, WithNoGoodBuildTheKernelIsHeldUntilATunableChanges) {
    engine->live().set_deadline(0.3F);
    start(scene("data[0] += 1; if (is_slow) " + long_loop, "TUNABLE(bool, is_slow, true);"));
    run(4);
    EXPECT_HAS(console(), "it is held");
    EXPECT_EQ(std::pair(first("data"), first("frames")), std::pair(1, 4));
    EXPECT_EQ(unit().state, State::failed);
    engine->tunables().set("k.is_slow", 0);
    run(2);
    EXPECT_EQ(first("data"), 3);
    EXPECT_EQ(unit().state, State::live);
    EXPECT_REFUSED(engine->live().set_deadline(-1), "deadline");
}

TEST_P(Guarded, ASaveOrAnInterruptEndsALaunchThatHasNoDeadline) {
    engine->live().set_deadline(0);
    start(scene(long_loop));
    const auto soon = [](const std::function<void()>& action) {
        return std::jthread([action] {
            std::this_thread::sleep_for(std::chrono::milliseconds(300));
            action();
        });
    };
    {
        const std::jthread user = soon([&] { scratch.write("k.cu", scene("data[0] = 7;")); });
        run();
    }
    EXPECT_HAS(console(), "k.cu:5: thread 0,0,0 of block 0,0,0 was still running here when its launch was interrupted");
    engine->live().settle();
    run();
    EXPECT_EQ(first("data"), 7);

    save(scene(long_loop));
    const std::uint64_t problems = engine->counts().kernel_problems;
    const std::jthread user = soon([&] { engine->interrupt(); });
    run();
    EXPECT_EQ(engine->counts().kernel_problems, problems + 1);
    EXPECT_FALSE(engine->step());
}

TEST_P(Guarded, TimesAreProvisionalAndThenRealAndMeasuringLeavesNoTrace) {
    start(scene(R"(data[0] += ++calls; printf("call %d", calls);)", "__device__ int calls;"));
    run();
    EXPECT_EQ(timing("k").basis(), Basis::provisional);
    engine->live().settle();
    run(9);
    EXPECT_EQ(timing("k").basis(), Basis::real) << timing("k").why_checked();
    EXPECT_GE(timing("k").size(), 5U);
    EXPECT_EQ(first("data"), 55);
    EXPECT_EQ(engine->live().console().size(), 10U) << console();

    save(scene("data[8] = 1;"));
    run(2);
    EXPECT_EQ(timing("k").basis(), Basis::checked);
    EXPECT_HAS(timing("k").why_checked(), "found a mistake");
    EXPECT_FALSE(timing("k").before_edit().value().checked);
    EXPECT_EQ(timing("tick").basis(), Basis::real);
}

TEST_P(Guarded, TheHeapAndPointersInMemoryAreNotReportedOrRunTwice) {
    start(R"(#include <heddle/scene.cuh>
struct Link { int* to; };
BUFFER(int, data, 8); BUFFER(Link, links, 2);
__device__ int own[4];
__global__ void tie(Link* links, int* data) { links[0].to = data + 1; links[1].to = new int[4]{}; }
__global__ void follow(const Link* links) { links[1].to[3] += 1; own[links[1].to[0]] += 2; links[0].to[-1] += links[1].to[3] + own[0]; }
ON_START(tie, 1); EACH_FRAME(follow, 1);)");
    engine->live().settle();
    run(3);
    EXPECT_EQ(console(), "");
    EXPECT_EQ(first("data"), 3 + 6 + 9);
    EXPECT_EQ(timing("follow").basis(), Basis::checked);
}

TEST_P(Guarded, ManyLaunchesInAFrameEachRunOnceAndAreAllTimed) {
    const Kernel add = engine->load_kernel(
        scratch.write("k.cu", "__global__ void add(const int* cast_away) { ++*const_cast<int*>(cast_away); }"), "add");
    const auto count = engine->make_buffer<int>(1);
    engine->live().settle();
    run(2, [&](Frame& frame) {
        for (int i = 0; i < 50; ++i) frame.launch(add, LaunchShape{}, frame.span(count).data);
    });
    EXPECT_EQ(count.read()[0], 100);
    EXPECT_FALSE(timing("add").checked());
    EXPECT_EQ(timing("add").items(), 50U);
}

}  // namespace
}  // namespace heddle

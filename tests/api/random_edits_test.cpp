// Seeded random edits of indices, bounds and loop conditions, saved into one running engine. HEDDLE_EDITS says how
// many.
#include <heddle/inspector.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <random>
#include <regex>
#include <thread>

#include "support/engines.h"
#include "support/private_home.h"

namespace heddle {
namespace {

// An edit replaces one `I{index}`, `B{bound}` or `L{loop condition}`.
const std::string ordinary = R"(#include <heddle/scene.cuh>
constexpr int n = 1024;
BUFFER(int, before, n); BUFFER(float, a, n); BUFFER(float, b, n); BUFFER(int, bins, 16); BUFFER(int, after, n);
__global__ void mark(int* before, int* after, float* a) { for (auto i : items(n)) before[i] = after[i] = 77, a[i] = i % 7; }
__global__ void blur(const float* a, float* b) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, j = 0;
    float near[3];
    if (i < 1 || i >= B{n - 1}) return;
    for (j = 0; L{j < 3}; ++j) near[I{j}] = a[I{i + j - 1}];
    b[I{i}] = near[I{i % 3}] + near[(i + 1) % 3];
}
__global__ void sum(const float* b, float* a) {
    __shared__ float part[64];
    int t = threadIdx.x, i = blockIdx.x * 64 + t, j = 0;
    part[I{t}] = b[I{i}];
    for (j = 0; L{j < 6}; ++j) {
        __syncthreads();
        if (t < B{(32 >> (j & 7))}) part[I{t}] += part[I{t + (32 >> (j & 7))}];
    }
    if (t == 0) a[I{blockIdx.x}] = fmodf(part[0], 100);
}
__global__ void histogram(Span<const float> b, int* bins) {
    int i = threadIdx.x, j = 0;
    for (j = i; L{j < n}; j += 32)
        if (j < B{n}) atomicAdd(&bins[I{int(b[j % n]) & 15}], int(b[I{j}]));
}
ON_START(mark, n); EACH_FRAME(blur, n); EACH_FRAME(sum, dim3(n / 64), dim3(64)); EACH_FRAME(histogram, dim3(1), dim3(32));
)";

class RandomEdits : public support::ComputeTest {
protected:
    std::string mutate(char kind, const std::string& was) {
        const std::string small = std::to_string(1 + random() % 70), large = std::to_string(random() % 2000000000);
        std::vector<std::string> edits{was + " + " + small, was + " - " + small, "(" + was + ") * " + small,
                                       was + " + " + large, "-" + large + " + " + was};
        if (kind == 'I') edits.insert(edits.end(), {"(" + was + ") * " + large + "ll", "unsigned(" + was + ") - 1"});
        // On a GPU every loop ends by itself, if only after many seconds.
        if (kind == 'L') edits = {was + " + " + small, was + " * " + small, "j < 100000000 + " + small, "j > " + small};
        if (kind == 'L' && GetParam() == Mode::host)
            edits.insert(edits.end(), {small + " > 0", "j != -" + small, "j >= -" + small});
        return edits[random() % edits.size()];
    }

    /// With `holes` holes changed.
    std::string edit(int holes) {
        const std::regex hole(R"(([IBL])\{([^}]*)\})");
        std::vector<std::smatch> found(std::sregex_iterator(ordinary.begin(), ordinary.end(), hole), {});
        std::vector<bool> is_changed(found.size());
        for (int i = 0; i < holes; ++i) is_changed[random() % found.size()] = true;
        std::string text;
        for (std::size_t i = 0; i < found.size(); ++i)
            text +=
                found[i].prefix().str() + (is_changed[i] ? mutate(found[i].str(1)[0], found[i][2]) : found[i].str(2));
        return text + found.back().suffix().str() + "// " + std::to_string(random());
    }

    static std::size_t resident_bytes() {
        std::size_t pages = 0;
        std::ifstream("/proc/self/statm") >> pages >> pages;
        return pages * 4096;
    }

    std::mt19937 random{22};  // NOLINT(cert-msc32-c,cert-msc51-cpp): the edits are the same in every run
    support::PrivateHome home;
    support::Scratch scratch;
};
ON_BOTH_BACKENDS(RandomEdits);

TEST_P(RandomEdits, LeaveTheEngineAliveWithFlatMemoryAndOtherBuffersWhole) {
    const char* asked = std::getenv("HEDDLE_EDITS");  // NOLINT(concurrency-mt-unsafe)
    const int edits = asked != nullptr ? std::stoi(asked) : 40;
    engine->live().set_deadline(0.1F);
    engine->add_scene_file(scratch.write("k.cu", edit(0)));
    engine->step();
    const LiveUnit& unit = *engine->live().units().back();

    int with_findings = 0, stopped = 0;
    std::size_t resident = 0, free_on_device = 0;
    for (int i = 1; i <= edits; ++i) {
        const std::uint64_t reloads = engine->counts().reloads;
        scratch.write("k.cu", edit(1 + i % 2));
        // Most edits run as a quick build, and some wait for the optimised ones, which are then timed.
        if (i % 10 == 0) engine->live().settle();
        for (int waits = 0; engine->counts().reloads == reloads; ++waits) {
            ASSERT_LT(waits, 10000) << "edit " << i << " never ran:\n" << scratch.read("k.cu");
            engine->set_paused(true);
            engine->step();
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        }
        const std::uint64_t problems = engine->counts().kernel_problems;
        engine->set_paused(false);
        for (int frame = 0; frame < 2; ++frame) {
            engine->step();
            engine->finish();
        }
        with_findings += engine->counts().kernel_problems > problems ? 1 : 0;
        stopped += unit.state == LiveUnit::State::failed ? 1 : 0;
        for (const char* bystander : {"before", "after"})
            ASSERT_EQ(engine->inspector().values(bystander, 0, 1024), std::vector<double>(1024, 77))
                << scratch.read("k.cu");
        if (i == std::max(edits / 5, 20)) resident = resident_bytes(), free_on_device = engine->free_memory_bytes();
    }
    std::cout << edits << " edits: " << with_findings << " with findings, " << stopped << " stopped; resident bytes "
              << resident << " to " << resident_bytes() << "; free on the device " << free_on_device << " to "
              << engine->free_memory_bytes() << '\n';
    EXPECT_GT(with_findings, edits / 3);
    EXPECT_GT(stopped, 0);
    EXPECT_LT(resident_bytes(), resident + (32U << 20U));
    if (GetParam() != Mode::host) {
        EXPECT_GE(engine->free_memory_bytes() + (8U << 20U), free_on_device);
    }
}

}  // namespace
}  // namespace heddle

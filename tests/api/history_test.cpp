// The versions of a kernel file: their times, and whether an edit changed the answer.
#include <algorithm>
#include <chrono>
#include <thread>

#include "support/engines.h"
#include "support/private_home.h"

namespace heddle {
namespace {

using Answer = Version::Answer;

class History : public support::ComputeTest {
protected:
    void play(const std::string& text) {
        engine->live().set_compares_versions(true);
        engine->add_scene_file(write(text));
        run_frames();
    }
    std::filesystem::path write(const std::string& text) {
        return home.folder.write("scene.cu", "#include <heddle/scene.cuh>\nBUFFER(float, out, 64);\n" + text);
    }
    void run_frames() {
        engine->live().settle();
        for (int i = 0; i < 6; ++i) engine->step();
        engine->finish();
    }
    std::vector<Version> versions() { return engine->live().history(*engine->live().units().back()); }
    /// What became of the first kernel.
    Version::Kernel edit(const std::string& text) {
        write(text);
        run_frames();
        const auto running = [&] {
            const std::vector<Version> all = versions();
            return std::ranges::find(all, true, &Version::is_running)->kernels.at(0);
        };
        for (int i = 0; i < 6000 && running().answer == Answer::pending; ++i) {
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
            engine->step();
        }
        return running();
    }
    static std::string kernel(const std::string& body, const std::string& launch = "dim3(1), dim3(64)") {
        return "__global__ void k(float* out) { const int i = blockIdx.x * blockDim.x + threadIdx.x; " + body +
               " }\nEACH_FRAME(k, " + launch + ");";
    }

    support::PrivateHome home;
};

TEST_P(History, SaysWhetherAnEditChangedTheAnswer) {
    play(kernel("out[i] += i * 2;"));
    const Version::Kernel same = edit(kernel("out[i] += i + i;"));
    EXPECT_EQ(same.answer, Answer::same) << same.detail;
    EXPECT_GT(same.median_ms.value_or(0), 0);
    EXPECT_EQ(engine->inspector().values("out", 1, 1)[0], 2.0 * static_cast<double>(engine->frames_drawn()));
    // Each version has its own launch.
    EXPECT_EQ(edit(kernel("out[i] += 2 * i; out[i + 32] += 2 * i + 64;", "dim3(1), dim3(32)")).answer, Answer::same);
    const Version::Kernel changed = edit(kernel("out[i] += i == 7 ? 1000 : i * 2;"));
    EXPECT_EQ(changed.answer, Answer::changed);
    EXPECT_NE(changed.detail.find("out"), std::string::npos) << changed.detail;

    edit(kernel("out[i] += i * 2;"));
    const std::vector<Version> all = versions();
    ASSERT_EQ(all.size(), 4U);
    EXPECT_TRUE(all[0].is_running && !all[3].is_running);
    EXPECT_EQ(all[3].compared_with, 3);
    EXPECT_NE(all[1].texts.begin()->second.find("i + i"), std::string::npos);
    for (const Version& version : all) EXPECT_TRUE(version.kernels.at(0).median_ms) << version.number;
}

TEST_P(History, AnEditCannotLiveOnTheLastFramesAnswer) {
    play(kernel("out[i] = i;"));
    EXPECT_EQ(edit(kernel("if (i < 32) out[i] = i;")).answer, Answer::changed);
}

TEST_P(History, SkipsAFaultyVersionAndSaysWhatItCannotCompare) {
    play(kernel("out[i] = i;"));
    edit(kernel("out[i + 1] = i;"));
    EXPECT_EQ(edit(kernel("out[63 - i] = 63 - i;")).answer, Answer::same);
    EXPECT_TRUE(versions()[1].has_findings);
    EXPECT_EQ(versions()[2].compared_with, 1);
    const Version::Kernel other =
        edit("__global__ void k(float* out, float time) { out[0] = time; } EACH_FRAME(k, 1);");
    EXPECT_EQ(other.answer, Answer::unknown);
    EXPECT_NE(other.detail.find("parameters"), std::string::npos) << other.detail;
}

TEST_P(History, VariablesMayComeAndATableIsNotTakenForTheSame) {
    play(kernel("out[i] = i;"));
    EXPECT_EQ(edit("__device__ int hits;\n" + kernel("out[i] = i; atomicAdd(&hits, 1);")).answer, Answer::same);
    const auto with_table = [](const std::string& value, const std::string& body) {
        return "__constant__ float w[2] = {1, " + value + "};\n" + kernel(body);
    };
    edit(with_table("2", "out[i] = w[i % 2];"));
    EXPECT_EQ(edit(with_table("2", "out[i] = w[i & 1];")).answer, Answer::same);
    const Version::Kernel other = edit(with_table("5", "out[i] = w[i & 1];"));
    EXPECT_EQ(other.answer, GetParam() == Mode::host ? Answer::unknown : Answer::changed);
    EXPECT_NE(other.detail.find(GetParam() == Mode::host ? "variable w" : "[1] = 5, not 2"), std::string::npos)
        << other.detail;
}

TEST_P(History, AKernelThatSetsUpWaitsForARestartAndAllOutlastsTheScene) {
    const auto text = [](const std::string& value) {
        return kernel("out[i] += 1;") + "__global__ void start(float* out) { out[0] = " + value +
               "; } ON_START(start, 1);";
    };
    const auto answer = [&] {
        const std::vector<Version::Kernel> all = versions().back().kernels;
        return std::ranges::find(all, "start", &Version::Kernel::name)->answer;
    };
    play(text("1"));
    edit(text("2"));
    EXPECT_EQ(answer(), Answer::not_run);
    engine->restart();
    run_frames();
    EXPECT_EQ(answer(), Answer::changed);
    engine->clear_scene();
    play(text("2"));
    EXPECT_EQ(versions().size(), 2U);
}

TEST_P(History, AVersionWithoutGuardsGetsThemForTheComparison) {
    engine->live().set_mode(BuildMode::fast);
    play(kernel("out[i] = i;"));
    EXPECT_EQ(edit(kernel("out[i] = i * 1;")).answer, Answer::same);
    // The new launch would take the old kernel far out of its buffer.
    const auto indexed = [](const std::string& place, const std::string& offset) {
        return "__global__ void k(float* out, int offset) { out[" + place +
               "] = 1; }\nEVERY_FRAME { k<<<1, 1>>>(out, " + offset + "); }";
    };
    edit(indexed("offset", "3"));
    const Version::Kernel wild = edit(indexed("offset % 64", "1 << 30"));
    EXPECT_EQ(wild.answer, Answer::unknown);
    EXPECT_NE(wild.detail.find("in the version before"), std::string::npos) << wild.detail;
}

TEST_P(History, ABuildRunsBehindFramesAndCanBeCancelled) {
    const std::filesystem::path path = write(kernel("out[i] = 5;"));
    engine->add_scene_file(path, {.in_background = true});
    const LiveUnit& unit = *engine->live().units().back();
    EXPECT_EQ(unit.state, LiveUnit::State::building);
    engine->live().cancel_builds();
    run_frames();
    EXPECT_FALSE(unit.is_running);
    engine->live().open(path);
    engine->live().apply(path);
    run_frames();
    EXPECT_EQ(engine->inspector().values("out", 63, 1)[0], 5);
}

ON_BOTH_BACKENDS(History);

}  // namespace
}  // namespace heddle

#include <algorithm>
#include <cstring>
#include <optional>

#include "compute/live/build_cache.h"
#include "compute/printed_line.h"
#include "core/diagnostics.h"
#include "support/cuda_texts.h"
#include "support/nvrtc.h"
#include "support/private_home.h"

namespace heddle::compute {
namespace {

TEST(Printf, NoFormatCanDoHarm) {
    const auto format = [](const char* text) {
        detail::PrintedLine line{
            .launch = 0, .value_count = 1, .kinds = {detail::PrintedKind::integer}, .values = {255}, .text = {}};
        std::memcpy(line.text, text, std::strlen(text));
        return format_printed(line);
    };
    EXPECT_EQ(format("%#06x {} %d"), "0x00ff {} <no value>");
    EXPECT_EQ(format("%s"), "<%s does not match its value>");
    EXPECT_EQ(format("%n %999999999d %1$d %1.2.3d %"), "%n %999999999d %1$d %1.2.3d %");
}

class NvrtcBuilds : public testing::Test {
protected:
    void SetUp() override {
        SKIP_WITHOUT_NVRTC();
        cache.emplace(make_nvrtc_compiler(75));
    }

    Build build(const os::Path& file, BuildMode mode) { return cache->build({{file}, {}, mode}, cancelled); }

    support::PrivateHome home;
    std::optional<BuildCache> cache;
    std::atomic<bool> cancelled = false;
};

TEST_F(NvrtcBuilds, BuildsEveryKernelFileInEveryModeWithNoWarning) {
    if (!std::filesystem::exists(HEDDLE_ROOT "/cuda")) GTEST_SKIP() << "the sources are not here";
    int files = 0;
    for (const char* folder : {"cuda", "samples", "bench", "tests"}) {
        for (const auto& entry : std::filesystem::recursive_directory_iterator(os::Path(HEDDLE_ROOT) / folder)) {
            // simulation.cu is a whole program.
            if (entry.path().extension() != ".cu" || entry.path().filename() == "simulation.cu") continue;
            ++files;
            for (const BuildMode mode : {BuildMode::checked, BuildMode::fast, BuildMode::debug}) {
                const Build compiled = build(entry.path(), mode);
                // The assembler says this of some functions of a few kilobytes, and of others in each toolkit.
                const bool is_noise = mode == BuildMode::debug && compiled.log.find("Function too large") < 12 &&
                                      std::count(compiled.log.begin(), compiled.log.end(), '\n') <= 1;
                EXPECT_TRUE(compiled.binary.starts_with("\177ELF") && (compiled.log.empty() || is_noise))
                    << entry.path() << compiled.log;
                EXPECT_EQ(compiled.manifest.is_guarded, mode != BuildMode::fast) << entry.path();
            }
        }
    }
    EXPECT_GE(files, 8);
}

TEST_F(NvrtcBuilds, BuildsCubOrSaysWhichToolkitItNeeds) {
    SKIP_WITHOUT_CUDA_HEADERS();
    const os::Path file = home.folder.write("k.cu", R"(#include <cub/cub.cuh>
        __global__ void k(int* out) { *out = cub::WarpReduce<int>(*(cub::WarpReduce<int>::TempStorage*)out).Sum(1); })");
    const Build compiled = build(file, BuildMode::checked);
    const bool is_old = Nvrtc({}).version() < 12090;
    EXPECT_EQ(compiled.binary.empty(), is_old) << compiled.log;
    EXPECT_EQ(compiled.log.find("toolkit 12.9") != std::string::npos, is_old) << compiled.log;
}

TEST_F(NvrtcBuilds, StandardHeadersHaveNvccsTypesBesideTheToolkitsLibraries) {
    SKIP_WITHOUT_CUDA_HEADERS();
    const std::string libraries = R"(#include <cooperative_groups.h>
        #include <cuda_fp16.h>
        #include <cuda_pipeline.h>
        #include <curand_kernel.h>)";
    const Build compiled = build(home.folder.write("k.cu", libraries + support::standard_headers), BuildMode::checked);
    EXPECT_TRUE(!compiled.binary.empty() && compiled.log.empty()) << compiled.log;
}

TEST_F(NvrtcBuilds, BuildsTutorialCodeAndPlacesErrors) {
    SKIP_WITHOUT_CUDA_HEADERS();
    const os::Path file = home.folder.write("k.cu", R"(#include <cmath>
        #include <heddle/scene.cuh>
        #include <curand_kernel.h>
        #define BLOCK 64
        template <int N> __global__ void k(double* out) { out[0] = std::sqrt(M_PI) + N; }
        EACH_FRAME(k<BLOCK>, 1);)");
    const Build first = build(file, BuildMode::checked), second = build(file, BuildMode::checked);
    ASSERT_FALSE(first.binary.empty()) << first.log;
    EXPECT_TRUE(!first.from_cache && second.from_cache);
    EXPECT_EQ(second.manifest.find("k<BLOCK>")->symbol, "_Z1kILi64EEvPd");

    for (const char* mistake : {"x = 1;", "printf(\"%f\", float3{});"}) {
        home.folder.write("k.cu", std::string("#include <cstdio>\n__global__ void k() {\n") + mistake + "}");
        const std::vector<Diagnostic> errors =
            core::parse_diagnostics(build(file, BuildMode::checked).log, {file}, true);
        EXPECT_EQ(errors.at(0).line, 3) << errors[0].message;
    }
}

}  // namespace
}  // namespace heddle::compute

// Finding NVRTC and the toolkit's headers at run time.
#include "support/nvrtc.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <future>
#include <string>
#include <vector>

#include "compute/device.h"
#include "compute/live/build_cache.h"
#include "compute/nvrtc/jit_link.h"
#include "compute/nvrtc/toolkit.h"
#include "core/os/machine.h"
#include "core/text.h"
#include "support/private_home.h"

namespace heddle::compute {
namespace {

using Paths = std::vector<os::Path>;

std::string error_of(const NvrtcTarget& target) {
    try {
        const Nvrtc nvrtc(target);
        return {};
    } catch (const Error& error) {
        return error.what();
    }
}

class ToolkitSearch : public testing::Test {
protected:
    /// Those of this test's making, whatever else the machine has.
    [[nodiscard]] Paths own(Paths paths) const {
        std::erase_if(paths, [&](const os::Path& path) { return !path.string().starts_with((folder / "").string()); });
        return paths;
    }

    os::Path write_headers(const std::string& root, int version) {
        return folder.write(root + "/include/cuda.h", "#define CUDA_VERSION " + std::to_string(version) + '\n')
            .parent_path();
    }

    support::Scratch folder;
    const os::ScopedEnvironment toolkit{"CUDA_HOME", (folder / "toolkit").c_str()},
        venv{"VIRTUAL_ENV", (folder / "venv").c_str()}, conda{"CONDA_PREFIX", (folder / "conda").c_str()},
        loader{"LD_LIBRARY_PATH", (folder / "module/lib64/").c_str()}, home{"HOME", (folder / "home").c_str()};
    const std::string wheels = "/lib/python3.12/site-packages/nvidia/";
};

TEST_F(ToolkitSearch, FindsEachKindOfInstallationInOrder) {
    const Paths files{folder.write("toolkit/lib64/libnvrtc.so.12", ""),
                      folder.write("venv" + wheels + "cu13/lib/libnvrtc.so.13", ""),
                      folder.write("venv" + wheels + "cuda_nvrtc/lib/libnvrtc.so.12", ""),
                      folder.write("conda/targets/x86_64-linux/lib/libnvrtc.so.13", ""),
                      folder.write("conda" + wheels + "cu13/lib/libnvrtc.so.13", ""),
                      folder.write("module/lib64/libnvrtc.so.12", ""),
                      folder.write("home/.local" + wheels + "cuda_nvrtc/lib/libnvrtc.so.12", "")};
    const Paths found = toolkit_libraries(toolkit_roots(), {"libnvrtc.so.13", "libnvrtc.so.12"});
    EXPECT_EQ(own(found), files);
    EXPECT_EQ(found.back(), "libnvrtc.so.12");
}

TEST_F(ToolkitSearch, TakesTheNearestHeadersOfTheSameMajorVersion) {
    const os::Path oldest = write_headers("toolkit", 12000),
                   newest = write_headers("conda/targets/x86_64-linux", 13000);
    folder.write("conda/targets/x86_64-linux/include/cccl/cub/cub.cuh", "");
    folder.write("venv" + wheels + "cuda_nvrtc/lib/libnvrtc.so.12", "");
    const Paths of_wheels{write_headers("venv" + wheels + "cuda_runtime", 12080),
                          folder.write("venv" + wheels + "curand/include/curand.h", "").parent_path()};
    const Paths roots = own(toolkit_roots());
    EXPECT_EQ(toolkit_headers(roots, 12010), Paths{oldest});
    EXPECT_EQ(toolkit_headers(roots, 12090), of_wheels);
    EXPECT_EQ(toolkit_headers(roots, 13020), (Paths{newest, newest / "cccl"}));
    EXPECT_EQ(toolkit_headers(roots, 14000), Paths());
}

TEST_F(ToolkitSearch, PassesOverADamagedLibrary) {
    SKIP_WITHOUT_NVRTC();
    folder.write("toolkit/lib64/libnvrtc.so.13", "half a download");
    EXPECT_EQ(error_of({}), "");
}

// Or a fault in the search would only make the other tests skip.
TEST(NvrtcChoice, ABuildWithAToolkitFindsOne) {
    if (cuda_toolkit_version().empty()) GTEST_SKIP() << "this build has no toolkit";
    const os::ScopedEnvironment unnamed("HEDDLE_NVRTC", "");
    EXPECT_FALSE(Nvrtc({}).headers().empty());
}

TEST(NvrtcChoice, TheErrorForNoneSaysHowToGetOne) {
    const os::ScopedEnvironment none("HEDDLE_NVRTC", "none");
    for (const char* part : {"needs no GPU", "pip install nvidia-cuda-nvrtc", "conda-forge cuda-nvrtc", "libnvrtc12"})
        EXPECT_TRUE(core::contains(error_of({}), part)) << error_of({});
}

TEST(NvrtcChoice, ANamedLibraryIsNeverReplacedByAnother) {
    for (const char* name : {"/nowhere/libnvrtc.so.13", "libm.so.6"}) {
        const os::ScopedEnvironment named("HEDDLE_NVRTC", name);
        EXPECT_TRUE(core::contains(error_of({}), std::string("HEDDLE_NVRTC will not do: ") + name)) << error_of({});
    }
}

TEST(NvrtcChoice, TheDriverMustBeAbleToLoadTheOutput) {
    EXPECT_TRUE(driver_can_load(12000, 12090, true) && driver_can_load(13000, 12090, false));
    EXPECT_FALSE(driver_can_load(12090, 13000, true) || driver_can_load(12080, 12090, false));
    SKIP_WITHOUT_NVRTC();
    EXPECT_EQ(error_of({80, Nvrtc({}).version() / 1000 * 1000}), "");
    EXPECT_TRUE(core::contains(error_of({80, 11080}), "the driver needs 11.8 or older")) << error_of({80, 11080});
}

TEST(NvrtcAlone, CompilesThePreludeWithNoHeaderOfTheToolkits) {
    SKIP_WITHOUT_NVRTC();
    const support::PrivateHome home;
    std::string text = "#include <cmath>\n#include <cstdint>\n#include <cstdio>\n";
    for (const char* name : {"scene.cuh", "particles.cuh", "packs.cuh", "neighbours.h", "work_queue.h"})
        text += std::string("#include <heddle/") + name + ">\n";
    const os::Path file = home.folder.write(
        "k.cu", text + "__global__ void k(Span<float> x) { x[0] = x[1] < INFINITY ? sinf(x[1]) : NAN; }");
    const Build build = BuildCache(make_nvrtc_compiler(91)).build({{file}}, std::atomic(false));
    EXPECT_TRUE(core::contains(build.binary, ".target sm_90") && build.manifest.is_guarded) << build.log;
    for (const auto& header : build.libraries.headers) ADD_FAILURE() << header.path;
}

TEST(NvrtcAlone, AMissingHeaderOfTheToolkitsComesWithARemedy) {
    SKIP_WITHOUT_NVRTC();
    const support::PrivateHome home;
    BuildCache cache(make_nvrtc_compiler(91));
    for (const std::string name : {"curand_missing.h", "mine.h"}) {
        const Build build = cache.build({{home.folder.write("k.cu", "#include <" + name + ">")}}, std::atomic(false));
        EXPECT_EQ(core::contains(build.log, "Getting NVRTC"), name != "mine.h") << build.log;
    }
}

TEST(JitLink, AssemblesPtxOrLeavesItToNvrtc) {
    SKIP_WITHOUT_NVRTC();
    const Nvrtc nvrtc({80});
    if (nvrtc.version() < 12090 ||
        !os::exists(nvrtc.folder() / ("libnvJitLink.so." + std::to_string(nvrtc.version() / 1000))))
        GTEST_SKIP() << "quick builds have no nvJitLink here";
    const std::string ptx =
        nvrtc.compile({{"k.cu", "__device__ int unused = 1; __global__ void k() {}"}}, {}, false).binary;
    const JitLink link(nvrtc.folder(), nvrtc.version());
    const std::string cubin = link.assemble(ptx, {"-arch=sm_80"});
    // The engine reads tables that no kernel uses.
    EXPECT_TRUE(cubin.starts_with("\177ELF") && core::contains(cubin, "unused"));
    EXPECT_EQ(link.assemble(ptx + "nonsense", {"-arch=sm_80"}), "");
    EXPECT_EQ(JitLink(nvrtc.folder(), nvrtc.version() + 10).assemble(ptx, {"-arch=sm_80"}), "");
}

TEST(NvrtcSignals, StayTheProgramsThroughItsFirstBuild) {
    struct sigaction own {
    }, before{}, now{};
    own.sa_sigaction = [](int /*signal*/, siginfo_t* /*info*/, void* /*context*/) {};
    own.sa_flags = SA_SIGINFO;
    ::sigaction(SIGTERM, &own, &before);
    if (!error_of({}).empty()) {
        ::sigaction(SIGTERM, &before, nullptr);
        SKIP_WITHOUT_NVRTC();
    }
    const Nvrtc nvrtc({});
    auto built = std::async(std::launch::async, [&] {
        return nvrtc.compile({{"k.cu", "__global__ void k() {}"}}, {}, false, {});
    });
    bool was_taken = false;
    while (built.wait_for(std::chrono::microseconds(100)) != std::future_status::ready) {
        ::sigaction(SIGTERM, nullptr, &now);
        was_taken = was_taken || now.sa_sigaction != own.sa_sigaction;
    }
    ::sigaction(SIGTERM, &before, &now);
    EXPECT_FALSE(was_taken || built.get().binary.empty());
    EXPECT_NE(now.sa_flags & SA_SIGINFO, 0);
}

}  // namespace
}  // namespace heddle::compute

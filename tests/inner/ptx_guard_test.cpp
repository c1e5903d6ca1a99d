// The GPU's guards, proved in the warp simulator: it must never see a fault of its own.
#include <gtest/gtest.h>
#include <heddle/span.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <iterator>
#include <map>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

#include "compute/ptx/guard_registers.h"
#include "core/text.h"
#include "support/guard_kernels.h"
#include "support/guarded_launch.h"
#include "support/nvrtc.h"
#include "support/private_home.h"

namespace heddle::compute {
namespace {

using detail::FindingKind, detail::GuardFinding;

enum class Kind { full, quick, debug, fast };

Build build_text(const std::string& text, Kind kind, int architecture) {
    const support::PrivateHome home;
    const BuildMode mode = kind == Kind::fast    ? BuildMode::fast
                           : kind == Kind::debug ? BuildMode::debug
                                                 : BuildMode::checked;
    return BuildCache(make_nvrtc_compiler(architecture))
        .build({{home.folder.write("k.cu", text)}, {}, mode, kind == Kind::quick}, std::atomic(false));
}

/// There is no such architecture, so the build is PTX.
const Build& build_of(Kind kind) {
    static std::map<Kind, Build> builds;
    if (!builds.contains(kind)) builds[kind] = build_text(support::guard_kernels, kind, 81);
    if (builds[kind].binary.empty()) throw std::runtime_error(builds[kind].log);
    return builds[kind];
}

int line_of(const std::string& mark) {
    const std::string_view text = support::guard_kernels;
    return 1 + static_cast<int>(std::ranges::count(text.substr(0, text.find("// " + mark + '\n')), '\n'));
}

std::uintptr_t address_of(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
}

/// A device with two buffers side by side, which count from 0 to 127.
struct Scene {
    explicit Scene(Kind kind, std::array<std::size_t, 2> sizes_bytes = {256, 256})
        : kind_of_build(kind), gpu(build_of(kind)) {
        reset();
        gpu.map(a, sizes_bytes[0]);
        gpu.map(b, sizes_bytes[1]);
        gpu.context.buffers = {{address_of(a), sizes_bytes[0]}, {address_of(b), sizes_bytes[1]}};
        gpu.context.knows_all_memory = true;
    }

    void reset() { std::iota(words.begin(), words.end(), 0); }

    /// Returns the findings.
    std::vector<GuardFinding> run(const std::string& name, std::vector<const void*> arguments = {},
                                  unsigned threads = 32, unsigned blocks = 1) {
        if (arguments.empty()) arguments = {&a, &b, &n};
        const simulator::Outcome outcome = gpu.launch(name, blocks, threads, arguments, 128);
        for (const simulator::Fault& fault : outcome.faults)
            ADD_FAILURE() << name << " has a fault of kind " << static_cast<int>(fault.kind) << " at " << fault.address;
        std::vector<GuardFinding> found;
        std::ranges::copy_if(gpu.log->findings, std::back_inserter(found),
                             [](const GuardFinding& each) { return each.kind != FindingKind::none; });
        return found;
    }

    GuardFinding expect(const std::string& name, FindingKind kind, const std::string& mark,
                        const std::vector<const void*>& arguments = {}, unsigned threads = 32, unsigned blocks = 1) {
        const std::vector<GuardFinding> found = run(name, arguments, threads, blocks);
        EXPECT_EQ(found.size(), 1U) << name;
        if (found.empty()) return {};
        EXPECT_EQ(found[0].kind, kind) << name;
        // A debug build does not inline CUDA's own functions, so they have no line of the user's. NVRTC 12.4 cannot
        // make one of this file, and gives an optimised one instead.
        const bool is_in_library =
            kind_of_build == Kind::debug && (mark == "TRAP" || mark == "ADD_ONE" || mark == "BAD_MASK");
        const int line = site_of(found[0]).place.line;
        EXPECT_EQ(line, is_in_library && line == 0 ? 0 : line_of(mark)) << name;
        return found[0];
    }

    [[nodiscard]] const source::GuardSite& site_of(const GuardFinding& finding) const {
        return gpu.manifest.sites.at(finding.site);
    }

    alignas(16) std::array<int, 128> words{};
    int *a = words.data(), *b = words.data() + 64;
    int n = 64;
    Kind kind_of_build;
    support::SimulatedGpu gpu;
};

class PtxGuards : public testing::TestWithParam<Kind> {
protected:
    void SetUp() override { SKIP_WITHOUT_NVRTC(); }
};

INSTANTIATE_TEST_SUITE_P(, PtxGuards, testing::Values(Kind::full, Kind::quick, Kind::debug), [](const auto& each) {
    return each.param == Kind::full ? "full" : each.param == Kind::quick ? "quick" : "debug";
});

TEST_P(PtxGuards, GoodKernelsGiveTheSameBytesAndNoFinding) {
    Scene scene(GetParam());
    Scene plain(Kind::fast);
    ASSERT_TRUE(scene.gpu.manifest.is_guarded && !plain.gpu.manifest.is_guarded);
    for (const source::KernelEntry& kernel : scene.gpu.manifest.kernels) {
        EXPECT_EQ(kernel.unguarded, kernel.name == "texture" ? "its tex instructions" : "") << kernel.name;
        if (!kernel.name.starts_with("good_")) continue;
        scene.reset(), plain.reset();
        plain.run(kernel.name);
        EXPECT_EQ(scene.run(kernel.name).size(), 0U) << kernel.name;
        EXPECT_EQ(scene.words, plain.words) << kernel.name;
        EXPECT_EQ(scene.gpu.log->line_count, plain.gpu.log->line_count) << kernel.name;
        EXPECT_EQ(scene.gpu.log->strayed != 0, kernel.name == "good_heap" || kernel.name == "good_calls")
            << kernel.name;
    }
}

// Only the buffers exist, so the simulator sees any byte that a test lets through.
TEST(PtxGuardBuilds, NoArgumentsMakeAKernelFault) {
    SKIP_WITHOUT_NVRTC();
    std::mt19937 random(1);
    const auto pick = [&](std::initializer_list<int> values) { return values.begin()[random() % values.size()]; };
    for (int round = 0; round < 4; ++round) {
        Scene scene(Kind::full, {static_cast<std::size_t>(pick({1, 6, 100, 126, 128, 250})),
                                 static_cast<std::size_t>(pick({3, 16, 124, 128, 252}))});
        scene.gpu.context.deadline_seconds = 0.02F;
        scene.gpu.instruction_time_ns = 10'000;
        for (const source::KernelEntry& kernel : scene.gpu.manifest.kernels) {
            if (kernel.parameters.size() != 3 || kernel.parameters[2].name != "n" || kernel.name == "matrix" ||
                !kernel.unguarded.empty())
                continue;
            scene.reset();
            const std::uintptr_t a = address_of(scene.a) + static_cast<unsigned>(pick({0, 0, 0, 1})),
                                 b = address_of(scene.b) + static_cast<unsigned>(pick({0, 0, 0, 2}));
            const int n = pick({INT32_MIN, -1000, -1, 1, 31, 64, 65, 1 << 30, INT32_MAX});
            scene.run(kernel.name, {&a, &b, &n});
        }
        EXPECT_EQ(scene.expect("write_past", FindingKind::out_of_range, "WRITE_PAST").start, address_of(scene.a));
    }
}

TEST_P(PtxGuards, AnAccessThatRunsIntoTheNextBufferIsSkippedAlone) {
    Scene scene(GetParam());
    const GuardFinding write = scene.expect("write_past", FindingKind::out_of_range, "WRITE_PAST");
    EXPECT_EQ(std::tuple(write.address, write.start, write.size_bytes, write.thread.x),
              std::tuple(address_of(scene.b), address_of(scene.a), 256U, 31U));
    EXPECT_EQ(std::tuple(scene.site_of(write).action, scene.site_of(write).size_bytes),
              std::tuple(source::GuardSite::Action::write, 4U));
    EXPECT_EQ(std::tuple(scene.a[63], scene.b[0]), std::tuple(-1, 64));

    EXPECT_EQ(scene.expect("read_before", FindingKind::out_of_range, "READ_BEFORE").address, address_of(scene.b - 1));
    EXPECT_EQ(std::tuple(scene.a[0], scene.a[1]), std::tuple(0 + 64 + 65, 64 + 65 + 66));
    scene.expect("walk_past", FindingKind::out_of_range, "WALK_PAST");
    scene.expect("copy_past", FindingKind::out_of_range, "COPY_PAST");
    // There, atomicAdd is a call, and any buffer will do for a pointer that comes as an argument.
    if (GetParam() == Kind::debug) return;
    scene.expect("atomic_past", FindingKind::out_of_range, "ATOMIC_PAST");
    EXPECT_EQ(std::tuple(scene.a[7], scene.b[0]), std::tuple(0, 64));
}

TEST_P(PtxGuards, EachKindOfMemoryHasItsBounds) {
    Scene scene(GetParam());
    const std::initializer_list<std::array<std::string, 3>> cases{
        {"write_null", "WRITE_NULL", ""},
        {"shared_past", "SHARED_PAST", "the __shared__ array tile"},
        {"shared_span", "SHARED_SPAN", ""},
        {"dynamic_past", "DYNAMIC_PAST", "the extern __shared__ array more"},
        {"local_past", "LOCAL_PAST", "a local array"},
        {"variable_past", "VARIABLE_PAST", "the __device__ variable table"},
        {"constant_past", "CONSTANT_PAST", "the __constant__ variable weights"},
        {"atomic_local", "ADD_ONE", ""},
        {"callee_past", "PUT", ""},
        {"write_constant", "PUT", ""},
        {"wild_callee", "GET", ""},
        {"heap_past", "PUT", ""},
        {"use_freed", "GET", ""},
        {"free_twice", "FREE_TWICE", "the heap"},
        {"free_buffer", "FREE_BUFFER", "the heap"}};
    for (const auto& [name, mark, object] : cases) {
        scene.reset();
        const GuardFinding finding = scene.expect(name, FindingKind::out_of_range, mark);
        EXPECT_TRUE(object.empty() || scene.site_of(finding).object == object)
            << name << ": " << scene.site_of(finding).object;
    }
    scene.expect("misalign", FindingKind::misaligned, "MISALIGN");
    int* const null = nullptr;
    EXPECT_EQ(scene.expect("write_past", FindingKind::out_of_range, "WRITE_PAST", {&null, &null, &scene.n}).size_bytes,
              0U);
    const std::uintptr_t odd = address_of(scene.a) + 2;
    const int n = 32;
    scene.expect("write_past", FindingKind::misaligned, "WRITE_PAST", {&odd, &odd, &n});
}

TEST_P(PtxGuards, ASpanEndsWhereItSaysAndNotWithItsBuffer) {
    Scene scene(GetParam());
    const Span<int> from{scene.a + 8, 32, 0}, to{scene.b, 32, 0};
    for (const int shift : {1, -1}) {
        const GuardFinding finding = scene.expect("spans", FindingKind::out_of_range, "SPAN", {&from, &to, &shift});
        const int bad = shift > 0 ? 31 : 0;
        EXPECT_EQ(finding.address, address_of(from.data + bad + shift) + detail::outside_span);
        EXPECT_EQ(finding.start, address_of(scene.a));
        EXPECT_EQ(std::tuple(scene.b[bad], scene.b[5]), std::tuple(8 + bad, 26 + shift));
    }
}

TEST_P(PtxGuards, PointersAreFoundInStructsAndIntegersAreNotTakenForThem) {
    Scene scene(GetParam());
    const std::array<const void*, 2> wrapped{nullptr, scene.a}, pair{scene.b, scene.a};
    const int even = 32, too_far = 1 << 20;
    EXPECT_EQ(scene.run("in_structs", {&wrapped, &pair, &pair, &even}).size(), 0U);
    EXPECT_EQ(std::tuple(scene.b[3], scene.a[35]), std::tuple(35, 5));
    scene.expect("in_structs", FindingKind::out_of_range, "WRAPPED", {&wrapped, &pair, &pair, &too_far});

    const std::uintptr_t offset = address_of(scene.b) + 4, base = address_of(scene.b);
    scene.a[1] = 0;
    EXPECT_EQ(scene.run("offsets", {&scene.a, &offset, &base}).size(), 0U);
    EXPECT_EQ(scene.a[1], 1);
}

TEST_P(PtxGuards, TheProgramsOwnMemoryIsNeverRefused) {
    Scene scene(GetParam());
    std::array<int, 64> own{};
    int* const data = own.data();
    const int n = 31, index = 3;
    scene.gpu.map(data, sizeof(own));
    const auto point_to = [&](const void* target) { std::memcpy(scene.a, &target, sizeof(target)); };

    point_to(scene.b);
    EXPECT_EQ(scene.run("indirect", {&scene.a, &index}).size(), 0U);
    EXPECT_EQ(std::tuple(scene.b[3], scene.gpu.log->strayed), std::tuple(77, 1U));
    point_to(data);
    scene.expect("indirect", FindingKind::out_of_range, "INDIRECT", {&scene.a, &index});
    EXPECT_EQ(own[3], 0);

    scene.gpu.context.knows_all_memory = false;
    scene.expect("indirect", FindingKind::unknown_memory, "INDIRECT", {&scene.a, &index});
    EXPECT_EQ(std::tuple(own[3], scene.gpu.log->strayed), std::tuple(77, 1U));
    point_to(nullptr);
    scene.expect("indirect", FindingKind::out_of_range, "INDIRECT", {&scene.a, &index});
    scene.expect("write_past", FindingKind::unknown_memory, "WRITE_PAST", {&data, &data, &n});
    EXPECT_EQ(own[31], -1);

    scene.gpu.allocations = {{address_of(data), sizeof(own)}};
    EXPECT_EQ(scene.run("write_past", {&data, &data, &n}).size(), 0U);
    scene.expect("write_past", FindingKind::out_of_range, "WRITE_PAST", {&data, &data, &scene.n});
}

TEST_P(PtxGuards, WhatWouldEndTheContextEndsOneThread) {
    Scene scene(GetParam());
    for (const auto& [name, kind, mark, left] :
         {std::tuple("trap", FindingKind::trap, "TRAP", 3),
          std::tuple("library_assert", FindingKind::assertion, "LIBRARY_ASSERT", 3),
          std::tuple("own_assert", FindingKind::assertion, "OWN_ASSERT", -1)}) {
        scene.reset();
        EXPECT_EQ(scene.expect(name, kind, mark, {}, 64).thread.x, 3U);
        EXPECT_EQ(std::tuple(scene.a[3], scene.a[4], scene.a[63]), std::tuple(left, -1, -1)) << name;
    }
    scene.expect("overflow", FindingKind::stack_overflow, "DESCEND");
    scene.expect("bad_call", FindingKind::trap, "BAD_CALL");
    scene.expect("bad_mask", FindingKind::trap, "BAD_MASK");
}

TEST_P(PtxGuards, TheDeadlineNamesTheLoopThatDoesNotEnd) {
    Scene scene(GetParam());
    scene.gpu.context.deadline_seconds = 0.05F;
    scene.expect("endless_outer", FindingKind::deadline, "ENDLESS_OUTER", {}, 1);
    EXPECT_EQ(scene.expect("endless_inner", FindingKind::deadline, "ENDLESS_INNER", {}, 64).thread.x, 40U);
    scene.expect("endless_caller", FindingKind::deadline, "ENDLESS_CALLER", {}, 1);
    const int deep = 50;
    scene.expect("endless_recursion", FindingKind::deadline, "FIBONACCI", {&scene.a, &scene.b, &deep}, 1);
}

TEST_P(PtxGuards, AStopHoldsOneKernelUntilItIsResumed) {
    Scene scene(GetParam());
    scene.gpu.instruction_time_ns = 10'000;
    scene.gpu.interrupt = 1;
    scene.expect("count_blocks", FindingKind::interrupted, "COUNT_BLOCKS", {}, 1, 2000);
    const int counted = scene.a[0];
    EXPECT_TRUE(counted > 0 && counted < 500) << counted;

    scene.gpu.interrupt = 0;
    EXPECT_EQ(scene.run("count_blocks").size(), 0U);
    EXPECT_EQ(scene.a[0], counted);
    scene.expect("write_past", FindingKind::out_of_range, "WRITE_PAST");
    scene.gpu.resume("count_blocks");
    // Each launch is well within the deadline, and all of them are not.
    scene.gpu.context.deadline_seconds = 0.2F;
    for (int launch = 0; launch < 20; ++launch) EXPECT_EQ(scene.run("count_blocks", {}, 1, 100).size(), 0U);
    EXPECT_EQ(scene.a[0], counted + 2000);
}

// The assembler would fuse this product into both subtractions, but not across the branch of a guard.
TEST(PtxGuardBuilds, AProductStaysFusedAcrossAStore) {
    SKIP_WITHOUT_NVRTC();
    Scene scene(Kind::full);
    EXPECT_EQ(scene.run("products").size(), 0U);
    std::array<float, 64> results{};
    std::memcpy(results.data(), scene.b, sizeof(results));
    for (unsigned i = 0; i < 32; ++i) {
        const float x = 0.1F * static_cast<float>(i), y = 0.3F * static_cast<float>(i + 32);
        EXPECT_EQ(results[i + 32], std::fma(-x, y, 1.F)) << i;
    }
}

TEST(PtxGuardBuilds, TheAssemblerTakesEveryGuard) {
    SKIP_WITHOUT_NVRTC();
    for (const Kind kind : {Kind::full, Kind::quick, Kind::debug}) {
        const Build build = build_text(support::guard_kernels, kind, 80);
        EXPECT_TRUE(build.binary.starts_with("\177ELF") && build.manifest.is_guarded)
            << build.log << build.manifest.kernels.at(0).unguarded;
    }
}

TEST(PtxGuardBuilds, AMistakeInInlinePtxFailsTheBuild) {
    SKIP_WITHOUT_NVRTC();
    for (const char* code :
         {"ld.u32;", "nonsense %r1;", "add.s32 ((;", "shfl.sync;", ".reg .b64 r; ld r, [heddle_log];"}) {
        const Build build =
            build_text(std::string("__global__ void k() { asm volatile(\"") + code + "\"); }", Kind::quick, 80);
        EXPECT_TRUE(build.binary.empty() && core::contains(build.log, "ptxas")) << code << build.log;
    }
}

TEST(PtxGuardBuilds, AGridsBarrierIsNoFinding) {
    SKIP_WITHOUT_CUDA_HEADERS();
    support::SimulatedGpu gpu(build_text(R"(#include <cooperative_groups.h>
        __global__ void k(int* out) {
            out[blockIdx.x] = blockIdx.x + 1;
            cooperative_groups::this_grid().sync();
            out[2 + blockIdx.x] = out[1 - blockIdx.x];
        })",
                                         Kind::full, 81));
    std::array<int, 4> out{};
    int* const address = out.data();
    gpu.map(address, sizeof(out));
    gpu.context = {{{reinterpret_cast<std::uintptr_t>(address), sizeof(out)}}, {}, true, 5};
    EXPECT_TRUE(gpu.launch("k", 2, 1, {&address}).faults.empty());
    EXPECT_EQ(gpu.log->findings[0].kind, detail::FindingKind::none);
    EXPECT_EQ(out, (std::array{1, 2, 2, 1}));
}

TEST(PtxGuardBuilds, ModulesListTheFilesOwnVariables) {
    SKIP_WITHOUT_NVRTC();
    for (const Kind kind : {Kind::full, Kind::fast})
        EXPECT_EQ(build_of(kind).manifest.gpu_variables,
                  (std::vector<std::string>{"operations", "table", "table_middle"}));
}

TEST(PtxGuardBuilds, RegistersNeverCostASizeOfBlock) {
    const auto warps = [](unsigned registers) { return std::min(512 / ((registers + 7) / 8 * 8), 8U); };
    for (unsigned plain = 1; plain <= 255; ++plain) {
        EXPECT_GE(ptx::guarded_register_limit(plain), plain);
        EXPECT_EQ(warps(ptx::guarded_register_limit(plain)), warps(plain));
    }
    EXPECT_EQ(ptx::count_registers("ptxas info    : Compiling entry function 'k' for 'sm_90'\nptxas info    : Used 72 "
                                   "registers, used 1 barriers\n"),
              (ptx::RegisterCounts{{"k", 72}}));
}

}  // namespace
}  // namespace heddle::compute

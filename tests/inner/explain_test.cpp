// The explain study: its counts, its sampling of blocks, and its hot spots.
#include "compute/analysis/explain/explain.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "compute/analysis/explain/requests.h"
#include "compute/simulator/memory.h"
#include "explain_kernels.h"
#include "support/checks.h"
#include "support/nvrtc_ptx.h"

namespace heddle::compute {
namespace {

using simulator::all_lanes, simulator::LaneMask;

simulator::Lanes addresses_of(unsigned size_bytes, const std::function<unsigned(unsigned)>& element) {
    simulator::Lanes addresses{};
    for (unsigned lane = 0; lane < 32; ++lane) addresses[lane] = 1024 + std::uint64_t{element(lane)} * size_bytes;
    return addresses;
}

TEST(Explain, WavefrontsAreAnH100s) {
    using enum BankUse;
    const auto same = [](unsigned) { return 0U; };
    const auto next = [](unsigned lane) { return lane; };
    const auto column = [](unsigned lane) { return 32 * lane; };
    const auto pairs = [](unsigned lane) { return lane / 2; };
    const struct {
        BankUse use;
        unsigned size_bytes;
        std::function<unsigned(unsigned)> element;
        unsigned wavefronts, conflicts;
        LaneMask lanes = all_lanes;
    } measured[] = {
        {load, 1, [](unsigned lane) { return 2 * lane; }, 1, 0},
        {load, 4, same, 1, 0},
        {load, 4, [](unsigned lane) { return 2 * lane; }, 2, 1},
        {load, 8, next, 2, 0},
        {load, 8, next, 1, 0, 0xffff},
        {load, 8, pairs, 1, 0},
        {load, 8, [](unsigned lane) { return lane % 2; }, 1, 0},
        {load, 8, [](unsigned lane) { return lane % 4; }, 2, 0},
        {load, 8, [](unsigned lane) { return lane / 2 * 2; }, 2, 1},
        {load, 8, column, 32, 30},
        {load, 16, same, 2, 0},
        {load, 16, next, 4, 0},
        {load, 16, pairs, 2, 0, 0x55555555},
        {load, 16, [](unsigned lane) { return lane < 16 ? lane / 2 : lane; }, 4, 0},
        {load, 16, column, 32, 28},
        {load, 16, column, 8, 7, 0xff},
        {store, 4, same, 1, 0},
        {store, 8, pairs, 2, 0},
        {store, 16, same, 4, 0},
        {update, 4, same, 32, 31},
        {update, 4, [](unsigned lane) { return lane % 4; }, 8, 7},
    };
    for (const auto& each : measured) {
        const Wavefronts found =
            count_wavefronts(addresses_of(each.size_bytes, each.element), each.lanes, each.size_bytes, each.use);
        EXPECT_EQ(std::pair(found.count, found.count - found.ideal), std::pair(each.wavefronts, each.conflicts))
            << "row " << &each - measured;
    }
}

TEST(Explain, SectorsAndTurns) {
    const auto counts = [](const std::function<unsigned(unsigned)>& element, LaneMask lanes = all_lanes) {
        const Coalescing found = coalesce(addresses_of(4, element), lanes, 4);
        return std::vector{found.sector_count, found.ideal_sectors, found.cache_lines, found.turns, found.sector_turns};
    };
    using Counts = std::vector<unsigned>;
    EXPECT_EQ(counts([](unsigned lane) { return lane; }), (Counts{4, 4, 1, 1, 4}));
    EXPECT_EQ(counts([](unsigned lane) { return lane + 1; }), (Counts{5, 4, 2, 1, 5}));
    EXPECT_EQ(counts([](unsigned lane) { return 31 - lane; }), (Counts{4, 4, 1, 1, 4}));
    EXPECT_EQ(counts([](unsigned lane) { return 32 * lane; }), (Counts{32, 4, 32, 1, 32}));
    EXPECT_EQ(counts([](unsigned lane) { return lane % 4; }), (Counts{1, 1, 1, 8, 8}));
    EXPECT_EQ(counts([](unsigned) { return 7U; }, 0xf0), (Counts{1, 1, 1, 4, 4}));
}

using Kind = HotSpot::Kind;
constexpr std::uint64_t whole = UINT64_MAX;

const std::string& ptx_text() {
    static const std::string text = support::ptx_of(std::string(explain_kernels));
    return text;
}

/// Each run has fresh buffers of `floats` elements. `in` has values from 0 to 1 in no order, and `out` has zeros.
Explanation study(const std::string& name, simulator::Launch launch, int n, std::uint64_t budget = whole,
                  std::size_t floats = 1U << 19U) {
    simulator::Module module(ptx_text());
    const simulator::Kernel kernel(module, name);
    const std::size_t size_bytes = floats * sizeof(float);
    const std::shared_ptr<std::byte> in = simulator::allocate_zeroed(size_bytes);
    const std::shared_ptr<std::byte> out = simulator::allocate_zeroed(size_bytes);
    std::uint32_t random = 1;
    for (std::size_t i = 0; i < floats; ++i) {
        random = random * 1664525U + 1013904223U;
        const float value = static_cast<float>(random >> 8U) / 16777216.F;
        std::memcpy(in.get() + i * sizeof value, &value, sizeof value);
    }
    launch.arguments = kernel.pack_values(in.get(), out.get(), n);
    return explain({module,
                    kernel,
                    std::move(launch),
                    {{"in", {in.get(), size_bytes}, 4}, {"out", {out.get(), size_bytes}, 4}},
                    {"k.cu"},
                    {0, 1}},
                   budget);
}

int line_with(const std::string& mark) {
    const std::string_view before = explain_kernels.substr(0, explain_kernels.find("// " + mark + '\n'));
    return static_cast<int>(std::ranges::count(before, '\n')) + 1;
}

LineCounts line_of(const Explanation& found, const std::string& mark) {
    const auto line = std::ranges::find(found.lines, line_with(mark), [](const auto& each) { return each.place.line; });
    if (line == found.lines.end()) throw std::runtime_error("nothing was counted for " + mark);
    return *line;
}

TEST(Explain, CountsByLine) {
    SKIP_WITHOUT_NVRTC();
    const Explanation found = study("strided", {.grid = {8}, .block = {256}}, 32);
    EXPECT_EQ(found.blocks_run, 8U);
    const LineCounts line = line_of(found, "strided");
    EXPECT_EQ(line.counts.sectors, 64 * (32 + 4));
    EXPECT_EQ(line.counts.ideal_sectors, 64 * (4 + 4));
    EXPECT_EQ(line.counts.requested_bytes, 2048 * 8);
    EXPECT_EQ(line.counts.operations, 2048 * 2);
    EXPECT_EQ(found.distinct_read_bytes, 2048 * 32);
    EXPECT_EQ(found.distinct_written_bytes, 2048 * 4);
    const WarpRequest example = line.example.value_or(WarpRequest{});
    EXPECT_EQ(example.array, "in");
    EXPECT_EQ(example.addresses[3], 3U * 128);
    double shares = 0;
    for (const LineCounts& each : found.lines) shares += each.share;
    EXPECT_NEAR(shares, 1, 1e-9);

    const Explanation called = study("called", {.grid = {4}, .block = {64}}, 8);
    EXPECT_EQ(line_of(called, "called").counts.sectors, 8 * 32);
}

TEST(Explain, CountsWhatTheAssemblerMakes) {
    SKIP_WITHOUT_NVRTC();
    // A row of `a` is read 16 bytes at a time, as on an H100.
    const WarpCounts tiled = study("tiled", {.grid = {2, 2}, .block = {16, 16}}, 32).total;
    EXPECT_EQ(tiled.shared_requests, 64 * (2 + 16 + 4));
    EXPECT_EQ(tiled.wavefronts, 64 * (2 + 16 + 4 * 2));
    EXPECT_EQ(tiled.bank_conflicts(), 0);

    const WarpCounts predicated = line_of(study("reduce", {.grid = {4}, .block = {256}}, 0), "predicated").counts;
    EXPECT_EQ(predicated.active_lanes(), 32);
    EXPECT_NEAR(predicated.working_lanes(), 255.0 / 64, 1e-9);

    EXPECT_EQ(study("aggregated", {.grid = {4}, .block = {256}}, 0).total.atomic_contention(), 1);
    EXPECT_EQ(study("contended", {.grid = {4}, .block = {256}}, 1).total.atomic_contention(), 32);
}

TEST(Explain, NamesTheWorseWaysLineAndCause) {
    SKIP_WITHOUT_NVRTC();
    const struct {
        std::string kernel;
        int n;
        Kind kind;
        std::string cause, cure;
    } worse[] = {
        {"strided", 128, Kind::uncoalesced, "read `in` 512 bytes apart", "threadIdx.x"},
        {"strided", 2, Kind::uncoalesced, "50% of the bytes", "struct of arrays"},
        {"fields", 0, Kind::uncoalesced, "L1 serves 87%", "struct of arrays"},
        {"gather", 1 << 19, Kind::uncoalesced, "scattered", "table"},
        {"column", 32, Kind::bank_conflict, "32 passes, where 1", "Pad"},
        {"divergent", 1, Kind::divergence, "16 of 32 work", "sort"},
        {"contended", 4, Kind::atomic_contention, "`out`", "Combine"},
        {"indexed", 0, Kind::local_memory, "local memory", "constant"},
        {"doubles", 0, Kind::double_precision, "double", "0.5f"},
    };
    for (const auto& each : worse) {
        SCOPED_TRACE(each.kernel);
        const Explanation found = study(each.kernel, {.grid = {4}, .block = {1024}}, each.n);
        ASSERT_FALSE(found.hot_spots.empty());
        const HotSpot& spot = found.hot_spots[0];
        EXPECT_EQ(spot.kind, each.kind);
        EXPECT_EQ(spot.place.line, line_with(each.kernel));
        EXPECT_NE(spot.cause.find(each.cause), std::string::npos) << spot.cause;
        EXPECT_NE(spot.cure.find(each.cure), std::string::npos) << spot.cure;
        EXPECT_TRUE(spot.waste > 0.1 && spot.waste < 1) << spot.waste;
    }
}

TEST(Explain, GoodKernelsHaveNoHotSpot) {
    SKIP_WITHOUT_NVRTC();
    const struct {
        std::string kernel;
        int n;
        simulator::Launch launch = {.grid = {8}, .block = {256}};
    } better[] = {{"strided", 1},
                  {"points", 0},
                  {"column", 33, {.grid = {2}, .block = {1024}}},
                  {"divergent", 32},
                  {"aggregated", 0},
                  {"reduce", 0},
                  {"warp_sums", 0},
                  {"histogram", 0},
                  {"bounded", 2001},
                  {"bounded", 3, {.grid = {1}, .block = {32}}},
                  {"stencil", 36, {.grid = {2, 5}, .block = {32, 8}}},
                  {"tiled", 32, {.grid = {2, 2}, .block = {16, 16}}}};
    for (const auto& each : better) {
        for (const HotSpot& spot : study(each.kernel, each.launch, each.n).hot_spots)
            ADD_FAILURE() << each.kernel << ':' << spot.place.line << ": " << spot.label;
    }
}

TEST(Explain, ASampleGivesTheWholeLaunchsTotals) {
    SKIP_WITHOUT_NVRTC();
    // Buffers are larger than what is used of them, so their sizes give nothing away.
    const struct {
        std::string kernel;
        int n;
        simulator::Launch launch;
        std::uint64_t budget = 60'000;
        double read_tolerance = 0.06;
    } launches[] = {
        {"bounded", 3000, {.grid = {4000}, .block = {64}}},
        {"bounded", 100'000, {.grid = {4000}, .block = {64}}},
        {"grid_stride", 200'000, {.grid = {1400}, .block = {64}}},
        {"stencil", 400, {.grid = {16, 64}, .block = {32, 8}}, 120'000, 0.1},
        {"tiled", 160, {.grid = {10, 10}, .block = {16, 16}}, 200'000, 0.2},
        {"product", 96, {.grid = {6, 12}, .block = {16, 8}}},
        {"by_column", 1024, {.grid = {512}, .block = {256}}},
        {"gather", 500, {.grid = {2000}, .block = {64}}},
        {"gather", 400'000, {.grid = {2000}, .block = {32}}},
        {"append", 0, {.grid = {4000}, .block = {64}}},
        {"chained", 0, {.grid = {3000}, .block = {64}}},
        {"all_pairs", 3072, {.grid = {100}, .block = {256}}, 400'000},  // A few long blocks, and many idle ones.
        {"all_pairs", 2560, {.grid = {10}, .block = {256}}},            // One block is too long.
    };
    for (const auto& each : launches) {
        SCOPED_TRACE(each.kernel + ' ' + std::to_string(each.n));
        const Explanation exact = study(each.kernel, each.launch, each.n);
        const Explanation sampled = study(each.kernel, each.launch, each.n, each.budget);
        EXPECT_EQ(exact.blocks_run, exact.blocks);
        EXPECT_LT(sampled.simulated_instructions, exact.simulated_instructions);
        EXPECT_TRUE(sampled.is_complete);
        EXPECT_NEAR(sampled.total.thread_instructions / exact.total.thread_instructions, 1, 0.06);
        EXPECT_NEAR(sampled.total.sectors / exact.total.sectors, 1, 0.06);
        EXPECT_NEAR(sampled.distinct_read_bytes / exact.distinct_read_bytes, 1, each.read_tolerance);
        EXPECT_NEAR(sampled.distinct_written_bytes / exact.distinct_written_bytes, 1, 0.06);
    }
}

TEST(Explain, EveryRunIsTheSame) {
    SKIP_WITHOUT_NVRTC();
    const auto figures = [] {
        const Explanation found = study("gather", {.grid = {1000}, .block = {256}}, 400'000, 50'000);
        const LineCounts line = line_of(found, "gather");
        return std::tuple(found.distinct_read_bytes, line.share, line.example.value_or(WarpRequest{}).addresses);
    };
    const auto first = figures();
    const std::shared_ptr<std::byte> in_the_way = simulator::allocate_zeroed(3U << 20U);
    EXPECT_EQ(figures(), first);
}

TEST(Explain, ALaunchThatCannotEndIsIncomplete) {
    SKIP_WITHOUT_NVRTC();
    const simulator::Launch launch{.grid = {100}, .block = {64}};
    const Explanation endless = study("endless", launch, 0, 20'000);
    EXPECT_FALSE(endless.is_complete);
    EXPECT_EQ(endless.blocks_run, 0U);
    EXPECT_GT(endless.total.global_requests, 0);
    EXPECT_FALSE(study("endless", launch, 1).is_complete);  // It traps.

    simulator::Launch stopped = launch;
    int questions = 0;
    stopped.should_stop = [&] { return ++questions > 2; };
    EXPECT_FALSE(study("endless", stopped, 0).is_complete);
    EXPECT_EQ(questions, 3);
}

TEST(Explain, ACooperativeLaunchRunsWhole) {
    SKIP_WITHOUT_CUDA_HEADERS();
    const Explanation found = study("strided", {.grid = {8}, .block = {256}, .is_cooperative = true}, 1);
    EXPECT_EQ(found.blocks_run, 8U);
    EXPECT_EQ(found.distinct_read_bytes, 2048 * 4);
}

}  // namespace
}  // namespace heddle::compute

// How the warp simulator schedules threads, what it reports, and what an observer sees.
#include <heddle/random.h>

#include <algorithm>
#include <map>
#include <string>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "support/readers.h"
#include "support/simulation.h"

namespace heddle::simulator {
namespace {

using support::ptx_kernel;
using support::Simulation;
using Masks = std::vector<LaneMask>;
using enum Fault::Kind;

/// Writes down what it sees.
struct Recorder : Observer {
    void on_instruction(const Event& event) override {
        active[std::string(event.instruction->statement->text)].push_back(event.active);
    }
    void on_access(const Event& event, const Access& access) override {
        const unsigned lane = first_lane(access.lanes);
        note("access", access.kind, access.space, access.ordering, access.scope, event.warp, access.lanes,
             access.size_bytes, access.byte(lane, access.size_bytes - 1), *(*access.memory)[lane],
             access.previous != nullptr ? (*access.previous)[lane] : 0);
    }
    void on_branch(const Event& event, LaneMask taken) override { note("branch", event.active, taken); }
    void on_fence(const Event&, Ordering ordering, Scope scope) override { note("fence", ordering, scope); }
    void on_arrival(const Event& event, const Arrival& arrival) override {
        note("arrival", event.warp, event.lanes, arrival.barrier);
    }
    void on_barrier(std::uint64_t, std::uint32_t barrier, std::span<const LaneMask> arrived) override {
        note("barrier", barrier, arrived[0]);
    }
    void on_warp_sync(const Event&, LaneMask met, bool orders_memory) override { note("met", met, orders_memory); }
    void on_exit(const Event& event) override { note("exit", event.lanes); }
    [[nodiscard]] bool wants_non_finite() const override { return true; }
    void on_non_finite(const Event&, LaneMask nans, LaneMask infinities) override {
        note("non-finite", nans, infinities);
    }

    template <class... Values>
    static std::string line(std::string what, Values... values) {
        ((what += " " + std::to_string(static_cast<std::uint64_t>(values))), ...);
        return what;
    }
    template <class... Values>
    void note(const char* what, Values... values) {
        lines.push_back(line(what, values...));
    }

    std::map<std::string, Masks> active;
    std::vector<std::string> lines;
};

TEST(Simulator, ReconvergesAfterABranchWhoseBlockIsAtTheEndOfTheText) {
    Simulation simulation(ptx_kernel(R"(
        setp.lt.u32 %p1, %t, 4; @%p1 bra cold;
        mov.u32 %r1, 1;
        join: mov.u32 %r2, 2; ret;
        cold: mov.u32 %r1, 3; bra join;)"));
    Recorder recorder;
    const Outcome outcome = simulation.run({.block = {20}}, &recorder);
    EXPECT_EQ(recorder.active["mov.u32 %r1, 1;"], Masks{0xffff0});
    EXPECT_EQ(recorder.active["mov.u32 %r1, 3;"], Masks{0xf});
    EXPECT_EQ(recorder.active["mov.u32 %r2, 2;"], Masks{0xfffff});
    EXPECT_EQ(outcome.warp_instructions, 10);
    EXPECT_EQ(outcome.thread_instructions, 7 * 20 + 16 + 2 * 4);
}

TEST(Simulator, KeepsLanesInTheSameIterationAndWaitsForThemAfterTheLoop) {
    Simulation simulation(ptx_kernel(R"(
        mov.u32 %r1, 0; bra head;
        after: mov.u32 %r2, 2; ret;
        head: add.u32 %r1, %r1, 1;
        setp.gt.u32 %p1, %r1, %t; @%p1 bra after;
        setp.eq.u32 %p2, %t, 3; @%p2 bra head;
        mov.u32 %r3, 3; bra head;)"));
    Recorder recorder;
    simulation.run({.block = {4}}, &recorder);
    EXPECT_EQ(recorder.active["add.u32 %r1, %r1, 1;"], (Masks{0xf, 0xe, 0xc, 0x8}));
    EXPECT_EQ(recorder.active["mov.u32 %r3, 3;"], (Masks{0x6, 0x4}));
    EXPECT_EQ(recorder.active["mov.u32 %r2, 2;"], Masks{0xf});
}

TEST(Simulator, LetsEveryThreadOfEveryBlockThroughASpinLock) {
    Simulation simulation(ptx_kernel(R"(
        spin: atom.acquire.gpu.cas.b32 %r1, [%out+8], 0, 1; setp.ne.u32 %p1, %r1, 0; @%p1 bra spin;
        ld.u64 %d1, [%out]; add.u64 %d1, %d1, 1; st.u64 [%out], %d1;
        st.release.gpu.u32 [%out+8], 0;)"));
    EXPECT_TRUE(simulation.run({.grid = {6}, .block = {70}, .max_cores = 3}).is_complete);
    EXPECT_EQ(simulation.out[0], 420);
}

TEST(Simulator, RunsALaterWarpWhileAnEarlierOneSpinsOnAPlainLoad) {
    Simulation simulation(ptx_kernel(R"(
        setp.eq.u32 %p1, %t, 32; @%p1 st.u32 [%out], 1;
        spin: ld.u32 %r1, [%out]; setp.eq.u32 %p1, %r1, 0; @%p1 bra spin;)"));
    EXPECT_TRUE(simulation.run({.block = {33}, .max_warp_instructions = 1'000'000}).is_complete);
}

TEST(Simulator, MatchesAShuffleWithOneInAnotherBranch) {
    Simulation simulation(ptx_kernel(R"(
        setp.ge.u32 %p1, %t, 2; @%p1 bra upper;
        add.u32 %r1, %t, 10; shfl.sync.bfly.b32 %r2, %r1, 2, 31, -1; st.u32 [%own], %r2; ret;
        upper: add.u32 %r3, %t, 20; shfl.sync.bfly.b32 %r4, %r3, 2, 31, -1; st.u32 [%own], %r4;)"));
    EXPECT_TRUE(simulation.run({.block = {4}}).faults.empty());
    EXPECT_EQ(simulation.out, (std::vector<std::uint64_t>{22, 23, 10, 11}));
}

TEST(Simulator, OpensABarrierForThoseWhoHaveNotExitedAndCountsTheirVotes) {
    Simulation simulation(ptx_kernel(R"(
        setp.ge.u32 %p1, %t, 40; @%p1 ret;
        setp.lt.u32 %p2, %t, 35; bar.red.popc.u32 %r1, 0, !%p2; st.u32 [%own], %r1;)"));
    EXPECT_TRUE(simulation.run({.grid = {2}, .block = {96}, .max_cores = 1}).is_complete);
    EXPECT_EQ(std::ranges::count(simulation.out, 5), 40);
}

TEST(Simulator, PassesDataFromAWarpThatArrivesToOneThatWaits) {
    Simulation simulation(ptx_kernel(R"(
        .shared .u32 word;
        setp.lt.u32 %p1, %t, 32; @%p1 bra consumer;
        st.shared.u32 [word], 9; bar.arrive 3, 64; ret;
        consumer: bar.sync 3, 64; ld.shared.u32 %r1, [word]; st.u32 [%own], %r1;)"));
    EXPECT_TRUE(simulation.run({.block = {64}}).is_complete);
    EXPECT_EQ(std::ranges::count(simulation.out, 9), 32);
}

TEST(Simulator, TreatsABlockAsAClusterOfOne) {
    Simulation simulation(ptx_kernel(R"(
        .shared .u32 count;
        red.shared.add.u32 [count], 1; barrier.cluster.arrive; barrier.cluster.wait;
        ld.shared.u32 %r1, [count]; st.u32 [%own], %r1;)"));
    EXPECT_TRUE(simulation.run({.block = {70}}).is_complete);
    EXPECT_EQ(std::ranges::count(simulation.out, 70), 70);
}

TEST(Simulator, ReportsEachPlaceOfADeadlock) {
    Simulation simulation(ptx_kernel("setp.lt.u32 %p1, %t, 5; @%p1 bar.warp.sync -1; bar.sync 0;"));
    const Outcome outcome = simulation.run({.block = {64}});
    EXPECT_FALSE(outcome.is_complete);
    ASSERT_EQ(outcome.faults.size(), 2);
    EXPECT_TRUE(outcome.faults[0].kind == deadlock && outcome.faults[0].count == 5);
    EXPECT_EQ(outcome.faults[1].instruction->statement->text, "bar.sync 0;");
    EXPECT_TRUE(outcome.faults[1].thread == 5 && outcome.faults[1].count == 59);
}

TEST(Simulator, SkipsOnlyTheBadLanesOfAnAccess) {
    Simulation simulation(
        ptx_kernel("mov.u64 %d1, 7; ld.u64 %d1, [%own+-8]; add.u64 %d1, %d1, 1; st.u64 [%own+16], %d1;"));
    const Outcome outcome = simulation.run({.block = {5}});
    EXPECT_TRUE(outcome.is_complete);
    EXPECT_EQ(simulation.out, (std::vector<std::uint64_t>{0, 0, 1, 1, 1}));
    ASSERT_EQ(outcome.faults.size(), 2);
    const Fault& store = outcome.faults[1];
    EXPECT_TRUE(store.is_write && store.thread == 3 && store.count == 2 && store.size_bytes == 8);
    EXPECT_EQ(store.address, reinterpret_cast<std::uintptr_t>(simulation.out.data() + 5));
}

TEST(Simulator, NamesEachKindOfFault) {
    const std::string before = R"(.const .u32 c, c2; .global .u32 g, g2; .extern .shared .b8 dynamic[];
        .extern .func (.param .b64 r) malloc(.param .b64 n); .extern .func free(.param .b64 p);
        .func endless() { call endless; } .func (.reg .b64 r) leak() { .local .u32 x; cvta.local.u64 r, x; })";
    const std::vector<std::tuple<std::string, Fault::Kind, Space>> cases{
        {"ld.u32 %r1, [0];", out_of_range, Space::global},
        {"ld.global.u32 %r1, [g+4];", out_of_range, Space::global},
        {"ld.global.v2.u32 {%r1, %r2}, [%out+4];", misaligned, Space::global},
        {"atom.add.u32 %r1, [%out+2], 1;", misaligned, Space::global},
        {".shared .u32 a, b; st.shared.u32 [a+4], 1;", out_of_range, Space::shared},
        {"cvta.shared.u64 %d1, dynamic; st.u32 [%d1+8], 1;", out_of_range, Space::shared},
        {"ld.shared.u32 %r1, [0];", out_of_range, Space::shared},
        {".local .u32 a; ld.local.u32 %r1, [a+-4];", out_of_range, Space::local},
        {"call (%d1), leak; ld.u32 %r1, [%d1];", out_of_range, Space::local},
        {"ld.const.u32 %r1, [c+4];", out_of_range, Space::constant},
        {"cvta.const.u64 %d1, c; st.u32 [%d1], 1;", read_only, Space::global},
        {"ld.param.u32 %r1, [out+8];", out_of_range, Space::param},
        {"call (%d1), malloc, (4); st.u32 [%d1], 1; st.u32 [%d1+4], 1;", out_of_range, Space::global},
        {"call (%d1), malloc, (4); call free, (%d1); ld.u32 %r1, [%d1];", out_of_range, Space::global},
        {"call free, (%out);", bad_free, Space::generic},
        {"tex.1d.v4.f32.s32 {%r1, %r2, %r3, %r4}, [%d1, {%t}];", bad_texture, Space::generic},
        {"bar.warp.sync 4;", bad_warp_mask, Space::generic},
        {"p: .callprototype _ (); call %out, (), p;", bad_jump, Space::generic},
        {"t: .branchtargets a; brx.idx %t, t; a: ret;", bad_jump, Space::generic},
        {"bar.sync 16;", bad_barrier, Space::generic},
        {"call endless;", stack_overflow, Space::generic},
        {"alloca.u64 %d1, 1000000;", stack_overflow, Space::generic},
        {"trap;", trap, Space::generic},
        {"again: bra again;", stopped, Space::generic}};
    for (const auto& [body, kind, space] : cases) {
        Simulation simulation(ptx_kernel(body, before), {.red_zone_bytes = 128});
        const Outcome outcome = simulation.run({.block = {2}, .shared_bytes = 8, .max_warp_instructions = 10000});
        ASSERT_EQ(outcome.faults.size(), 1) << body;
        EXPECT_EQ(outcome.faults[0].kind, kind) << body;
        EXPECT_EQ(outcome.faults[0].space, space) << body;
        EXPECT_EQ(outcome.is_complete, kind < bad_jump) << body;
        EXPECT_EQ(simulation.out, std::vector<std::uint64_t>(2)) << body;
    }
}

TEST(Simulator, IsStoppedByACallbackOnTheCallingThread) {
    Simulation simulation(ptx_kernel("again: bra again;"));
    for (const unsigned cores : {1, 3}) {
        int asked = 0;
        const auto should_stop = [&, caller = std::this_thread::get_id()] {
            EXPECT_EQ(std::this_thread::get_id(), caller);
            return ++asked == 2;
        };
        EXPECT_EQ(simulation.run({.grid = {100}, .max_cores = cores, .should_stop = should_stop}).faults.at(0).kind,
                  stopped);
    }
}

TEST(Simulator, RunsTheChosenBlocksAndKeepsVariablesBetweenLaunches) {
    Simulation simulation(ptx_kernel("mov.u32 %r1, %ctaid.y; red.add.u32 [total], %r1;", ".global .u32 total = 100;"));
    simulation.run({.grid = {2, 50}, .blocks = {99, 6}});
    simulation.run({.grid = {1, 3}});
    EXPECT_EQ(*reinterpret_cast<const int*>(simulation.module.find_variable("total")->bytes), 100 + 49 + 3 + 3);
}

TEST(Simulator, HasAClockThatCountsInstructions) {
    Simulation simulation(ptx_kernel("nanosleep.u32 7; mov.u64 %d1, %globaltimer; st.u64 [%own], %d1;"));
    simulation.run({.start_time_ns = 1000, .instruction_time_ns = 10});
    EXPECT_EQ(simulation.out[0], 1057);
}

TEST(Simulator, TellsAnObserverOfAllThatHappens) {
    Simulation simulation(ptx_kernel(R"(
        .shared .align 8 .b8 tile[16];
        setp.eq.u32 %p1, %t, 0; cvta.shared.u64 %d1, tile; selp.u64 %d1, %d1, %own, %p1;
        st.v2.u32 [%d1], {5, 0x06000000};
        @%p1 ld.volatile.shared.u8 %r1, [tile];
        @!%p1 atom.release.cta.global.add.u32 %r1, [%own], 0x02000001;
        membar.gl; bar.warp.sync 7; bar.sync 2;
        cvt.rn.f32.u32 %r2, %t; mul.f32 %r3, %r2, 0.5; sub.f32 %r4, %r2, %r2; div.rn.f32 %r3, %r3, %r4; add.f32 %r3, %r3, %r3;
        @%p1 bra end; ret; end: ret;)"));
    Recorder recorder;
    simulation.run({.block = {3}}, &recorder);
    using Kind = Access::Kind;
    const std::vector<std::string> wanted{
        Recorder::line("access", Kind::store, Space::shared, Ordering::weak, Scope::device, 0, 1, 8, 6, 0, 0),
        Recorder::line("access", Kind::store, Space::global, Ordering::weak, Scope::device, 0, 6, 8, 6, 0, 0),
        Recorder::line("access", Kind::load, Space::shared, Ordering::is_volatile, Scope::system, 0, 1, 1, 5, 5, 0),
        Recorder::line("access", Kind::atomic, Space::global, Ordering::release, Scope::block, 0, 6, 4, 2, 6, 5),
        Recorder::line("fence", Ordering::sequential, Scope::device),
        "met 7 1",
        "arrival 0 7 2",
        "barrier 2 7",
        "non-finite 1 6",
        "branch 7 1",
        "exit 6",
        "exit 1"};
    EXPECT_EQ(recorder.lines, wanted);
}

TEST(Simulator, RefusesWhatItLacksWithTheLine) {
    EXPECT_REFUSED(Simulation(ptx_kernel(".loc 1 12 0\nfrob.b32 %r1;") + ".file 1 \"k.cu\""),
                   "k.cu:12, PTX line 6: `frob.b32 %r1;`");
    EXPECT_REFUSED(Simulation(ptx_kernel("min.xorsign.abs.f32 %r1, %r2, %r3;")), "lacks .xorsign");
    EXPECT_REFUSED(Simulation(ptx_kernel("min.f32 %r1, %r2, %r3, %r4;")), "so many operands");
    EXPECT_REFUSED(Simulation(ptx_kernel("mov.u32 %r1, %pm0;")), "%pm0 is no register");
    EXPECT_REFUSED(Simulation(ptx_kernel("call f;", ".extern .func f();")), "lacks the function f");
    EXPECT_NO_THROW(Simulation(ptx_kernel("", ".func unused() { frob; }")));
}

TEST(Simulator, RefusesALaunchThatAGpuWould) {
    Simulation simulation(ptx_kernel(""));
    EXPECT_REFUSED(simulation.run({.block = {33, 32}}), "1024 threads");
    EXPECT_REFUSED(simulation.run({.grid = {0}}), "the grid is empty");
    EXPECT_REFUSED(simulation.run({.shared_bytes = 1 << 20}), "227 KiB");
    EXPECT_REFUSED(simulation.run({.blocks = {1}}), "not in the grid");
    EXPECT_REFUSED(simulation.run({.textures = {Texture{}}}), "texels");
    EXPECT_REFUSED(simulation.kernel.run({}), "8 bytes of arguments");
    EXPECT_REFUSED((void)simulation.kernel.pack_values(1), "other parameters");
    EXPECT_REFUSED(Kernel(simulation.module, "other"), "no such kernel");
}

// Words are swapped, since most changes of bytes would get no further than the reader.
TEST(Simulator, RunsOrRefusesWhateverIsMadeOfAKernel) {
    const std::string seed = support::varied_ptx;
    std::vector<std::pair<std::size_t, std::size_t>> words;
    constexpr const char* separators = " \n,;.[]{}()+|@!<>";
    for (std::size_t end = 0, at = 0; (at = seed.find_first_not_of(separators, end)) != std::string::npos;) {
        end = seed.find_first_of(separators, at);
        words.emplace_back(at, end - at);
    }
    const std::vector<std::string> numbers{"0", "-1", "33", "65536", "4294967296", "0x8000000000000000"};
    const auto sort_of = [&](std::size_t at) { return seed[at - 1] == '.' ? '.' : seed[at] == '%' ? '%' : 'a'; };
    Random random(5);
    int ran = 0;
    for (int round = 0; round < 2000; ++round) {
        const auto [at, length] = words[random.bits() % words.size()];
        auto other = words[random.bits() % words.size()];
        while (sort_of(other.first) != sort_of(at)) other = words[random.bits() % words.size()];
        const bool is_number = seed[at] >= '0' && seed[at] <= '9';
        const std::string word =
            is_number ? numbers[random.bits() % numbers.size()] : seed.substr(other.first, other.second);
        const std::string changed = 'p' + std::string(seed).replace(at, length, word);
        EXPECT_NO_THROW(ran += support::read_somehow(changed, {}) ? 1 : 0) << changed;
    }
    EXPECT_GT(ran, 500);
    EXPECT_LT(ran, 1500);
}

}  // namespace
}  // namespace heddle::simulator

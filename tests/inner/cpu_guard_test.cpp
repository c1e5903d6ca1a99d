#include <algorithm>
#include <chrono>
#include <climits>
#include <span>
#include <thread>
#include <tuple>

#include "compute/cpu/cpu_device.h"
#include "compute/cpu/guards/x86.h"
#include "compute/live/build_cache.h"
#include "core/os/folders.h"
#include "core/os/machine.h"
#include "core/os/process.h"
#include "core/text.h"
#include "cpu_guard_kernels.h"
#include "support/private_home.h"

namespace heddle::compute {
namespace {

using detail::FindingKind, detail::GuardFinding;
using Action = source::GuardSite::Action;

TEST(X86, KnowsTheSizeAndDirectionOfAnAccess) {
    const std::tuple<const char*, unsigned, bool> cases[] = {{"movzbl (%rax), %ecx", 1, false},
                                                             {"movslq 4(%rax,%rcx,4), %rdx", 4, false},
                                                             {"cmpw $1, (%rax)", 2, false},
                                                             {"sall %cl, (%rax)", 4, true},
                                                             {"movb %ah, (%rdi)", 1, true},
                                                             {"cmovne (%rax), %r9d", 4, false},
                                                             {"lock cmpxchgq %rcx, (%rdx)", 8, true},
                                                             {"vcvtss2sd (%rax), %xmm0, %xmm0", 4, false},
                                                             {"vcvttsd2sil (%rax), %eax", 8, false},
                                                             {"vcvtsi2sdl (%rax), %xmm0, %xmm0", 4, false},
                                                             {"vcvtps2pd (%rax), %ymm0", 16, false},
                                                             {"vpmovzxbd (%rax), %ymm0", 8, false},
                                                             {"vpminsd (%rax), %xmm1, %xmm0", 16, false},
                                                             {"vbroadcastss (%rax), %ymm0", 4, false},
                                                             {"vextractf128 $1, %ymm0, (%rax)", 16, true},
                                                             {"fstpt (%rax)", 10, true},
                                                             {"vmaskmovps (%rax), %ymm1, %ymm0", 0, false}};
    for (const auto& [text, size_bytes, writes] : cases) {
        EXPECT_EQ(cpu_guards::Instruction(text).size_bytes(), size_bytes) << text;
        EXPECT_EQ(cpu_guards::Instruction(text).writes_memory(), writes) << text;
    }
}

TEST(Pages, AreBeyondTheReachOfAnIndexFromEachOther) {
#if !defined(__x86_64__) || defined(__SANITIZE_THREAD__)
    GTEST_SKIP() << "the address space has no room";
#endif
    std::vector<char*> all(40);
    std::ranges::generate(all, [] { return static_cast<char*>(os::allocate_pages(100)); });
    std::ranges::sort(all);
    // One may have had to make do with a smaller gap.
    int close = 0;
    for (std::size_t i = 1; i < all.size(); ++i) close += all[i] - all[i - 1] < 16LL << 32 ? 1 : 0;
    EXPECT_LE(close, 2);
    for (char* pages : all) os::free_pages(pages, 100);
}

struct Setting {
    const char* compiler;
    BuildMode mode;
    bool is_quick;
};

/// A build takes seconds, so each test makes one and then tries all of the guards.
class CpuGuards : public testing::TestWithParam<Setting> {
protected:
    /// The first buffer ends in the middle of a page, and of a float4 and a double.
    static constexpr long long a_count = 301, b_count = 400;

    void SetUp() override {
        if (!has_cpu_guards || !os::find_program(GetParam().compiler)) GTEST_SKIP() << "there is no such compiler";
        device->guards = {{range_of(a), range_of(b)}, {}, true, 20};
        std::ranges::sort(device->guards.buffers, {}, &MemoryRange::start);
        built = build(support::guarded_kernels, GetParam().mode);
        ASSERT_FALSE(built.binary.empty()) << built.log;
        module = load(built);
    }

    Build build(const char* text, BuildMode mode) {
        const os::ScopedEnvironment compiler("HEDDLE_CXX", GetParam().compiler);
        const bool is_quick = GetParam().is_quick && mode == BuildMode::checked;
        return BuildCache(make_host_compiler())
            .build({{home.folder.write("k.cu", text)}, {}, mode, is_quick}, cancelled);
    }

    std::unique_ptr<Module> load(const Build& build) {
        std::unique_ptr<Module> loaded = device->load({{}, nullptr, build.file, build.manifest});
        loaded->set_log(log.get());
        return loaded;
    }

    static MemoryRange range_of(const Device::Memory& memory) {
        return {reinterpret_cast<std::uintptr_t>(memory.get().address), memory.get().size_bytes};
    }
    static int* ints(const Device::Memory& memory) { return static_cast<int*>(memory.get().address); }
    [[nodiscard]] long sum_of(const Device::Memory& memory) const {
        long sum = 0;
        for (const int value : std::span(ints(memory), memory.get().size_bytes / 4)) sum += value;
        return sum;
    }

    /// Launches it on zeroed buffers, or with `first` in place of the first.
    std::vector<GuardFinding> run(const char* kernel, long long n, LaunchShape shape = {}, void* first = nullptr) {
        for (const Device::Memory* memory : {&a, &b}) device->clear(ints(*memory), memory->get().size_bytes);
        *log = {.launch = 7, .strayed = 0, .line_count = 0, .findings = {}, .lines = {}};
        void *pointers[] = {first != nullptr ? first : ints(a), ints(b)}, *arguments[] = {pointers, pointers + 1, &n};
        module->find(kernel)->launch(shape, arguments);
        std::vector<GuardFinding> found;
        for (const GuardFinding& finding : log->findings) {
            if (finding.kind != FindingKind::none) found.push_back(finding);
        }
        return found;
    }

    [[nodiscard]] const source::GuardSite& site(const GuardFinding& finding) const {
        return module->manifest.sites.at(finding.site);
    }

    /// Every finding must be of that kind and on the line with that mark, which is by default the kernel's name.
    GuardFinding expect(FindingKind kind, const char* kernel, long long n, LaunchShape shape = {},
                        const char* mark = nullptr, void* first = nullptr) {
        SCOPED_TRACE(std::string(kernel) + " of " + std::to_string(n));
        const std::string_view text = support::guarded_kernels;
        const std::size_t at = text.find("// @" + std::string(mark != nullptr ? mark : kernel) + '\n');
        const std::vector<GuardFinding> found = run(kernel, n, shape, first);
        EXPECT_FALSE(found.empty());
        for (const GuardFinding& finding : found) {
            EXPECT_EQ(finding.kind, kind);
            EXPECT_EQ(finding.launch, 7U);
            EXPECT_EQ(site(finding).place.line, 1 + std::ranges::count(text.substr(0, at), '\n'));
        }
        return found.empty() ? GuardFinding{} : found[0];
    }

    void expect_none(const char* kernel, long long n, LaunchShape shape = {}, void* first = nullptr) {
        for (const GuardFinding& finding : run(kernel, n, shape, first))
            ADD_FAILURE() << kernel << " of " << n << ": kind " << static_cast<int>(finding.kind) << " on line "
                          << site(finding).place.line;
    }

    /// Tries both ends of an object of `count` elements, and then indices that are further out.
    GuardFinding expect_bounds(const char* kernel, long long count, LaunchShape shape = {},
                               const char* mark = nullptr) {
        for (const long long n : {0LL, count - 1}) expect_none(kernel, n, shape);
        for (const long long n : {-1LL, 1LL * INT_MIN, 1LL * INT_MAX, 1LL << 50, count + 1000})
            expect(FindingKind::out_of_range, kernel, n, shape, mark);
        return expect(FindingKind::out_of_range, kernel, count, shape, mark);
    }

    void try_buffers();
    void try_variables();
    void try_endings();
    void try_deadlines();
    void try_interruptions();
    void try_foreign_memory();
    void try_valid_code();

    support::PrivateHome home;
    std::atomic<bool> cancelled = false;
    std::unique_ptr<Device> device = open_cpu();
    Device::Memory a = device->allocate(4 * a_count, "a"), b = device->allocate(4 * b_count, "b");
    std::unique_ptr<detail::KernelLog> log = std::make_unique<detail::KernelLog>();
    Build built;
    std::unique_ptr<Module> module;
};

void CpuGuards::try_buffers() {
    const GuardFinding read = expect_bounds("reads", a_count);
    EXPECT_EQ((MemoryRange{read.start, read.size_bytes}), range_of(a));
    EXPECT_EQ(read.address, read.start + 4 * a_count);
    EXPECT_TRUE(site(read).action == Action::read && site(read).size_bytes == 4 && sum_of(b) == 1);
    EXPECT_EQ(site(expect_bounds("writes", a_count)).action, Action::write);
    EXPECT_TRUE(ints(a)[0] == 0 && sum_of(b) == 1 && log->strayed == 0);
    expect_bounds("bytes", 4 * a_count);
    expect_bounds("doubles", a_count / 2);
    expect_bounds("vectors", a_count / 4);
    expect_bounds("odd_struct", 4 * a_count / 7);
    expect_bounds("large_struct", 1);
    for (const char* kernel : {"adds", "adds_float"})
        EXPECT_EQ(site(expect_bounds(kernel, a_count)).action, Action::atomic);
    for (const char* kernel : {"sines", "swaps"}) expect_bounds(kernel, a_count);
    expect_bounds("helped", a_count, {}, "put");
    for (const char* kernel : {"sets", "copies"}) {
        expect_none(kernel, 4 * a_count);
        EXPECT_EQ(expect(FindingKind::out_of_range, kernel, 4 * a_count + 1).address, read.address);
        expect(FindingKind::out_of_range, kernel, -1);
    }

    EXPECT_EQ(run("each_item", b_count, {{2}, {1}}).size(), 1U);
    EXPECT_EQ(sum_of(a), a_count);
    const GuardFinding late = expect(FindingKind::out_of_range, "each_thread", 0, {{5}, {64}});
    EXPECT_TRUE(late.block.x == 4 && late.thread.x == a_count - 256 && sum_of(a) == a_count);

    expect_none("spans", 3);
    for (const long long n : {4, -1}) {
        const GuardFinding outside = expect(FindingKind::out_of_range, "spans", n);
        EXPECT_EQ(outside.address, read.start + 4 * n + detail::outside_span);
        EXPECT_TRUE(outside.start == read.start && sum_of(a) == 0);
    }
    const GuardFinding null = expect(FindingKind::out_of_range, "null", 0);
    EXPECT_TRUE(null.address == 12 && null.start == 0 && ints(b)[0] == 1);
    expect_none("misaligned", 4);
    EXPECT_LT(expect(FindingKind::misaligned, "misaligned", 1).address - (read.start + 4), 16U);
    EXPECT_EQ(sum_of(a), 0);
    expect(FindingKind::misaligned, "reads", 0, {}, nullptr, static_cast<char*>(a.get().address) + 2);
}

void CpuGuards::try_variables() {
    const GuardFinding tile = expect_bounds("shared", 32, {{2}, {32}});
    EXPECT_TRUE(tile.size_bytes == 128 && tile.thread.x == 3 && sum_of(b) == 64);
    EXPECT_EQ(site(tile).object, "the __shared__ array tile");
    EXPECT_EQ(site(expect_bounds("dynamic", 25, {{}, {}, 100})).object, "the dynamic __shared__ array");
    expect(FindingKind::out_of_range, "dynamic", 25, {{}, {}, 103});

    const GuardFinding own = expect_bounds("local", 6);
    EXPECT_TRUE(own.size_bytes == 24 && site(own).object == "a local array" && sum_of(b) == 12);
    expect_bounds("local_pointer", 6, {}, "put");
    // One of these would be the return address, if the arrays were on the real stack.
    for (long long n = -40; n < 100; ++n) {
        run("local_pointer", n);
        EXPECT_EQ(ints(b)[0], n == 0 ? 9 : 0);
    }

    const GuardFinding counts = expect_bounds("variable", 10);
    EXPECT_EQ(site(counts).object, "the variable counts");
    EXPECT_EQ(ints(b)[0], 8);
    EXPECT_EQ(log->strayed, 0U);
    const auto is_counts = [&](const auto& entry) { return entry.second == MemoryRange{counts.start, 40}; };
    EXPECT_EQ(std::ranges::count_if(module->variables(), is_counts), 1);
    EXPECT_EQ(expect_bounds("constant", 5).size_bytes, 20U);
    expect_none("heap", 9);
    EXPECT_EQ(expect(FindingKind::out_of_range, "heap", 10).size_bytes, 40U);
    EXPECT_EQ(log->strayed, 1U);
}

void CpuGuards::try_endings() {
    const LaunchShape three{{}, {3}};
    for (const char* kernel : {"recurses", "recurses_on_fibers"}) {
        expect_none(kernel, 1000, three);
        EXPECT_EQ(expect(FindingKind::stack_overflow, kernel, -1, three, "descend").thread.x, 1U);
        EXPECT_TRUE(ints(b)[0] != 0 && ints(b)[1] == 0 && ints(b)[2] != 0);
    }
    expect(FindingKind::stack_overflow, "huge_array", 0);
    expect(FindingKind::trap, "traps", 0, three);
    EXPECT_EQ(sum_of(b), 2);
    expect_none("asserts", 0);
    expect(FindingKind::assertion, "asserts", 1);
    EXPECT_TRUE(sum_of(b) == 1 && log->line_count == 1);
    expect(FindingKind::out_of_range, "jumps", 16, three);
    EXPECT_TRUE(sum_of(b) == 2 && log->strayed == 1);
}

void CpuGuards::try_deadlines() {
    device->guards.deadline_seconds = 0.01F;
    for (const char* kernel : {"forever", "never_equal", "outer", "inner", "barriers", "spins"})
        expect(FindingKind::deadline, kernel, 33, {{4}, {64}});
    EXPECT_EQ(module->find("barriers")->take_problem(), "");
    expect(FindingKind::deadline, "branches", 100, {}, "branch");
    expect(FindingKind::deadline, "tiny", 0, {{1U << 30U, 60000}, {1024}});
    device->guards.deadline_seconds = 20;
    expect_none("tiny", 0);
    EXPECT_EQ(sum_of(b), 0);
    module->find("tiny")->resume();
    expect_none("tiny", 0);
    EXPECT_EQ(sum_of(b), 1);
}

void CpuGuards::try_interruptions() {
    // In `spins`, the launching thread finishes its own share at once.
    for (const char* kernel : {"forever", "barriers", "spins"}) {
        std::vector<float> times;
        device->guards.should_interrupt = [&, launcher = std::this_thread::get_id()](float seconds) {
            EXPECT_EQ(std::this_thread::get_id(), launcher);
            times.push_back(seconds);
            return times.size() == 2;
        };
        module->find(kernel)->resume();
        expect(FindingKind::interrupted, kernel, 33, {{4}, {64}});
        EXPECT_TRUE(times.size() == 2 && times[0] >= 0.1F && times[1] >= 0.119F) << kernel;
    }
    device->guards.should_interrupt = {};
}

void CpuGuards::try_foreign_memory() {
    std::vector<int> own(100'000);
    int on_stack = 0;
    expect(FindingKind::out_of_range, "writes", 0, {}, nullptr, own.data());
    EXPECT_EQ(own[0], 0);

    device->guards.knows_all_memory = false;
    expect_none("writes", 99'999, {}, own.data());
    EXPECT_TRUE(own.back() == 5 && log->strayed == 1);
    const Device::Memory holder = device->allocate(8, "a pointer");
    *static_cast<int**>(holder.get().address) = &on_stack;
    expect(FindingKind::unknown_memory, "indirect", 0, {}, nullptr, ints(holder));
    EXPECT_EQ(on_stack, 4);
    expect_bounds("writes", a_count);
    expect_bounds("shared", 32, {{}, {32}});
    expect(FindingKind::out_of_range, "null", 0);
    expect(FindingKind::out_of_range, "spans", 4, {}, nullptr, own.data());
    device->guards.knows_all_memory = true;

    // Another buffer may be written through a pointer that is kept in memory.
    const Device::Memory third = device->allocate(4, "c");
    device->guards.buffers.push_back(range_of(third));
    std::ranges::sort(device->guards.buffers, {}, &MemoryRange::start);
    *static_cast<int**>(holder.get().address) = ints(third);
    expect_none("indirect", 0, {}, ints(holder));
    EXPECT_TRUE(*ints(third) == 4 && log->strayed == 1);
}

void CpuGuards::try_valid_code() {
    expect_none("valid", 1, {{}, {32}});
    for (int t = 0; t < 32; ++t) {
        const int middle = std::clamp(t, 5, 7), high_byte = t * 300 >> 8;
        EXPECT_EQ(ints(b)[t], 4 + middle + 8 - t % 4 * 2 + "text"[t % 5] + 3 + 4 + t + 7 + high_byte + 3 + (t ^ 1) - 1)
            << t;
    }
    EXPECT_STREQ(log->lines[0].text + 6, "done");
    for (const source::KernelEntry& kernel : module->manifest.kernels)
        EXPECT_EQ(kernel.unguarded.empty(), kernel.name != "measures" && kernel.name != "huge_array")
            << kernel.name << kernel.unguarded;
    EXPECT_TRUE(core::contains(module->find("measures")->entry().unguarded, "strlen"));
    EXPECT_TRUE(module->find("each_item")->facts().suits_any_shape());
    EXPECT_FALSE(module->find("each_thread")->facts().waits || module->find("shared")->facts().calls_items);
}

TEST_P(CpuGuards, CatchEveryMistakeAndNothingElse) {
    try_buffers();
    try_variables();
    try_endings();
    try_deadlines();
    try_interruptions();
    try_foreign_memory();
    try_valid_code();

    module.reset();
    EXPECT_FALSE(core::contains(os::read_file("/proc/self/maps"), built.file.filename().string()));
}

INSTANTIATE_TEST_SUITE_P(
    Builds, CpuGuards,
    testing::Values(Setting{"g++", BuildMode::checked, false}, Setting{"g++", BuildMode::checked, true},
                    Setting{"g++", BuildMode::debug, false}, Setting{"clang++", BuildMode::checked, false},
                    Setting{"clang++", BuildMode::checked, true}, Setting{"clang++", BuildMode::debug, false}),
    [](const testing::TestParamInfo<Setting>& test) {
        return std::string(test.param.compiler[0] == 'g' ? "gcc_" : "clang_") +
               (test.param.is_quick ? "quick" : to_string(test.param.mode));
    });

class CpuBuilds : public testing::Test {
protected:
    /// `mark` is what the kernel adds to the variable.
    Build build(int mark, BuildMode mode, bool is_quick = false) {
        const std::string text =
            "__device__ float total = 2; float table[3] = {cosf(total), 1, total};\n"
            "__global__ void k(float* out, int n) { __shared__ float tile[64]; static int calls;\n"
            "  float own[4] = {}; own[threadIdx.x % 4] = tile[threadIdx.x] = threadIdx.x; __syncthreads();\n"
            "  while (threadIdx.x < n) __syncthreads();\n"
            "  if (threadIdx.x == 5) *out = (total += " +
            std::to_string(mark) + ") + tile[9] + own[n + 1] + table[n + 2] + ++calls; }";
        return cache.build({{home.folder.write("k.cu", text)}, {}, mode, is_quick}, cancelled);
    }

    float run(const Module& module, int n = 0) {
        void *out = result.get().address, *arguments[] = {&out, &n};
        module.find("k")->launch({{n == 0 ? 1U : 2U}, {64}}, arguments);
        return *static_cast<float*>(out);
    }

    std::unique_ptr<Module> load(const Build& built) { return device->load({{}, nullptr, built.file, built.manifest}); }

    [[nodiscard]] os::Path precompiled_prelude() const {
        for (const auto& entry :
             std::filesystem::directory_iterator(os::make_private_folder(os::Keeping::cache, "builds"))) {
            if (entry.path().extension() == ".gch") return entry.path();
        }
        return {};
    }

    support::PrivateHome home;
    std::atomic<bool> cancelled = false;
    BuildCache cache{make_host_compiler()};
    std::unique_ptr<Device> device = open_cpu();
    Device::Memory result = device->allocate(4, "the result");
};

TEST_F(CpuBuilds, AGuardedOnesVariablesCanBeCopiedToAFastOne) {
    const auto guarded = load(build(10, BuildMode::checked)), fast = load(build(10, BuildMode::fast));
    EXPECT_TRUE(guarded->manifest.is_guarded && !fast->manifest.is_guarded);
    EXPECT_EQ(run(*guarded), 12 + 9 + 5 + 2 + 1);
    EXPECT_EQ(guarded->variables().size(), 3U);
    ASSERT_EQ(fast->variables().size(), 3U);
    for (const auto& [name, range] : guarded->variables())
        device->copy(fast->variables().at(name).address(), range.address(), range.size_bytes);
    EXPECT_EQ(run(*fast), 22 + 9 + 5 + 2 + 2);
}

TEST_F(CpuBuilds, MemoryStaysFlatOverLoadsAndStops) {
    if (!has_cpu_guards) GTEST_SKIP() << "nothing would stop the kernel";
    const Build built = build(1, BuildMode::checked);
    device->guards.deadline_seconds = 1e-4F;
    const auto count_mappings_after = [&](int stops) {
        for (int i = 0; i < stops; ++i) run(*load(built), 64);
        return std::ranges::count(os::read_file("/proc/self/maps"), '\n');
    };
    const auto before = count_mappings_after(5);
    EXPECT_LT(count_mappings_after(30), before + 20);
}

TEST_F(CpuBuilds, QuickOnesUseAPrecompiledPreludeUnlessItIsDamaged) {
    if (!has_cpu_guards) GTEST_SKIP() << "only guarded builds are quick";
    build(1, BuildMode::checked, true);
    for (int waits = 0; waits < 6000 && precompiled_prelude().empty(); ++waits)
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    const os::Path file = precompiled_prelude();
    ASSERT_FALSE(file.empty());
    EXPECT_EQ(run(*load(build(2, BuildMode::checked, true))), 4 + 9 + 5 + 2 + 1);

    std::filesystem::resize_file(file, 100'000);
    const Build third = build(3, BuildMode::checked, true);
    ASSERT_FALSE(third.binary.empty()) << third.log;
    EXPECT_EQ(run(*load(third)), 5 + 9 + 5 + 2 + 1);
    std::error_code missing;
    EXPECT_NE(std::filesystem::file_size(file, missing), 100'000U);
}

}  // namespace
}  // namespace heddle::compute

#include <chrono>
#include <iostream>
#include <map>
#include <set>
#include <thread>
#include <tuple>

#include "support/engines.h"
#include "support/private_home.h"

namespace heddle {
namespace {

using State = LiveUnit::State;

class LiveKernels : public support::ComputeTest {
protected:
    /// The body is on line 4.
    static std::string source(const std::string& body, const std::string& before = "") {
        return "#include <heddle/kernel.cuh>\n" + before + "\n__global__ void k(Span<int> out) {\n" + body + "\n}\n";
    }

    void start(const std::string& text) {
        path = scratch.write("k.cu", text);
        kernel = engine->load_kernel(path, "k");
        out = engine->make_buffer<int>(4, "results");
    }

    void save(const std::string& text, const char* file = "k.cu") {
        scratch.write(file, text);
        engine->live().settle();
    }

    int run() {
        engine->step([&](Frame& frame) { frame.launch(kernel, LaunchShape{}, frame.span(out)); });
        engine->finish();
        return out.read()[0];
    }

    const LiveUnit& unit() { return *engine->live().units().back(); }
    std::string first_error() { return unit().diagnostics.empty() ? "" : to_string(unit().diagnostics[0]); }

    support::PrivateHome home;
    support::Scratch scratch;
    std::filesystem::path path;
    Kernel kernel;
    Buffer<int> out;
};
ON_BOTH_BACKENDS(LiveKernels);

#define EXPECT_HAS(text, part) EXPECT_NE(std::string(text).find(part), std::string::npos) << (text)

TEST_P(LiveKernels, ASaveIsBuiltInTheBackgroundAndKeepsTheState) {
    start(source("out[0] += 1; out[1] += 1;"));
    engine->live().settle();
    EXPECT_EQ(run(), 1);
    // As editors do it: by rename, with CRLF and a byte order mark.
    std::filesystem::rename(scratch.write("k.cu~",
                                          "\xEF\xBB\xBF#include <heddle/kernel.cuh>\r\n__global__ void k(Span<int> "
                                          "out) {\r\nout[0] += 1000000; }\r\n"),
                            path);
    int frames_while_building = 0;
    for (int frame = 0; frame < 60000 && run() < 1000000; ++frame) {
        frames_while_building += unit().state == State::building ? 1 : 0;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    EXPECT_GT(frames_while_building, 2);
    EXPECT_EQ(out.read()[0], 1000000 + out.read()[1]);
    EXPECT_EQ(engine->counts().reloads, 1U);
    const Timing& timing = engine->timings().back();
    EXPECT_EQ(timing.basis(), Timing::Basis::provisional);
    EXPECT_TRUE(timing.before_edit() && timing.before_edit()->median_ms > 0 && timing.size() == 1);

    // The optimised builds follow unasked, and are no new reload.
    for (int frame = 0; frame < 60000 && timing.checked(); ++frame) {
        run();
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    EXPECT_FALSE(timing.checked() || timing.before_edit().value().checked);
    EXPECT_EQ(engine->counts().reloads, 1U);
}

TEST_P(LiveKernels, IncludesAreWatchedAndErrorsNameTheirLines) {
    scratch.write("parts/value.h", "#pragma once\nconstexpr int value = 1;\n");
    start(source("out[0] = value;", "#include \"parts/value.h\""));
    save("#pragma once\n\nconstexpr int value = oops;\n", "parts/value.h");
    EXPECT_HAS(first_error(), "parts/value.h:3: error:");
    EXPECT_EQ(run(), 1);
    save("constexpr int value = 2;", "parts/value.h");
    EXPECT_EQ(run(), 2);

    save(source("out[0] = 3 3;", "#if 0\n#include <cstdio>\n#endif"));
    EXPECT_HAS(first_error(), "k.cu:6: error:");
    save(source("printf(\"%f\", float3{});"));
    EXPECT_HAS(first_error(), "k.cu:4: error:");
    save("");
    EXPECT_HAS(first_error(), "which is gone");
    EXPECT_EQ(unit().state, State::failed);
    EXPECT_EQ(run(), 2);
}

TEST_P(LiveKernels, AChangedLayoutIsRefusedWithTheReason) {
    const auto with = [](const std::string& members) {
        return "struct Args { " + members + " };\n__global__ void k(Args a) { a.first[0] = 7; }";
    };
    start(with("Span<int> first, second;"));
    save(with("Span<int> second, first;"));
    EXPECT_HAS(first_error(), "member 1 of Args was `Span<int> first` and is now `Span<int> second`");
    save(with("Span<int> first, second; float extra;"));
    EXPECT_HAS(first_error(), "Args had 2 members and now has 3");
    save(with("Span<int> first; Span<const int> renamed; __device__ int helper() const { return 1; }"));
    EXPECT_EQ(unit().state, State::live) << first_error();
}

TEST_P(LiveKernels, TunablesComeAndGoAndKeepTheirValues) {
    start(source("out[0] = a + b;", "TUNABLE(int, a, 1); TUNABLE(int, b, 10);"));
    engine->tunables().set("k.a", 5);
    save(source("out[0] = a + b + c;", "TUNABLE(int, c, 100); TUNABLE(int, a, 2); TUNABLE(int, b, 20);"));
    EXPECT_EQ(run(), 125);
    save(source("out[0] = 0;"));
    EXPECT_REFUSED(engine->tunables().set("a", 1), "nothing has that name");
    save(source("out[0] = a;", "TUNABLE(int, a, 1);"));
    EXPECT_EQ(run(), 5);
}

TEST_P(LiveKernels, ABadIndexIsSkippedAndReportedOnce) {
    start(source("if (threadIdx.x == 37) { out[4] = 9; out[0] = 1; }"));
    const auto padded = engine->make_buffer<int>(8, "padded");
    for (int i = 0; i < 3; ++i)
        engine->step([&](Frame& frame) {
            frame.launch(kernel, LaunchShape{{1}, {64}}, frame.span(padded.part(0, 4)));
        });
    engine->finish();
    EXPECT_EQ(padded.read(), (std::vector{1, 0, 0, 0, 0, 0, 0, 0}));
    ASSERT_EQ(engine->live().console().size(), 1U);
    EXPECT_EQ(engine->live().console()[0].kernel, "k");
    EXPECT_HAS(engine->live().console()[0].text,
               "k.cu:4: element 4 of the buffer 'padded' is outside the Span that was indexed: a write of 4 bytes at "
               "offset 16 (thread 37,0,0");
    EXPECT_EQ(engine->counts().kernel_problems, 3U);

    // At full speed the same write lands, here on memory that is safe.
    save(source("out[4] = 9;"));
    engine->live().set_mode(BuildMode::fast);
    engine->live().settle();
    engine->step([&](Frame& frame) { frame.launch(kernel, LaunchShape{}, frame.span(padded.part(0, 4))); });
    EXPECT_EQ(padded.read()[4], 9);
    EXPECT_FALSE(engine->timings().back().checked());
}

TEST_P(LiveKernels, PrintfAndAssertReachTheConsoleAtALimitedRate) {
    start(source(
        R"(std::printf("%d %5.2f %s %lld%%\n", -3, 1.5F, "text", 1LL << 40); assert(out.size == 5); out[0] = 1;)",
        "#include <cstdio>"));
    EXPECT_EQ(run(), 1);
    const std::deque<ConsoleLine>& console = engine->live().console();
    ASSERT_EQ(console.size(), 3U);
    EXPECT_HAS(console[0].text, "k.cu:4: an assertion failed");
    EXPECT_EQ(console[1].text, "-3  1.50 text 1099511627776%");
    EXPECT_EQ(console[2].text, "line 4: assertion failed: out.size == 5");

    for (int i = 0; i < 10; ++i) engine->step([&](Frame& frame) { frame.launch(kernel, 10000, frame.span(out)); });
    engine->finish();
    EXPECT_LT(console.size(), 330U);
    std::this_thread::sleep_for(std::chrono::milliseconds(1100));
    engine->finish();
    EXPECT_HAS(console.back().text, "more lines were left out");
}

TEST_P(LiveKernels, ApplyLeavesTheFileAndSaveKeepsItsStyle) {
    const std::string original = "\xEF\xBB\xBF__global__ void k(Span<int> out) {\r\nout[0] = 1; }\r\n";
    start(original);
    Live& live = engine->live();
    live.edit(path, "__global__ void k(Span<int> out) {\nout[0] = 2; }\n");
    live.apply(path);
    live.settle();
    EXPECT_EQ(run(), 2);
    EXPECT_EQ(scratch.read("k.cu"), original);

    // Another run finds the unsaved text, and does not apply it unasked.
    const auto later = make_engine();
    later->load_kernel(path, "k");
    EXPECT_TRUE(later->live().open(path).recovered);
    EXPECT_EQ(later->live().open(path).text, live.open(path).text);

    live.revert(path);
    live.settle();
    EXPECT_EQ(run(), 1);
    live.edit(path, "__global__ void k(Span<int> out) {\nout[0] = 2; }\n");
    EXPECT_TRUE(live.save(path));
    live.settle();
    EXPECT_EQ(run(), 2);
    EXPECT_EQ(scratch.read("k.cu"), "\xEF\xBB\xBF__global__ void k(Span<int> out) {\r\nout[0] = 2; }\r\n");
}

TEST_P(LiveKernels, AnOutsideChangeIsNeverOverwrittenUnasked) {
    start(source("out[0] = 1;"));
    Live& live = engine->live();
    const Document& document = live.open(path);
    save(source("out[0] = 2;"));
    EXPECT_EQ(document.text, source("out[0] = 2;"));

    live.edit(path, source("out[0] = 3;"));
    scratch.write("k.cu", source("out[0] = 4;"));  // With no frame between this and the save.
    EXPECT_FALSE(live.save(path));
    EXPECT_TRUE(document.changed_outside);
    EXPECT_EQ(scratch.read("k.cu"), source("out[0] = 4;"));
    EXPECT_EQ(document.text, source("out[0] = 3;"));
    EXPECT_TRUE(live.save(path, true));
    EXPECT_EQ(scratch.read("k.cu"), source("out[0] = 3;"));
}

TEST_P(LiveKernels, TheEnginesOwnKernelsCanBeEdited) {
    const Particles::Page page = engine->add_particles({.emitters = {{.count = 100}}}).pages().at(0);
    Live& live = engine->live();
    const std::filesystem::path file = unit().files.at(0);
    std::string text = live.open(file).text;
    text.replace(text.find("velocity * damping + kick"), 25, "float4{0, 42, 0, 0}");
    live.edit(file, text);
    live.apply(file);
    live.settle();
    engine->step();
    engine->step();
    EXPECT_EQ(page.velocities.read()[9].y, 42) << first_error();
    live.revert(file);
    live.settle();
    EXPECT_EQ(unit().state, State::built_in);
    engine->step();
    EXPECT_LT(page.velocities.read()[9].y, 42);
}

TEST_P(LiveKernels, BuildsAreCachedAndADamagedEntryIsRebuilt) {
    const auto entries = [&] {
        std::map<std::filesystem::path, std::uintmax_t> sizes;
        for (const auto& entry : std::filesystem::directory_iterator(home.folder / "XDG_CACHE_HOME/heddle/builds")) {
            if (entry.path().extension() == ".bin") sizes[entry.path()] = entry.file_size();
        }
        return sizes;
    };
    start(source("out[0] = 1;"));
    const std::filesystem::path first = entries().begin()->first;
    std::filesystem::create_hard_link(first, scratch / "link");
    save(source("out[0] = 2;"));
    save(source("out[0] = 1;"));
    EXPECT_EQ(entries().size(), 4U);  // Each text with guards and without.
    EXPECT_TRUE(std::filesystem::equivalent(first, scratch / "link"));

    // The last good build stays loaded too.
    save(source("out[0] = 2;"));
    save(source("out[0] = 3;"));
    std::filesystem::resize_file(first, 1000);
    save(source("out[0] = 1;"));
    EXPECT_EQ(run(), 1);
    EXPECT_GT(entries().at(first), 1000U);
}

TEST_P(LiveKernels, ManyReloadsLeaveMemoryFlat) {
    const auto resident_bytes = [] {
        std::size_t pages = 0;
        std::ifstream("/proc/self/statm") >> pages >> pages;
        return pages * 4096;
    };
    start(source("out[0] = 0;"));
    std::size_t resident = 0, free_on_device = 0;
    for (int i = 1; i <= 30; ++i) {
        if (i % 10 == 0) save(source("out[0] = typo;"));
        // The table makes each module a megabyte, so that keeping them would show.
        save(source("table[out[1]] = " + std::to_string(i) + "; out[0] = table[out[2]]; out[9] = 1;",
                    "__device__ int table[262144] = {1};"));
        ASSERT_EQ(run(), i) << first_error();
        if (i == 10) std::tie(resident, free_on_device) = std::pair{resident_bytes(), engine->free_memory_bytes()};
    }
    std::cout << "resident bytes: " << resident << " to " << resident_bytes()
              << "; free on the device: " << free_on_device << " to " << engine->free_memory_bytes() << '\n';
    EXPECT_LT(resident_bytes(), resident + (4U << 20U));
    if (GetParam() != Mode::host) {
        EXPECT_GE(engine->free_memory_bytes() + (4U << 20U), free_on_device);
    }
    std::ostringstream maps;
    maps << std::ifstream("/proc/self/maps").rdbuf();
    std::set<std::string> loaded;
    for (std::size_t at = 0; (at = maps.str().find("/heddle/builds/", at + 1)) != std::string::npos;)
        loaded.insert(maps.str().substr(at, 35));
    EXPECT_LE(loaded.size(), 4U);  // The running text and the last good one, with guards and without.
}

}  // namespace
}  // namespace heddle

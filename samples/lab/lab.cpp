// Eight experiments, each of which does one job in two or three ways and shows the times side by side.
#include "lab.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <utility>

#include "samples.h"

namespace samples {
namespace {

using Experiment = Engine::FrameCallback;

/// What the experiments share. `size` is a power of two.
struct Lab {
    Engine& engine;
    std::size_t size;
    Buffer<float> in = engine.make_buffer<float>(size, "input"), out = engine.make_buffer<float>(size, "output");
    Buffer<unsigned> hashes = engine.make_buffer<unsigned>(size / 16, "hashes");

    [[nodiscard]] Kernel kernel(const char* name) const { return engine.load_kernel("lab.cu", name); }
    void show(const char* title, const char* text, std::vector<Comparison::Side> sides) const {
        engine.profiler().add_comparison({title, text, std::move(sides)});
    }
};

Experiment branches(const Lab& lab) {
    lab.show("1. Branches",
             "A warp of 32 threads runs one instruction at a time. If its threads branch different ways, it runs each "
             "way in turn. A branch that whole warps agree on is nearly free. Try lab.branches. A CPU has no "
             "warps, but the lines marked `on a GPU` hold on any machine.",
             {{"each warp goes one way", {"uniform"}}, {"neighbours go different ways", {"divergent"}}});
    return [=, uniform = lab.kernel("uniform"), divergent = lab.kernel("divergent")](Frame& frame) {
        frame.launch(uniform, lab.hashes.size(), frame.span(lab.hashes));
        frame.launch(divergent, lab.hashes.size(), frame.span(lab.hashes));
    };
}

Experiment coalescing(const Lab& lab) {
    lab.show("2. Coalescing",
             "Memory comes in sectors of 32 bytes or more. Neighbouring threads that read neighbouring floats share "
             "them; with a stride, each thread fetches a sector to use 4 bytes of it. Try lab.stride, then open the "
             "strided kernel in the editor and put the cursor on its read.",
             {{"neighbours read neighbours", {"coalesced"}}, {"strided", {"strided"}}});
    return [=, coalesced = lab.kernel("coalesced"), strided = lab.kernel("strided")](Frame& frame) {
        frame.launch(coalesced, lab.size, frame.const_span(lab.in), frame.span(lab.out));
        frame.launch(strided, lab.size, frame.const_span(lab.in), frame.span(lab.out));
    };
}

Experiment layout(const Lab& lab) {
    lab.show("3. Layout",
             "The kernel uses 8 of each body's 32 bytes. In an array of structs the other 24 share their sector, so "
             "they are read and written back too. In the profiler, compare their distinct bytes.",
             {{"struct of arrays", {"struct_of_arrays"}}, {"array of structs", {"array_of_structs"}}});
    const std::size_t count = lab.size / 4;
    const auto bodies = lab.engine.make_buffer<Body>(count, "bodies");
    const auto heights = lab.engine.make_buffer<float>(count, "heights");
    return [=, fill = lab.kernel("fill_bodies"), arrays = lab.kernel("struct_of_arrays"),
            structs = lab.kernel("array_of_structs"), filled = false](Frame& frame) mutable {
        if (!std::exchange(filled, true)) frame.launch(fill, count, frame.span(bodies));
        frame.launch(arrays, count, frame.span(heights), frame.const_span(lab.in.part(0, count)), frame.dt());
        frame.launch(structs, count, frame.span(bodies), frame.dt());
    };
}

Experiment tables(const Lab& lab) {
    lab.show(
        "4. Compute or look up",
        "A dozen multiply-adds cost less than one scattered read. With lab.table_bits lowered until the table fits in "
        "the nearest cache, the gap closes.",
        {{"computed", {"computed"}}, {"looked up in a table", {"looked_up"}}});
    const auto table = lab.engine.make_buffer<float>(table_size, "table");
    const auto out = lab.out.part(0, lab.size / 8);
    return [=, fill = lab.kernel("fill_table"), computed = lab.kernel("computed"), looked_up = lab.kernel("looked_up"),
            filled = false](Frame& frame) mutable {
        if (!std::exchange(filled, true)) frame.launch(fill, table.size(), frame.span(table));
        frame.launch(computed, out.size(), frame.span(out));
        frame.launch(looked_up, out.size(), frame.const_span(table), frame.span(out));
    };
}

Experiment atomics(const Lab& lab) {
    lab.show("5. Atomics",
             "Atomics on one address queue up, however many threads there are. Let each thread count in registers "
             "first, and add its totals once. Try lab.bins.",
             {{"an atomic for many items", {"aggregated"}}, {"an atomic for each item", {"contended"}}});
    const auto counts = lab.engine.make_buffer<unsigned>(8, "counts");
    return [=, aggregated = lab.kernel("aggregated"), contended = lab.kernel("contended"), hash = lab.kernel("uniform"),
            filled = false](Frame& frame) mutable {
        if (!std::exchange(filled, true)) frame.launch(hash, lab.hashes.size(), frame.span(lab.hashes));
        frame.launch(aggregated, lab.hashes.size() / 32, frame.const_span(lab.hashes), frame.span(counts.part(0, 4)));
        frame.launch(contended, lab.hashes.size(), frame.const_span(lab.hashes), frame.span(counts.part(4, 4)));
    };
}

Experiment launches(const Lab& lab) {
    lab.show(
        "6. Launches",
        "A launch takes microseconds even if it does nothing, and a small one leaves most of a GPU idle. The same "
        "items in one launch cost about as much as one of the small ones. Each launch's time includes its timer's.",
        {{"one launch", {"one_launch"}}, {"128 launches", {"many_launches"}}});
    constexpr std::size_t parts = 128;
    const auto values = lab.engine.make_buffer<float>(parts * 2048, "small values");
    return [=, one = lab.kernel("one_launch"), many = lab.kernel("many_launches")](Frame& frame) {
        const std::size_t each = values.size() / parts;
        frame.launch(one, values.size(), frame.span(values));
        for (std::size_t part = 0; part < parts; ++part)
            frame.launch(many, each, frame.span(values.part(part * each, each)));
    };
}

Experiment processors(const Lab& lab) {
    const bool has_gpu = lab.engine.info().backend == Backend::cuda;
    std::vector<Comparison::Side> sides{{"all cores, with SIMD", {"on all cores"}},
                                        {"one core, with SIMD", {"on one core"}}};
    if (has_gpu) sides.insert(sides.begin(), {"the GPU", {"polynomial"}});
    lab.show("7. GPU or CPU",
             has_gpu ? "The same kernel on each, with its data already in place. The honest speed-up is the one over "
                       "all cores. If the data had to cross to the GPU and back, add the trip from 8."
                     : "The same kernel on each. With an NVIDIA GPU there is a third bar, and its honest speed-up is "
                       "the one over all cores.",
             sides);
    const std::size_t count = lab.size / 16;
    const auto cpu =
        std::make_shared<Engine>(EngineOptions{.display = Display::none, .backend = Backend::cpu, .tuning_file = ""});
    const auto in = cpu->make_buffer<float>(count), out = cpu->make_buffer<float>(count);
    const Kernel on_cpu = cpu->load_kernel("lab.cu", "polynomial"), fill = cpu->load_kernel("lab.cu", "fill_randomly");
    cpu->step([&](Frame& frame) { frame.launch(fill, count, frame.span(in)); });
    return [=, here = lab.kernel("polynomial")](Frame& frame) {
        frame.launch(here, count, frame.const_span(lab.in), frame.span(lab.out.part(0, count)));
        const auto time = [&](const char* name, const auto& size) {
            cpu->step([&](Frame& own) { own.launch(on_cpu, size, own.const_span(in), own.span(out)); });
            cpu->finish();
            lab.engine.profiler().add_time(name, cpu->profiler().kernel("polynomial").timing->now_ms());
        };
        time("on one core", LaunchShape{});
        time("on all cores", count);
    };
}

Experiment interop(const Lab& lab) {
    const bool is_shared = lab.engine.info().mode == Mode::shared;
    lab.show(
        "8. Interop",
        is_shared
            ? "The upper knot is written straight into GL's buffer, and pays for the map, which costs the same at any "
              "size. The lower one goes to the host and back, in ordinary memory, and pays for every byte twice."
            : "Buffers are not shared with GL on this machine, so the upper knot is copied too, and the map is that "
              "copy. The lower one makes two more, to the host and back.",
        {{"into GL's buffer, with the map", {"knot_for_gl", "map"}},
         {"through the host", is_shared ? std::vector<std::string>{"knot_for_host", "host round trip"}
                                        : std::vector<std::string>{"knot_for_host", "host round trip", "map"}}});
    const std::size_t count = std::min<std::size_t>(lab.size / 128, 1U << 22U);
    const float brightness = 20'000 / static_cast<float>(count);
    const Points direct = lab.engine.add_points(
        {count, {.colors = {{0, 0.1F, 0.05F}, {0.2F, 1, 0.3F}}, .sizes = {0.02F}, .brightness = brightness}});
    const Points carried = lab.engine.add_points(
        {count, {.colors = {{0.2F, 0.03F, 0}, {1, 0.5F, 0.1F}}, .sizes = {0.02F}, .brightness = brightness}});
    const auto made = lab.engine.make_buffer<float4>(count, "the knot for the host");
    return [=, for_gl = lab.kernel("knot_for_gl"), for_host = lab.kernel("knot_for_host")](Frame& frame) {
        const auto time = static_cast<float>(std::fmod(frame.time(), 10 * pi));
        frame.launch(for_gl, count, frame.span(direct.positions()), time);
        frame.launch(for_host, count, frame.span(made), time);

        const auto wait_for_device = [&] { static_cast<void>(made.part(0, 1).read()); };
        wait_for_device();
        const auto start = std::chrono::steady_clock::now();
        carried.positions().write(made.read());
        wait_for_device();
        lab.engine.profiler().add_time(
            "host round trip",
            std::chrono::duration<float, std::milli>(std::chrono::steady_clock::now() - start).count());
    };
}

}  // namespace

Engine::FrameCallback lab(Engine& engine, const Options& options) {
    const std::size_t usual = engine.info().backend == Backend::cuda && !options.is_checked ? 1U << 26U : 1U << 21U;
    const Lab lab{engine, std::bit_floor(std::max<std::size_t>(options.count.value_or(usual), 4096))};
    const Tunable& only = engine.tunables().declare({.name = "lab.only",
                                                     .help = "Runs one experiment alone; 0 runs them all",
                                                     .type = TunableType::integer,
                                                     .high = 8});
    std::vector<Experiment> experiments;
    for (const auto& set_up : {branches, coalescing, layout, tables, atomics, launches, processors, interop})
        experiments.push_back(set_up(lab));

    engine.lighting() = {.sun = {},
                         .zenith = {0.002F, 0.002F, 0.006F},
                         .horizon = {0.004F, 0.004F, 0.012F},
                         .ground = {0.002F, 0.002F, 0.006F}};
    engine.camera() = {.eye = {0.6F, 0, 10}, .target = {0.6F, 0, 0}};
    return [=, &only, fill = lab.kernel("fill_randomly")](Frame& frame) {
        if (frame.first()) frame.launch(fill, lab.size, frame.span(lab.in));
        for (std::size_t i = 0; i < experiments.size(); ++i) {
            if (only.value[0] == 0 || only.value[0] == static_cast<double>(i + 1)) experiments[i](frame);
        }
    };
}

}  // namespace samples

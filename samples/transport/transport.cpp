// Particles scatter through a slab. Each frame follows a batch to its end, twice over: with a thread for each, and
// from a work queue. The tallies are read back and plotted.
#include <imgui.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "samples.h"
#include "shapes.h"
#include "slab.h"

namespace samples {
namespace {

/// The tallies since the slab last changed.
struct Totals {
    Slab slab{};
    std::array<double, Tallies::places> by_place{};
    std::array<double, Tallies::lengths> by_length{};

    void add(const Tallies& tallies) {
        std::transform(by_place.begin(), by_place.end(), tallies.by_place, by_place.begin(), std::plus());
        std::transform(by_length.begin(), by_length.end(), tallies.by_length, by_length.begin(), std::plus());
    }
};

void plot(const char* title, std::span<const double> counts) {
    const std::vector<float> values(counts.begin(), counts.end());
    ImGui::TextDisabled("%s", title);
    ImGui::PushID(title);
    ImGui::PlotHistogram("", values.data(), static_cast<int>(values.size()), 0, nullptr, 0, FLT_MAX,
                         {ImGui::GetContentRegionAvail().x, ImGui::GetFontSize() * 3});
    ImGui::PopID();
}

void draw_tallies(const Totals& totals) {
    const double all = std::max(std::accumulate(totals.by_place.begin(), totals.by_place.end(), 0.0), 1.0);
    const double back = totals.by_place[Fate::reflected] / all, through = totals.by_place[Fate::transmitted] / all;
    ImGui::TextWrapped("%.0f particles, with one standard error", all);
    for (const auto& [name, share] :
         {std::pair("reflected", back), {"transmitted", through}, {"absorbed", 1 - back - through}})
        ImGui::Text("%.4f%% \u00B1 %.4f %s", 100 * share, 100 * std::sqrt(std::max(share * (1 - share), 0.0) / all),
                    name);
    if (totals.slab.absorption >= 1)
        ImGui::Text("exp(-x) is %.4f%% transmitted", 100 * std::exp(-totals.slab.thickness));
    plot("Absorbed, by depth", std::span(totals.by_place).subspan(Fate::first_depth));
    plot("Lives, by collisions: 0, 1, 2-3, ...", std::span(totals.by_length).first(14));
}

Points add_scenery(Engine& engine, std::size_t trails) {
    const Material glass{.base_color = {0.1F, 0.16F, 0.3F, 0.1F},
                         .alpha = Alpha::blend,
                         .double_sided = true,
                         .unlit = true,
                         .casts_shadow = false};
    engine.add_instances(
        engine.make_model({{shapes::box({drawn_thickness / 2, 0, 0}, {drawn_thickness / 2, 5, 5}), glass}}));
    engine.lighting() = {
        .sun = {}, .zenith = {}, .horizon = {0.002F, 0.002F, 0.005F}, .ground = {0.002F, 0.002F, 0.005F}};
    engine.camera() = {.eye = {-3, 3, 20}, .target = {2, 0.5F, 0}};
    return engine.add_points(
        {2 * trails * trail_segments,
         {.style = PointStyle::line,
          .colors =
              {{0.02F, 0.1F, 0.25F}, {0.05F, 0.45F, 0.6F}, {0.7F, 0.6F, 0.15F}, {1, 0.3F, 0.05F}, {1, 0.08F, 0.2F}},
          .brightness = 0.35F}});
}

}  // namespace

Engine::FrameCallback transport(Engine& engine, const Options& options) {
    // The histories are in doubles, which a GeForce does hundreds of times more slowly than an H100.
    const bool has_fast_doubles = !options.count && !options.is_checked && engine.info().backend == Backend::cuda &&
                                  engine.profiler().measure_ceilings().double_operations_per_second > 4e12;
    const std::size_t count = options.count.value_or(by_machine(
        engine, options, {.on_gpu = has_fast_doubles ? 1U << 21U : 1U << 17U, .on_cpu = 16'384, .in_software = 8192}));
    const auto by_thread = engine.make_buffer<Fate>(count, "fates, a thread each"),
               by_queue = engine.make_buffer<Fate>(count, "fates, from the queue");
    const auto counter = engine.make_buffer<unsigned>(1, "the queue's counter");
    const auto tallies = engine.make_buffer<Tallies>(1, "tallies");
    const Points trails = add_scenery(engine, 600);
    const auto load = [&](const char* name) { return engine.load_kernel("transport.cu", name); };
    const Tunable& thickness = engine.tunables().declare(
        {.name = "slab.thickness", .help = "In mean free paths", .initial = {12}, .low = 0.1, .high = 40});
    const Tunable& absorption = engine.tunables().declare(
        {.name = "slab.absorption", .help = "The chance that a collision absorbs", .initial = {0.005}, .high = 1});
    engine.profiler().add_comparison(
        {"Uneven work",
         "A warp waits for the longest of its 32 lives. With a queue, a thread that has finished fetches another "
         "particle. Thicken the slab to spread the lives further, or absorb more to even them. A CPU has no warps.",
         {{"a work queue", {"follow_from_queue"}}, {"a thread for each particle", {"follow_each"}}}});
    const auto totals = std::make_shared<Totals>();
    if (options.add_controls) options.add_controls([totals](Engine& /*own*/) { draw_tallies(*totals); });

    return [=, &thickness, &absorption, seed = options.seed, each = load("follow_each"),
            queued = load("follow_from_queue"), tally = load("tally"), draw = load("draw_trails")](Frame& frame) {
        const Slab slab{thickness.value[0], absorption.value[0], seed, static_cast<unsigned>(frame.index())};
        const bool has_changed =
            frame.first() || slab.thickness != totals->slab.thickness || slab.absorption != totals->slab.absorption;
        // A read waits for the device, so it is done now and then, and before this frame's launches.
        if (has_changed || frame.index() % 8 == 1 || count > 1U << 28U) {
            if (has_changed)
                *totals = {slab};
            else
                totals->add(tallies.read()[0]);
            frame.clear(tallies);
        }
        frame.launch(each, count, slab, frame.span(by_thread));
        frame.launch(queued, std::min<std::size_t>(count / 16 + 1, 1U << 18U), slab, frame.work_queue(counter, count),
                     frame.span(by_queue));
        frame.launch(tally, count, frame.const_span(by_queue), frame.span(tallies));
        frame.launch(draw, trails.count() / 2 / trail_segments, slab, frame.span(trails.positions()),
                     frame.time() * 25);
    };
}

}  // namespace samples

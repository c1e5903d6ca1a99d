// The JSON report of a run: counts, timings, kernel profiles and memory.
#include <heddle/report.h>

#include <algorithm>
#include <cmath>

#include "api/kernel_report.h"

namespace heddle {
namespace {

using core::Json;

Json summary(const Timing& timing) {
    const auto rounded = [](double ms) { return std::round(ms * 1e5) / 1e5; };
    return {{"median", rounded(timing.median_ms())}, {"p99", rounded(timing.p99_ms())}};
}

Json to_json(const Counts& counts) {
    return {{"particles", counts.particles},
            {"points_splatted", counts.points_splatted},
            {"characters", counts.characters},
            {"skinned_vertices", counts.skinned_vertices},
            {"stand_ins", counts.stand_ins},
            {"objects", counts.objects},
            {"objects_drawn", counts.objects_drawn},
            {"objects_drawn_late", counts.objects_drawn_late},
            {"culled",
             {{"in_outside_districts", counts.culled.in_outside_districts},
              {"in_hidden_districts", counts.culled.in_hidden_districts},
              {"outside", counts.culled.outside},
              {"too_small", counts.culled.too_small},
              {"hidden", counts.culled.hidden}}},
            {"triangles", counts.triangles},
            {"triangles_drawn", counts.triangles_drawn},
            {"shadow_triangles", counts.shadow_triangles},
            {"clusters_rasterised", counts.clusters_rasterised},
            {"large_triangles", counts.large_triangles},
            {"lists_grown", counts.lists_grown},
            {"host_bytes_per_frame", counts.host_bytes_per_frame},
            {"reloads", counts.reloads},
            {"kernel_problems", counts.kernel_problems},
            {"gl_errors", counts.gl_errors}};
}

void add_timings(Json& report, const Engine& engine) {
    const std::vector<KernelProfile> profiles = engine.profiler().kernels();
    Json kernels = Json::array(), passes = Json::array(), own = Json::array();
    for (const Timing& timing : engine.timings()) {
        if (timing.size() == 0) continue;
        Json entry{{"name", timing.name()}, {"ms", summary(timing)}};
        if (timing.kind() == TimingKind::frame) report["frame_ms"] = summary(timing);
        if (timing.kind() == TimingKind::map) report["map_ms"] = summary(timing);
        if (timing.kind() == TimingKind::pass) passes.push_back(entry);
        if (timing.kind() == TimingKind::program) own.push_back(entry);
        if (timing.kind() != TimingKind::kernel) continue;
        entry["items"] = timing.items();
        entry["checked"] = timing.checked();
        entry["provisional"] = timing.basis() == Timing::Basis::provisional;
        entry["simulated"] = timing.emulation == Timing::Emulation::simulator;
        entry["emulated"] = timing.emulation != Timing::Emulation::none;
        if (timing.checked()) entry["why_checked"] = timing.why_checked();
        if (const auto& before = timing.before_edit())
            entry["before_edit"] = {{"median_ms", before->median_ms}, {"checked", before->checked}};
        for (const KernelProfile& profile : profiles) {
            if (profile.timing == &timing) api::add_profile(entry, profile);
        }
        kernels.push_back(std::move(entry));
    }
    report["counts"] = to_json(engine.counts());
    report["kernels"] = std::move(kernels);
    report["passes"] = std::move(passes);
    if (!own.empty()) report["program"] = std::move(own);
}

void add_profiler(Json& report, const Profiler& profiler) {
    if (const auto& c = profiler.ceilings()) {
        report["ceilings"] = {{"memory_bytes_per_second", c->memory_bytes_per_second},
                              {"cache_bytes_per_second", c->cache_bytes_per_second},
                              {"operations_per_second", c->operations_per_second},
                              {"double_operations_per_second", c->double_operations_per_second},
                              {"launch_ms", c->launch_ms},
                              {"cache_bytes", c->cache_bytes}};
    }
    for (const Comparison& comparison : profiler.comparisons()) {
        Json sides = Json::array();
        for (const Comparison::Side& side : comparison.sides) {
            sides.push_back({{"label", side.label}, {"timings", side.timings}});
            if (const std::optional<float> ms = profiler.median_ms(side)) sides.back()["ms"] = *ms;
        }
        report["comparisons"].push_back({{"title", comparison.title}, {"text", comparison.text}, {"sides", sides}});
    }
    if (profiler.timeline().empty()) return;
    const std::vector<TimelineFrame::Event>& events = profiler.timeline().back().events;
    for (const TimelineFrame::Event& event : events)
        report["timeline"].push_back({{"track", to_string(event.track)},
                                      {"name", event.name},
                                      {"start_ms", event.start_ms - events[0].start_ms},
                                      {"ms", event.elapsed_ms}});
}

Json contents_of(const Inspector& inspector, const BufferInfo& buffer) {
    Json fields = Json::array();
    for (const FieldSummary& field : inspector.summarise(buffer.name)) {
        fields.push_back({{"name", field.field}, {"nans", field.nans}, {"infinities", field.infinities}});
        if (field.finite > 0)
            fields.back().update(
                {{"low", field.low}, {"high", field.high}, {"mean", field.mean}, {"histogram", field.histogram}});
    }
    return fields;
}

void add_memory(Json& report, const Inspector& inspector, const std::vector<std::string>& inspected) {
    Json buffers = Json::array(), memory = Json::array();
    for (const BufferInfo& buffer : inspector.buffers()) {
        buffers.push_back({{"name", buffer.name},
                           {"owner", buffer.owner},
                           {"type", buffer.type},
                           {"count", buffer.count},
                           {"element_bytes", buffer.element_bytes}});
        if (std::ranges::count(inspected, buffer.name) > 0) buffers.back()["fields"] = contents_of(inspector, buffer);
    }
    for (const MemoryUse& use : inspector.memory())
        memory.push_back(
            {{"owner", use.owner}, {"name", use.name}, {"place", to_string(use.place)}, {"bytes", use.size_bytes}});
    report["buffers"] = std::move(buffers);
    report["memory"] = std::move(memory);
}

}  // namespace

std::string report_json(const Engine& engine, const ReportOptions& options) {
    const SystemInfo& info = engine.info();
    Json report{{"version", 1},
                {"backend", to_string(info.backend)},
                {"mode", to_string(info.mode)},
                {"mode_reason", info.mode_reason},
                {"device", info.device},
                {"gl_renderer", info.gl_renderer},
                {"size", {engine.size().width, engine.size().height}},
                {"display_size", {engine.display_size().width, engine.display_size().height}},
                {"frames", engine.frames_drawn()}};
    add_timings(report, engine);
    add_profiler(report, engine.profiler());
    add_memory(report, engine.inspector(), options.inspected);
    return core::to_text(report);
}

}  // namespace heddle

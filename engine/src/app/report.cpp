#include <fmt/core.h>
#include <heddle/report.h>

#include <cmath>
#include <nlohmann/json.hpp>

namespace heddle {
namespace {

using Json = nlohmann::ordered_json;

Json summary(const Timing& timing) {
    const auto rounded = [](double ms) { return std::round(ms * 1e5) / 1e5; };
    return {{"median", rounded(timing.median_ms())}, {"p99", rounded(timing.p99_ms())}};
}

}  // namespace

std::string report_json(const Engine& engine) {
    const SystemInfo& info = engine.info();
    const Counts counts = engine.counts();
    Json report{{"version", 1},
                {"backend", to_string(info.backend)},
                {"mode", to_string(info.mode)},
                {"mode_reason", info.mode_reason},
                {"device", info.device},
                {"gl_renderer", info.gl_renderer},
                {"size", {engine.size().width, engine.size().height}},
                {"frames", engine.frames_drawn()}};
    Json kernels = Json::array(), passes = Json::array();
    for (const Timing& timing : engine.timings()) {
        if (timing.size() == 0) continue;
        if (timing.kind() == TimingKind::frame) report["frame_ms"] = summary(timing);
        if (timing.kind() == TimingKind::map) report["map_ms"] = summary(timing);
        if (timing.kind() == TimingKind::kernel) {
            kernels.push_back({{"name", timing.name()},
                               {"ms", summary(timing)},
                               {"items", timing.items()},
                               {"checked", timing.checked()}});
            if (const auto& before = timing.before_edit())
                kernels.back()["before_edit"] = {{"median_ms", before->median_ms}, {"checked", before->checked}};
        }
        if (timing.kind() == TimingKind::pass) passes.push_back({{"name", timing.name()}, {"ms", summary(timing)}});
    }
    report["counts"] = {{"particles", counts.particles},
                        {"characters", counts.characters},
                        {"skinned_vertices", counts.skinned_vertices},
                        {"objects", counts.objects},
                        {"objects_drawn", counts.objects_drawn},
                        {"triangles_drawn", counts.triangles_drawn},
                        {"host_bytes_per_frame", counts.host_bytes_per_frame},
                        {"reloads", counts.reloads},
                        {"kernel_problems", counts.kernel_problems},
                        {"gl_errors", counts.gl_errors}};
    report["kernels"] = std::move(kernels);
    report["passes"] = std::move(passes);
    return report.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string timing_table(const Engine& engine) {
    const SystemInfo& info = engine.info();
    std::string table = fmt::format("{} frames on {}, {} mode\n{:<8}{:<22}{:>10}{:>10}{:>13}\n", engine.frames_drawn(),
                                    info.device, to_string(info.mode), "", "", "median ms", "p99 ms", "items");
    constexpr std::pair<TimingKind, const char*> sections[] = {{TimingKind::kernel, "kernel"},
                                                               {TimingKind::map, "interop"},
                                                               {TimingKind::pass, "GL pass"},
                                                               {TimingKind::frame, "whole"}};
    for (const auto& [kind, label] : sections) {
        for (const Timing& timing : engine.timings()) {
            if (timing.kind() != kind || timing.size() == 0) continue;
            table +=
                fmt::format("{:<8}{:<22}{:>10.3f}{:>10.3f}", label, timing.name(), timing.median_ms(), timing.p99_ms());
            table += kind == TimingKind::kernel
                         ? fmt::format("{:>13}{}\n", timing.items(), timing.checked() ? "  checked" : "")
                         : "\n";
        }
    }
    return table;
}

}  // namespace heddle

// Reports for a terminal.
#include <fmt/core.h>
#include <heddle/printable.h>
#include <heddle/report.h>

#include <algorithm>

#include "core/text.h"

namespace heddle {
namespace {

std::string lines_of(const std::vector<Fact>& all) {
    std::string text;
    for (const Fact& fact : all) text += fmt::format("  {:<21}{}\n", fact.label, fact.value);
    return text;
}

template <class Result>
std::string omissions(const Finding<Result>& finding, const char* study) {
    std::string text;
    if (finding.pending && finding.left_out.empty())
        text = std::string("  Left out ") + study +
               ": it was not launched again. Only a kernel that runs each frame can be studied\n";
    for (const std::string& what : finding.left_out) text += "  Left out " + what + '\n';
    return text;
}

std::string lesson_of(const Comparison::Side& side, const std::vector<KernelProfile>& kernels) {
    const auto kernel = std::ranges::find_if(kernels, [&](const KernelProfile& each) {
        return side.timings.size() == 1 && each.timing->name() == side.timings[0];
    });
    if (kernel == kernels.end() || !kernel->explanation.result) return {};
    return "   on a GPU: " + summarise(*kernel->explanation.result);
}

std::string comparisons_text(const Profiler& profiler) {
    const std::vector<KernelProfile> kernels = profiler.kernels();
    std::string text;
    for (const Comparison& comparison : profiler.comparisons()) {
        std::string sides;
        for (const Comparison::Side& side : comparison.sides) {
            if (const std::optional<float> ms = profiler.median_ms(side))
                sides += fmt::format("  {:<44}{:>10.3f} ms{}\n", side.label, *ms, lesson_of(side, kernels));
        }
        if (!sides.empty()) text += '\n' + comparison.title + '\n' + sides;
    }
    return text;
}

std::string hot_spots_text(const Explanation& explanation) {
    std::string text =
        explanation.is_complete ? "" : "  Not one block ended in the simulator's time. Does each loop end?\n";
    if (explanation.hot_spots.empty()) return explanation.is_complete ? "  On a GPU, no line wastes much.\n" : text;
    text += "  On a GPU:\n";
    for (const HotSpot& spot : explanation.hot_spots)
        text +=
            fmt::format("    {}: {}\n      {}\n      {}\n", to_string(spot.place), spot.label, spot.cause, spot.cure);
    return text;
}

}  // namespace

std::string timing_table(const Engine& engine) {
    const SystemInfo& info = engine.info();
    std::string table = fmt::format("{} frames on {}, {} mode\n{:<8}{:<22}{:>10}{:>10}{:>13}\n", engine.frames_drawn(),
                                    info.device, to_string(info.mode), "", "", "median ms", "p99 ms", "items");
    constexpr std::pair<TimingKind, const char*> sections[] = {{TimingKind::kernel, "kernel"},
                                                               {TimingKind::map, "interop"},
                                                               {TimingKind::pass, "GL pass"},
                                                               {TimingKind::program, "program"},
                                                               {TimingKind::frame, "whole"}};
    for (const auto& [kind, label] : sections) {
        for (const Timing& timing : engine.timings()) {
            if (timing.kind() != kind || timing.size() == 0) continue;
            std::string items = fmt::format("{:>13}", timing.items());
            if (timing.emulation == Timing::Emulation::simulator) items += "  simulated";
            if (timing.emulation == Timing::Emulation::fibers) items += "  emulated barriers";
            if (timing.basis() == Timing::Basis::provisional) items += "  provisional";
            if (timing.basis() == Timing::Basis::checked) items += "  checked: " + timing.why_checked();
            table += fmt::format("{:<8}{:<22}{:>10.3f}{:>10.3f}{}\n", label, timing.name(), timing.median_ms(),
                                 timing.p99_ms(), kind == TimingKind::kernel ? items : "");
        }
    }
    return printable(table + comparisons_text(engine.profiler()));
}

std::string explanation_text(const Engine& engine, std::string_view only) {
    const Profiler& profiler = engine.profiler();
    std::string text = profiler.ceilings() && only.empty()
                           ? "Ceilings of " + engine.info().device + '\n' + lines_of(facts(*profiler.ceilings()))
                           : "";
    for (const KernelProfile& kernel : only.empty() ? profiler.kernels() : std::vector{profiler.kernel(only)}) {
        text += fmt::format("\n{}: {}\n", kernel.timing->name(), kernel.verdict);
        for (const std::string& advice : kernel.advice) text += "  " + advice + '\n';
        const std::optional<Explanation>& explanation = kernel.explanation.result;
        if (explanation) text += hot_spots_text(*explanation);
        if (kernel.forms.size() > 1)
            text += fmt::format("  {:<21}{}, of {}\n", "form", kernel.running, core::join(kernel.forms, ", "));
        if (kernel.prediction) text += lines_of(facts(*kernel.prediction));
        text += lines_of(launch_facts(kernel));
        text += explanation ? lines_of(facts(*explanation)) : omissions(kernel.explanation, "the simulation");
        if (kernel.counters.result) text += lines_of(facts(*kernel.counters.result));
        if (kernel.sweep.result) text += "  " + to_string(*kernel.sweep.result) + '\n';
        text += omissions(kernel.counters, "the counters") + omissions(kernel.sweep, "tuning");
    }
    return printable(text);
}

std::string buffer_text(const Engine& engine, std::string_view name) {
    const BufferInfo buffer = engine.inspector().buffer(name);
    std::string text = fmt::format("{}: {} of {}\n  {:<20}{:>14}{:>14}{:>14}{:>10}{:>10}\n", buffer.name, buffer.count,
                                   buffer.type, "", "low", "high", "mean", "NaN", "infinite");
    for (const FieldSummary& field : engine.inspector().summarise(name)) {
        const std::string range =
            field.finite > 0 ? fmt::format("{:>14.7g}{:>14.7g}{:>14.7g}", field.low, field.high, field.mean) : "";
        text += fmt::format("  {:<20}{:>42}{:>10}{:>10}\n", field.field, range, field.nans, field.infinities);
    }
    return printable(text);
}

}  // namespace heddle

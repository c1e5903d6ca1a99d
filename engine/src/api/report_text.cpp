// Reports for a terminal.
#include <fmt/core.h>
#include <heddle/printable.h>
#include <heddle/report.h>

#include <map>

#include "core/text.h"

namespace heddle {
namespace {

std::string lines_of(const std::vector<Fact>& all) {
    std::string text;
    for (const Fact& fact : all) text += fmt::format("  {:<20}{}\n", fact.label, fact.value);
    return text;
}

template <class Result>
std::string omissions(const Finding<Result>& finding, const char* study) {
    std::string text;
    if (finding.pending)
        text = std::string("  Left out ") + study +
               ": it was not launched again. Only a kernel that runs each frame can be studied\n";
    for (const std::string& what : finding.left_out) text += "  Left out " + what + '\n';
    return text;
}

std::string comparisons_text(const Profiler& profiler) {
    std::string text;
    for (const Comparison& comparison : profiler.comparisons()) {
        std::string sides;
        for (const Comparison::Side& side : comparison.sides) {
            if (const std::optional<float> ms = profiler.median_ms(side))
                sides += fmt::format("  {:<44}{:>10.3f} ms\n", side.label, *ms);
        }
        if (!sides.empty()) text += '\n' + comparison.title + '\n' + sides;
    }
    return text;
}

std::string trial_text(const Trial& trial) {
    std::string text =
        fmt::format("  {} {} against {}\n", trial.passed() ? "ok  " : "FAIL", trial.subject, trial.reference);
    if (!trial.problem.empty()) text += "       " + trial.problem + '\n';
    for (const Difference& difference : trial.buffers) text += "       " + to_string(difference) + '\n';
    if (!trial.buffers.empty() || !trial.problem.empty()) return text;
    return text + "       nothing was compared: no buffer changed, or COMPARE ignores it\n";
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

std::string explanation_text(const Engine& engine) {
    const Profiler& profiler = engine.profiler();
    std::string text =
        profiler.ceilings() ? "Ceilings of " + engine.info().device + '\n' + lines_of(facts(*profiler.ceilings())) : "";
    for (const KernelProfile& kernel : profiler.kernels()) {
        text += fmt::format("\n{}: {}\n", kernel.timing->name(), kernel.verdict);
        for (const std::string& advice : kernel.advice) text += "  " + advice + '\n';
        if (kernel.forms.size() > 1)
            text += fmt::format("  {:<20}{}, of {}\n", "form", kernel.running, core::join(kernel.forms, ", "));
        if (kernel.prediction) text += lines_of(facts(*kernel.prediction));
        text += lines_of(launch_facts(kernel));
        if (kernel.counters.result) text += lines_of(facts(*kernel.counters.result));
        if (kernel.sweep.result) text += "  " + to_string(*kernel.sweep.result) + '\n';
        text += omissions(kernel.counters, "the counters") + omissions(kernel.sweep, "tuning");
    }
    return printable(text);
}

std::string check_text(const Engine& engine) {
    const std::vector<KernelProfile> kernels = engine.profiler().kernels();
    std::map<std::string, std::vector<std::string>> left_out;
    std::string text;
    std::size_t trials = 0, failures = 0;
    for (const KernelProfile& kernel : kernels) {
        for (const std::string& what : kernel.check.left_out) left_out[what].push_back(kernel.timing->name());
        if (!kernel.check.result) continue;
        text += kernel.timing->name() + '\n';
        for (const Trial& trial : *kernel.check.result) {
            text += trial_text(trial);
            ++trials;
            failures += trial.passed() ? 0U : 1U;
        }
    }
    text += '\n';
    for (const auto& [what, names] : left_out)
        text += fmt::format(
            "Left out, for {}, {}\n",
            names.size() == kernels.size() && names.size() > 1 ? "every kernel" : core::join(names, ", "), what);
    text = printable(text);
    if (trials == 0) return text + "Nothing was compared.\n";
    if (failures == 0) return text + fmt::format("{} of {} trials agree.\n", trials, trials);
    return text + fmt::format("{} of {} trials differ. ", failures, trials) +
           "If the order of a list or the rounding of a sum may vary, say so with "
           "COMPARE(kernel, unordered(list), within(sum, 1e-3)); after the kernel.\n";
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

// What `heddle check` prints.
#include <fmt/core.h>
#include <heddle/printable.h>
#include <heddle/report.h>

#include <algorithm>
#include <map>

#include "core/text.h"

namespace heddle {
namespace {

using Outcome = KernelProfile::CheckOutcome;

/// Nothing is called "ok" in a kernel that has not passed as a whole.
const char* mark(bool has_failed, Outcome outcome) {
    return has_failed ? "FAIL" : outcome == Outcome::passed ? "ok  " : "    ";
}

std::string examination_text(const Examination& examination, Outcome outcome) {
    std::string text =
        fmt::format("  {} {}: {}\n", mark(std::ranges::any_of(examination.defects, &Defect::is_error), outcome),
                    examination.subject, to_string(examination));
    for (const Defect& defect : examination.defects) {
        text += fmt::format("       {}: {}{}\n", to_string(defect.place),
                            defect.is_error() ? "" : "warning: ", defect.message);
        if (!defect.advice.empty()) text += "         " + defect.advice + '\n';
    }
    return text;
}

std::string trial_text(const Trial& trial, Outcome outcome) {
    std::string text =
        fmt::format("  {} {} against {}\n", mark(!trial.passed(), outcome), trial.subject, trial.reference);
    if (!trial.problem.empty()) return text + "       " + trial.problem + '\n';
    for (const Difference& difference : trial.buffers) text += "       " + to_string(difference) + '\n';
    return trial.buffers.empty() ? text + "       nothing was compared: no buffer changed, or COMPARE ignores it\n"
                                 : text;
}

std::string omissions(const std::vector<KernelProfile>& kernels) {
    std::map<std::string, std::vector<std::string>> left_out;
    for (const KernelProfile& kernel : kernels) {
        for (const auto* notes : {&kernel.check.left_out, &kernel.examinations.left_out}) {
            for (const std::string& what : *notes) left_out[what].push_back(kernel.timing->name());
        }
        if (kernel.check_outcome() == Outcome::none)
            left_out["the check: it was not launched in those frames"].push_back(kernel.timing->name());
    }
    std::string text;
    for (const auto& [what, names] : left_out)
        text += fmt::format(
            "Left out, for {}, {}\n",
            names.size() == kernels.size() && names.size() > 1 ? "every kernel" : core::join(names, ", "), what);
    return text;
}

/// Whether its results differ, with no mistake found that would explain that.
bool may_need_compare(const KernelProfile& kernel) {
    const auto has_problem = [](const Trial& trial) { return !trial.problem.empty(); };
    return kernel.check_outcome() == Outcome::failed && kernel.check.result &&
           std::ranges::none_of(*kernel.check.result, has_problem) &&
           std::ranges::all_of(kernel.examinations.result.value_or(std::vector<Examination>()), &Examination::passed);
}

std::string conclusion(const std::vector<KernelProfile>& kernels, bool has_problems) {
    const auto count = [&](Outcome outcome) {
        return std::ranges::count(kernels, outcome, &KernelProfile::check_outcome);
    };
    const auto checked = std::ssize(kernels) - count(Outcome::none);
    const std::string all = fmt::format("of {} kernel{}", checked, checked == 1 ? "" : "s");
    if (count(Outcome::failed) > 0)
        return fmt::format("{} {} failed.{}\n", count(Outcome::failed), all,
                           std::ranges::any_of(kernels, may_need_compare)
                               ? " If the order of a list or the rounding of a sum may vary, say so with "
                                 "COMPARE(kernel, unordered(list), within(sum, 1e-3)); after the kernel."
                               : "");
    if (has_problems) return "The check failed: a kernel made a mistake as it ran, which a warning above describes.\n";
    if (checked == 0) return "Nothing was checked, since no kernel ran.\n";
    if (count(Outcome::incomplete) > 0)
        return fmt::format("{} {} could not be checked in full, so this is not a pass.\n", count(Outcome::incomplete),
                           all);
    return fmt::format(
        "{} {} ok: the simulated blocks have no races, bad indices, unset shared memory or stuck barriers, and all "
        "trials agree.\n",
        checked, all);
}

}  // namespace

std::string check_text(const Engine& engine, std::string_view only) {
    const std::vector<KernelProfile> kernels =
        only.empty() ? engine.profiler().kernels() : std::vector{engine.profiler().kernel(only)};
    std::string text;
    for (const KernelProfile& kernel : kernels) {
        if (!kernel.check.result && !kernel.examinations.result) continue;
        text += kernel.timing->name() + '\n';
        for (const Examination& examination : kernel.examinations.result.value_or(std::vector<Examination>()))
            text += examination_text(examination, kernel.check_outcome());
        for (const Trial& trial : kernel.check.result.value_or(std::vector<Trial>()))
            text += trial_text(trial, kernel.check_outcome());
    }
    return printable(text + '\n' + omissions(kernels)) +
           conclusion(kernels, only.empty() && engine.counts().kernel_problems > 0);
}

}  // namespace heddle

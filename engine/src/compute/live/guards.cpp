#include "compute/live/guards.h"

#include <fmt/core.h>

#include <algorithm>

#include "compute/live/findings.h"

namespace heddle::compute {

using detail::FindingKind;

Guards::Guards(Device& device, const profile::Profiler& profiler, core::Workspace& workspace,
               const KernelLibrary& library, Console& console, float deadline_seconds)
    : device_(device), profiler_(profiler), workspace_(workspace), library_(library), console_(console) {
    set_deadline(deadline_seconds);
    console.take_finding = [this](const detail::GuardFinding& finding) { take(finding); };
    device.guards.should_interrupt = [this](float waited_seconds) { return should_interrupt(waited_seconds); };
}

void Guards::set_deadline(float seconds) {
    if (!(seconds >= 0 && seconds <= 1e6F))
        throw Error(Blame::input, "set the kernels' deadline", "it must be from 0, for none, to a million seconds");
    deadline_seconds_ = seconds;
}

void Guards::prepare(const KernelState& kernel, bool is_scenes) {
    GuardContext& context = device_.guards;
    context.knows_all_memory = is_scenes;
    context.deadline_seconds = deadline_seconds_;
    if (max_deadline_seconds_ && (deadline_seconds_ == 0 || deadline_seconds_ > *max_deadline_seconds_))
        context.deadline_seconds = *max_deadline_seconds_;
    // A debugger may hold the kernel for any time.
    if (kernel.file.running.mode == BuildMode::debug) context.deadline_seconds = 0;

    ranges_.clear();
    list_ranges(ranges_);
    std::ranges::sort(ranges_, {}, &MemoryRange::start);
    if (std::exchange(listed_frame_, profiler_.frame) == profiler_.frame && ranges_ == context.buffers) return;
    context.buffers = ranges_;
    buffers_ = list_buffers();
}

void Guards::take(const detail::GuardFinding& finding) {
    const unsigned id = finding.launch & 0xFFFFU;
    if (id == 0 || id > library_.kernels().size() || library_.kernels()[id - 1]->variants.empty()) return;
    KernelState& kernel = *library_.kernels()[id - 1];
    LoadedBuild& build = kernel.file.running;
    Diagnostic found = describe(finding, *build.module, kernel.variants[0].function->entry().place, buffers_,
                                device_.guards.deadline_seconds);
    if (finding.kind == FindingKind::deadline && device_.guards.deadline_seconds == max_deadline_seconds_)
        found.message += ". This GPU's display watchdog allows no more, so split the work among launches";
    const std::string topic =
        fmt::format("{} {} {}", found.file.string(), found.line, static_cast<unsigned>(finding.kind));
    if (finding.kind == FindingKind::unknown_memory) {
        kernel.may_fault = true;
        return console_.add_notice(kernel.timing.name(), "unknown memory", with_place(found));
    }
    build.has_findings = kernel.file.last_edit_was_bad = true;
    const bool is_new = console_.add_problem(kernel.timing.name(), topic, with_place(found));
    if (finding.kind == FindingKind::deadline || finding.kind == FindingKind::interrupted) {
        kernel.stopped = found;
        waited_seconds_ = 0;
    } else if (is_new) {
        kernel.file.unit.diagnostics.push_back(found);
    }
}

// An interrupted launch leaves its buffers half written, so one that is only as slow as usual is left to finish.
bool Guards::should_interrupt(float waited_seconds) {
    if (waited_seconds < waited_seconds_) usual_wait_seconds_ = std::max(usual_wait_seconds_, waited_seconds_);
    waited_seconds_ = waited_seconds;
    workspace_.poll();
    const bool is_closed = is_window_closed && is_window_closed();
    if (waited_seconds < 1 + 2 * usual_wait_seconds_) return false;

    const auto is_replaced = [&](const KernelFile& file) {
        return file.running.is_guarded() && (file.task || workspace_.is_stale(file.reads));
    };
    if (!is_closed && !is_run_interrupted && std::ranges::none_of(library_.files, is_replaced)) return false;
    return has_interrupted_ = true;
}

}  // namespace heddle::compute

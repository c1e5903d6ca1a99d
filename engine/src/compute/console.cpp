#include "compute/console.h"

#include <fmt/core.h>

#include "compute/printed_line.h"

namespace heddle::compute {

using detail::KernelLog;

KernelLog* Console::address() {
    if (!memory_) {
        readback_.emplace(device_);
        memory_ = device_.allocate(sizeof(KernelLog), "the kernels' log");
    }
    return static_cast<KernelLog*>(memory_.get().address);
}

void Console::begin_launch(unsigned launch) {
    device_.store(&address()->launch, launch);
    launched_ = true;
}

void Console::end_frame() {
    if (!launched_) return;
    collect();
    if (!readback_->request(address())) return;
    device_.clear(address(), offsetof(KernelLog, lines));
    launched_ = false;
}

void Console::collect() {
    if (!readback_) return;
    while (const KernelLog* entries = readback_->next()) take(*entries);
    if (core::elapsed_ms(second_start_) < 1000) return;
    second_start_ = core::Clock::now();
    shown_this_second_ = 0;
    if (dropped_ > 0) add({"printf", fmt::format("{} more lines were left out", std::exchange(dropped_, 0))});
}

void Console::take(const KernelLog& entries) {
    for (const detail::GuardFinding& finding : entries.findings) {
        if (finding.kind != detail::FindingKind::none)
            add_problem(name_kernel(finding.launch & 0xFFFFU), std::to_string(finding.site),
                        fmt::format("kind {} at site {}", static_cast<unsigned>(finding.kind), finding.site));
    }
    const unsigned shown = std::min({entries.line_count, KernelLog::max_lines, lines_per_second - shown_this_second_});
    for (const detail::PrintedLine& line : std::span(entries.lines).first(shown))
        add({name_kernel(line.launch & 0xFFFFU), format_printed(line)});
    shown_this_second_ += shown;
    dropped_ += entries.line_count - shown;
}

void Console::add_problem(const std::string& kernel, const std::string& topic, const std::string& text) {
    ++problem_count;
    if (topics_.insert(kernel + '\n' + topic).second) add({kernel, text, true});
}

void Console::add(ConsoleLine line) {
    log_.write(line.is_problem ? LogLevel::warning : LogLevel::info, line.kernel + ": " + line.text);
    if (lines.size() == max_lines) lines.pop_front();
    lines.push_back(std::move(line));
}

}  // namespace heddle::compute

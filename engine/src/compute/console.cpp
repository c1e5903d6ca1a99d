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
    device_.store(&address()->launch, launch_ = launch);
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

void Console::flush() {
    device_.finish();
    end_frame();
    device_.finish();
    collect();
}

void Console::flush_within_launch() {
    flush();
    begin_launch(launch_);
}

void Console::take(const KernelLog& entries) {
    for (const detail::GuardFinding& finding : entries.findings) {
        if (finding.kind != detail::FindingKind::none) take_finding(finding);
    }
    stray_count += entries.strayed != 0 ? 1 : 0;
    take_lines(entries);
}

void Console::take_lines(const KernelLog& entries, const char* name) {
    const unsigned shown = std::min({entries.line_count, KernelLog::max_lines, lines_per_second - shown_this_second_});
    for (const detail::PrintedLine& line : std::span(entries.lines).first(shown))
        add({name != nullptr ? name : name_kernel(line.launch & 0xFFFFU), format_printed(line)});
    shown_this_second_ += shown;
    dropped_ += entries.line_count - shown;
}

bool Console::add_problem(const std::string& kernel, const std::string& topic, const std::string& text) {
    ++problem_count;
    const bool is_new = topics_.insert(kernel + '\n' + topic).second;
    if (is_new) add({kernel, text, true});
    return is_new;
}

void Console::add_notice(const std::string& kernel, const std::string& topic, const std::string& text) {
    if (topics_.insert(kernel + '\n' + topic).second) add({kernel, text});
}

void Console::add(ConsoleLine line) {
    log_.write(line.is_problem ? LogLevel::warning : LogLevel::info, line.kernel + ": " + line.text);
    if (lines.size() == max_lines) lines.pop_front();
    lines.push_back(std::move(line));
}

}  // namespace heddle::compute

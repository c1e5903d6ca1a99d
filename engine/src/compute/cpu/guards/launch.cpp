#include "compute/cpu/guards/launch.h"

#include <chrono>
#include <cstring>
#include <iterator>
#include <thread>

namespace heddle::compute::cpu_guards {

using detail::FindingKind, detail::GuardFinding;

Launch::Launch(const Kernel& launched, DeviceMemory& device, const detail::CpuWork& whole,
               unsigned dynamic_shared_bytes)
    : kernel(launched), memory(device), work(whole), shared_bytes(dynamic_shared_bytes) {
    for (std::size_t i = 0; kernel.code.argument_bytes[i] != 0; ++i) {
        std::uintptr_t word = 0;
        for (std::size_t at = 0; at + sizeof(word) <= kernel.code.argument_bytes[i]; at += sizeof(word)) {
            std::memcpy(&word, static_cast<const char*>(work.arguments[i]) + at, sizeof(word));
            if (word >= lowest_address && word < end_of_addresses) note_argument(word);
        }
    }
}

void Launch::note_argument(std::uintptr_t word) {
    if (const MemoryRange* buffer = memory.guards.find(word)) return given.push_back(*buffer);
    const auto after = memory.allocations.upper_bound(word);
    if (after != memory.allocations.begin() && word - std::prev(after)->first <= std::prev(after)->second)
        given.push_back({std::prev(after)->first, std::prev(after)->second});
    else
        unknown_pointers.push_back(word);
}

bool Launch::is_time_to_ask() const {
    return memory.guards.should_interrupt && elapsed_ms() >= next_question_ms_;
}

FindingKind Launch::check_time(bool may_ask) {
    if (stop_ != FindingKind::none) return stop_;
    const float seconds = elapsed_ms() / 1000, deadline = memory.guards.deadline_seconds;
    if (deadline > 0 && seconds > deadline) stop_ = FindingKind::deadline;
    if (stop_ == FindingKind::none && may_ask && is_time_to_ask()) {
        try {
            if (memory.guards.should_interrupt(seconds)) stop_ = FindingKind::interrupted;
        } catch (...) {
            stop_ = FindingKind::interrupted;  // No exception can pass through a kernel's frames.
        }
        next_question_ms_ = elapsed_ms() + 20;
    }
    return stop_;
}

void Launch::finish_share(bool is_launcher, unsigned workers) {
    if (!is_launcher) {
        const std::scoped_lock lock(mutex_);
        ++finished_;
        return has_finished_.notify_one();
    }
    const auto have_all_finished = [&] { return finished_ + 1 == workers; };
    // Shares mostly end together, and waking from sleep takes longer than a small launch does.
    for (const auto start = core::Clock::now(); !have_all_finished() && core::elapsed_ms(start) < 0.2F;)
        std::this_thread::yield();
    while (!have_all_finished()) {
        check_time(true);
        std::unique_lock lock(mutex_);
        has_finished_.wait_for(lock, std::chrono::milliseconds(5), have_all_finished);
    }
}

void Launch::report(GuardFinding finding) {
    const std::scoped_lock lock(mutex_);
    constexpr unsigned slots = detail::KernelLog::max_findings;
    finding.launch = work.log->launch;
    for (unsigned step = 0; step < slots; ++step) {
        GuardFinding& slot = work.log->findings[(finding.site + step) % slots];
        // Modules share a log, but number their sites separately. A launch's low bits tell its kernel.
        if (slot.site == finding.site && slot.kind == finding.kind && ((slot.launch ^ finding.launch) & 0xFFFFU) == 0)
            return;
        if (slot.kind != FindingKind::none) continue;
        slot = finding;
        return;
    }
    if (finding.kind == FindingKind::deadline || finding.kind == FindingKind::interrupted)
        work.log->findings[finding.site % slots] = finding;
}

}  // namespace heddle::compute::cpu_guards

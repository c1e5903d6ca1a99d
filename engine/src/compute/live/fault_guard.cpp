#include "compute/live/fault_guard.h"

#include <fmt/core.h>
#include <heddle/error.h>

#include "compute/cuda_advice.h"
#include "core/os/folders.h"
#include "core/text.h"
#include "profile/profiler.h"

namespace heddle::compute {
namespace {

constexpr int patience_seconds = 3;

os::Path note_path(const std::string& source_hash) {
    return os::make_private_folder(os::Keeping::state, "faults") / source_hash;
}

/// Returns what to tell the user about the next start.
std::string leave_note(const FaultGuard::Suspect& suspect, const std::string& what) try {
    os::write_file(note_path(suspect.source_hash), fmt::format("the kernel {} {}", suspect.kernel, what));
    return suspect.whereabouts + " Heddle will not run this text unguarded again unless asked.";
} catch (const Error&) {
    return suspect.whereabouts;
}

}  // namespace

void FaultGuard::describe(unsigned id, Suspect suspect) {
    if (!trace_) {
        trace_ = device_.allocate_staging(sizeof(unsigned));
        *trace() = 0;
        watchdog_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
    }
    const std::lock_guard lock(mutex_);
    suspects_[id] = std::move(suspect);
}

void FaultGuard::watch(const std::stop_token& stop) {
    unsigned seen = 0;
    core::Clock::time_point since;
    std::string noted;
    std::unique_lock lock(mutex_);
    for (bool last = false; !last;) {
        last = wake_.wait_for(lock, stop, std::chrono::milliseconds(200), [&] { return stop.stop_requested(); });
        if (const unsigned now = running() != 0 ? running() : awaited_.load(); now != seen) {
            // It was only slow.
            if (!noted.empty()) remove_note(std::exchange(noted, {}));
            seen = now;
            since = core::Clock::now();
        }
        const auto suspect = suspects_.find(seen & 0xFFFFU);
        if (suspect == suspects_.end() || suspect->second.may_pause || !noted.empty() ||
            core::elapsed_ms(since) < 1000 * patience_seconds)
            continue;
        noted = suspect->second.source_hash;
        log_.write(
            LogLevel::warning,
            fmt::format("The kernel {} has not returned after {} seconds. If it is stuck, press Ctrl+C twice. {}",
                        suspect->second.kernel, patience_seconds, leave_note(suspect->second, "did not return")));
    }
}

void FaultGuard::await_launches() {
    awaited_ = std::exchange(last_launch_, 0);
    if (awaited_ != 0) device_.finish();
    awaited_ = 0;
}

void FaultGuard::blame_any_fault() {
    if (!trace_) return;
    awaited_ = 0;
    const std::optional<std::string> fault = device_.take_fault();
    const std::lock_guard lock(mutex_);
    auto suspect = suspects_.find(running() & 0xFFFFU);
    if (!fault || suspect == suspects_.end()) return __atomic_store_n(trace(), 0U, __ATOMIC_RELAXED);
    // The watchdog must neither report it as stuck nor take back its note.
    suspect->second.may_pause = true;
    const std::string remedy =
        core::contains(*fault, "LAUNCH_TIMEOUT")
            ? display_timeout_remedy
            : "It ran without guards. A checked build, which is the default, names the line of a bad access.";
    throw Error(Blame::input, "finish the kernel " + suspect->second.kernel, *fault,
                remedy + ' ' + leave_note(suspect->second, "faulted: " + *fault));
}

std::optional<std::string> FaultGuard::find_note(const std::string& source_hash) {
    return os::try_read_file(note_path(source_hash));
}

void FaultGuard::remove_note(const std::string& source_hash) {
    std::error_code ignored;
    std::filesystem::remove(note_path(source_hash), ignored);
}

}  // namespace heddle::compute

#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "compute/device.h"
#include "core/log.h"

namespace heddle::compute {

/// For live kernels that have no guards, as in a `fast` build. It knows which one the device is running, so that one
/// which faults or does not return can be named. It then leaves a note on disk, under the hash of the source, which
/// keeps the next start from running the same text unguarded.
class FaultGuard : core::NonCopyable {
public:
    struct Suspect {
        std::string kernel;
        std::string source_hash;
        std::string whereabouts;  ///< A sentence that says which files hold the text.
        bool may_pause = false;   ///< A debugger may be holding it.
    };

    FaultGuard(Device& device, const core::Log& log) : device_(device), log_(log) {}

    /// Says what launches of kernel number `id` are from now on. None is running.
    void describe(unsigned id, Suspect suspect);
    /// These are in stream order. `launch` is not zero, and has the kernel's number in its low 16 bits.
    void enter(unsigned launch) { device_.store(trace(), last_launch_ = launch); }
    void leave() { device_.store(trace(), 0); }

    /// Waits for the device if a live kernel has been launched since the last call. A GPU can stall with no kernel
    /// shown as running, so the last one launched is then the suspect.
    void await_launches();
    [[nodiscard]] bool has_launches() const { return last_launch_ != 0; }

    /// For when the device has thrown: if a live kernel was the cause, this throws an error that names it.
    void blame_any_fault();

    /// What the note for this source says, if there is one.
    static std::optional<std::string> find_note(const std::string& source_hash);
    static void remove_note(const std::string& source_hash);

private:
    [[nodiscard]] unsigned* trace() const { return static_cast<unsigned*>(trace_.get().address); }
    [[nodiscard]] unsigned running() const { return __atomic_load_n(trace(), __ATOMIC_RELAXED); }
    void watch(const std::stop_token& stop);

    Device& device_;
    const core::Log& log_;
    Device::Memory trace_;  ///< Host memory, which can still be read after the device has faulted.
    unsigned last_launch_ = 0;
    std::atomic<unsigned> awaited_ = 0;
    std::mutex mutex_;
    std::condition_variable_any wake_;
    std::map<unsigned, Suspect> suspects_;
    std::jthread watchdog_;  ///< Last, so that it is stopped and joined first.
};

}  // namespace heddle::compute

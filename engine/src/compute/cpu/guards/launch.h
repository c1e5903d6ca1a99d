// What the workers of one guarded launch share: the memory that it was given, its deadline and its log.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "compute/cpu/guards/heap.h"
#include "compute/cpu/guards/image.h"
#include "compute/source/manifest.h"
#include "core/clock.h"

namespace heddle::compute::cpu_guards {

/// What a device tells its guarded modules.
struct DeviceMemory {
    const GuardContext& guards;
    std::map<std::uintptr_t, std::size_t> allocations = {};  ///< All that the device has made, buffers or not.
    Heap heap = {};
};

class Launch {
public:
    struct Kernel {
        const Image& image;
        const std::vector<source::GuardSite>& sites;
        detail::CpuGuardedKernel code;
        void (*function)();
        bool waits;
        bool calls_unguarded_code;  ///< Which may hand it memory of its own.
    };

    /// `work` is the whole grid.
    Launch(const Kernel& launched, DeviceMemory& device, const detail::CpuWork& whole, unsigned dynamic_shared_bytes);

    /// Why the launch must stop, if it must. The launching thread may also ask the program.
    detail::FindingKind check_time(bool may_ask);
    [[nodiscard]] bool is_time_to_ask() const;
    [[nodiscard]] float elapsed_ms() const { return core::elapsed_ms(start_); }
    /// True for the first worker to notice the stop, which must then report it.
    bool claim_stop() { return !is_claimed_.exchange(true); }
    [[nodiscard]] bool was_stopped() const { return is_claimed_; }

    /// Each worker calls it after its share. The launching thread then waits for the others.
    void finish_share(bool is_launcher, unsigned workers);

    void report(detail::GuardFinding finding);

    const Kernel& kernel;
    DeviceMemory& memory;
    const detail::CpuWork work;
    const unsigned shared_bytes;
    std::vector<MemoryRange> given;                ///< The buffers and other allocations that its arguments point into.
    std::vector<std::uintptr_t> unknown_pointers;  ///< Its arguments' other words that could be addresses.

private:
    void note_argument(std::uintptr_t word);

    const core::Clock::time_point start_ = core::Clock::now();
    float next_question_ms_ = 100;
    std::atomic<detail::FindingKind> stop_ = detail::FindingKind::none;
    std::atomic<bool> is_claimed_ = false;
    std::atomic<unsigned> finished_ = 0;
    std::mutex mutex_;
    std::condition_variable has_finished_;
};

/// No memory is mapped below the first, or from the second on.
inline constexpr std::uintptr_t lowest_address = 1U << 16U, end_of_addresses = std::uintptr_t{1} << 47U;

}  // namespace heddle::compute::cpu_guards

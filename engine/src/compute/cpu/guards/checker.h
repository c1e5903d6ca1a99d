// Decides the accesses that a probe's cached range does not cover, and does the work of memcpy, malloc and their like.
#pragma once

#include <set>
#include <tuple>

#include "compute/cpu/guards/memory_map.h"
#include "core/handle.h"

namespace heddle::compute::cpu_guards {

/// One for each worker of a launch.
class Checker : core::NonCopyable {
public:
    Checker(Launch& launch, State& state, const detail::CpuScheduler& scheduler)
        : map(launch, state, scheduler), launch_(launch), state_(state) {}
    ~Checker() { clear_ranges(); }

    /// Serves any probe that neither polls nor ends its thread. Returns false if there is no room for local arrays.
    bool serve(const Probe& probe, Registers& registers);
    /// A misaligned pointer is refused only until the next loop iteration, barrier or thread.
    void forget_misalignments() { misaligned_.clear(); }
    /// Forgets those of earlier threads, and returns whether any are left.
    bool has_misalignments();

    /// Reports a finding of the running thread, unless that probe has made it already.
    void report(detail::FindingKind kind, const Probe& probe, std::uintptr_t address = 0, const Object& object = {});
    /// The probe's site, or for a library's code the user's line that called it.
    [[nodiscard]] unsigned site_of(const Probe& probe, std::string_view object = {}) const;

    MemoryMap map;
    bool is_quiet =
        false;  ///< Once the launch has been stopped, threads go on from barriers that others never reached.

private:
    struct Misalignment {
        std::uintptr_t address, alignment;
        source::Place place;
    };
    /// The usable part of a range, as offsets from its start.
    struct Part {
        std::size_t first, end;
    };

    std::uintptr_t access(const Probe& probe, std::uintptr_t address);
    Part check_range(const Probe& probe, std::uintptr_t address, std::size_t size_bytes, bool writes);
    /// Whether an access within `object` may go ahead. It makes the findings that can apply to such an access.
    bool admit(const Probe& probe, std::uintptr_t address, std::size_t size_bytes, const Object& object, bool writes);
    [[nodiscard]] source::Place place_of(const Probe& probe) const;
    void clear_ranges();

    void note_misalignment(const Probe& probe, std::uintptr_t address, std::uintptr_t alignment);
    void fill(const Probe& probe, Registers& registers);
    void copy(const Probe& probe, Registers& registers);
    void compare(const Probe& probe, Registers& registers);
    void use_heap(const Probe& probe, Registers& registers);

    Launch& launch_;
    State& state_;
    std::vector<CachedRange*> cached_;
    std::vector<Misalignment> misaligned_;
    std::array<uint3, 2> misaligned_in_{};  ///< The thread and its block.
    std::set<std::tuple<const Probe*, unsigned, detail::FindingKind>> reported_;
};

}  // namespace heddle::compute::cpu_guards

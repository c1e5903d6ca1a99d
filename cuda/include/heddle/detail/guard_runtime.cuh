// The out-of-line half of the GPU's guards: exact tests, reports, the deadline and the heap. NVRTC compiles this once,
// and compute/ptx/guard.cpp copies the functions that a module calls into its PTX. They are written for few registers,
// since those count towards each kernel's own.
#pragma once

#include <heddle/detail/guard_abi.h>
#include <heddle/detail/kernel_log.h>

#define HEDDLE_GUARD extern "C" __device__ __noinline__

namespace heddle::detail {

using Word = unsigned long long;

extern "C" {
extern __constant__ KernelLog* heddle_log;
extern __device__ GuardState heddle_guard_states[];
extern __device__ GuardAccess heddle_guard_accesses[];
extern __device__ unsigned heddle_guard_reported[];     // For each site, the ticket of its last report.
extern __device__ GuardRange heddle_guard_variables[];  // Ends with an empty one.
}

__device__ inline volatile GuardState& state_of(unsigned ticket) {
    return heddle_guard_states[ticket % (1U << ticket_serial_shift)];
}

__device__ inline const GuardSettings& settings_of(unsigned ticket) {
    return const_cast<const GuardSettings&>(state_of(ticket).settings);
}

__device__ inline Word now_ns() {
    Word time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
}

__device__ inline void end_thread() {
    asm volatile("exit;");
}

__device__ inline void describe_thread(volatile GuardFinding& finding, unsigned site) {
    finding.site = site;
    finding.thread.x = threadIdx.x;
    finding.thread.y = threadIdx.y;
    finding.thread.z = threadIdx.z;
    finding.block.x = blockIdx.x;
    finding.block.y = blockIdx.y;
    finding.block.z = blockIdx.z;
}

/// Adds a finding to the log, unless this launch or an earlier one of the same kernel has.
HEDDLE_GUARD void heddle_guard_report(FindingKind kind, unsigned site, Word address, Word start, Word size_bytes,
                                      unsigned ticket) {
    // What threads do after others have been stopped is no mistake of theirs.
    if (state_of(ticket).is_stopped != 0) return;
    if (static_cast<volatile unsigned&>(heddle_guard_reported[site]) == ticket) return;
    if (atomicExch(&heddle_guard_reported[site], ticket) == ticket) return;
    __builtin_assume(__isGlobal(heddle_log));
    // The last slot is kept for a stop.
#pragma unroll 1
    for (unsigned slot = 0; slot < KernelLog::max_findings - 1; ++slot) {
        volatile GuardFinding& finding = heddle_log->findings[slot];
        if (atomicCAS((unsigned*)&finding.kind, 0, static_cast<unsigned>(kind)) == 0) {
            finding.launch = heddle_log->launch;
            finding.address = address;
            finding.start = start;
            finding.size_bytes = size_bytes;
            return describe_thread(finding, site);
        }
        if (finding.site == site && finding.kind == kind && (finding.launch ^ heddle_log->launch) << 16U == 0) return;
    }
}

__device__ inline bool holds(Word start, Word size_bytes, Word address, unsigned bytes = 1) {
    return address - start < size_bytes && size_bytes - (address - start) >= bytes;
}

/// Whether an address could be in memory of the program's. It is neither near null nor marked as outside a Span.
__device__ inline bool is_plausible(Word address, unsigned ticket) {
    return address >> 20U != 0 && address >> 57U == 0 && settings_of(ticket).knows_all_memory == 0;
}

__device__ inline unsigned size_of(unsigned access) {
    return 1U << (access >> AccessBits::size_shift & 7U);
}

__device__ inline bool is_aligned(Word address, unsigned access) {
    return (static_cast<unsigned>(address) & (size_of(access) - 1)) == 0;
}

/// Reports an access that is not aligned inside its object. Returns whether it may go ahead even so.
__device__ inline bool refuse(Word address, Word start, Word size_bytes, unsigned access, unsigned ticket) {
    FindingKind kind =
        holds(start, size_bytes, address, size_of(access)) ? FindingKind::misaligned : FindingKind::out_of_range;
    if (start == unknown_start && size_bytes == 0) {
        start = 0;
        if (is_plausible(address, ticket))
            kind = is_aligned(address, access) ? FindingKind::unknown_memory : FindingKind::misaligned;
    }
    if (kind == FindingKind::unknown_memory && (access & AccessBits::writes) != 0) heddle_log->strayed = 1;
    heddle_guard_report(kind, access & AccessBits::site_mask, address, start, size_bytes, ticket);
    return kind == FindingKind::unknown_memory;
}

/// Tests the table's accesses against one object, from `next` to the one that is marked as last. Returns a bit for each
/// that may go ahead, with the last one's lowest.
HEDDLE_GUARD unsigned heddle_guard_check(Word base, Word start, Word size_bytes, unsigned next, unsigned ticket) {
    unsigned passed = 0;
#pragma unroll 1
    do {
        const GuardAccess access = heddle_guard_accesses[next];
        const Word address = base + access.offset_bytes;
        passed *= 2;
        if (holds(start, size_bytes, address, size_of(access.bits)) && is_aligned(address, access.bits)) {
            ++passed;
            continue;
        }
        // These wait in local memory, which leaves their registers to the report.
        const volatile Word wide[]{base, start, size_bytes};
        const volatile unsigned narrow[]{next, ticket, passed};
        const bool goes_ahead = refuse(address, start, size_bytes, access.bits, ticket);
        base = wide[0], start = wide[1], size_bytes = wide[2];
        next = narrow[0], ticket = narrow[1], passed = narrow[2] + goes_ahead;
    } while ((heddle_guard_accesses[next++].bits & AccessBits::is_last) == 0);
    return passed;
}

/// Null if the address is beyond the reach of the shadow memory.
__device__ inline volatile unsigned* shadow_of(Word address, unsigned ticket) {
    volatile GuardHeap* heap = settings_of(ticket).heap;
    if (heap == nullptr) return nullptr;
    const Word offset = address - heap->first_block + heap->reach_bytes;
    if (offset >= 2 * heap->reach_bytes) return nullptr;
    return reinterpret_cast<volatile unsigned*>(heap + 1) + offset / GuardHeap::granule_bytes;
}

__device__ inline const GuardRange* find_in_frames(Word address, const GuardFrame* frame) {
#pragma unroll 1
    for (; frame != nullptr; frame = frame->caller) {
        const auto* range = reinterpret_cast<const GuardRange*>(frame + 1);
#pragma unroll 1
        for (unsigned left = frame->range_count; left > 0; --left, ++range) {
            if (holds(range->start, range->size_bytes, address)) return range;
        }
    }
    return nullptr;
}

__device__ inline const GuardRange* find_in_tables(Word address, unsigned ticket) {
    const GuardRange* range = settings_of(ticket).ranges;
#pragma unroll 1
    for (unsigned count = settings_of(ticket).range_count; count > 0;) {
        const GuardRange* middle = range + count / 2;
        if (holds(middle->start, middle->size_bytes, address)) return middle;
        if (address > middle->start) range = middle + 1, --count;
        count /= 2;
    }
#pragma unroll 1
    for (range = heddle_guard_variables; range->size_bytes != 0; ++range) {
        if (holds(range->start, range->size_bytes, address)) return range;
    }
    return nullptr;
}

struct Extent {
    Word start, size_bytes;
};

/// Where the driver keeps the barrier of a cooperative launch. Any other launch has none.
__device__ inline Extent grid_workspace() {
    unsigned high, low;
    asm("mov.u32 %0, %%envreg1; mov.u32 %1, %%envreg2;" : "=r"(high), "=r"(low));
    const Word start = Word{high} << 32U | low;
    return {start, start != 0 ? 2 * sizeof(unsigned) : 0};
}

/// The object to test an access against. It is empty if the instruction could not reach the one at that address.
__device__ inline Extent find_object(Word address, Word start, Word size_bytes, unsigned access, unsigned ticket,
                                     const GuardFrame* frame) {
    const unsigned space = access >> AccessBits::space_shift & 7U;
    const bool writes = (access & AccessBits::writes) != 0;
    const bool is_shared = __isShared((void*)address), is_local = __isLocal((void*)address);
    const unsigned actual = is_shared ? AccessBits::shared : is_local ? AccessBits::local : AccessBits::global;
    const bool suits = (space == AccessBits::generic || space == actual || space == AccessBits::constant) &&
                       !(is_local && (access & AccessBits::is_atomic) != 0);
    if (!suits) {
        start = size_bytes = 0;
    } else if (!holds(start, size_bytes, address)) {
        // The report of a bad index in a Span names the object that the index led to, if there is no better guess.
        const Word plain = address >> 57U == 0x20 && size_bytes == 0 ? address << 7U >> 7U : address;
        const GuardRange* range = find_in_frames(plain, frame);
        if (range == nullptr && actual == AccessBits::global) range = find_in_tables(plain, ticket);
        if (range != nullptr) {
            const bool is_constant = range->kind == GuardRange::Kind::constant;
            start = range->start;
            size_bytes = (is_constant ? writes : space == AccessBits::constant) ? 0 : range->size_bytes;
            if (writes && range->kind == GuardRange::Kind::other) heddle_log->strayed = 1;
        } else if (actual == AccessBits::global && space != AccessBits::constant) {
            const volatile unsigned* shadow = shadow_of(address, ticket);
            const unsigned word = shadow != nullptr ? *shadow : 0;
            if (holds((Word)heddle_log, sizeof(KernelLog), address)) {
                start = (Word)heddle_log, size_bytes = sizeof(KernelLog);
            } else if (const Extent barrier = grid_workspace(); holds(barrier.start, barrier.size_bytes, address)) {
                return barrier;
            } else if (word != 0) {
                // Only an aligned access of 32 bytes has two granules, and the first must then be full.
                const unsigned bytes = size_of(access), used = word & 0xFFU;
                const bool fits = address % GuardHeap::granule_bytes + min(bytes, GuardHeap::granule_bytes) <= used;
                start = fits ? address : 0, size_bytes = fits ? bytes : 0;
                heddle_log->strayed = 1;
            } else if (size_bytes == 0 || is_plausible(address, ticket)) {
                start = unknown_start, size_bytes = 0;
            }
        }
    }
    return {start, size_bytes};
}

/// As heddle_guard_check, at a generic address, against whichever object holds it. `start` and `size_bytes` are the
/// object that it probably belongs to, or zero.
HEDDLE_GUARD unsigned heddle_guard_look_up(Word base, Word start, Word size_bytes, unsigned next, unsigned ticket,
                                           const GuardFrame* frame) {
    unsigned passed = 0;
#pragma unroll 1
    do {
        const GuardAccess access = heddle_guard_accesses[next];
        const Word address = base + access.offset_bytes;
        const Extent object = find_object(address, start, size_bytes, access.bits, ticket, frame);
        const bool is_good =
            holds(object.start, object.size_bytes, address, size_of(access.bits)) && is_aligned(address, access.bits);
        passed = 2 * passed + (is_good || refuse(address, object.start, object.size_bytes, access.bits, ticket));
    } while ((heddle_guard_accesses[next++].bits & AccessBits::is_last) == 0);
    return passed;
}

/// One thread does this every few milliseconds. A launch is timed from the first such check that it makes.
__device__ inline void check_deadline(volatile GuardState& state, Word now, unsigned site, unsigned ticket) {
    if (state.ticket != ticket) {
        state.ticket = ticket;
        state.start_ns = now;
        return;
    }
    const Word deadline_ns = state.settings.deadline_ns;
    const bool is_late = deadline_ns != 0 && static_cast<long long>(now - state.start_ns - deadline_ns) > 0;
    if (!is_late && *static_cast<const volatile unsigned*>(state.settings.interrupt) == 0) return;
    const auto kind = static_cast<unsigned>(is_late ? FindingKind::deadline : FindingKind::interrupted);
    volatile GuardFinding* finding = heddle_log->findings;
#pragma unroll 1
    for (unsigned left = KernelLog::max_findings; atomicCAS((unsigned*)&finding->kind, 0, kind) != 0 && --left > 0;)
        ++finding;
    finding->kind = static_cast<FindingKind>(kind);
    finding->launch = heddle_log->launch;
    describe_thread(*finding, site);
    state.finding = (Word)finding;
    state.stopped_ns = now;
    __threadfence();
    state.is_stopped = 1;
}

/// Returns the caller's new loop counter, or ends the thread. After a stop, threads go on for a moment. The outermost
/// loop that a thread repeats meanwhile is the one that does not end.
HEDDLE_GUARD unsigned heddle_guard_poll(unsigned counter, unsigned key, unsigned ticket) {
    constexpr Word period_ns = 10'000'000, grace_ns = 50'000'000;
    constexpr unsigned site_mask = (1U << LoopBits::depth_shift) - 1;
    volatile GuardState& state = state_of(ticket);
    const Word checked_ns = state.checked_ns;
    if (state.is_stopped == 0) {
        const Word now = now_ns();
        if (now - checked_ns < period_ns || atomicCAS((Word*)&state.checked_ns, checked_ns, now) != checked_ns)
            return 0;
        check_deadline(state, now, key & site_mask, ticket);
        if (state.is_stopped == 0) return 0;
    }
    // New blocks read this through their multiprocessor's cache, which only a store of its own is sure to refresh.
    state.is_stopped = 1;
    if (key >> LoopBits::depth_shift == LoopBits::no_loop) return 0;
    if (counter < LoopBits::is_stopping) return LoopBits::is_stopping | key << LoopBits::key_shift;
    key = min(key, (counter - LoopBits::is_stopping) >> LoopBits::key_shift);
    if (now_ns() - state.stopped_ns + grace_ns > 2 * grace_ns) {
        if (const Word finding = state.finding != 0 ? atomicExch((Word*)&state.finding, 0) : 0)
            describe_thread(*(GuardFinding*)finding, key & site_mask);
        end_thread();
    }
    return LoopBits::is_stopping | key << LoopBits::key_shift;
}

/// At the start of a recursive function, and before an `alloca` of `more_bytes`. `root` is the kernel's frame.
HEDDLE_GUARD void heddle_guard_stack(GuardFrame* root, Word frame, Word more_bytes, unsigned site, unsigned ticket) {
    const auto used_bytes = static_cast<Word>(llabs(static_cast<long long>((Word)root - frame)));
    if (!holds(0, settings_of(ticket).stack_bytes, used_bytes, 0) ||
        more_bytes > settings_of(ticket).stack_bytes - used_bytes) {
        heddle_guard_report(FindingKind::stack_overflow, site, 0, 0, 0, ticket);
        end_thread();
    }
    if (++root->calls % 256 == 0) heddle_guard_poll(~0U, LoopBits::max_depth << LoopBits::depth_shift | site, ticket);
}

// The rest take the place of CUDA's functions, with two more parameters.

HEDDLE_GUARD void heddle_guard_assertfail(Word /*message*/, Word /*file*/, unsigned /*line*/, Word /*function*/,
                                          Word /*char_bytes*/, unsigned site, unsigned ticket) {
    heddle_guard_report(FindingKind::assertion, site, 0, 0, 0, ticket);
    end_thread();
}

HEDDLE_GUARD void* heddle_guard_malloc(Word size_bytes, unsigned /*site*/, unsigned ticket) {
    heddle_log->strayed = 1;
    void* block = malloc(size_bytes);
    if (block == nullptr) return nullptr;
    atomicCAS(&settings_of(ticket).heap->first_block, 0, (Word)block);
    volatile unsigned* shadow = shadow_of((Word)block, ticket);
    if (shadow == nullptr || shadow_of((Word)block + size_bytes, ticket) == nullptr) return block;
    unsigned mark = GuardHeap::starts_block;
#pragma unroll 1
    do {
        const auto used = static_cast<unsigned>(min(size_bytes, Word{GuardHeap::granule_bytes}));
        *shadow++ = mark | used;
        mark = 0, size_bytes -= used;
    } while (size_bytes > 0);
    return block;
}

HEDDLE_GUARD void heddle_guard_free(void* block, unsigned site, unsigned ticket) {
    if (block == nullptr) return;
    heddle_log->strayed = 1;
    const auto address = (Word)block;
    const bool is_granule = address % GuardHeap::granule_bytes == 0;
    volatile unsigned* shadow = shadow_of(address, ticket);
    const unsigned word = shadow != nullptr ? *shadow : 0;
    if (is_granule && (word & GuardHeap::starts_block) != 0 &&
        atomicCAS((unsigned*)shadow, word, GuardHeap::was_freed) == word) {
#pragma unroll 1
        while (*++shadow - 1 < GuardHeap::granule_bytes) *shadow = GuardHeap::was_freed;
        __threadfence();
        return free(block);
    }
    // One of the program's own kernels may have allocated it.
    const bool is_unknown = word == 0 && is_granule && __isGlobal(block) && is_plausible(address, ticket) &&
                            find_in_tables(address, ticket) == nullptr;
    heddle_guard_report(is_unknown ? FindingKind::unknown_memory : FindingKind::out_of_range, site, address, 0, 0,
                        ticket);
    if (is_unknown) free(block);
}

}  // namespace heddle::detail

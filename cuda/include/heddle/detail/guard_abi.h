// What the engine, rewritten PTX and guard_runtime.cuh agree on.
#pragma once

namespace heddle::detail {

/// An object that kernels may use, by its generic address.
struct GuardRange {
    enum class Kind : unsigned long long {
        own,  ///< The kernel's own variable, or a buffer among its arguments.
        other,
        constant,
    };

    unsigned long long start, size_bytes;
    Kind kind;
    bool operator==(const GuardRange&) const = default;
};

/// The `start` that is given for a pointer to memory of unknown extent. Zero is given for what is no pointer at all.
constexpr unsigned long long unknown_start = 1;

/// Lists a running function's local and shared objects, for its callees. The ranges follow it in local memory.
struct GuardFrame {
    const GuardFrame* caller;
    unsigned range_count;
    unsigned calls;  ///< Counts a thread's recursive calls, in its kernel's frame.
};

/// Shadow memory for `malloc`, with a word for each granule within `reach_bytes` of the first block. The words follow.
struct GuardHeap {
    static constexpr unsigned granule_bytes = 16;
    /// A word's other bits are the number of the granule's bytes that are in a block.
    static constexpr unsigned starts_block = 0x100, was_freed = 0x200;

    unsigned long long first_block, reach_bytes;
};

/// What the engine tells one kernel. It is uploaded when it changes.
struct GuardSettings {
    const GuardRange* ranges;  ///< In order of address.
    GuardHeap* heap;
    const unsigned* interrupt;  ///< In host memory.
    unsigned long long deadline_ns;
    unsigned range_count, knows_all_memory;
    unsigned long long stack_bytes;  ///< For recursion and `alloca`.
    bool operator==(const GuardSettings&) const = default;
};

/// One for each kernel of a module. Zeroing all but the settings resumes the kernel.
struct GuardState {
    GuardSettings settings;
    unsigned is_stopped;
    unsigned ticket;  ///< Of the launch that was running at `start_ns`.
    unsigned long long start_ns, checked_ns, stopped_ns;
    unsigned long long finding;  ///< The address of the stop's, until a thread has put its loop there.
};

/// A ticket identifies a launch. It is a serial number that is never zero, above the number of the kernel's state.
constexpr unsigned ticket_serial_shift = 16;

/// One access of several that are tested in one call. The module has a table of these.
struct GuardAccess {
    int offset_bytes;  ///< From the address in the call.
    unsigned bits;
};

/// GuardAccess::bits has the site, with these above it.
struct AccessBits {
    static constexpr unsigned site_mask = 0xFFFFF, size_shift = 20, space_shift = 24;  ///< The size is a logarithm.
    static constexpr unsigned writes = 1U << 28U, is_atomic = 1U << 29U, is_last = 1U << 30U;
    enum Space : unsigned { generic, global, shared, local, constant };
};

/// A function's loops share one counter, and poll the clock when it reaches `due`. Once the launch has been stopped,
/// the counter also holds the least key of the loops that have polled since. A key is a depth above a site.
struct LoopBits {
    static constexpr unsigned due = 1U << 10U, key_shift = 11, is_stopping = 1U << 31U;
    static constexpr unsigned depth_shift = 17, max_depth = 6;
    static constexpr unsigned no_loop = max_depth + 1;  ///< The depth at a kernel's start.
};

}  // namespace heddle::detail

// Where kernels leave printed lines and their guards' findings. The engine reads and empties it each frame. The
// arrays are the rate limit: what does not fit is only counted.
#pragma once

#include <heddle/vector_types.h>

namespace heddle::detail {

enum class FindingKind : unsigned {
    none,
    out_of_range,  ///< A null pointer too. The access was skipped, like the next.
    misaligned,
    stack_overflow,  ///< The thread was ended, like the next.
    trap,
    assertion,  ///< One of a library's ends the thread. The file's own goes on.
    deadline,   ///< The launch was stopped, like the next.
    interrupted,
    unknown_memory,  ///< No mistake: the access went unchecked to memory that Heddle does not know.
};

/// What a guard caught.
struct GuardFinding {
    FindingKind kind;
    unsigned launch;
    unsigned site;  ///< An index into the manifest's sites.
    unsigned long long address;
    /// The buffer or variable that the address should be in, in the same address space. Both are zero if unknown.
    unsigned long long start, size_bytes;
    uint3 thread, block;
};

enum class PrintedKind : unsigned char { integer, floating, text };

/// A printf call, unformatted.
struct PrintedLine {
    static constexpr unsigned max_values = 16, text_bytes = 256;

    unsigned launch;
    unsigned value_count;
    PrintedKind kinds[max_values];
    unsigned long long values[max_values];  ///< An integer, a double's bits, or an offset into `text`.
    char text[text_bytes];                  ///< The format, then any strings, each ending in a zero.
};

struct KernelLog {
    static constexpr unsigned max_findings = 32, max_lines = 32;

    unsigned launch;  ///< Set by the engine before each launch.
    /// Set by a guarded kernel whose effects could not be undone by restoring its arguments' buffers and its module's
    /// variables: it wrote elsewhere, used the heap, or called through a pointer.
    unsigned strayed;
    unsigned line_count;
    /// A hash table. The first thread to claim a slot's `kind` fills it, so each site has one finding at most.
    GuardFinding findings[max_findings];
    PrintedLine lines[max_lines];
};

}  // namespace heddle::detail

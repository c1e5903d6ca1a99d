// Where kernels leave printed lines and bad accesses. The engine reads and empties it each frame. The arrays are the
// rate limit: what does not fit is only counted.
#pragma once

#include <heddle/vector_types.h>

namespace heddle::detail {

struct BadAccess {
    unsigned launch;
    unsigned buffer;
    unsigned size;
    long long index;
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
    static constexpr unsigned max_accesses = 16, max_lines = 32;

    unsigned launch;           ///< Set by the engine before each launch.
    unsigned reported_launch;  ///< The last to have reported a bad access: each reports one.
    unsigned access_count;
    unsigned line_count;
    BadAccess accesses[max_accesses];
    PrintedLine lines[max_lines];
};

}  // namespace heddle::detail

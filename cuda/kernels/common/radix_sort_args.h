#pragma once

#include "column.h"

namespace heddle::kernels {

/// Keys as unsigned integers in the same order, each with its index in the original array.
struct SortedKeys {
    Span<unsigned long long> keys;
    Span<unsigned> order;
};

/// The arguments of `encode_keys`.
struct KeyArgs {
    Column from;
    SortedKeys to;
};

/// The arguments of one pass of a radix sort.
struct RadixArgs {
    static constexpr unsigned tile_size = 1024, digits = 256;

    SortedKeys from, to;
    /// By digit and then by tile: `count_digits` writes the counts, and `scatter_digits` reads their prefix sum.
    Span<unsigned> counts;
    unsigned shift;

    [[nodiscard]] HEDDLE_FN unsigned tiles() const { return counts.size / digits; }
    [[nodiscard]] HEDDLE_FN unsigned digit_of(unsigned i) const { return from.keys[i] >> shift & (digits - 1); }
};

}  // namespace heddle::kernels

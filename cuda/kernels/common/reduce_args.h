#pragma once

#include "column.h"

namespace heddle::kernels {

enum class Reduction : unsigned { sum, minimum, maximum };

/// The arguments of `reduce_numbers`, which writes a number for each tile, and of `scan_numbers`.
struct ReduceArgs {
    static constexpr unsigned tile_size = 2048;

    Column from;
    unsigned count;
    Reduction reduction;
    char* to;
    Column::Type to_type;
    bool is_inclusive;  ///< For a scan, like the next.
    Column before;      ///< By tile: the sum of the earlier tiles. None if there is only one.

    [[nodiscard]] HEDDLE_FN unsigned tiles() const { return count > 0 ? (count - 1) / tile_size + 1 : 1; }
};

/// The arguments of `swap_bytes`.
struct SwapArgs {
    Span<unsigned char> a, b;
};

}  // namespace heddle::kernels

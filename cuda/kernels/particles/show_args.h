#pragma once

#include <heddle/span.h>
#include <heddle/vector_types.h>

#include "../common/column.h"

namespace heddle::kernels {

/// The arguments of `show_points`. PointSource describes them.
struct ShowArgs {
    Column position[3], value[3];
    Column live_count;
    unsigned count;
    double origin[3];
    double scale, low, inverse_range;
    Span<float4> points;
};

}  // namespace heddle::kernels

#pragma once

#include "../common/view.h"

namespace heddle::kernels {

/// The arguments of `reduce_depth`, which writes `level` of the Hi-Z pyramids in `depths`.
struct PyramidArgs {
    Span<const CullView> views;
    unsigned level;
    Span<float> depths;
};

/// The arguments of `reduce_pixels`, which writes the first level from the compute rasteriser's targets.
struct FirstLevelArgs {
    Span<const CullView> views;
    Span<const unsigned long long> visibility_buffer;
    Span<const unsigned> shadows;  ///< The sun's come first, and have one size.
    Span<float> depths;            ///< The first level of every view.
};

}  // namespace heddle::kernels

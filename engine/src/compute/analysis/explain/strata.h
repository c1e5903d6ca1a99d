// The strata of a launch's blocks. Each is counted apart, and scaled up by its own weight.
#pragma once

#include <array>
#include <cstdint>

namespace heddle::compute {

enum Stratum : std::uint8_t {
    patch_blocks,  ///< A box of neighbours at the grid's origin, all of which run.
    light_blocks,  ///< Scattered over the rest of the grid, and soon done.
    heavy_blocks,  ///< The same, but long.
    stratum_count,
};

template <class T>
using ByStratum = std::array<T, stratum_count>;

}  // namespace heddle::compute

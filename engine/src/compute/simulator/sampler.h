// Texture sampling, as the appendix "Texture Fetching" of the CUDA C++ Programming Guide describes it: coordinates in,
// and four channels out, as the bits of floats or integers.
#pragma once

#include <array>
#include <cstdint>

#include "compute/simulator/texture.h"

namespace heddle::simulator {

using Texel = std::array<std::uint32_t, 4>;

/// With no filter. Outside the texture, it is zero.
Texel fetch(const Texture& texture, const std::array<std::int64_t, 3>& at);
/// The first `dimensions` coordinates are used. The next is `layer`.
Texel sample(const Texture& texture, unsigned dimensions, const std::array<float, 3>& at, std::uint32_t layer);
/// One channel of each of the four texels that a 2D linear filter would blend, anticlockwise from the lower left.
Texel gather(const Texture& texture, const std::array<float, 3>& at, std::uint32_t layer, unsigned channel);
Texel sample_cube(const Texture& texture, const std::array<float, 3>& direction, std::uint32_t layer);

}  // namespace heddle::simulator

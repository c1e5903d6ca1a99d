// The guide gives the filter's weights 8 bits of fraction. The other roundings here are fitted to an H100's results.
#include "compute/simulator/sampler.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstring>

#include "compute/simulator/small_floats.h"

namespace heddle::simulator {
namespace {

using Mode = Texture::AddressMode;
using Channel = Texture::Channel;
using Index = std::array<std::int64_t, 3>;

/// The filter's positions and weights are whole numbers of 256ths.
constexpr std::int64_t unit = 256;
/// A normalised coordinate keeps 21 bits of fraction.
constexpr double normalised_steps = 0x1p21;

double highest(const Texture& texture, std::uint32_t channel_bytes) {
    const std::uint64_t range = std::uint64_t{1} << (8 * channel_bytes);
    return static_cast<double>((texture.channel == Channel::signed_integer ? range / 2 : range) - 1);
}

std::uint32_t bits_of(double value) {
    return std::bit_cast<std::uint32_t>(static_cast<float>(value));
}

std::uint32_t read_channel(const Texture& texture, const std::byte* bytes) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, bytes, texture.channel_bytes);
    if (texture.channel == Channel::floating)
        return texture.channel_bytes == 2 ? bits_of(widen(bits, f16_format)) : bits;
    const double limit = highest(texture, texture.channel_bytes);
    const std::int64_t value = bits > limit ? bits - (std::int64_t{1} << (8 * texture.channel_bytes)) : bits;
    if (!texture.reads_normalised) return static_cast<std::uint32_t>(value);
    return bits_of(std::max(static_cast<double>(value) / limit, -1.0));
}

/// A channel as the filter takes it: a float, or an integer that is not yet normalised.
double into_filter(const Texture& texture, std::uint32_t channel) {
    if (texture.channel == Channel::floating) return std::bit_cast<float>(channel);
    return static_cast<std::int32_t>(channel);
}

/// A filtered float is rounded to the texture's format, and a normalised integer to 16 bits, whatever its own size.
std::uint32_t out_of_filter(const Texture& texture, double sum) {
    if (texture.channel == Channel::floating) {
        const FloatFormat format = texture.channel_bytes == 2 ? f16_format : f32_format;
        return bits_of(widen(narrow(sum, format, Rounding::nearest_away), format));
    }
    const double steps = highest(texture, 2);
    return bits_of(std::max(std::floor(sum * steps / highest(texture, texture.channel_bytes) + 0.5) / steps, -1.0));
}

/// Only normalised coordinates can repeat.
bool clamps(const Texture& texture, unsigned axis) {
    const Mode mode = texture.address_modes[axis];
    return mode == Mode::clamp || (mode != Mode::border && !texture.has_normalised_coordinates);
}

/// Brings an index into the texture, unless there is a border.
std::int64_t address(const Texture& texture, unsigned axis, std::int64_t index) {
    const Mode mode = texture.address_modes[axis];
    const std::int64_t size = texture.size[axis];
    if (mode == Mode::border) return index;
    if (clamps(texture, axis)) return std::clamp<std::int64_t>(index, 0, size - 1);
    const std::int64_t period = mode == Mode::wrap ? size : 2 * size, within = (index % period + period) % period;
    return within < size ? within : period - 1 - within;
}

/// The texels that a sample is made from: the nearest, or for a linear filter two along each axis.
class Footprint {
public:
    Footprint(const Texture& texture, unsigned dimensions, const std::array<float, 3>& at, std::uint32_t layer,
              bool is_linear)
        : texture_(texture), dimensions_(dimensions) {
        if (is_linear) texture_.reads_normalised = false;  // The filter does that last.
        for (unsigned axis = 0; axis < dimensions; ++axis) {
            double x = std::isnan(at[axis]) ? 0 : std::clamp<double>(at[axis], -1e9, 1e9);
            if (texture.has_normalised_coordinates)
                x = std::floor(x * normalised_steps) / normalised_steps * texture.size[axis];
            if (is_linear) x = std::floor((x - 0.5) * unit + 0.5) / unit;
            first_[axis] = static_cast<std::int64_t>(std::floor(x));
            if (clamps(texture, axis)) x = std::clamp<double>(x, 0, texture.size[axis] - 1);
            fractions_[axis] = static_cast<std::int64_t>((x - std::floor(x)) * unit);
        }
        if (dimensions < 3) first_[dimensions] = std::min(layer, texture.size[dimensions] - 1);
    }

    /// Bit 0 of `corner` is a step in x, bit 1 in y, and bit 2 in z.
    [[nodiscard]] Texel texel(unsigned corner) const {
        Index index = first_;
        for (unsigned axis = 0; axis < dimensions_; ++axis)
            index[axis] = address(texture_, axis, first_[axis] + (corner >> axis & 1U));
        return fetch(texture_, index);
    }

    /// The whole is split along z, then x, then y. Each split rounds one part and leaves the other the rest, so the
    /// weights always add up to one, and each may be a 256th from the product of its fractions.
    [[nodiscard]] std::int64_t weight(unsigned corner) const {
        std::int64_t whole = unit;
        for (const unsigned axis : {2U, 0U, 1U}) {
            const bool tie_goes_down = axis == 1 && (corner & 1U) == 0;
            const std::int64_t upper = (whole * fractions_[axis] + unit / 2 - (tie_goes_down ? 1 : 0)) / unit;
            whole = (corner >> axis & 1U) != 0 ? upper : whole - upper;
        }
        return whole;
    }

private:
    Texture texture_;
    unsigned dimensions_;
    Index first_{}, fractions_{};
};

}  // namespace

Texel fetch(const Texture& texture, const std::array<std::int64_t, 3>& at) {
    std::size_t index = 0;
    for (unsigned axis = 3; axis-- > 0;) {
        if (at[axis] < 0 || at[axis] >= texture.size[axis]) return {};
        index = index * texture.size[axis] + static_cast<std::size_t>(at[axis]);
    }
    Texel texel{};
    for (unsigned c = 0; c < texture.channels; ++c)
        texel[c] = read_channel(texture, &texture.texels[(index * texture.channels + c) * texture.channel_bytes]);
    return texel;
}

Texel sample(const Texture& texture, unsigned dimensions, const std::array<float, 3>& at, std::uint32_t layer) {
    const bool is_linear = texture.is_linear && (texture.channel == Channel::floating || texture.reads_normalised);
    const Footprint footprint(texture, dimensions, at, layer, is_linear);
    if (!is_linear) return footprint.texel(0);

    std::array<double, 4> sum{};
    for (unsigned corner = 0; corner < 1U << dimensions; ++corner) {
        const double weight = static_cast<double>(footprint.weight(corner)) / unit;
        if (weight == 0) continue;
        const Texel texel = footprint.texel(corner);
        for (unsigned c = 0; c < 4; ++c) sum[c] += weight * into_filter(texture, texel[c]);
    }
    Texel result{};
    for (unsigned c = 0; c < 4; ++c) result[c] = out_of_filter(texture, sum[c]);
    return result;
}

Texel gather(const Texture& texture, const std::array<float, 3>& at, std::uint32_t layer, unsigned channel) {
    const Footprint footprint(texture, 2, at, layer, true);
    Texel result{footprint.texel(2)[channel], footprint.texel(3)[channel], footprint.texel(1)[channel],
                 footprint.texel(0)[channel]};
    if (texture.channel != Channel::floating && texture.reads_normalised) {
        for (std::uint32_t& each : result) each = out_of_filter(texture, into_filter(texture, each));
    }
    return result;
}

// The faces are +x, -x, +y, -y, +z and -z. At a face's edge the address modes apply, within that face.
Texel sample_cube(const Texture& texture, const std::array<float, 3>& direction, std::uint32_t layer) {
    const auto [x, y, z] = direction;
    const unsigned axis = std::abs(x) > std::max(std::abs(y), std::abs(z)) ? 0 : std::abs(y) > std::abs(z) ? 1 : 2;
    const float length = direction[axis] == 0 ? 1 : std::abs(direction[axis]), sign = direction[axis] < 0 ? -1.F : 1.F;
    const float s = axis == 0 ? -sign * z : axis == 1 ? x : sign * x, t = axis == 1 ? sign * z : -y;
    const std::uint32_t cube = std::min(layer, std::max(texture.size[2] / 6, 1U) - 1);
    Texture faces = texture;
    faces.has_normalised_coordinates = true;
    return sample(faces, 2, {(s / length + 1) / 2, (t / length + 1) / 2, 0}, 6 * cube + 2 * axis + (sign < 0 ? 1 : 0));
}

}  // namespace heddle::simulator

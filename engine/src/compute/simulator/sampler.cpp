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

std::uint32_t read_channel(const Texture& texture, const std::byte* bytes) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, bytes, texture.channel_bytes);
    if (texture.channel == Channel::floating)
        return texture.channel_bytes == 2 ? std::bit_cast<std::uint32_t>(static_cast<float>(widen(bits, f16_format)))
                                          : bits;
    const std::int64_t range = std::int64_t{1} << (8 * texture.channel_bytes);
    const std::int64_t highest = (texture.channel == Channel::signed_integer ? range / 2 : range) - 1;
    const std::int64_t value = bits > highest ? bits - range : bits;
    if (!texture.reads_normalised) return static_cast<std::uint32_t>(value);
    return std::bit_cast<std::uint32_t>(std::max(static_cast<float>(value) / static_cast<float>(highest), -1.F));
}

/// Brings an index into the texture, unless there is a border. Only normalised coordinates can repeat.
std::int64_t address(const Texture& texture, unsigned axis, std::int64_t index) {
    const Mode mode = texture.address_modes[axis];
    const std::int64_t size = texture.size[axis];
    if (mode == Mode::border) return index;
    if (mode == Mode::clamp || !texture.has_normalised_coordinates) return std::clamp<std::int64_t>(index, 0, size - 1);
    const std::int64_t period = mode == Mode::wrap ? size : 2 * size, within = (index % period + period) % period;
    return within < size ? within : period - 1 - within;
}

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
    std::array<std::int64_t, 3> first{};
    std::array<double, 3> fraction{};
    for (unsigned axis = 0; axis < dimensions; ++axis) {
        double x = std::isnan(at[axis]) ? 0 : std::clamp<double>(at[axis], -1e9, 1e9);
        if (texture.has_normalised_coordinates) x *= texture.size[axis];
        // The filter's weights have 8 bits of fraction.
        if (is_linear) x = std::round((x - 0.5) * 256) / 256;
        first[axis] = static_cast<std::int64_t>(std::floor(x));
        fraction[axis] = x - std::floor(x);
    }
    if (dimensions < 3) first[dimensions] = std::min(layer, texture.size[dimensions] - 1);

    std::array<double, 4> sum{};
    for (unsigned corner = 0; corner < 1U << dimensions; ++corner) {
        std::array<std::int64_t, 3> index = first;
        double weight = 1;
        for (unsigned axis = 0; axis < dimensions; ++axis) {
            const unsigned step = corner >> axis & 1U;
            index[axis] = address(texture, axis, first[axis] + step);
            weight *= step == 1 ? fraction[axis] : 1 - fraction[axis];
        }
        const Texel texel = fetch(texture, index);
        if (!is_linear) return texel;
        for (unsigned c = 0; c < 4 && weight > 0; ++c) sum[c] += weight * std::bit_cast<float>(texel[c]);
    }
    Texel result{};
    for (unsigned c = 0; c < 4; ++c) result[c] = std::bit_cast<std::uint32_t>(static_cast<float>(sum[c]));
    return result;
}

// The faces are +x, -x, +y, -y, +z and -z. The filter stops at a face's edge.
Texel sample_cube(const Texture& texture, const std::array<float, 3>& direction, std::uint32_t layer) {
    const auto [x, y, z] = direction;
    const unsigned axis = std::abs(x) > std::max(std::abs(y), std::abs(z)) ? 0 : std::abs(y) > std::abs(z) ? 1 : 2;
    const float length = std::abs(direction[axis]), sign = direction[axis] < 0 ? -1.F : 1.F;
    const float s = axis == 0 ? -sign * z : axis == 1 ? x : sign * x, t = axis == 1 ? sign * z : -y;
    Texture faces = texture;
    faces.has_normalised_coordinates = true;
    faces.address_modes.fill(Mode::clamp);
    return sample(faces, 2, {(s / length + 1) / 2, (t / length + 1) / 2, 0}, 6 * layer + 2 * axis + (sign < 0 ? 1 : 0));
}

}  // namespace heddle::simulator

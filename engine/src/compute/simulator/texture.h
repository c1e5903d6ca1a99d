// A texture or surface object: what cudaResourceDesc and cudaTextureDesc say, for texels in host memory.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace heddle::simulator {

struct Texture {
    enum class Channel : std::uint8_t { unsigned_integer, signed_integer, floating };
    enum class AddressMode : std::uint8_t { wrap, clamp, mirror, border };

    [[nodiscard]] bool is_valid() const {
        const auto is_1_2_or_4 = [](std::uint32_t count) { return count == 1 || count == 2 || count == 4; };
        return is_1_2_or_4(channels) && is_1_2_or_4(channel_bytes) && size[0] > 0 && size[1] > 0 && size[2] > 0 &&
               texels.size() / channels / channel_bytes / size[0] / size[1] >= size[2];
    }

    std::uint64_t handle = 0;     ///< The cudaTextureObject_t or cudaSurfaceObject_t that the kernel is given.
    std::span<std::byte> texels;  ///< With no padding, x first.
    std::array<std::uint32_t, 3> size{1, 1, 1};  ///< Layers, or a cube's six faces, are the dimension after the last.
    std::uint32_t channels = 1;                  ///< 1, 2 or 4.
    std::uint32_t channel_bytes = 4;             ///< 1, 2 or 4.
    Channel channel = Channel::floating;
    std::array<AddressMode, 3> address_modes{AddressMode::clamp, AddressMode::clamp, AddressMode::clamp};
    bool is_linear = false;  ///< The filter. Otherwise the nearest texel is taken.
    bool has_normalised_coordinates = false;
    bool reads_normalised = false;  ///< Integers are read as floats from 0, or -1, to 1.
};

}  // namespace heddle::simulator

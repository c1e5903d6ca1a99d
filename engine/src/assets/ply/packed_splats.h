// The compressed PLY of Gaussian splats that PlayCanvas's SuperSplat writes. Only positions and colours are read.
#pragma once

#include "assets/ply/ply_properties.h"

namespace heddle::assets::ply {

/// Each 256 splats share a row of the element `chunk`, which has the ranges that their integers span.
class PackedSplats {
public:
    void add_chunk(const Element& element, const File::Row& row) {
        const PropertyGroup low(element, {{"min_x"}, {"min_y"}, {"min_z"}}),
            high(element, {{"max_x"}, {"max_y"}, {"max_z"}}), dark(element, {{"min_r"}, {"min_g"}, {"min_b"}}),
            light(element, {{"max_r"}, {"max_g"}, {"max_b"}});
        if (!low || !high) return;
        // The first files had no ranges of colour.
        const bool has_colors = dark && light;
        chunks_.push_back({low.doubles(row), high.doubles(row), has_colors ? dark.floats(row) : Color{},
                           has_colors ? light.floats(row) : Color{1, 1, 1}});
    }

    /// `packed` has 11, 10 and 11 bits for x, y and z, from the top.
    [[nodiscard]] Origin position(std::size_t splat, double packed) const {
        const Chunk& chunk = chunk_of(splat);
        const auto along = [&](std::size_t k, unsigned shift, unsigned bits) {
            return std::lerp(chunk.low[k], chunk.high[k], double{unorm(packed, shift, bits)});
        };
        return {along(0, 21, 11), along(1, 11, 10), along(2, 0, 11)};
    }

    /// `packed` has a byte each for red, green, blue and opacity, from the top. The result is linear.
    [[nodiscard]] float4 color(std::size_t splat, double packed) const {
        const Chunk& chunk = chunk_of(splat);
        const Color encoded = chunk.dark + (chunk.light - chunk.dark) *
                                               Color{unorm(packed, 24, 8), unorm(packed, 16, 8), unorm(packed, 8, 8)};
        const auto decode = [](float value) { return core::from_srgb(clamp(value, 0.0F, 1.0F)); };
        return {decode(encoded.x), decode(encoded.y), decode(encoded.z), 1};
    }

private:
    struct Chunk {
        Origin low, high;
        Color dark, light;
    };

    static float unorm(double packed, unsigned shift, unsigned bits) {
        if (!(packed >= 0 && packed < 0x1p32)) throw Invalid("a packed splat is not a 32-bit unsigned integer");
        const unsigned mask = (1U << bits) - 1;
        return static_cast<float>(static_cast<unsigned>(packed) >> shift & mask) / static_cast<float>(mask);
    }

    [[nodiscard]] const Chunk& chunk_of(std::size_t splat) const {
        if (splat / 256 >= chunks_.size())
            throw Invalid("its packed splats need a chunk, with min_x to max_z, for every 256");
        return chunks_[splat / 256];
    }

    std::vector<Chunk> chunks_;
};

}  // namespace heddle::assets::ply

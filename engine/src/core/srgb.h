#pragma once

#include <heddle/vector_math.h>

#include <cmath>

namespace heddle::core {

/// Linear light from an sRGB value between 0 and 1.
inline float from_srgb(float encoded) {
    return encoded <= 0.04045F ? encoded / 12.92F : std::pow((encoded + 0.055F) / 1.055F, 2.4F);
}

inline Color from_srgb(uchar4 color) {
    const float3 share = to_float3(color) / 255;
    return {from_srgb(share.x), from_srgb(share.y), from_srgb(share.z)};
}

inline uchar4 to_srgb(Color linear) {
    const auto encode = [](float light) {
        light = clamp(light, 0.0F, 1.0F);
        const float encoded = light <= 0.0031308F ? light * 12.92F : 1.055F * std::pow(light, 1 / 2.4F) - 0.055F;
        return static_cast<unsigned char>(std::lround(255 * encoded));
    };
    return {encode(linear.x), encode(linear.y), encode(linear.z), 255};
}

}  // namespace heddle::core

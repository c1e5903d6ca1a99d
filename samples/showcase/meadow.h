// What the showcase's host code and its kernel both need.
#pragma once

#include <heddle/shared.h>

/// Flat in the middle, with hills that grow with distance.
HEDDLE_FN float ground_height(float x, float z) {
    const float distance = sqrtf(x * x + z * z);
    const float hills = sinf(x * 0.031F + 1) * cosf(z * 0.027F) + 0.45F * sinf(x * 0.07F - z * 0.083F) + 1;
    return hills * 9 * smoothstep(25, 170, distance) + 0.12F * sinf(x * 0.35F) * sinf(z * 0.3F);
}

struct HerdArgs {
    Span<float> angles;  ///< Each deer's place on its circle, in radians.
    Span<Transform> transforms;
    Span<Playback> playback;
    float outer_radius;
    unsigned seed;
    bool first;
    float dt;
};

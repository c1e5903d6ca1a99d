#pragma once

#include <heddle/span.h>
#include <heddle/vector_types.h>

namespace heddle::kernels {

struct Emitter {
    float3 origin;
    float radius;
    float speed;
    float lowest_y;  ///< The cosine of the cone's half angle.
    float life_seconds;
};

/// One page of a particle system.
struct ParticleArgs {
    Span<float4> position;  ///< w: heat, which falls from about 1 and picks the colour. GL draws this buffer.
    Span<float4> velocity;  ///< w: seconds left to live.
    Emitter emitter;
    unsigned seed;
    unsigned first;  ///< This page's first index in the whole system.
    unsigned step;
    float dt;
};

}  // namespace heddle::kernels

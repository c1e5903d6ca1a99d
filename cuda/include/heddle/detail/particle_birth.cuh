// Where and how a particle leaves its emitter.
#pragma once

#include <heddle/detail/particle_state.cuh>

namespace heddle::detail {

/// Turns `local` as +y turns into the unit vector `axis`.
__device__ inline float3 around(float3 axis, float3 local) {
    const float3 across = reference_tangent(axis, axis.z >= 0);
    return across * local.x + axis * local.y + cross(across, axis) * local.z;
}

/// One that leaves now, at an age of zero.
__device__ inline Particle launch_particle(const ParticleStep& step, unsigned i, Random& random) {
    const Source& source = step.source;
    float3 start = source.position, axis = source.direction, local{};
    if (source.shape == EmitterShape::cone) {
        const float out = sqrtf(random.uniform()), angle = random.uniform(-pi, pi);
        const float3 outwards{__cosf(angle), 0, __sinf(angle)};
        start += around(axis, outwards) * (out * source.radius);
        local = outwards * __sinf(out * source.spread_radians) + float3{0, __cosf(out * source.spread_radians), 0};
    } else {
        local = random.direction_above(source.spread_cosine);
    }
    if (source.shape == EmitterShape::sphere) {
        axis = random.direction_above(-1);
        start += axis * (source.radius * cbrtf(random.uniform()));
    } else if (source.shape == EmitterShape::box) {
        start += float3{random.uniform(-1, 1), random.uniform(-1, 1), random.uniform(-1, 1)} * source.half_size;
    } else if (source.shape == EmitterShape::surface) {
        const Vertex place = source.surface[__umulhi(random.bits(), source.surface.size)];
        start = place.position;
        axis = reference_frame(place.frame).normal;
    }
    if (source.carrier.size > 0) {
        start = transform_point(source.carrier[1], start);
        axis = normalize(transform_direction(source.carrier[1], axis));
    }
    const float speed = random.uniform(source.speed.x, source.speed.y);
    return {start, 0, around(axis, local) * speed,
            step.packed.size > 0 ? aging_of_slot(step, i)
                                 : 1 / random.uniform(source.life_seconds.x, source.life_seconds.y)};
}

/// One that leaves at a random moment of this step, as it is `steps_early` before the step's end. Were they all to
/// leave together, each step's particles would fly as a visible shell.
__device__ inline Particle born_in_step(const ParticleStep& step, unsigned i, float steps_early = 0) {
    Random random(step.seed, step.first + i, step.number);
    Particle p = launch_particle(step, i, random);
    const float share = random.uniform(), seconds = (share - steps_early) * step.dt;
    p.position += p.velocity * seconds - step.source.moved * share;
    if (const Source& source = step.source; source.carrier.size > 0) {
        const float3 moved = position_of(source.carrier[1]) - position_of(source.carrier[0]);
        if (dot(moved, moved) > 0) p.position -= moved * (source.carrier_lag.x + source.carrier_lag.y * share);
    }
    p.age = p.aging * seconds;
    return p;
}

/// Where a particle that is within a step of its birth leaves the emitter.
__device__ inline float3 birthplace(const Particle& p) {
    return p.position - p.velocity * (p.age / p.aging);
}

/// What takes the place of one whose life is over.
__device__ inline Particle successor(const ParticleStep& step, unsigned i) {
    return step.first + i < step.relaunch_below ? born_in_step(step, i) : Particle{step.source.position, 1, {}, 0};
}

}  // namespace heddle::detail

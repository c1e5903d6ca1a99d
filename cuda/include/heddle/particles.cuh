// Custom forces for a particle system. Give a kernel like this one to `ParticlesOptions::kernel`:
//
//     extern "C" __global__ void blow(ParticleStep step) {
//         for (auto i : items(step.count))
//             move_particle(step, i, [&](const Particle& p) { return float3{p.position.y, 0, 0}; });
//     }
//
// It replaces the engine's own kernel, so the force costs no extra pass over memory.
#pragma once

#include <heddle/detail/particle_birth.cuh>
#include <heddle/detail/particle_collisions.cuh>
#include <heddle/detail/particle_forces.cuh>

namespace heddle {

/// Integrates particle `i` over one step by semi-implicit Euler. It applies the system's forces and `force`, which
/// returns an acceleration in m/s^2, then collisions, then death and respawning. Returns the particle as stored.
/// Without `collides`, colliders are ignored, and the kernel needs a quarter fewer registers.
template <bool collides = true, class Force>
__device__ Particle move_particle(const ParticleStep& step, unsigned i, Force force) {
    Particle p = detail::load_particle(step, i);
    if (p.age < 1) {
        float3 pull = step.gravity + force(static_cast<const Particle&>(p));
        for (unsigned f = 0; f < step.field_count; ++f)
            pull += detail::pull_of(step.fields[f], p.position, step.noise_phase);
        // One that is born during this step has been placed before its emitter, and sets out from there.
        const float3 from = p.age < 0 ? detail::birthplace(p) : p.position;
        p.velocity = p.velocity * step.speed_kept + pull * step.dt;
        p.position += p.velocity * step.dt;
        p.age += p.aging * step.dt;
        if (collides) detail::collide(step, from, p);
    } else if (step.first + i >= step.relaunch_below) {
        return p;
    }
    if (!(p.age < 1)) [[unlikely]] {
        p = detail::successor(step, i);
        if (collides) detail::collide(step, detail::birthplace(p), p);
    }
    detail::store_particle(step, i, p);
    return p;
}

template <bool collides = true>
__device__ Particle move_particle(const ParticleStep& step, unsigned i) {
    return move_particle<collides>(step, i, [](const Particle& /*unused*/) { return float3{0, 0, 0}; });
}

/// The bytes and operations of one `move_particle`, for a kernel's COST.
__device__ inline unsigned particle_bytes(const ParticleStep& step) {
    return step.packed.size > 0 ? 32 : 64;
}
__device__ inline unsigned particle_operations(const ParticleStep& step) {
    unsigned operations = (step.packed.size > 0 ? 80 : 20) + 20 * step.collider_count;
    for (unsigned f = 0; f < step.field_count; ++f)
        operations += step.fields[f].kind == ForceField::Kind::curl_noise ? 130 : 25;
    return operations;
}

}  // namespace heddle

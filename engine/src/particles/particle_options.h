// Checks a particle system's options, and turns them into its kernels' arguments.
#pragma once

#include <heddle/particles.h>
#include <heddle/tunables.h>

#include <cmath>

namespace heddle::particles {

/// For checking users' options: finite, and not negative.
inline bool is_amount(float value) {
    return value >= 0 && std::isfinite(value);
}
inline bool are_amounts(float3 v) {
    return is_amount(v.x) && is_amount(v.y) && is_amount(v.z);
}

/// Tunables that multiply every system's own values.
struct ParticleScales {
    explicit ParticleScales(Tunables& tunables);

    const Tunable &gravity, &drag, &launch_speed;
};

/// Throws, naming the member, unless every value is usable.
void validate(const ParticlesOptions& options);

/// Whether each particle is emitted again as soon as it dies.
inline bool relaunches(const Emitter& emitter) {
    return !emitter.rate && emitter.bursts.empty();
}

/// Whether gravity and drag are all that act.
inline bool is_ballistic(const ParticlesOptions& options) {
    return options.fields.empty() && options.colliders.empty() && !options.kernel;
}

detail::PackedScales scales_of(const Packing& packing);
/// A step's forces and colliders. The caller adds the buffers and the emitter.
ParticleStep describe_forces(const ParticlesOptions& options, const ParticleScales& scales, double time);
detail::Source describe_source(const Emitter& emitter, const ParticleScales& scales);
/// How many particles the scheduled bursts emit from `start` up to, but not including, `end`.
double bursts_between(const Emitter& emitter, double start, double end);

}  // namespace heddle::particles

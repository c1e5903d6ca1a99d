// The accelerations that force fields give a particle.
#pragma once

#include <heddle/detail/particle_state.cuh>

namespace heddle::detail {

/// A sum of waves that each push square to their own direction. That is the curl of a noisy potential (Bridson et al.,
/// "Curl-Noise for Procedural Fluid Flow", 2007), in closed form. The result's typical length is 1.
__device__ inline float3 curl_noise(float3 at, float phase) {
    const auto wave = [&](float3 along, float3 other, float offset, float pace) {
        const float size = dot(along, along);
        return cross(along, other) * (__cosf(2 * dot(along, at) + offset + pace * phase) / size);
    };
    return 0.8F *
           (wave({0.83F, 0.31F, -0.22F}, {0, 0, 1}, 0.4F, 1) + wave({-0.35F, 0.94F, 0.41F}, {1, 0, 0}, 2.1F, -1) +
            wave({0.27F, -0.48F, 1.13F}, {0, 1, 0}, 4.4F, 1) + wave({-1.21F, -0.77F, 0.58F}, {0, 1, 0}, 1.3F, -2) +
            wave({1.07F, 1.39F, 0.86F}, {0, 0, 1}, 5.2F, 2) + wave({0.64F, -1.71F, -1.52F}, {1, 0, 0}, 3.5F, -2) +
            wave({-2.63F, 1.18F, -1.74F}, {0, 1, 0}, 0.9F, 3) + wave({1.49F, 3.02F, -2.37F}, {0, 0, 1}, 2.8F, -3));
}

/// Each is finite everywhere, and peaks at `strength`.
__device__ inline float3 pull_of(const ForceField& field, float3 position, float noise_phase) {
    const float3 offset = (position - field.position) * (1 / field.radius);
    if (field.kind == ForceField::Kind::curl_noise) return curl_noise(offset, noise_phase) * field.strength;
    if (field.kind == ForceField::Kind::vortex) {
        const float3 onwards = cross(field.axis, offset);
        return onwards * (2 * field.strength / (1 + dot(onwards, onwards)));
    }
    const float nearness = rsqrtf(1 + dot(offset, offset));
    return offset * (-2.598F * field.strength * nearness * nearness * nearness);
}

}  // namespace heddle::detail

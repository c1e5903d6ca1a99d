#pragma once

#include <heddle/scene.h>

#include "compute/kernels.h"
#include "interop/pool.h"
#include "kernels/particles_args.h"

namespace heddle::systems {

/// A buffer of float4 that GL draws as glowing points.
struct PointCloud {
    interop::Pool<float4> positions;
    PointLook look;
};

/// Everything drawn as points: the user's own, and the particle systems that the engine moves.
class ParticleSystems {
public:
    ParticleSystems(interop::Exchange& exchange, compute::Kernels& kernels, unsigned seed)
        : exchange_(exchange), kernels_(kernels), seed_(seed) {}

    Points add_points(const PointsOptions& options);
    Particles add_particles(const ParticlesOptions& options);

    void restart();
    /// Within a phase. A system that is new or restarted is filled even if `dt` is zero.
    void update(float dt);

    [[nodiscard]] const std::vector<PointCloud>& clouds() const { return clouds_; }

private:
    struct Page {
        interop::Pool<float4> positions, velocities;
        kernels::Emitter emitter;
        unsigned seed, first;
        unsigned steps = 0;
        bool started = false;
    };

    interop::Exchange& exchange_;
    compute::Kernels& kernels_;
    unsigned seed_;
    compute::KernelState *start_ = nullptr, *move_ = nullptr;
    std::vector<PointCloud> clouds_;
    std::vector<Page> pages_;
};

}  // namespace heddle::systems

// Particles that the engine emits, moves and draws. docs/particles.md is the manual.
//
//     engine.add_particles({.emitters = {{.count = 1'000'000}}, .colliders = {{.bounce = 0.5F}}});
#pragma once

#include <heddle/kernel_handle.h>
#include <heddle/particle_step.h>
#include <heddle/points.h>
#include <heddle/scene.h>

#include <optional>

namespace heddle {

struct Burst {
    float at_seconds = 0;
    std::size_t count = 0;
    float every_seconds = 0;  ///< Zero for once.
};

struct Emitter {
    /// The capacity. With no rate and no bursts, this many particles are always alive: each that dies is respawned.
    /// Otherwise the slots are a ring buffer, so when it is full each new particle replaces the oldest.
    std::size_t count = 0;
    EmitterShape shape = EmitterShape::point;
    float3 position = {0, 0, 0};
    float3 direction = {0, 1, 0};
    float spread_radians = 0.4F;  ///< The maximum angle from the direction that the shape gives a particle.
    float radius = 0.1F;
    float3 half_size = {1, 1, 1};
    std::optional<Instances> surface = {};  ///< Each instance emits equally, and each triangle by its area at rest.
    float2 speed = {4, 12};                 ///< The minimum and maximum, as for `life_seconds`.
    float2 life_seconds = {1.5F, 3};
    std::optional<float> rate = {};  ///< Particles a second. With zero, only bursts emit.
    std::vector<Burst> bursts = {};
};

/// Quantises a particle to 16 bytes of fixed point, from 32 of floats, which halves each step's memory traffic.
struct Packing {
    Bounds bounds = {{-100, -100, -100}, {100, 100, 100}};  ///< In 2^21 steps a side. A particle that leaves them dies.
    float max_speed = 100;                                  ///< Along each axis, in 2^15 steps.
};

struct ParticlesOptions {
    std::vector<Emitter> emitters = {};
    PointLook look = {.colors = {{1.0F, 0.5F, 0.15F}, {0.3F, 0.08F, 0.01F}, {0, 0, 0}}};
    float3 gravity = {0, -9.8F, 0};
    float drag = 0.35F;                    ///< Speed falls by a factor of e in 1 / drag seconds.
    std::vector<ForceField> fields = {};   ///< At most 8.
    std::vector<Collider> colliders = {};  ///< At most 8.
    /// The samples of a height-field collider: rows along x, in order of z, at least 2x2. A kernel may write them.
    Buffer<float> heights = {};
    std::size_t height_columns = 0;
    std::optional<Kernel> kernel = {};  ///< Adds a force of your own: see heddle/particles.cuh.
    /// The fixed time step. A frame takes as many as it needs, and particles are drawn between the last two.
    float step_seconds = 1.0F / 60;
    float warm_up_seconds = 0;  ///< Simulated before the first frame.
    std::optional<Packing> packing = {};
};

namespace detail {
struct ParticleControls;
}  // namespace detail

class HEDDLE_API Particles {
public:
    /// A block of at most 2^26 particles. The pages hold the emitters' particles in order.
    struct Page {
        Buffer<float4> positions;   ///< w is the age, as a fraction of its life. From 1 on it is dead.
        Buffer<float4> velocities;  ///< w is how much that fraction grows in a second.
        Buffer<uint4> packed;       ///< With `packing`, in place of the other two.
    };

    explicit Particles(std::shared_ptr<detail::ParticleControls> controls) : controls_(std::move(controls)) {}

    [[nodiscard]] const std::vector<Page>& pages() const;
    /// Change anything but `packing`, the number of emitters, and their counts and surfaces. A frame throws if the
    /// result is not valid.
    [[nodiscard]] ParticlesOptions& options() const;
    /// Emits `count` particles in the next step, from the emitter's present position and direction. The emitter must
    /// have a rate or bursts.
    void burst(std::size_t emitter, std::size_t count) const;
    /// If so, the emitter's position and direction are in the coordinates of what carries it.
    [[nodiscard]] bool is_attached(std::size_t emitter) const;

    [[nodiscard]] const std::shared_ptr<detail::ParticleControls>& controls() const { return controls_; }

private:
    std::shared_ptr<detail::ParticleControls> controls_;
};

}  // namespace heddle

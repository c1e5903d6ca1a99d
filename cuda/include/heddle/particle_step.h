// The argument of a kernel that moves particles. heddle/particles.cuh has the functions that use it.
#pragma once

#include <heddle/span.h>
#include <heddle/transform.h>
#include <heddle/vertex.h>

namespace heddle {

enum class EmitterShape : unsigned {
    point,    ///< Along `direction`.
    sphere,   ///< From within `radius`, outwards.
    box,      ///< From within `half_size`, along `direction`.
    cone,     ///< From a disc of `radius`, fanning out from `direction` so that the rim leaves at the full spread.
    surface,  ///< From the triangles of `surface` as they are posed, along their normals.
};

struct ForceField {
    enum class Kind : unsigned {
        attractor,   ///< Pulls towards `position`. It is strongest near `radius`, and then falls as the inverse square.
        vortex,      ///< Pushes anticlockwise about `axis`. It is strongest at `radius`, and then falls inversely.
        curl_noise,  ///< Divergence-free turbulence everywhere, with eddies about `radius` across.
    };

    Kind kind = Kind::attractor;
    float3 position = {0, 0, 0};
    float3 axis = {0, 1, 0};
    float strength = 1;  ///< Metres a second squared. It may be negative.
    float radius = 1;
};

/// Collisions are swept: a particle's whole path in each step is tested, so it cannot tunnel through a thin collider.
struct Collider {
    enum class Shape : unsigned {
        plane,         ///< Through `position`. It is solid behind `normal`.
        sphere,        ///< Of `radius`.
        box,           ///< Of `half_size`, along the axes.
        height_field,  ///< The system's `heights`, above `position`, spread over the x and z of `half_size`.
    };

    Shape shape = Shape::plane;
    float3 position = {0, 0, 0};
    float3 normal = {0, 1, 0};
    float radius = 1;
    float3 half_size = {1, 1, 1};
    float bounce = 0.4F;    ///< The coefficient of restitution: speed out of the surface over speed in.
    float friction = 0.2F;  ///< The coefficient of Coulomb friction.
    bool kills = false;
};

namespace detail {

/// The fixed-point scales of packed particles.
struct PackedScales {
    float3 centre;
    float speed_unit;
    float3 unit;
    float per_speed;
    float3 per_metre;
    float aging;  ///< A typical rate, for drawing between steps.
};

struct Source {
    EmitterShape shape;
    float3 position, moved;  ///< The position at the end of the step, and its change during the step.
    float3 direction, half_size;
    float radius, spread_radians, spread_cosine;
    float2 speed, life_seconds;
    Span<const Vertex> surface;  ///< Sample points on the surface, chosen afresh in each frame.
    /// If the emitter is attached: its anchor's transforms a frame ago and now. The members above are relative to that.
    Span<const Transform> carrier = {};
    /// How much of the carrier's last move is still to come at the end of the step, and how much the step covers.
    float2 carrier_lag = {};
};

}  // namespace detail

/// One fixed time step for a range of particles that share an emitter and a buffer.
struct ParticleStep {
    static constexpr unsigned max_fields = 8, max_colliders = 8;

    unsigned count;
    float dt;
    double time;  ///< The particle system's time at the start of the step, in seconds.

    // The rest is for `move_particle`.
    Span<float4> positions, velocities;  ///< Empty if the particles are packed.
    Span<uint4> packed;
    detail::PackedScales scales;
    detail::Source source;
    unsigned seed, number;
    unsigned first;           ///< The index of the range's start among its emitter's particles.
    unsigned relaunch_below;  ///< The emitter's particles below this index respawn as soon as they die.
    float3 gravity;
    float drag, speed_kept;  ///< The drag a second, and the fraction of speed that this step leaves.
    float noise_phase;
    unsigned field_count, collider_count;
    ForceField fields[max_fields];
    Collider colliders[max_colliders];
    Span<const float> heights;
    unsigned height_columns;
};

}  // namespace heddle

#pragma once

#include <heddle/particle_step.h>

#include "../common/sort_args.h"
#include "../raster/raster_args.h"

namespace heddle::kernels {

/// A colour ramp: colours, with sizes in w, at evenly spaced values of a point's w. 12 intervals divide by 2, 3, 4, 6.
struct Ramp {
    static constexpr unsigned key_count = 13;
    float4 keys[key_count];
};

/// A view of one buffer of points or particles to draw.
struct PointBatchView {
    unsigned count;
    Span<const float4> positions, velocities;
    Span<const uint4> packed;
    detail::PackedScales scales;
    float lead_seconds;  ///< Each is drawn this far along its velocity.
    bool is_mortal;      ///< Only those whose w is from 0 to under 1 are drawn.
};

/// The accumulation buffer. A word holds red, green and blue in fixed point, in 21, 21 and 22 bits, so one atomic adds
/// all three. Integer sums do not depend on their order. `carries` counts each channel's overflows.
struct LightPlanes {
    static constexpr float units_per_light = 16384;

    Span<unsigned long long> light;
    Span<uint3> carries;
};

/// The arguments of `splat_glow`: a batch of points in, and light added to `planes`.
struct GlowArgs {
    /// A launch has at least one thread for this many points.
    static constexpr unsigned max_per_thread = 64;

    Projection projection;
    Ramp ramp;
    PointBatchView batch;
    float fade_per_metre;
    Span<const float> solid_distances;  ///< By pixel, for soft particles. Empty if nothing is opaque.
    Span<const uint4>
        transmittances;  ///< By pixel: see shaders/include/transmittance.glsl. Empty if nothing is transparent.
    LightPlanes planes;
};

/// The arguments of `move_and_splat`.
struct MovingGlowArgs {
    ParticleStep step;
    GlowArgs glow;  ///< Its batch has no buffers.
};

/// The arguments of `find_distances`.
struct DistanceArgs {
    Projection projection;
    Span<const unsigned long long> visibility_buffer;
    Span<float> solid_distances;
};

/// The arguments of `develop_light`.
struct DevelopArgs {
    LightPlanes planes;
    Span<float3> picture;
};

/// The arguments of `splat_spheres`.
struct SphereArgs {
    Projection projection;
    Ramp ramp;
    PointBatchView batch;
    Span<unsigned long long> nearest;  ///< By pixel: see nearest.cu.
};

/// The arguments of `splat_sphere_shadows`.
struct SphereShadowArgs {
    Span<const RasterView> views;  ///< The first is the camera's, and is passed over.
    Ramp ramp;
    PointBatchView batch;
    Span<unsigned> depths;  ///< By each view's `first_pixel`, and texel: a depth's bits.
};

/// The arguments of `splat_model_points`: the points of one part of a model, in each instance of one draw command.
struct ModelPointArgs {
    Projection projection;
    Span<const Vertex> vertices;
    Span<const uchar4> colors;        ///< The square roots of linear values.
    Span<const DrawCommand> command;  ///< The early pass's, which takes every object that has points.
    Span<const unsigned> visible;
    Span<const Transform> transforms, part_transforms;
    Span<const uchar4> tints;
    float size, scale;  ///< A point's size in the part's units, and a factor on its size in pixels.
    bool is_lit;
    Span<unsigned long long> nearest;
};

/// The arguments of `bin_by_depth`.
struct DepthBinArgs {
    static constexpr unsigned bin_count = 1U << 18U;

    Projection projection;
    PointBatchView batch;
    Binning binning;
};

}  // namespace heddle::kernels

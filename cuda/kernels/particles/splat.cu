// Additive splatting: a software rasteriser from a buffer of glowing points to each pixel's sum of light. A thread
// projects one point, and does one atomic add for each pixel that it covers. It matches shaders/passes/points.glsl.
#include <heddle/particles.cuh>

#include "point_projection.cuh"

using kernels::GlowArgs, kernels::LightPlanes, kernels::MovingGlowArgs;
using Word = unsigned long long;

constexpr unsigned channel_mask = (1U << 21U) - 1;

__device__ uint3 channels_of(Word word) {
    return {static_cast<unsigned>(word) & channel_mask, static_cast<unsigned>(word >> 21U) & channel_mask,
            static_cast<unsigned>(word >> 42U)};
}

// Adds light to a pixel. An atomic returns the old value, so the one thread that overflows a channel records the carry.
__device__ void add_light(const LightPlanes& planes, unsigned pixel, uint3 units) {
    const uint3 old =
        channels_of(atomicAdd(&planes.light[pixel], units.x + (Word{units.y} << 21U) + (Word{units.z} << 42U)));
    const unsigned red = (old.x + units.x) >> 21U, green = (old.y + units.y + red) >> 21U;
    const unsigned blue = (old.z + units.z + green) >> 22U;
    if (red != 0) atomicAdd(&planes.carries[pixel].x, red);
    if (green != 0) atomicAdd(&planes.carries[pixel].y, green);
    if (blue != 0) atomicAdd(&planes.carries[pixel].z, blue);
}

// Returns what the transparent layers in front of a point let through, as shaders/include/transmittance.glsl does.
__device__ Color transmittance_to(uint4 steps, float ahead) {
    const auto is_before = [&](unsigned step) { return step != 0 && __uint_as_float(step) < ahead; };
    if (!is_before(steps.x)) return {1, 1, 1};
    const unsigned last = is_before(steps.z) ? 2 : is_before(steps.y) ? 1 : 0;
    const auto unorm = [](unsigned bits) { return static_cast<float>(bits & 255U) / 255; };
    const float root = unorm(last == 2 ? steps.z : last == 1 ? steps.y : steps.x);
    return (last >= steps.w >> 24U ? Color{unorm(steps.w), unorm(steps.w >> 8U), unorm(steps.w >> 16U)}
                                   : Color{1, 1, 1}) *
           (root * root);
}

// Calls `add(x, y, units)` for each pixel that point `i` lights.
template <class Add>
__device__ void splat_point(const GlowArgs& a, const float4* keys, float4 point, unsigned i, Add add) {
    const kernels::Splat splat = project(a.projection, xyz(point));
    if (!splat.is_in_depth || !is_alive(a.batch, point)) return;
    const float4 look = kernels::sample_ramp(keys, point.w);
    const float pixels = look.w * splat.pixels_per_metre, side = clamp(pixels, 1.F, 48.F);
    const Color light = xyz(look) * (fminf(pixels * pixels, 1) * __expf(-splat.ahead * a.projection.fog_per_metre));

    // Stochastic rounding lets points add up even if each is far dimmer than one unit.
    const auto to_units = [dither = detail::dither(i)](float value) {
        return static_cast<unsigned>(fminf(fmaxf(value, 0), 256) * LightPlanes::units_per_light + dither);
    };
    const auto add_weighted = [&](int x, int y, float weight) {
        if (a.solid_distances.size > 0)
            weight *= __saturatef((a.solid_distances[y * a.projection.size.x + x] - splat.ahead) * a.fade_per_metre);
        Color added = light * weight;
        if (a.transmittances.size > 0)
            added *= transmittance_to(a.transmittances[y * a.projection.size.x + x], splat.ahead);
        const uint3 units{to_units(added.x), to_units(added.y), to_units(added.z)};
        if ((units.x | units.y | units.z) != 0) add(x, y, units);
    };
    const auto [low, high] = pixels_under(a.projection, splat.pixel, side);
    if (side == 1) {
        if (low.x < high.x && low.y < high.y) add_weighted(low.x, low.y, 1);
        return;
    }
    const float roundness = smoothstep(1.5F, 3, pixels), per_pixel = 2 / side;
    for (int y = low.y; y < high.y; ++y) {
        for (int x = low.x; x < high.x; ++x) {
            const float2 offset = offset_to(x, y, splat) * per_pixel;
            const float falloff = fmaxf(1 - dot(offset, offset), 0);
            add_weighted(x, y, mix(1.F, falloff * falloff * 3.82F, roundness));
        }
    }
}

// Splats straight into global memory. `point_at(i)` returns each point, here and in `splat_through_tile`.
template <class PointAt>
__device__ void splat_directly(const GlowArgs& a, PointAt point_at) {
    for (auto i : items(a.batch.count)) {
        splat_point(a, a.ramp.keys, point_at(i), i, [&](int x, int y, uint3 units) {
            add_light(a.planes, static_cast<unsigned>(y * a.projection.size.x + x), units);
        });
    }
}

// Atomics on one pixel are serialised, so dense points take many times as long as sparse ones. Here each block caches
// 32x32 pixels in shared memory, and adds them to the picture once. The cache is direct-mapped: the first pixel to want
// a slot owns it, and any other goes straight to global memory.
template <class PointAt>
__device__ void splat_through_tile(const GlowArgs& a, PointAt point_at) {
    constexpr unsigned side = 32, slots = side * side, no_owner = ~0U;
    // A block has at most 2^14 points, and each adds under 2^17 to a slot, so none overflows.
    constexpr unsigned max_units = (1U << 17U) - 1;
    __shared__ unsigned owners[slots], red[slots], green[slots], blue[slots];
    __shared__ float4 keys[kernels::Ramp::key_count];  // Divergent reads of arguments would be serialised.
    for (unsigned slot = threadIdx.x; slot < slots; slot += blockDim.x) {
        owners[slot] = no_owner;
        red[slot] = green[slot] = blue[slot] = 0;
    }
    if (threadIdx.x < kernels::Ramp::key_count) keys[threadIdx.x] = a.ramp.keys[threadIdx.x];
    __syncthreads();

    for (auto i : items(a.batch.count)) {
        splat_point(a, keys, point_at(i), i, [&](int x, int y, uint3 units) {
            const auto pixel = static_cast<unsigned>(y * a.projection.size.x + x);
            const unsigned slot = static_cast<unsigned>(y) % side * side + static_cast<unsigned>(x) % side;
            const unsigned owner = atomicCAS(&owners[slot], no_owner, pixel);
            if ((owner != pixel && owner != no_owner) || (units.x | units.y | units.z) > max_units)
                return add_light(a.planes, pixel, units);
            atomicAdd(&red[slot], units.x);
            atomicAdd(&green[slot], units.y);
            atomicAdd(&blue[slot], units.z);
        });
    }
    __syncthreads();
    for (unsigned slot = threadIdx.x; slot < slots; slot += blockDim.x) {
        if (owners[slot] != no_owner) add_light(a.planes, owners[slot], {red[slot], green[slot], blue[slot]});
    }
}

// Splats a batch of glowing points.
extern "C" __global__ void splat_glow(GlowArgs a) {
    splat_directly(a, [&](unsigned i) { return load_point(a.batch, i); });
}
extern "C" __global__ void splat_glow_in_tiles(GlowArgs a) {
    splat_through_tile(a, [&](unsigned i) { return load_point(a.batch, i); });
}
VARIANT(splat_glow_in_tiles, splat_glow);
COST(splat_glow, .bytes = sizeof(float4), .operations = 70);
// Rounding can move a point to the next pixel, or its light to the next unit.
COMPARE(splat_glow, within(a.planes.light, 0.01, 0.02), within(a.planes.carries, 0, 0.01));

// Fuses a particle's step with its splat, so it is read only once, and the atomics overlap the wait for memory.
// It is for systems with no colliders: the registers that those take would lower its occupancy for all.
extern "C" __global__ void move_and_splat(MovingGlowArgs a) {
    splat_directly(a.glow, [&](unsigned i) { return point_of(move_particle<false>(a.step, i), a.glow.batch); });
}
extern "C" __global__ void move_and_splat_in_tiles(MovingGlowArgs a) {
    splat_through_tile(a.glow, [&](unsigned i) { return point_of(move_particle<false>(a.step, i), a.glow.batch); });
}
VARIANT(move_and_splat_in_tiles, move_and_splat);
COST(move_and_splat, .bytes = particle_bytes(a.step), .operations = particle_operations(a.step) + 70);
COMPARE(move_and_splat, within(a.glow.planes.light, 0.01, 0.02), within(a.glow.planes.carries, 0, 0.01),
        within(a.step.positions, 1e-4, 5e-3), within(a.step.velocities, 1e-3, 5e-3), within(a.step.packed, 1e-3, 0.05));

// Converts the fixed-point sums to floats for GL, and clears them for the next frame. One thread does one pixel.
extern "C" __global__ void develop_light(kernels::DevelopArgs a) {
    for (auto i : items(a.picture.size)) {
        const float3 units = to_float3(channels_of(a.planes.light[i])), carries = to_float3(a.planes.carries[i]);
        // Each carry also spilled one unit into the next channel.
        const float3 sum = units - float3{0, carries.x, carries.y} + carries * float3{0x1p21F, 0x1p21F, 0x1p22F};
        a.picture[i] = sum / LightPlanes::units_per_light;
        a.planes.light[i] = 0;
        if (dot(carries, carries) > 0) a.planes.carries[i] = {};
    }
}
COST(develop_light, .bytes = 2 * sizeof(Word) + sizeof(uint3) + sizeof(float3), .operations = 15);

// Turns the visibility buffer's depths into distances ahead, for soft particles. One thread does one pixel.
extern "C" __global__ void find_distances(kernels::DistanceArgs a) {
    for (auto i : items(a.solid_distances.size)) {
        const float depth = __uint_as_float(static_cast<unsigned>(a.visibility_buffer[i] >> 32U));
        a.solid_distances[i] = depth > 0 ? distance_at(a.projection, depth) : 3e38F;
    }
}
COST(find_distances, .bytes = sizeof(Word) + sizeof(float), .operations = 5);

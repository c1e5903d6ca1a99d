// Builds a one-level BVH from a segment's transforms: sorts the objects along a space-filling curve, and bounds each
// run of 256, a district, with a box that cull.cu can reject in one test. Nothing here runs while the objects are
// still.
#include <heddle/kernel.cuh>

#include "district_args.h"

using kernels::ArrangeArgs, kernels::District, kernels::ObjectState;

// There is no atomicMax for floats, so these convert to and from integers that sort in the same order.
__device__ unsigned to_ordered(float value) {
    return __float_as_uint(value) ^ (__float_as_int(value) < 0 ? ~0U : 1U << 31U);
}
__device__ float from_ordered(unsigned bits) {
    return __uint_as_float(bits ^ (bits >> 31U == 0 ? ~0U : 1U << 31U));
}

// Finds the bounding box of a segment's positions. The sort affects only speed, so a sample of them is enough.
extern "C" __global__ void measure_extent(ArrangeArgs a) {
    const unsigned step = a.transforms.size / 16384 + 1;
    float3 low{3e38F, 3e38F, 3e38F}, high = -low;
    for (auto i : items(a.transforms.size / step)) {
        const float3 position = position_of(a.transforms[i * step]);
        if (!(dot(position, position) < 3e38F)) continue;
        low = lower(low, position);
        high = upper(high, position);
    }
    const float maxima[] = {high.x, high.y, high.z, -low.x, -low.y, -low.z};
    for (unsigned k = 0; k < 6; ++k) atomicMax(&a.extent[k], to_ordered(maxima[k]));
}
COST(measure_extent, .items = min(a.transforms.size, 16384U), .bytes = sizeof(Transform), .operations = 12);

// Each thread gives one object a Morton-like code as its bin for the counting sort. Each bit halves a cell across its
// longest side, so close bins are close in space, whether the objects fill a cube, a plane or a line.
extern "C" __global__ void bin_objects(ArrangeArgs a) {
    const auto side = [&](unsigned k) { return from_ordered(a.extent[k]); };
    const float3 low{-side(3), -side(4), -side(5)}, high{side(0), side(1), side(2)};
    for (auto i : items(a.transforms.size)) {
        float3 position = position_of(a.transforms[i]) - low, cell = high - low;
        const bool is_absent = !(dot(position, position) >= 0);
        unsigned bin = 0;
        const auto halve = [&](float& at, float& size) {
            size /= 2;
            const bool is_upper = at >= size || is_absent;
            at -= is_upper ? size : 0;
            bin = 2 * bin + (is_upper ? 1 : 0);
        };
        for (unsigned bins = 2; bins < a.binning.counts.size; bins *= 2) {
            cell.x >= fmaxf(cell.y, cell.z) ? halve(position.x, cell.x)
            : cell.z >= cell.y              ? halve(position.z, cell.z)
                                            : halve(position.y, cell.y);
        }
        a.binning.bins[i] = bin;
        append(a.binning.counts[bin]);
    }
}
COST(bin_objects, .bytes = sizeof(Transform) + sizeof(unsigned), .operations = 150);

// Turns the sorted order into maps from slot to object, and from object to place. One thread does one slot.
extern "C" __global__ void give_slots(kernels::SlotArgs a) {
    for (auto slot : items(a.object_at.size)) {
        const unsigned object = a.order.size > 0 ? a.order[slot] : slot;
        a.object_at[slot] = a.first_object + object;
        a.place_of[object] = a.first_district * District::max_objects + slot;
    }
}
COST(give_slots, .bytes = 3 * sizeof(unsigned), .operations = 2);

// Each thread writes the world-space bounding sphere of one object that moved, and marks its district stale. The
// spheres have their own array so that `cull` reads 16 bytes an object rather than a 48-byte transform.
extern "C" __global__ void bound_objects(kernels::BoundArgs a) {
    const bool are_characters = a.object_of.size > 0;
    for (auto i : items(a.count)) {
        const unsigned object = are_characters ? a.object_of[i] : a.first_object + i;
        if (object == kernels::no_object) continue;
        // These loads come before any test of them, so that they are in flight together.
        const ObjectState state = a.states[object];
        const Transform transform = a.transforms[object];
        const unsigned place = a.place_of[object], alpha = a.tints[object].w;
        if (state == ObjectState::unused) continue;
        District& district = a.districts[place / District::max_objects];
        const kernels::Batch& batch = a.batches[district.batch];
        if ((batch.is_skinned != 0) != are_characters) continue;

        float4 sphere = are_characters ? a.pose_spheres[i] : batch.sphere;
        if (are_characters && batch.sphere.w >= 0)
            sphere.w = fmaxf(sphere.w, length(xyz(batch.sphere - sphere)) + batch.sphere.w);
        sphere = transform_sphere(transform, sphere);
        const unsigned radius =
            (__float_as_uint(sphere.w) & ~1U) | (alpha < 255 ? 1U : 0U) | (determinant(transform) < 0 ? 1U << 31U : 0U);
        const bool is_shown = state == ObjectState::shown && alpha > 0;
        a.spheres[district.first_slot + place % District::max_objects] =
            with_w(xyz(sphere), is_shown ? __uint_as_float(radius) : nanf(""));
        if (__ldg(&district.is_stale) == 0) atomicExch(&district.is_stale, 1U);
    }
}
COST(bound_objects, .bytes = sizeof(Transform) + sizeof(float4) + 9, .operations = 85);

// Finds whether any object is partly transparent, and so whether the frame needs its transparency pass.
extern "C" __global__ void find_faded(kernels::FadeArgs a) {
    for (auto i : items(a.tints.size)) {
        const unsigned alpha = a.tints[i].w;
        if (alpha > 0 && alpha < 255 && a.states[i] != ObjectState::unused) atomicExch(&a.found[0], 1U);
    }
}
COST(find_faded, .bytes = sizeof(uchar4), .operations = 3);

struct Box {
    float3 low{3e38F, 3e38F, 3e38F}, high{-3e38F, -3e38F, -3e38F};
    unsigned present = 0;
};

// Bounds every `step`th object of a district. One that is too large for arithmetic gives a box that is never culled.
__device__ Box enclose(const kernels::DistrictArgs& a, const District& district, unsigned first, unsigned step) {
    constexpr float3 limit{1e18F, 1e18F, 1e18F};
    Box box;
    for (unsigned k = first; k < district.count; k += step) {
        const float4 sphere = a.spheres[district.first_slot + k];
        if (!(dot(sphere, sphere) >= 0)) continue;
        box = {lower(box.low, upper(xyz(sphere) - fabsf(sphere.w), -limit)),
               upper(box.high, lower(xyz(sphere) + fabsf(sphere.w), limit)), box.present + 1};
    }
    return box;
}

__device__ void store(District& district, const Box& box) {
    district.is_stale = 0;
    district.present = box.present;
    district.centre = (box.low + box.high) * 0.5F;
    // A small margin covers the rounding of the centre.
    district.half_size = box.present > 0 ? (box.high - box.low) * 0.5F + 1e-6F * length(district.centre) : float3{};
}

// Refits the box of each stale district. One thread does one district.
extern "C" __global__ void bound_districts(kernels::DistrictArgs a) {
    for (auto i : items(a.districts.size)) {
        if (a.districts[i].is_stale != 0) store(a.districts[i], enclose(a, a.districts[i], 0, 1));
    }
}
COST(bound_districts, .bytes = sizeof(District), .operations = 10);

// Uses a warp for each district, so that the loads coalesce, and a warp reduction to join the lanes' boxes.
extern "C" __global__ void bound_districts_by_warp(kernels::DistrictArgs a) {
    const unsigned i = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (i >= a.districts.size || a.districts[i].is_stale == 0) return;
    Box box = enclose(a, a.districts[i], lane, 32);
    for (unsigned distance = 16; distance > 0; distance /= 2) {
        const auto shuffle_xor = [&](auto value) { return __shfl_xor_sync(~0U, value, distance); };
        box = {lower(box.low, {shuffle_xor(box.low.x), shuffle_xor(box.low.y), shuffle_xor(box.low.z)}),
               upper(box.high, {shuffle_xor(box.high.x), shuffle_xor(box.high.y), shuffle_xor(box.high.z)}),
               box.present + shuffle_xor(box.present)};
    }
    if (lane == 0) store(a.districts[i], box);
}
VARIANT(bound_districts_by_warp, bound_districts, 32);

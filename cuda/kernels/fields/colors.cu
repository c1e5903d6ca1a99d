// What a colour map needs of a field: its range, and each value's place in that. GL then looks the colours up.
#include "sampling.cuh"

using kernels::Level, kernels::LevelArgs, kernels::RangeArgs;

/// Bits that are in the same order as the numbers, so that an integer atomicMax can compare those.
__device__ unsigned long long key_of(double value) {
    const auto bits = static_cast<unsigned long long>(__double_as_longlong(value));
    return bits >> 63U != 0 ? ~bits : bits | 1ULL << 63U;
}

struct Extremes {
    double low, high;
    bool has_nan;
};

/// Of the finite values among `cells`.
template <class Cells, class Read>
__device__ Extremes find_extremes(Cells cells, Read read) {
    decltype(read(0)) low = INFINITY, high = -INFINITY;
    bool has_nan = false;
    for (auto i : cells) {
        const auto value = read(i);
        has_nan |= isnan(value);
        low = value < low && value > -INFINITY ? value : low;
        high = value > high && value < INFINITY ? value : high;
    }
    return {low, high, has_nan};
}

/// Returns those of all 32 lanes to each.
__device__ Extremes across_warp(Extremes own) {
    for (int offset = 16; offset > 0; offset /= 2) {
        own.low = fmin(own.low, __shfl_xor_sync(~0U, own.low, offset));
        own.high = fmax(own.high, __shfl_xor_sync(~0U, own.high, offset));
    }
    return {own.low, own.high, __any_sync(~0U, own.has_nan) != 0};
}

__device__ void publish(kernels::RangeKeys& keys, Extremes found) {
    if (found.has_nan) atomicOr(&keys.has_nan, 1U);
    if (found.low > found.high) return;
    atomicMax(&keys.high, key_of(found.high));
    atomicMax(&keys.inverted_low, ~key_of(found.low));
}

// Finds a field's range. It is launched with fewer threads than cells, and each ends with two atomics.
extern "C" __global__ void find_range(RangeArgs a) {
    with_reader(a.field, [&](auto read) { publish(a.keys[0], find_extremes(items(a.field.count()), read)); });
}
COST(find_range, .items = a.field.count(), .bytes = a.field.column.stride_bytes, .operations = 5);

// A warp reduction first, so there are 32 times fewer atomics on the same two words.
extern "C" __global__ void find_range_by_warp(RangeArgs a) {
    with_reader(a.field, [&](auto read) {
        const Extremes found = across_warp(find_extremes(items(a.field.count()), read));
        if (threadIdx.x % 32 == 0) publish(a.keys[0], found);
    });
}
VARIANT(find_range_by_warp, find_range);

template <class Real>
__device__ Level level_of(kernels::Scale scale, Real value) {
    const float place = kernels::place_in(scale, value);
    return static_cast<Level>(place < 0 ? kernels::nan_level : fminf(place * 32768, kernels::max_level));
}

// One thread writes the level of one cell.
extern "C" __global__ void find_levels(LevelArgs a) {
    with_reader(a.field, [&](auto read) {
        for (auto i : items(a.levels.size)) a.levels[i] = level_of(a.scale, read(a.cells[i]));
    });
}
COST(find_levels, .bytes = a.field.column.stride_bytes + sizeof(Level), .operations = 6);
COMPARE(find_levels, within(a.levels, 1e-3, 0.01));

// Four floats in one load, and their levels in one store. A volume is too large for narrower ones to keep memory busy.
extern "C" __global__ void find_levels_in_fours(LevelArgs a) {
    const auto* fours = reinterpret_cast<const float4*>(a.field.column.first);
    const bool is_aligned = reinterpret_cast<unsigned long long>(fours) % sizeof(float4) == 0 && a.cells.first == 0;
    const unsigned whole = is_plain_floats(a.field) && a.cells.width == 0 && is_aligned ? a.levels.size / 4 : 0;
    for (auto i : items(whole)) {
        const float4 v = fours[i];
        reinterpret_cast<short4*>(a.levels.data)[i] = {level_of(a.scale, v.x), level_of(a.scale, v.y),
                                                       level_of(a.scale, v.z), level_of(a.scale, v.w)};
    }
    with_reader(a.field, [&](auto read) {
        for (auto i : items(a.levels.size - 4 * whole))
            a.levels[4 * whole + i] = level_of(a.scale, read(a.cells[4 * whole + i]));
    });
}
VARIANT(find_levels_in_fours, find_levels);

// For an image that holds colours or greys. One thread writes one pixel, from 0 to 65535.
extern "C" __global__ void copy_pixels(kernels::PixelArgs a) {
    const double scale = a.field.column.is_real() ? 65535 : 257;
    const auto round = [](float value) { return static_cast<unsigned short>(rintf(clamp(value, 0.0F, 65535.0F))); };
    for (auto i : items(a.pixels.size)) {
        float3 color = vector_at(a.field, a.cells[i], scale);
        if (a.field.lanes == 1) color.y = color.z = color.x;
        a.pixels[i] = {round(color.x), round(color.y), round(color.z), 65535};
    }
}
COST(copy_pixels, .bytes = a.field.column.stride_bytes + sizeof(ushort4), .operations = 12);

/// Of every `stride`th element of one bin of a curve, from its element `offset` on.
__device__ Extremes extremes_of_bin(const kernels::CurveArgs& a, unsigned item, unsigned offset, unsigned stride) {
    const auto edge = [&](unsigned bin) { return static_cast<unsigned>(1ULL * bin * a.field.count() / a.bins()); };
    const unsigned bin = item % a.bins();
    return find_extremes(Items{{edge(bin) + offset, stride}, edge(bin + 1)},
                         [&](unsigned i) { return read_number(a.field.column, i, item / a.bins()); });
}

// Shortens a curve to what a plot can show, and loses no peak. One thread does one bin of one lane.
extern "C" __global__ void bin_curve(kernels::CurveArgs a) {
    for (auto item : items(a.extremes.size / 2)) {
        const Extremes found = extremes_of_bin(a, item, 0, 1);
        a.extremes[2 * item] = found.low;
        a.extremes[2 * item + 1] = found.high;
    }
}
COST(bin_curve, .items = a.field.count(), .bytes = a.field.column.stride_bytes, .double_operations = 4);

// A warp for each bin, so that its loads coalesce.
extern "C" __global__ void bin_curve_by_warp(kernels::CurveArgs a) {
    const unsigned item = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (item >= a.extremes.size / 2) return;
    const Extremes found = across_warp(extremes_of_bin(a, item, lane, 32));
    if (lane < 2) a.extremes[2 * item + lane] = lane == 0 ? found.low : found.high;
}
VARIANT(bin_curve_by_warp, bin_curve, 32);

// Writes the marks that GL draws as points, lines and arrows. field_args.h says what a mark is.
#include "sampling.cuh"

using kernels::FieldArray, kernels::StreamlineArgs;

// One thread converts one position, and its value if there are any.
extern "C" __global__ void place_marks(kernels::MarkArgs a) {
    for (auto i : items(a.marks.size))
        a.marks[i] =
            with_w(vector_at(a.positions, i), a.values.lanes > 0 ? place_in(a.scale, magnitude_at(a.values, i)) : 0);
}
COST(place_marks, .bytes = a.positions.column.stride_bytes + a.values.column.stride_bytes + sizeof(float4));

// One thread writes the tail and the tip of one arrow, which is centred on its cell.
extern "C" __global__ void place_arrows(kernels::ArrowArgs a) {
    const uint3 shape = a.field.shape;
    // The arrows are spread evenly about the middle of each side.
    const auto along = [&](unsigned k, unsigned count, unsigned side) {
        return (side - 1 - (count - 1) * a.spacing) / 2 + k * a.spacing;
    };
    for (auto i : items(a.marks.size / 2)) {
        const uint3 cell{along(i % a.counts.x, a.counts.x, shape.x),
                         along(i / a.counts.x % a.counts.y, a.counts.y, shape.y),
                         along(i / a.counts.x / a.counts.y, a.counts.z, shape.z)};
        const unsigned index = (cell.z * shape.y + cell.y) * shape.x + cell.x;
        const float place = place_in(a.scale, magnitude_at(a.field, index));
        // NaN has no direction, and gets a short arrow of its own colour.
        const float3 vector = place < 0 ? float3{0.2F, 0.2F, 0} : vector_at(a.field, index, a.inverse_longest);
        const float3 half = vector * (0.45F * static_cast<float>(a.spacing) / fmaxf(length(vector), 1));
        a.marks[2 * i] = with_w(a.box.low + (to_float3(cell) + 0.5F - half) * a.box.cell, place);
        a.marks[2 * i + 1] = with_w(a.box.low + (to_float3(cell) + 0.5F + half) * a.box.cell, place);
    }
}
COST(place_arrows, .bytes = a.field.column.stride_bytes + 2 * sizeof(float4), .operations = 40);

/// Trilinear interpolation at a place in cells, times `scale`.
__device__ float3 sample(const FieldArray& field, float3 at, double scale) {
    const float3 last = to_float3(field.shape) - 1, p = lower(upper(at - 0.5F, {0, 0, 0}), last);
    const float3 near{floorf(p.x), floorf(p.y), floorf(p.z)}, far = lower(near + 1, last), share = p - near;
    float3 sum{};
#pragma unroll 1
    for (unsigned corner = 0; corner < 8; ++corner) {
        const bool x = (corner & 1U) != 0, y = (corner & 2U) != 0, z = (corner & 4U) != 0;
        const auto whole = [](float value) { return static_cast<unsigned>(value); };
        const unsigned index = (whole(z ? far.z : near.z) * field.shape.y + whole(y ? far.y : near.y)) * field.shape.x +
                               whole(x ? far.x : near.x);
        sum += vector_at(field, index, scale) *
               ((x ? share.x : 1 - share.x) * (y ? share.y : 1 - share.y) * (z ? share.z : 1 - share.z));
    }
    return sum;
}

// Streamlines, by the midpoint method in steps of equal length. One thread follows one seed downstream, or upstream,
// until it leaves the box or the field is still.
extern "C" __global__ void trace_streamlines(StreamlineArgs a) {
    constexpr int half = StreamlineArgs::marks_each / 2;
    const float3 size = to_float3(a.field.shape), flat{1, 1, a.field.shape.z > 1 ? 1.0F : 0.0F};
    // Vectors are scaled to about 1, so that a float holds their squares.
    const double scale = fabs(a.scale.inverse_range);
    for (auto item : items(a.marks.size / half)) {
        const unsigned line = item / 2;
        const int way = item % 2 == 0 ? 1 : -1;
        // The R3 sequence, in 32-bit fixed point, spreads any number of seeds evenly.
        const float3 share = to_float3(uint3{line * 0xD1B54A32U + (1U << 31U), line * 0xABC98388U + (1U << 31U),
                                             line * 0x8CB92BA7U + (1U << 31U)}) *
                             0x1p-32F;
        float3 at = (a.seeds_from + (a.seeds_to - a.seeds_from) * share) * size;
        if (a.field.shape.z == 1) at.z = 0.5F;
        const float step = static_cast<float>(way) * fmaxf(size.x, fmaxf(size.y, size.z)) / 100;
        for (int k = 0; k < half; ++k) {
            const float3 vector = at.x == at.x ? sample(a.field, at, scale) : float3{};
            const float place = place_in(a.scale, length(vector) / scale);
            // The downstream thread writes the seed, and the upstream one the last mark in its place.
            const bool is_last = way < 0 && k == 0;
            a.marks[line * 2 * half + static_cast<unsigned>(is_last ? 2 * half - 1 : half - 1 + way * k)] =
                is_last ? float4{NAN, 0, 0, 0} : with_w(a.box.low + at * a.box.cell, place);
            if (at.x != at.x) continue;
            const float3 ahead = sample(a.field, at + normalize(vector * flat) * (step / 2), scale) * flat;
            at += normalize(ahead) * step;
            const float3 inside = lower(at, size - at);
            if (!(dot(ahead, vector) > 0 && inside.x >= 0 && inside.y >= 0 && inside.z >= 0)) at = {NAN, NAN, NAN};
        }
    }
}
COST(trace_streamlines, .bytes = StreamlineArgs::marks_each / 2 * (sizeof(float4) + 16 * a.field.column.stride_bytes),
     .operations = StreamlineArgs::marks_each / 2 * 250);
// Neighbouring streamlines part, and so do two roundings of one.
COMPARE(trace_streamlines, within(a.marks, 1e-2, 0.05));

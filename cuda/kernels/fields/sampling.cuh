// Reads a field of any number type.
#pragma once

#include <heddle/kernel.cuh>

#include "field_args.h"

namespace heddle::kernels {

/// A cell's number, or the length of its vector.
__device__ inline double magnitude_at(const FieldArray& field, unsigned i) {
    double value = 0, squares = 0;
    for (unsigned lane = 0; lane < field.lanes; ++lane) {
        value = read_number(field.column, i, lane);
        squares += value * value;
    }
    return field.lanes > 1 ? sqrt(squares) : value;
}

__device__ inline float3 vector_at(const FieldArray& field, unsigned i, double scale = 1) {
    float lanes[3] = {};
    for (unsigned lane = 0; lane < 3; ++lane) {
        if (lane < field.lanes) lanes[lane] = static_cast<float>(read_number(field.column, i, lane) * scale);
    }
    return {lanes[0], lanes[1], lanes[2]};
}

__device__ inline bool is_plain_floats(const FieldArray& field) {
    return field.column.type == Column::Type::float32 && field.column.stride_bytes == sizeof(float) && field.lanes == 1;
}

/// Calls `visit` with a function that reads a cell. The usual field, an array of floats, stays in single precision.
template <class Visit>
__device__ void with_reader(const FieldArray& field, Visit visit) {
    if (is_plain_floats(field))
        visit([values = reinterpret_cast<const float*>(field.column.first)](unsigned i) { return values[i]; });
    else
        visit([&](unsigned i) { return magnitude_at(field, i); });
}

/// From 0 to 1, or -1 for NaN.
template <class Real>
__device__ float place_in(Scale scale, Real value) {
    const auto place =
        static_cast<float>((value - static_cast<Real>(scale.low)) * static_cast<Real>(scale.inverse_range));
    return isnan(value) ? -1 : clamp(place, 0.0F, 1.0F);
}

}  // namespace heddle::kernels

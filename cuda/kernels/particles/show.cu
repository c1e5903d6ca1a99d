// Implements Frame::show: converts a program's own arrays, of any layout and number type, to float4 points.
#include <heddle/kernel.cuh>

#include "show_args.h"

using kernels::Column;
using Type = Column::Type;

__device__ float ramp_position(const kernels::ShowArgs& a, unsigned i) {
    if (a.value[0].type == Type::none) return 0.5F;
    double value = read_number(a.value[0], i);
    if (a.value[1].type != Type::none) {
        const double y = read_number(a.value[1], i), z = read_number(a.value[2], i);
        value = sqrt(value * value + y * y + z * z);
    }
    const auto fraction = static_cast<float>((value - a.low) * a.inverse_range);
    return fraction > 0 ? fminf(fraction, 1) : 0;
}

// One thread writes one point's position and, in w, its place on the colour ramp. Unused points become NaN.
extern "C" __global__ void show_points(kernels::ShowArgs a) {
    const double live = a.live_count.type == Type::none ? a.count : read_number(a.live_count, 0);
    const unsigned shown = live >= a.count ? a.count : live > 0 ? static_cast<unsigned>(live) : 0;
    for (auto i : items(a.points.size)) {
        const auto coord = [&](int axis) {
            return static_cast<float>((read_number(a.position[axis], i) - a.origin[axis]) * a.scale);
        };
        a.points[i] = i < shown ? float4{coord(0), coord(1), coord(2), ramp_position(a, i)} : float4{nanf(""), 0, 0, 0};
    }
}
COST(show_points, .bytes = a.position[0].stride_bytes + sizeof(float4), .operations = 10, .double_operations = 8);

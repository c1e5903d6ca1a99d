// Keyframe interpolation, for kernels and the host. `Keys` is anything that has `key_times` and `key_values`.
#pragma once

#include "animate_args.h"

namespace heddle::kernels {

// A binary search for the last key at or before `time`. It returns the first key if there is none.
template <class Keys>
HEDDLE_FN unsigned find_key(const Keys& a, const Track& track, float time) {
    unsigned low = 0, high = track.key_count;
    while (high - low > 1) {
        const unsigned middle = (low + high) / 2;
        (a.key_times[track.first_time + middle] <= time ? low : high) = middle;
    }
    return low;
}

/// Where a time falls among a track's keys: the share `t` of the `interval` after `key`, or zero if it holds that key.
struct KeyPlace {
    unsigned key;
    float t, interval;
};

template <class Keys>
HEDDLE_FN KeyPlace locate(const Keys& a, const Track& track, float time) {
    if (track.key_count == 0) return {};
    const unsigned key = find_key(a, track, time);
    const float start = a.key_times[track.first_time + key];
    if (key + 1 == track.key_count || !(time > start)) return {key, 0, 0};
    const float interval = a.key_times[track.first_time + key + 1] - start;
    return {key, (time - start) / interval, interval};
}

// Step, linear or cubic spline interpolation, as in appendix C of the glTF 2.0 specification.
template <class Keys>
HEDDLE_FN float4 sample(const Keys& a, const Track& track, KeyPlace place, float4 rest, bool is_rotation) {
    if (track.key_count == 0) return rest;
    const bool cubic = track.interpolation == Interpolation::cubic;
    const unsigned value = track.first_value + (cubic ? 3 * place.key + 1 : place.key);
    const float4 from = a.key_values[value];
    const float t = place.t, interval = place.interval;
    if (t == 0 || track.interpolation == Interpolation::step) return from;
    if (!cubic) return is_rotation ? slerp(from, a.key_values[value + 1], t) : mix(from, a.key_values[value + 1], t);

    const float4 out_tangent = a.key_values[value + 1] * interval, in_tangent = a.key_values[value + 2] * interval;
    const float4 curve = mix(from, a.key_values[value + 3], t * t * (3 - 2 * t)) +
                         out_tangent * (t * (1 - t) * (1 - t)) - in_tangent * (t * t * (1 - t));
    return is_rotation ? normalize(curve) : curve;
}

template <class Keys>
HEDDLE_FN float4 sample(const Keys& a, const Track& track, float time, float4 rest, bool is_rotation) {
    return sample(a, track, locate(a, track, time), rest, is_rotation);
}

}  // namespace heddle::kernels

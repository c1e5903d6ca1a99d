// From "which clip, at what time" to a matrix for each joint, in a few small launches: sample each node and morph
// weight, chain the nodes together, bound the result, move the clock.
#include <heddle/kernel.cuh>

#include "animate_args.h"

using kernels::AnimateArgs, kernels::Interpolation, kernels::Track;

TUNABLE(float, speed, 1.F, 0.F, 4.F);  // Multiplies every character's playback speed

__device__ bool plays_a_clip(const AnimateArgs& a, const Playback& playback) {
    return static_cast<unsigned>(playback.clip) < a.durations.size;
}

// The last key at or before `time`, or the first key if there is none.
__device__ unsigned find_key(const AnimateArgs& a, const Track& track, float time) {
    unsigned low = 0, high = track.key_count;
    while (high - low > 1) {
        const unsigned middle = (low + high) / 2;
        (a.key_times[track.first_time + middle] <= time ? low : high) = middle;
    }
    return low;
}

// Follows appendix C of the glTF 2.0 specification.
__device__ float4 sample(const AnimateArgs& a, const Track& track, float time, float4 rest, bool is_rotation) {
    if (track.key_count == 0) return rest;
    const bool cubic = track.interpolation == Interpolation::cubic;
    const unsigned key = find_key(a, track, time);
    const unsigned value = track.first_value + (cubic ? 3 * key + 1 : key);
    const float start = a.key_times[track.first_time + key];
    const float4 from = a.key_values[value];
    if (key + 1 == track.key_count || !(time > start) || track.interpolation == Interpolation::step) return from;

    const float interval = a.key_times[track.first_time + key + 1] - start, t = (time - start) / interval;
    if (!cubic) return is_rotation ? slerp(from, a.key_values[value + 1], t) : mix(from, a.key_values[value + 1], t);

    const float4 leaving = a.key_values[value + 1] * interval, arriving = a.key_values[value + 2] * interval;
    const float4 curve = mix(from, a.key_values[value + 3], t * t * (3 - 2 * t)) + leaving * (t * (1 - t) * (1 - t)) -
                         arriving * (t * t * (1 - t));
    return is_rotation ? normalize(curve) : curve;
}

// One thread for each node of each character.
extern "C" __global__ void sample_clips(AnimateArgs a) {
    for (auto i : items(a.locals.size)) {
        const Playback playback = a.playback[i / a.nodes.size];
        const unsigned n = i % a.nodes.size;
        const kernels::Node& node = a.nodes[n];
        Transform local = node.rest;
        if (plays_a_clip(a, playback)) {
            const unsigned first = (static_cast<unsigned>(playback.clip) * a.nodes.size + n) * 3;
            const Track move = a.tracks[first], turn = a.tracks[first + 1], grow = a.tracks[first + 2];
            if (move.key_count + turn.key_count + grow.key_count > 0) {
                local = make_transform(xyz(sample(a, move, playback.time, node.translation, false)),
                                       sample(a, turn, playback.time, node.rotation, true),
                                       xyz(sample(a, grow, playback.time, node.scale, false)));
            }
        }
        a.locals[i] = local;
    }
}
COST(sample_clips, .bytes = sizeof(Transform), .operations = 200);

// One thread for each four morph weights of each character.
extern "C" __global__ void sample_weights(AnimateArgs a) {
    for (auto i : items(a.weights.size)) {
        const Playback playback = a.playback[i / a.weight_groups.size];
        const unsigned g = i % a.weight_groups.size;
        const Track track = plays_a_clip(a, playback)
                                ? a.weight_tracks[static_cast<unsigned>(playback.clip) * a.weight_groups.size + g]
                                : Track{};
        a.weights[i] = sample(a, track, playback.time, a.weight_groups[g].rest, false);
    }
}
COST(sample_weights, .bytes = sizeof(float4), .operations = 50);

// One thread for each joint of each character. Each climbs to the root by itself: siblings repeat some products, but
// no thread waits for another.
extern "C" __global__ void pose_joints(AnimateArgs a) {
    for (auto i : items(a.palette.size)) {
        const unsigned first_local = i / a.joints.size * a.nodes.size;
        const kernels::Joint& joint = a.joints[i % a.joints.size];
        Transform matrix = joint.inverse_bind;
        for (int n = static_cast<int>(joint.node); n >= 0; n = a.nodes[n].parent) {
            matrix = combine(a.locals[first_local + static_cast<unsigned>(n)], matrix);
        }
        a.palette[i] = matrix;
    }
}

__device__ inline float mean_depth(const AnimateArgs& a) {
    unsigned steps = 0;
    for (unsigned j = 0; j < a.joints.size; ++j) {
        for (int n = static_cast<int>(a.joints[j].node); n >= 0; n = a.nodes[n].parent) ++steps;
    }
    return static_cast<float>(steps) / static_cast<float>(a.joints.size);
}
COST(pose_joints, .bytes = 2 * sizeof(Transform), .operations = 63 * mean_depth(a));

struct Box {
    float3 low, high;
};

// A skinned vertex is a weighted mean of points that lie in its joints' moved spheres, so a box around those spheres
// holds it, however far the pose is from rest. Morph targets can take it at most their weighted reach outside them.
__device__ Box bound_joints(const AnimateArgs& a, unsigned character, unsigned first, unsigned step) {
    float reach = 0;
    for (unsigned g = 0; g < a.weight_groups.size; ++g) {
        const float4 w = a.weights[character * a.weight_groups.size + g];
        reach += dot(float4{fabsf(w.x), fabsf(w.y), fabsf(w.z), fabsf(w.w)}, a.weight_groups[g].reach);
    }
    Box box{{3e38F, 3e38F, 3e38F}, {-3e38F, -3e38F, -3e38F}};
    for (unsigned j = first; j < a.joints.size; j += step) {
        if (a.joints[j].sphere.w < 0) continue;
        const float4 sphere =
            transform_sphere(a.palette[character * a.joints.size + j], a.joints[j].sphere + float4{0, 0, 0, reach});
        box = {lower(box.low, xyz(sphere) - sphere.w), upper(box.high, xyz(sphere) + sphere.w)};
    }
    return box;
}

__device__ float4 sphere_around(const Box& box) {
    return with_w((box.low + box.high) * 0.5F, length(box.high - box.low) * 0.5F);
}

// One thread for each character.
extern "C" __global__ void bound_poses(AnimateArgs a) {
    for (auto i : items(a.pose_spheres.size)) a.pose_spheres[i] = sphere_around(bound_joints(a, i, 0, 1));
}
COST(bound_poses, .bytes = sizeof(Transform) * a.joints.size + sizeof(float4), .operations = 75 * a.joints.size);

// A warp for each character, and a thread for each joint. That is 32 times the threads to fill the GPU with, and
// neighbours read neighbouring matrices. Shuffles then merge the boxes without touching memory.
extern "C" __global__ void bound_poses_by_warp(AnimateArgs a) {
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x, i = thread / 32;
    if (i >= a.pose_spheres.size) return;
    Box box = bound_joints(a, i, thread % 32, 32);
    for (unsigned distance = 16; distance > 0; distance /= 2) {
        const auto across = [&](float3 v) {
            return float3{__shfl_xor_sync(~0U, v.x, distance), __shfl_xor_sync(~0U, v.y, distance),
                          __shfl_xor_sync(~0U, v.z, distance)};
        };
        box = {lower(box.low, across(box.low)), upper(box.high, across(box.high))};
    }
    if (thread % 32 == 0) a.pose_spheres[i] = sphere_around(box);
}
VARIANT(bound_poses_by_warp, bound_poses, 32);

// One thread for each character. Time stays within the clip, so it keeps its precision however long the scene runs.
extern "C" __global__ void advance_clips(AnimateArgs a) {
    for (auto i : items(a.playback.size)) {
        const Playback playback = a.playback[i];
        const float step = playback.speed * speed * a.dt;
        if (!plays_a_clip(a, playback) || step == 0) continue;
        const float duration = a.durations[playback.clip], time = playback.time + step;
        a.playback[i].time = clamp(playback.loop != 0 ? fract(time / duration) * duration : time, 0.F, duration);
    }
}
COST(advance_clips, .bytes = 2 * sizeof(Playback), .operations = 10);

// Skeletal animation: from each character's Playback to its morph weights, its matrix palette (one matrix for each
// joint, for skin.cu) and a bounding sphere of its pose. `advance_clips` then moves the clips' times on.
#include "../common/warp.cuh"
#include "clips.cuh"

using kernels::AnimateArgs;

TUNABLE(float, speed, 1.F, 0.F, 4.F);  // Multiplies every character's playback speed

// Samples and blends the clips' morph target weights. One thread does four weights of one character.
extern "C" __global__ void sample_weights(AnimateArgs a) {
    for (auto i : items(a.weights.size)) {
        const Playback& playback = a.playback[i / a.weight_groups.size];
        const unsigned groups = a.weight_groups.size, g = i % groups;
        const auto weights_in = [&](int clip, float time) {
            const float4 rest = a.weight_groups[g].rest;
            if (!is_a_clip(a, clip)) return rest;
            return sample(a, a.weight_tracks[static_cast<unsigned>(clip) * groups + g], time, rest, false);
        };
        a.weights[i] = mix(weights_in(playback.clip, playback.time),
                           weights_in(playback.other_clip, playback.other_time), clamp(playback.blend, 0.F, 1.F));
    }
}
COST(sample_weights, .bytes = sizeof(float4), .operations = 100);

// A node's transform relative to its parent: that of the clips, and then any pose that the program has given it.
__device__ Transform posed_local(const AnimateArgs& a, const Playback& playback, unsigned first_node, unsigned n) {
    const Transform local = local_transform(a, playback, n);
    return a.node_poses.size > 0 ? combine(local, a.node_poses[first_node + n]) : local;
}

struct Box {
    float3 low, high;
};

// Writes every `step`th joint's matrix, and returns those joints' bounding box. A skinned vertex is a weighted mean of
// points in its joints' transformed spheres, so a box around those spheres holds it in any pose. Morph targets can move
// it outside them by at most their weighted reach.
__device__ Box build_palette(const AnimateArgs& a, unsigned character, unsigned first, unsigned step) {
    float reach = 0;
    for (unsigned g = 0; g < a.weight_groups.size; ++g) {
        const float4 w = a.weights[character * a.weight_groups.size + g];
        reach += dot(float4{fabsf(w.x), fabsf(w.y), fabsf(w.z), fabsf(w.w)}, a.weight_groups[g].reach);
    }
    Box box{{3e38F, 3e38F, 3e38F}, {-3e38F, -3e38F, -3e38F}};
    for (unsigned j = first; j < a.joints.size; j += step) {
        const kernels::Joint& joint = a.joints[j];
        const Transform matrix = combine(a.placed[character * a.nodes.size + joint.node], joint.inverse_bind);
        a.palette[character * a.joints.size + j] = matrix;
        if (joint.sphere.w < 0) continue;
        const float4 sphere = transform_sphere(matrix, joint.sphere + float4{0, 0, 0, reach});
        box = {lower(box.low, xyz(sphere) - sphere.w), upper(box.high, xyz(sphere) + sphere.w)};
    }
    return box;
}

__device__ float4 sphere_around(const Box& box) {
    return with_w((box.low + box.high) * 0.5F, length(box.high - box.low) * 0.5F);
}

// Forward kinematics, with one thread for each character. Parents come before their children, so one pass is enough.
extern "C" __global__ void pose(AnimateArgs a) {
    for (auto i : items(a.playback.size)) {
        const Playback playback = a.playback[i];
        const unsigned base = i * a.nodes.size;
        for (unsigned n = 0; n < a.nodes.size; ++n) {
            const Transform local = posed_local(a, playback, base, n);
            const int parent = a.nodes[n].parent;
            a.placed[base + n] = parent < 0 ? local : combine(a.placed[base + static_cast<unsigned>(parent)], local);
        }
        a.pose_spheres[i] = sphere_around(build_palette(a, i, 0, 1));
    }
}
COST(pose, .bytes = sizeof(Playback) + sizeof(Transform) * (a.nodes.size + a.joints.size),
     .operations = (a.playback[0].blend > 0 ? 550 : 260) * a.nodes.size + 140 * a.joints.size);
// The rounding of a long product of matrices depends on the order in which they are multiplied.
COMPARE(pose, within(a.placed, 1e-4), within(a.palette, 1e-4), within(a.pose_spheres, 1e-4));

// Uses a warp for each character and a lane for each node, 32 at a time, which fills the GPU and coalesces the stores.
// It walks the hierarchy by pointer jumping: in each round a lane multiplies by its ancestor's matrix and takes that
// ancestor's parent. That doubles the length of chain that it covers, so a chain of 32 takes five rounds.
extern "C" __global__ void pose_by_warp(AnimateArgs a) {
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x, i = thread / 32, lane = thread % 32;
    if (i >= a.playback.size) return;
    const unsigned base = i * a.nodes.size;
    for (unsigned first = 0; first < a.nodes.size; first += 32) {
        const bool has_node = first + lane < a.nodes.size;
        Transform matrix = has_node ? posed_local(a, a.playback[i], base, first + lane) : Transform{};
        int parent = has_node ? a.nodes[first + lane].parent : -1;
        while (__any_sync(~0U, parent >= static_cast<int>(first))) {
            const int source = parent & 31;
            const Transform ancestor = kernels::from_lane(matrix, source);
            const int next = __shfl_sync(~0U, parent, source);
            if (parent < static_cast<int>(first)) continue;
            matrix = combine(ancestor, matrix);
            parent = next;
        }
        if (parent >= 0) matrix = combine(a.placed[base + static_cast<unsigned>(parent)], matrix);
        if (has_node) a.placed[base + first + lane] = matrix;
        __syncwarp();
    }
    Box box = build_palette(a, i, lane, 32);
    for (unsigned distance = 16; distance > 0; distance /= 2) {
        const auto shuffle_xor = [&](float3 v) {
            return float3{__shfl_xor_sync(~0U, v.x, distance), __shfl_xor_sync(~0U, v.y, distance),
                          __shfl_xor_sync(~0U, v.z, distance)};
        };
        box = {lower(box.low, shuffle_xor(box.low)), upper(box.high, shuffle_xor(box.high))};
    }
    if (lane == 0) a.pose_spheres[i] = sphere_around(box);
}
VARIANT(pose_by_warp, pose, 32);

// Time stays within the clip, so it keeps its precision however long the scene runs.
__device__ float advance_time(const AnimateArgs& a, int clip, float time, float step, unsigned loop) {
    if (!is_a_clip(a, clip) || step == 0) return time;
    const float duration = a.durations[clip], next = (time < 3e38F ? time : duration) + step;
    return clamp(loop != 0 ? fract(next / duration) * duration : next, 0.F, duration);
}

// Advances each character's clip times and cross-fade by `dt`. One thread does one character.
extern "C" __global__ void advance_clips(AnimateArgs a) {
    const float dt = speed * a.dt;
    for (auto i : items(a.playback.size)) {
        Playback& p = a.playback[i];
        if (p.paused != 0) continue;
        p.time = advance_time(a, p.clip, p.time, p.speed * dt, p.loop);
        p.other_time = advance_time(a, p.other_clip, p.other_time, p.other_speed * dt, p.other_loop);
        p.blend = clamp(p.blend - p.fade_per_second * dt, 0.F, 1.F);
    }
}
COST(advance_clips, .bytes = 2 * sizeof(Playback), .operations = 25);

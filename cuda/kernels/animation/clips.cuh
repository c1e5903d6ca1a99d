// Clip sampling and blending: from a Playback to one node's local transform. Keys are not resampled.
#pragma once

#include <heddle/kernel.cuh>

#include "keyframes.h"

namespace heddle::kernels {

__device__ inline bool is_a_clip(const AnimateArgs& a, int clip) {
    return static_cast<unsigned>(clip) < a.durations.size;
}

/// A node's local transform in one clip, before it becomes a matrix.
struct NodePose {
    float4 translation, rotation, scale;
    bool is_animated;
};

__device__ inline NodePose sample_node(const AnimateArgs& a, int clip, float time, unsigned n) {
    const Node& node = a.nodes[n];
    if (!is_a_clip(a, clip)) return {node.translation, node.rotation, node.scale, false};
    const unsigned first = (static_cast<unsigned>(clip) * a.nodes.size + n) * 3;
    const Track t_keys = a.tracks[first], r_keys = a.tracks[first + 1], s_keys = a.tracks[first + 2];
    // A node's tracks nearly always share their times, and then one search serves all three.
    const KeyPlace place = locate(a, r_keys, time);
    const auto place_in = [&](const Track& keys) {
        return keys.first_time == r_keys.first_time && keys.key_count == r_keys.key_count ? place
                                                                                          : locate(a, keys, time);
    };
    return {sample(a, t_keys, place_in(t_keys), node.translation, false), sample(a, r_keys, place, node.rotation, true),
            sample(a, s_keys, place_in(s_keys), node.scale, false),
            t_keys.key_count + r_keys.key_count + s_keys.key_count > 0};
}

/// A node's transform relative to its parent. Blending matrices would shrink limbs, so clips are blended first.
__device__ inline Transform local_transform(const AnimateArgs& a, const Playback& playback, unsigned n) {
    NodePose pose = sample_node(a, playback.clip, playback.time, n);
    if (const float blend = clamp(playback.blend, 0.F, 1.F); blend > 0) {
        const NodePose other = sample_node(a, playback.other_clip, playback.other_time, n);
        pose = {mix(pose.translation, other.translation, blend), slerp(pose.rotation, other.rotation, blend),
                mix(pose.scale, other.scale, blend), pose.is_animated || other.is_animated};
    }
    return pose.is_animated ? make_transform(xyz(pose.translation), pose.rotation, xyz(pose.scale)) : a.nodes[n].rest;
}

}  // namespace heddle::kernels

#pragma once

#include <heddle/playback.h>
#include <heddle/span.h>
#include <heddle/transform.h>

namespace heddle::kernels {

enum class Interpolation : unsigned { step, linear, cubic };

/// An animation channel: the keyframes of one property of one node in one clip. With none, the rest value is used.
struct Track {
    unsigned first_time;
    unsigned first_value;  ///< A cubic key has three values: in-tangent, value, out-tangent.
    unsigned key_count;
    Interpolation interpolation;
};

/// One node of the skeleton, with its rest pose relative to its parent.
struct Node {
    Transform rest;  ///< Used if no clip animates the node. It may hold a shear, which the three below cannot.
    float4 translation, rotation, scale;
    int parent;  ///< -1 for a root. In a rig it comes earlier.
};

/// A node that vertices are bound to.
struct Joint {
    Transform inverse_bind;
    float4 sphere;  ///< Bounds the vertices that it moves, at rest. If there are none, its radius is negative.
    unsigned node;
};

/// Four morph target weights.
struct WeightGroup {
    float4 rest;
    float4 reach;  ///< The farthest that each target moves any vertex, at a weight of 1.
};

/// The arguments of animate.cu: one model's skeleton and clips in, and the poses of all its characters out.
struct AnimateArgs {
    Span<const Node> nodes;
    Span<const Joint> joints;
    Span<const WeightGroup> weight_groups;
    Span<const float> durations;      ///< Seconds, by clip.
    Span<const Track> tracks;         ///< By clip, then node, then translation, rotation and scale.
    Span<const Track> weight_tracks;  ///< By clip, then group.
    Span<const float> key_times;
    Span<const float4> key_values;

    Span<const Transform> node_poses;  ///< By character, then node: applied on top of the clips. It may be empty.

    Span<Playback> playback;    ///< By character.
    Span<Transform> placed;     ///< By character, then node: from the node's space to the model's.
    Span<Transform> palette;    ///< By character, then joint: from the rest mesh to the posed one.
    Span<float4> weights;       ///< By character, then group.
    Span<float4> pose_spheres;  ///< By character, in the model's coordinates.
    float dt;
};

}  // namespace heddle::kernels

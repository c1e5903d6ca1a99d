#pragma once

#include <heddle/span.h>
#include <heddle/transform.h>
#include <heddle/vertex.h>

#include "claim_args.h"

namespace heddle::kernels {

/// How one morph target moves one vertex.
struct Delta {
    float3 position;
    unsigned weight;  ///< The index of the target's weight, among one character's.
    float3 normal, tangent;
};

/// The arguments of skin.cu, for all the characters that share one model.
struct SkinArgs {
    static constexpr unsigned batch = 8;      ///< How many characters one thread of a tuned variant skins.
    static constexpr unsigned pair_gap = 32;  ///< The distance between the two vertices of one thread.

    Span<const Vertex> rest;
    bool has_tangents;
    bool is_stretched;                         ///< Whether a joint may have a non-uniform scale.
    Span<const ushort4> joints, more_joints;   ///< By vertex; each is below `joint_count`.
    Span<const float4> weights, more_weights;  ///< By vertex; they sum to 1. `more_*` are empty for four joints.
    Span<const Transform> palette;
    unsigned joint_count;

    Span<const unsigned> first_delta;  ///< By vertex, and one more for the end. Empty with no morph targets.
    Span<const Delta> deltas;
    Span<const float> morph_weights;
    unsigned morph_weight_count;  ///< For each character.

    SkinLod lods[max_lods];
    // What `claim_vertices` wrote for these characters.
    Span<const unsigned> wanted_counts, wanted, first_skinned;

    Span<Vertex> skinned;  ///< The pool that GL draws, in model coordinates.
};

}  // namespace heddle::kernels

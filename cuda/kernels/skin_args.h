#pragma once

#include <heddle/span.h>
#include <heddle/transform.h>
#include <heddle/vertex.h>

namespace heddle::kernels {

/// All the characters that share one model.
struct SkinArgs {
    Span<const Vertex> rest;
    Span<const ushort4> joints;  ///< By vertex; each is below `joint_count`.
    Span<const float4> weights;  ///< By vertex; they sum to 1.
    Span<const Transform> palette;
    unsigned joint_count;

    // What `cull` wrote for this group; see Group.
    unsigned first_object;
    Span<const unsigned> counters;
    Span<const unsigned> visible;
    Span<const unsigned> first_skinned;  ///< By character.

    Span<Vertex> skinned;  ///< The pool that GL draws, in model coordinates.
};

}  // namespace heddle::kernels

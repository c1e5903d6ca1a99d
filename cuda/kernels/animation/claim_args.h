#pragma once

#include "../visibility/cull_args.h"

namespace heddle::kernels {

/// One frame's counters for the pool of skinned vertices. They are zero at its start.
struct SkinTotals {
    unsigned skinned_vertices;  ///< The allocator's top.
    unsigned stand_ins;         ///< Characters in view that get a coarser LOD than they should, for lack of room.
};

/// The range of a model's deformed vertices that one LOD uses.
struct SkinLod {
    unsigned first_vertex, vertex_count;
};

/// The size of the pool of skinned vertices, and the demand for it.
struct SkinBudget {
    Span<unsigned long long> demand;  ///< By LOD bias: the vertices that are wanted. Zero at the start of a frame.
    Span<SkinTotals> totals;
    Span<unsigned> lod_bias;
    unsigned pool_vertices;
};

/// The arguments of `weigh_demand` and `add_demand`, for one block of characters.
struct DemandArgs {
    CullViews views;
    SkinBudget budget;
    SkinLod lods[max_lods];
    unsigned coarsest_lod;
    Span<const unsigned> object_of;  ///< By character.
    Span<const unsigned> place_of;   ///< By object.
    Span<const District> districts;
    Span<const Batch> batches;
    Span<const float4> spheres;
    Span<unsigned> lod_counts;  ///< A histogram of the characters in view. Zero at launch.
};

/// The arguments of `claim_vertices`, for one batch of characters: visible lists in, and ranges of the pool out.
struct AllocateArgs {
    SkinLod lods[max_lods];
    Span<unsigned> allocated_in;   ///< By character: the last `frame` in which it was allocated.
    Span<unsigned> wanted_counts;  ///< By LOD. Zero before a block's first batch.
    Span<unsigned> wanted;         ///< By LOD: the characters to skin, with room for all of the block's.
    /// By character: where its model's first vertex would be in the pool. Only its LOD's vertices are there.
    Span<unsigned> first_skinned;

    unsigned frame;  ///< Any number that the last frame did not have.
    unsigned pool_vertices, view_count;
    unsigned stride;
    Span<const unsigned> starts;  ///< The batch's part of `ListArgs::starts`. Views are `stride` apart.
    Span<const unsigned> visible;
    Span<const unsigned> character_of;  ///< By object.
    Span<unsigned> first_skinned_by_object;
    Span<SkinTotals> totals;
};

}  // namespace heddle::kernels

#pragma once

#include "../common/view.h"
#include "district_args.h"

namespace heddle::kernels {

/// The result of culling one object in one view and pass. A value below `list_count` names its draw list, by its LOD,
/// whether it is mirrored and needs the other winding, and whether it is faded and needs blending. `passed_over` means
/// it is NaN, or the early pass drew it.
struct CullResult {
    static constexpr unsigned list_count = 2 * max_lods + 2 * max_faded_lods;
    static constexpr unsigned outside = list_count, too_small = outside + 1, hidden = outside + 2,
                              passed_over = outside + 3, count = outside + 4;

    /// The list for LOD 0. Those for the other LODs follow it.
    HEDDLE_FN static unsigned first_list(bool is_mirrored, bool is_faded) {
        return is_faded ? 2 * max_lods + (is_mirrored ? max_faded_lods : 0) : is_mirrored ? max_lods : 0;
    }
    HEDDLE_FN static unsigned lod_of(unsigned list) {
        return list < 2 * max_lods ? list % max_lods : (list - 2 * max_lods) % max_faded_lods;
    }
};

/// A district that passed one view's tests, so that its objects must be tested.
struct Visit {
    unsigned district, view;
    unsigned was_hidden, keeps_any;
};

/// One frame's culling counters. Those of drawn and culled objects are for the camera's view.
struct CullTotals {
    unsigned visits[2], drawn[2];  ///< By pass.
    unsigned listed;
    unsigned in_outside_districts, in_hidden_districts, outside, too_small, hidden;
    unsigned long long triangles, shadow_triangles;
};

/// The buffers that cull.cu fills and lists.cu compacts, for one pass.
struct Lists {
    Span<const District> districts;
    Span<Visit> visits;
    Span<unsigned> counters;  ///< By view, batch and CullResult. Zero at launch.
    Span<unsigned> places;    ///< By view and slot: its rank in its list * `CullResult::count` + its result.
    Span<CullTotals> totals;  ///< Zero at the start of a frame.
    unsigned view_count, batch_count, slot_count;
    unsigned pass;
    bool is_last;  ///< Whether this is the frame's last pass.

    [[nodiscard]] HEDDLE_FN unsigned& visit_count() const { return totals[0].visits[pass]; }
    [[nodiscard]] HEDDLE_FN unsigned first_counter(unsigned view, unsigned batch) const {
        return (view * batch_count + batch) * CullResult::count;
    }
};

/// The arguments of cull.cu.
struct CullArgs {
    CullViews views;
    Lists lists;
    Span<const float4> spheres;  ///< By slot.
    Span<const Batch> batches;
    bool tests_districts;
    Span<const unsigned> lod_bias;  ///< For characters, from `ration_pool`. Empty if they all fit at full detail.
};

/// The winding of the triangles that back-face culling keeps.
enum class Facing : unsigned { anticlockwise, clockwise, both };

/// The template of an indirect draw: one shape of one part of a batch's model, for the objects of some of its lists.
struct DrawSource {
    unsigned index_count, first_index, base_vertex;
    unsigned batch, first_list, end_list;
    unsigned first_copy, copies;            ///< The part's transforms within the model.
    unsigned first_cluster, cluster_count;  ///< None if only GL can draw it.
    int first_rest_vertex;                  ///< Of its model, or -1 if it is rigid.
    Facing facing, lamp_facing;             ///< The second is for the shadow views of point and spot lights.
    unsigned has_faces, is_plain_points, casts_shadow;
};

/// An indirect draw command, laid out as GL's DrawElementsIndirectCommand.
struct DrawCommand {
    unsigned index_count, instance_count, first_index, base_vertex, base_instance;
};

/// The arguments of the stream compaction in lists.cu, which writes `starts` and `visible`.
struct ListArgs {
    Lists lists;
    Span<const unsigned> object_at;
    Span<unsigned> starts;  ///< Indexed as the counters are: each list's start in `visible`, then the last one's end.
    /// The visible lists of both passes. It has room for every object in every view, and so cannot overflow.
    Span<unsigned> visible;
};

/// The fractions of the primitives to draw. They are below 1 only in a time trial of the raster paths.
struct Shares {
    float triangles = 1, points = 1;
};

/// The arguments of `write_draws`.
struct DrawArgs {
    Lists lists;
    Span<const unsigned> starts;
    Span<const DrawSource> sources;
    Span<DrawCommand> commands;  ///< By view and source.
    Shares shares;
};

}  // namespace heddle::kernels

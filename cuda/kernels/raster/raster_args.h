#pragma once

#include <heddle/vertex.h>

#include "../visibility/cull_args.h"
#include "cluster.h"

namespace heddle::kernels {

/// A visible meshlet instance: one cluster of one copy of a part of one object, in one view. A triangle's id in the
/// visibility buffer is its entry's index, followed by seven bits for its index in the cluster.
struct alignas(16) ClusterEntry {
    static constexpr unsigned max_count = 1U << 25U;

    unsigned object, cluster, copy;
    unsigned draw;  ///< The view times the number of sources, plus the source. The camera's view is 0.
};

/// A triangle that is too large for one warp, or has a corner that cannot be projected.
struct alignas(16) LargeTriangle {
    float4 corners[3];  ///< Homogeneous: x and y over w are in subpixels, and z over w is the depth.
    unsigned id;
};

/// Large triangles are drawn in square tiles of this many pixels a side.
inline constexpr int raster_tile_side = 64;

HEDDLE_FN constexpr int2 raster_tiles_in(int2 size) {
    return {(size.x - 1) / raster_tile_side + 1, (size.y - 1) / raster_tile_side + 1};
}

/// All the clusters of one draw command's instances.
struct ClusterJob {
    unsigned first;  ///< How many clusters the jobs before it have.
    unsigned command, clusters_each;
};

/// The counters of one view's list of large triangles, which are zero at the start of a frame.
struct LargeList {
    unsigned count, first;  ///< The triangles wanted, even past the list's end, and this pass's first.
};

/// The rasteriser's counters, which are zero at the start of a frame.
struct RasterTotals {
    /// The draw count of GL's fallback. It is large if a list overflowed, and GL then draws every triangle itself.
    unsigned redraws;
    unsigned entries, first_entry;  ///< The entries wanted, even past the list's end, and this pass's first.
    unsigned clear[4];              ///< GL's DrawArraysIndirectCommand for the triangle that then clears its depth.
    unsigned long long jobs;        ///< The count of jobs in the top 24 bits, and of their clusters below.

    [[nodiscard]] HEDDLE_FN unsigned job_count() const { return static_cast<unsigned>(jobs >> 40U); }
    /// Returns how many clusters there are to test, or 0 if they are too many for a launch.
    [[nodiscard]] HEDDLE_FN unsigned candidates() const {
        return jobs << 24U >> 55U == 0 ? static_cast<unsigned>(jobs) : 0;
    }
};

/// The buffers that clusters.cu and raster.cu share.
struct ClusterScene {
    Span<const DrawSource> sources;
    Span<const Cluster> clusters;
    Span<const Transform> transforms, part_transforms;
    Span<RasterTotals> totals;
    Span<LargeList> large_lists;  ///< By view.

    HEDDLE_FN void leave_all_to_gl() const {
        totals[0].redraws = 0x7FFFFFFFU;
        totals[0].clear[0] = 3;
        totals[0].clear[1] = 1;
    }
};

/// The arguments of clusters.cu: draw commands in, and `entries` out.
struct ClusterArgs {
    CullViews views;
    ClusterScene scene;
    Span<const DrawCommand> commands;  ///< By pass, view and source.
    Span<const unsigned> visible;
    Span<ClusterJob> jobs;  ///< With room for every command.
    Span<ClusterEntry> entries;
};

/// One row of the rasteriser's table of views: a projection and a render target.
struct alignas(16) RasterView {
    Projection projection;
    unsigned first_pixel;  ///< Of its target. The shadow maps' texels are counted after the visibility buffer's pixels.
    unsigned first_tile = 0;
    unsigned first_large = 0, large_room = 0;  ///< Its range of `RasterArgs::large`.
};

/// The arguments of raster.cu: `entries` and meshes in, and the last four members out. large_triangles.cu then draws
/// the last two into the two before.
struct RasterArgs {
    ClusterScene scene;
    Span<const ClusterEntry> entries;
    Span<const RasterView> views;
    Span<const unsigned> cluster_vertices;
    Span<const uchar4> cluster_triangles;
    Span<const Vertex> vertices, skinned;
    Span<const unsigned> first_skinned;
    unsigned tile_count;  ///< Of the views that this pass draws.

    Span<unsigned long long> visibility_buffer;  ///< By the camera's pixel: a depth's bits above an id. Zero for none.
    Span<unsigned> shadows;                      ///< By layer and texel: a depth's bits.
    Span<LargeTriangle> large;
    Span<ushort4> large_boxes;  ///< The pixels that each may cover: from x and y up to z and w.
};

}  // namespace heddle::kernels

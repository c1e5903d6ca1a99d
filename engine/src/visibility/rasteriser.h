#pragma once

#include "core/log.h"
#include "kernels/raster/raster_args.h"
#include "visibility/world.h"

namespace heddle::visibility {

/// The compute (software) rasteriser. It expands the culler's commands into meshlets (clusters), culls those, and draws
/// their small triangles into a visibility buffer and into shadow depths. It lists large triangles for GL. The kernels
/// are in raster/clusters.cu and raster/raster.cu, and render/passes/visibility_pass.h is GL's side.
class Rasteriser : core::NonCopyable {
public:
    /// The list of meshlets starts with room for at most `initial_clusters`.
    Rasteriser(interop::BufferManager& buffers, compute::Kernels& kernels, core::Log& log, World& world,
               std::size_t initial_clusters);

    /// Before a frame: sizes the targets for `views`, and grows any list that an earlier frame found full.
    void prepare(std::span<const scene::View> views);
    /// Within a phase, after the culler's same pass. It culls for `views`, which may be frozen, and not `prepare`'s.
    void draw(const kernels::CullViews& views, bool reads_totals);

    void add_to(Counts& counts);

    interop::Pool<unsigned long long> visibility_buffer;  ///< By pixel: the depth, above the triangle's id.
    interop::Pool<unsigned> shadows;
    interop::Pool<kernels::ClusterEntry> entries;
    /// Of the triangles that are left to GL, in a list for each view. Point and spot lights have the second.
    interop::Pool<kernels::Corner> corners, lamp_corners;
    interop::Pool<kernels::CornerList> corner_lists;
    interop::Pool<kernels::RasterTotals> totals;

private:
    void fit_corners(interop::Pool<kernels::Corner>& pool, std::size_t first_view, std::size_t count,
                     std::size_t initial_room);
    template <class T>
    void grow(interop::Pool<T>& list, std::size_t wanted, std::size_t limit);

    interop::BufferManager& buffers_;
    compute::Kernels& kernels_;
    core::Log& log_;
    World& world_;
    interop::Pool<kernels::ClusterJob> jobs_;
    ViewTable<kernels::RasterView> views_;
    compute::Readback<kernels::RasterTotals> readback_;
    std::optional<compute::Readback<kernels::CornerList>> corner_readback_;
    compute::KernelState &queue_, &cull_, &rasterise_;
    std::size_t initial_clusters_, first_lamp_view_ = 0;
    std::uint64_t lists_grown_ = 0;
    bool is_out_of_room_ = false;
};

}  // namespace heddle::visibility

#pragma once

#include "core/log.h"
#include "kernels/raster/raster_args.h"
#include "visibility/world.h"

namespace heddle::visibility {

/// The compute (software) rasteriser. It expands the culler's commands into meshlets (clusters), culls those, and draws
/// their triangles into a visibility buffer and into shadow depths. The kernels are in cuda/kernels/raster, and
/// render/passes/visibility_pass.h is GL's side.
class Rasteriser : core::NonCopyable {
public:
    /// The list of meshlets starts with room for at most `initial_clusters`.
    Rasteriser(interop::BufferManager& buffers, compute::Kernels& kernels, core::Log& log, World& world,
               std::size_t initial_clusters);

    /// Before a frame: sizes the targets for `views`, and grows any list that an earlier frame found full.
    void prepare(std::span<const scene::View> views);
    /// Within a phase, after the culler's same pass. It culls for `views`, which may be frozen, and not `prepare`'s.
    void draw(const kernels::CullViews& views, bool reads_totals);

    /// After the frame's last pass: whether a list overflowed, so that its targets lack triangles. It may wait for that
    /// pass.
    bool has_overflowed();

    void add_to(Counts& counts);

    interop::Pool<unsigned long long> visibility_buffer;  ///< By pixel: the depth, above the triangle's id.
    interop::Pool<unsigned> shadows;
    interop::Pool<kernels::ClusterEntry> entries;
    interop::Pool<kernels::RasterTotals> totals;

private:
    void fit_large_lists(std::span<const scene::View> views);
    template <class Grow>
    void grow(const char* name, std::size_t& room, std::size_t wanted, std::size_t limit, const Grow& grow_to);

    interop::BufferManager& buffers_;
    compute::Kernels& kernels_;
    core::Log& log_;
    World& world_;
    interop::Pool<kernels::ClusterJob> jobs_;
    interop::Pool<kernels::LargeTriangle> large_;
    interop::Pool<ushort4> large_boxes_;
    interop::Pool<kernels::LargeList> large_lists_;
    ViewTable<kernels::RasterView> views_;
    compute::Readback<kernels::RasterTotals> readback_;
    std::optional<compute::Readback<kernels::LargeList>> large_readback_;
    compute::KernelState &queue_, &cull_, &rasterise_, &rasterise_large_;
    std::size_t initial_clusters_;
    /// For the large triangles of one view: the camera's or the sun's, and one of the many small views of lamps.
    std::size_t large_room_ = 1U << 16U, lamp_large_room_ = 1U << 13U;
    std::array<unsigned, 2> tile_counts_{};  ///< By CullPass. Lamps have no late pass.
    std::uint64_t lists_grown_ = 0;
    bool is_out_of_room_ = false;
};

}  // namespace heddle::visibility

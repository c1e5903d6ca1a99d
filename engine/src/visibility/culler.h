#pragma once

#include "compute/readback.h"
#include "visibility/districts.h"
#include "visibility/draw_list.h"
#include "visibility/view_table.h"

namespace heddle::visibility {

/// GPU-driven culling: frustum, small-feature and two-pass Hi-Z occlusion tests, then LOD selection, for every object
/// in every view. The BVH and the draw list go in. Compacted lists of objects and the commands of multi-draw indirect
/// come out, and the host reads neither. The kernels are in visibility/cull.cu and visibility/lists.cu.
class Culler : core::NonCopyable {
public:
    /// `reserve` makes room for this many views: the camera and the sun's cascades.
    static constexpr std::size_t usual_views = 4;
    /// The memory for one object. It is needed once where GL can read it, and once more for kernels.
    static constexpr std::size_t bytes_each = usual_views * sizeof(unsigned);

    Culler(interop::BufferManager& buffers, compute::Kernels& kernels, const Districts& districts,
           const DrawList& draws);

    void reserve(std::size_t objects);

    /// Before each frame, once the districts and the draws are up to date.
    void set_view_count(std::size_t count);
    /// Within a phase. `is_last` says that no other pass follows in this frame. See CullArgs for `lod_bias`.
    void cull(const kernels::CullViews& views, bool is_last, bool tests_districts, Span<const unsigned> lod_bias);
    /// Writes a pass's commands from its lists, for those shares of the primitives.
    void rewrite_draws(CullPass pass, kernels::Shares shares = {});

    /// Where a view's commands start. There is one for each draw.
    [[nodiscard]] std::size_t first_command(CullPass pass, std::size_t view) const {
        return ((pass == CullPass::late ? view_count_ : 0) + view) * draws_.size();
    }
    [[nodiscard]] bool had_late_pass() const { return had_late_pass_; }
    /// Where each list of that pass starts in `visible`. See ListArgs.
    [[nodiscard]] Span<const unsigned> starts(CullPass pass) const;
    /// The counts of a recent frame, which are read back without a stall.
    const kernels::CullTotals& totals() { return readback_.latest(); }

    interop::Pool<unsigned> visible;
    interop::Pool<kernels::DrawCommand> commands;

private:
    [[nodiscard]] std::size_t counters_a_pass() const {
        return view_count_ * draws_.batches.size() * kernels::CullResult::count;
    }
    [[nodiscard]] kernels::Lists lists(CullPass pass, bool is_last) const;

    interop::BufferManager& buffers_;
    compute::Kernels& kernels_;
    const Districts& districts_;
    const DrawList& draws_;
    interop::Pool<kernels::Visit> visits_;
    interop::Pool<unsigned> places_, counters_, starts_;
    interop::Pool<kernels::CullTotals> totals_;
    compute::Readback<kernels::CullTotals> readback_;
    compute::KernelState &cull_districts_, &cull_, &place_, &list_, &write_draws_;
    std::size_t view_count_ = usual_views, slot_count_ = 0;
    bool had_late_pass_ = false;
};

}  // namespace heddle::visibility

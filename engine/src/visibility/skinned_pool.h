#pragma once

#include "visibility/culler.h"

namespace heddle::visibility {

/// The skinning cache: the skinned vertices of the characters that culling kept, which all views and passes share.
/// animation/claim.cu allocates each character a range in each frame. If the budget is too small, characters are drawn
/// at coarser LODs. The pool passes the budget if it must, to hold every character at its coarsest.
class SkinnedPool : core::NonCopyable {
public:
    static constexpr std::size_t max_size = interop::BufferManager::max_drawn_bytes / sizeof(Vertex);

    SkinnedPool(interop::BufferManager& buffers, compute::Kernels& kernels, std::size_t budget_vertices);

    /// The vertices that the pool needs with that many more copies of a model.
    [[nodiscard]] std::size_t size_with(const scene::Objects& objects, const detail::ModelState& model,
                                        std::size_t count) const;
    /// Makes that room, for a group that ends at the object `end`.
    void reserve(const scene::Objects& objects, const detail::ModelState& model, std::size_t count, std::size_t end);
    /// Between frames: fits the pool to the characters that there are.
    void update(const scene::Objects& objects);

    /// Within a phase, before the early pass of the culler: chooses `lod_bias`.
    void start_frame(const scene::Objects& objects, const Districts& districts, const DrawList& draws,
                     const kernels::CullViews& views);
    /// See CullArgs.
    [[nodiscard]] Span<const unsigned> lod_bias() const { return lod_bias_.in(0, is_over_budget_ ? 1 : 0); }
    /// After a pass of the culler. `is_full_detail` says that LOD selection is off.
    void skin(const scene::Objects& objects, const Culler& culler, const kernels::CullViews& views, bool is_last,
              bool is_full_detail);

    /// The counts of a recent frame, which are read back without a stall.
    kernels::SkinTotals totals() { return vertices.size() > 0 ? readback_.latest() : kernels::SkinTotals{}; }

    interop::Pool<Vertex> vertices;
    interop::Pool<unsigned> first_skinned;  ///< By object, up to the last character: see AllocateArgs.

private:
    [[nodiscard]] std::size_t size_for(std::size_t finest_vertices, std::size_t coarsest_vertices) const {
        return std::max(std::min(finest_vertices, budget_vertices_), coarsest_vertices);
    }

    interop::BufferManager& buffers_;
    compute::Kernels& kernels_;
    interop::Pool<kernels::SkinTotals> totals_;
    interop::Pool<unsigned long long> demand_;
    interop::Pool<unsigned> lod_counts_, lod_bias_;
    compute::Readback<kernels::SkinTotals> readback_;
    compute::KernelState *weigh_demand_ = nullptr, *add_demand_ = nullptr, *ration_ = nullptr, *allocate_ = nullptr;
    std::size_t budget_vertices_;
    bool is_over_budget_ = false;  ///< Whether it could not hold every character at full detail.
    unsigned frame_ = 0;
};

}  // namespace heddle::visibility

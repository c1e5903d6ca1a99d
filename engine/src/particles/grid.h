#pragma once

#include <heddle/neighbour_grid.h>

#include "scene/counting_sort.h"

namespace heddle::detail {

/// A uniform grid for neighbour search: a counting sort orders the points by cell. It may outlive its engine, so
/// NeighbourGrid first asks a Frame for `positions`, which throws in that case.
struct GridState {
    /// Throws if the options are not valid or there is no room.
    static std::shared_ptr<GridState> make(interop::BufferManager& buffers, compute::Kernels& kernels,
                                           const GridOptions& options);

    /// These are within a phase, and their arguments have been checked. `view` is what a build of `points` gives.
    void build(Span<const float4> points);
    void reorder(Span<const unsigned> from, Span<unsigned> to);
    [[nodiscard]] Neighbours view(std::size_t points) const;

    Neighbours shape;  ///< The grid's layout, with no spans.
    compute::Kernels& kernels;
    compute::KernelState &bin, &gather;
    scene::CountingSort sort;
    interop::Pool<float4> sorted;
    Buffer<float4> positions = sorted.buffer();
    std::size_t count = 0;  ///< In the last build.
};

}  // namespace heddle::detail

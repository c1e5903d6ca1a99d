#include "particles/grid.h"

#include <fmt/core.h>
#include <heddle/error.h>

#include <cmath>

namespace heddle {
namespace {

constexpr double max_cells = 1U << 24U;
constexpr std::size_t max_words = 0x7FFFFFFFU;

Neighbours lay_out_cells(const GridOptions& options) {
    const float3 extent = options.bounds.high - options.bounds.low;
    if (!(options.radius > 1e-18F && options.radius < 1e18F))
        throw Error(Blame::input, "make a neighbour grid", "`radius` must be finite and above zero");
    if (!(extent.x >= 0 && extent.y >= 0 && extent.z >= 0 && std::isfinite(length(extent))))
        throw Error(Blame::input, "make a neighbour grid", "`bounds` must be finite, with `high` not below `low`");

    // The margin keeps rounding from putting two neighbours two cells apart.
    double width = std::max(options.radius * 1.001, length(extent) / 4096.0);
    const auto cells_in = [&](float side) { return std::max(std::ceil(side / width), 1.0); };
    while (cells_in(extent.x) * cells_in(extent.y) * cells_in(extent.z) > max_cells) width *= 1.05;
    Neighbours shape{};
    shape.low = options.bounds.low;
    shape.radius = options.radius;
    shape.cells_per_metre = static_cast<float>(1 / width);
    shape.cells = {static_cast<int>(cells_in(extent.x)), static_cast<int>(cells_in(extent.y)),
                   static_cast<int>(cells_in(extent.z))};
    return shape;
}

}  // namespace

std::shared_ptr<detail::GridState> detail::GridState::make(interop::BufferManager& buffers, compute::Kernels& kernels,
                                                           const GridOptions& options) {
    const Neighbours shape = lay_out_cells(options);
    const std::size_t cells = shape.index_of({0, 0, shape.cells.z});
    const std::string what = fmt::format("a neighbour grid of {} points", options.count);
    buffers.require_room(
        scene::CountingSort::bytes_for(options.count, cells) + static_cast<double>(options.count) * sizeof(float4), 0,
        what);
    if (options.count > max_words / 4)
        throw Error(Blame::input, "make " + what, fmt::format("the limit is {}", max_words / 4));
    return std::make_shared<GridState>(
        GridState{shape,
                  kernels,
                  kernels.load_own("common/sort.cu", "bin_points"),
                  kernels.load_own("common/sort.cu", "gather"),
                  {buffers, kernels, "grid", options.count, cells, interop::Role::compute},
                  interop::Pool<float4>(buffers, "grid positions", interop::Role::compute, options.count)});
}

void detail::GridState::build(Span<const float4> points) {
    count = points.size;
    const kernels::Binning binning = sort.start(count);
    kernels.run(bin, count, kernels::GridArgs{shape, points, binning});
    sort.finish(binning);
    reorder({reinterpret_cast<const unsigned*>(points.data), 4 * points.size, 0},
            {reinterpret_cast<unsigned*>(sorted.out(0, count).data), 4 * points.size, 0});
}

void detail::GridState::reorder(Span<const unsigned> from, Span<unsigned> to) {
    if (count == 0) return;
    kernels.run(gather, to.size,
                kernels::GatherArgs{sort.order.in(0, count), from, to, static_cast<unsigned>(to.size / count)});
}

Neighbours detail::GridState::view(std::size_t points) const {
    Neighbours neighbours = shape;
    neighbours.positions = sorted.in(0, points);
    neighbours.order = sort.order.in(0, points);
    neighbours.first = sort.first.in();
    return neighbours;
}

Neighbours NeighbourGrid::build(Frame& frame, const Buffer<float4>& positions) const {
    detail::GridState& grid = *state_;
    const Span<const float4> given = frame.const_span(positions);
    if (positions.size() > frame.const_span(grid.positions).size)
        throw Error(Blame::input, fmt::format("sort {} points into a neighbour grid", positions.size()),
                    fmt::format("it was made for {}", grid.positions.size()));
    grid.build(given);
    Neighbours neighbours = grid.view(grid.count);
    neighbours.positions = frame.const_span(grid.positions.part(0, grid.count));
    return neighbours;
}

void NeighbourGrid::reorder_bytes(Frame& frame, const detail::BufferBytes& from, const detail::BufferBytes& to,
                                  std::size_t element_bytes) const {
    detail::GridState& grid = *state_;
    frame.const_span(grid.positions);
    const Span<const unsigned> source = frame.const_span(Buffer<unsigned>(from));
    const Span<unsigned> target = frame.span(Buffer<unsigned>(to));
    const auto refuse = [&](const std::string& cause) {
        throw Error(Blame::input, fmt::format("reorder {} into {}", from.state->name, to.state->name), cause);
    };
    if (from.size != grid.count * element_bytes || to.size != from.size)
        refuse(fmt::format("each must have the {} elements that the grid was last built from", grid.count));
    if (from.overlaps(to)) refuse("they overlap");
    if (to.size / sizeof(unsigned) > max_words) refuse("they must be under 8 GiB");
    grid.reorder(source, target);
}

}  // namespace heddle

#pragma once

#include "compute/kernels.h"
#include "kernels/visibility/pyramid_args.h"
#include "visibility/view_table.h"

namespace heddle::visibility {

/// The Hi-Z (hierarchical depth) pyramid of every view, for this frame and the last, which occlusion culling reads.
/// Each tile holds the farthest depth under it. visibility/pyramid.cu builds it, but GL may write the first level.
class DepthPyramid : core::NonCopyable {
public:
    using Views = std::span<kernels::CullView>;

    DepthPyramid(interop::BufferManager& buffers, compute::Kernels& kernels)
        : tiles(buffers, "depth tiles", interop::Role::from_gl),
          device_(buffers.device()),
          kernels_(kernels),
          reduce_pixels_(kernels.load_own("visibility/pyramid.cu", "reduce_pixels")),
          reduce_(kernels.load_own("visibility/pyramid.cu", "reduce_depth")),
          previous_(buffers, "a depth pyramid", interop::Role::compute),
          current_(buffers, "another depth pyramid", interop::Role::compute) {
        interop::BufferManager::limit_copies(tiles.storage(), 0);
    }

    /// Before a frame. If the views' sizes have changed, the pyramids are laid out anew, and the last one is forgotten.
    void fit(Views views) {
        if (std::ranges::equal(views, built_views_, [](const auto& a, const auto& b) {
                return a.projection.size.x == b.projection.size.x && a.projection.size.y == b.projection.size.y;
            }))
            return;
        std::vector<kernels::CullView> laid_out(views.begin(), views.end());
        unsigned count = 0;
        for (unsigned level = 0; level < kernels::pyramid_levels; ++level) {
            for (kernels::CullView& view : laid_out)
                view.first_tile[level] = std::exchange(count, count + tile_count(view, level));
        }
        built_views_.clear();
        was_built_ = has_previous_ = false;
        tiles.fit(laid_out[0].first_tile[1]);
        previous_.fit(count);
        current_.fit(count);
        built_views_ = std::move(laid_out);
    }

    /// Before a frame: gives each view its tiles' offsets, and the projection that its last pyramid was made with.
    /// `views` may leave out the last ones.
    void begin_frame(Views views) {
        if (std::exchange(was_built_, false)) {
            std::swap(previous_, current_);
            has_previous_ = true;
        }
        for (std::size_t view = 0; view < views.size(); ++view) {
            views[view].has_earlier = has_previous_;
            views[view].earlier = built_views_[view].projection;
            std::copy_n(built_views_[view].first_tile, kernels::pyramid_levels, views[view].first_tile);
        }
    }

    /// Within a phase: adds both pyramids to the kernels' arguments.
    void add_to(kernels::CullViews& views) const {
        views.earlier_depths = previous_.in();
        views.depths = current_.in();
    }

    /// Call it once GL has filled `tiles`, so that the next phase copies them to the kernels.
    void expect_tiles() const { interop::BufferManager::limit_copies(tiles.storage(), tiles.storage().used_bytes); }
    /// Within that phase: makes them the first level.
    void take_tiles() const {
        device_.copy(current_.out().data, tiles.in().data, tiles.size() * sizeof(float));
        interop::BufferManager::limit_copies(tiles.storage(), 0);
    }
    /// In place of those two: makes the first level from the compute rasteriser's targets.
    void reduce_pixels(const ViewTable<kernels::CullView>& views, Span<const unsigned long long> visibility_buffer,
                       Span<const unsigned> shadows) {
        kernels_.run(reduce_pixels_, tiles.size(),
                     kernels::FirstLevelArgs{own_of(views), visibility_buffer, shadows, current_.out(0, tiles.size())});
    }
    /// Reduces the first level to the others.
    void build(const ViewTable<kernels::CullView>& views) {
        kernels::PyramidArgs args{own_of(views), 1, current_.out()};
        for (; args.level < kernels::pyramid_levels; ++args.level) {
            unsigned max_tiles = 0;
            for (const kernels::CullView& view : built_views_)
                max_tiles = std::max(max_tiles, tile_count(view, args.level));
            kernels_.run(reduce_, max_tiles, args);
        }
        std::copy_n(views.rows.begin(), built_views_.size(), built_views_.begin());
        was_built_ = true;
    }

    [[nodiscard]] unsigned first_tile(std::size_t view) const { return built_views_[view].first_tile[0]; }

    interop::Pool<float> tiles;  ///< The first level of every view.

private:
    /// Views past those that it was laid out for have no pyramid.
    [[nodiscard]] Span<const kernels::CullView> own_of(const ViewTable<kernels::CullView>& views) const {
        Span<const kernels::CullView> own = views.in();
        own.size = static_cast<unsigned>(built_views_.size());
        return own;
    }

    static unsigned tile_count(const kernels::CullView& view, unsigned level) {
        const int2 size = kernels::tiles_in(view.projection.size, level);
        return static_cast<unsigned>(size.x * size.y);
    }

    compute::Device& device_;
    compute::Kernels& kernels_;
    compute::KernelState &reduce_pixels_, &reduce_;
    std::vector<kernels::CullView> built_views_;  ///< The views of the last `build`.
    interop::Pool<float> previous_, current_;
    bool was_built_ = false, has_previous_ = false;
};

}  // namespace heddle::visibility

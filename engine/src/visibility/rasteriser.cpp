#include "visibility/rasteriser.h"

#include <fmt/core.h>
#include <heddle/error.h>

#include <bit>

namespace heddle::visibility {
namespace {

using kernels::Corner, kernels::CornerList, kernels::RasterTotals;

/// The capacity of one view's list of large triangles' corners.
constexpr std::size_t initial_corners = 3U << 16U, initial_lamp_corners = 3U << 13U, max_corners = 3U << 23U;

std::size_t pixels_of(const kernels::Projection& projection) {
    return static_cast<std::size_t>(projection.size.x) * static_cast<std::size_t>(projection.size.y);
}

}  // namespace

Rasteriser::Rasteriser(interop::BufferManager& buffers, compute::Kernels& kernels, core::Log& log, World& world,
                       std::size_t initial_clusters)
    : visibility_buffer(buffers, "nearest triangles", interop::Role::to_gl),
      shadows(buffers, "rasterised shadows", interop::Role::to_gl),
      entries(buffers, "clusters to draw", interop::Role::to_gl),
      corners(buffers, "large triangles", interop::Role::to_gl),
      lamp_corners(buffers, "large triangles of lamps", interop::Role::to_gl),
      corner_lists(buffers, "counts of large triangles", interop::Role::to_gl),
      totals(buffers, "raster totals", interop::Role::to_gl, 1),
      buffers_(buffers),
      kernels_(kernels),
      log_(log),
      world_(world),
      jobs_(buffers, "cluster jobs", interop::Role::compute),
      views_(buffers, "views to rasterise"),
      readback_(buffers.device()),
      queue_(kernels.load_own("raster/clusters.cu", "queue_clusters")),
      cull_(kernels.load_own("raster/clusters.cu", "cull_clusters")),
      rasterise_(kernels.load_own("raster/raster.cu", "rasterise")),
      initial_clusters_(std::min<std::size_t>(initial_clusters, kernels::ClusterEntry::max_count)) {
    entries.storage().live_count = {&totals.storage(), offsetof(RasterTotals, entries), sizeof(kernels::ClusterEntry)};
}

template <class T>
void Rasteriser::grow(interop::Pool<T>& list, std::size_t wanted, std::size_t limit) {
    if (wanted <= list.size() || is_out_of_room_) return;
    const std::string& name = list.storage().name;
    if (list.size() + views_.rows.size() > limit)
        return log_.once(LogLevel::warning,
                         "The list of " + name + " is full and at its limit, so GL draws every triangle.");
    try {
        list.grow_to(std::min(wanted / 2 * 3 + 3, limit));
        ++lists_grown_;
        log_.write(LogLevel::info,
                   fmt::format("The list of {} was full, so GL drew every triangle. It has grown to {} entries.", name,
                               list.size()));
    } catch (const Error& error) {
        is_out_of_room_ = true;
        log_.write(LogLevel::warning,
                   fmt::format("The list of {} is full, so GL draws every triangle. {}", name, error.what()));
    }
}

void Rasteriser::prepare(std::span<const scene::View> views) {
    if (views.size() > corner_lists.size()) {
        buffers_.device().finish();  // A copy to the old readback may be under way.
        corner_readback_.emplace(buffers_.device(), std::bit_ceil(views.size()));
        corner_lists.resize(std::bit_ceil(views.size()));
    }
    views_.resize(views.size());
    first_lamp_view_ = static_cast<std::size_t>(std::ranges::find_if(views, &scene::View::is_local) - views.begin());
    visibility_buffer.resize(pixels_of(views[0].projection));
    const std::vector<std::size_t> firsts = scene::first_texels(views);
    shadows.resize(firsts.back());
    for (std::size_t i = 0; i < views.size(); ++i)
        views_.rows[i] = {views[i].projection, static_cast<unsigned>(i > 0 ? visibility_buffer.size() + firsts[i] : 0)};
    jobs_.grow_to(world_.culler.commands.size());
    entries.grow_to(std::min<std::uint64_t>(views.size() * world_.draws.amounts().clusters, initial_clusters_));

    grow(entries, readback_.latest().entries, kernels::ClusterEntry::max_count);
    fit_corners(corners, 0, first_lamp_view_, initial_corners);
    fit_corners(lamp_corners, first_lamp_view_, views.size() - first_lamp_view_, initial_lamp_corners);
}

void Rasteriser::fit_corners(interop::Pool<Corner>& pool, std::size_t first_view, std::size_t count,
                             std::size_t initial_room) {
    pool.storage().live_count = {&corner_lists.storage(), first_view * sizeof(CornerList), sizeof(Corner), count,
                                 sizeof(CornerList)};
    if (count == 0) return;
    std::size_t wanted = 0;
    for (const CornerList& list : std::span(corner_readback_->all_latest()).subspan(first_view, count))
        wanted = std::max(wanted, std::size_t{std::max(list.count, list.count_before)} + list.refused);
    pool.grow_to(count * initial_room);
    grow(pool, count * wanted, std::min(count * max_corners, interop::BufferManager::max_drawn_bytes / sizeof(Corner)));
    pool.resize(pool.size() / count * count);
}

void Rasteriser::draw(const kernels::CullViews& views, bool reads_totals) {
    const auto start = [&](const auto& pool) { return views.is_late ? pool.out() : pool.zeroed(); };
    const scene::Geometry& geometry = world_.objects.geometry;
    const kernels::ClusterScene scene{
        world_.draws.sources.in(),
        geometry.clusters.in(),
        world_.objects.transforms.in(),
        geometry.transforms.in(),
        start(totals),
        start(corner_lists),
        static_cast<unsigned>(first_lamp_view_),
        static_cast<unsigned>(corners.size() / first_lamp_view_),
        static_cast<unsigned>(lamp_corners.size() / std::max<std::size_t>(views.all.size - first_lamp_view_, 1))};
    if (!views.is_late) {
        views_.upload();
        world_.anchors.apply({}, views_.out());
    }
    // The host does not know how many meshlets are kept. It launches for all of them, or enough threads to fill a GPU.
    const std::size_t max_clusters = std::max<std::uint64_t>(views.all.size * world_.draws.amounts().clusters, 1);
    const kernels::ClusterArgs args{views,       scene,        world_.culler.commands.in(), world_.culler.visible.in(),
                                    jobs_.out(), entries.out()};
    kernels_.run(queue_, world_.culler.first_command(CullPass::early, views.all.size), args);
    kernels_.run(cull_, std::min<std::size_t>(max_clusters, 1U << 19U), args);
    kernels_.run(rasterise_, std::min<std::size_t>(32 * max_clusters, 1U << 20U),
                 kernels::RasterArgs{scene, entries.in(), views_.in(), geometry.cluster_vertices.in(),
                                     geometry.cluster_triangles.in(), geometry.vertices.in(),
                                     world_.skinned.vertices.in(), world_.skinned.first_skinned.in(),
                                     start(visibility_buffer), start(shadows), corners.out(), lamp_corners.out()});
    if (reads_totals)
        buffers_.count_host_bytes(readback_.refresh(scene.totals.data) +
                                  corner_readback_->refresh(scene.corner_lists.data));
}

void Rasteriser::add_to(Counts& counts) {
    if (!corner_readback_) return;
    const RasterTotals& last = readback_.latest();
    counts.clusters_rasterised = last.redraws == 0 ? last.entries : 0;
    for (const CornerList& list : corner_readback_->all_latest())
        counts.large_triangles += (list.count_before + list.count) / 3;
    counts.lists_grown = lists_grown_;
}

}  // namespace heddle::visibility

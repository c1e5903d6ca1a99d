#include "visibility/rasteriser.h"

#include <fmt/core.h>
#include <heddle/error.h>

#include <bit>

namespace heddle::visibility {
namespace {

using kernels::LargeList, kernels::RasterTotals;

constexpr std::size_t max_large_room = 1U << 23U, max_lamp_large_room = 1U << 19U;

std::size_t pixels_of(const kernels::Projection& projection) {
    return static_cast<std::size_t>(projection.size.x) * static_cast<std::size_t>(projection.size.y);
}

}  // namespace

Rasteriser::Rasteriser(interop::BufferManager& buffers, compute::Kernels& kernels, core::Log& log, World& world,
                       std::size_t initial_clusters)
    : visibility_buffer(buffers, "nearest triangles", interop::Role::to_gl),
      shadows(buffers, "rasterised shadows", interop::Role::to_gl),
      entries(buffers, "clusters to draw", interop::Role::to_gl),
      totals(buffers, "raster totals", interop::Role::to_gl, 1),
      buffers_(buffers),
      kernels_(kernels),
      log_(log),
      world_(world),
      jobs_(buffers, "cluster jobs", interop::Role::compute),
      large_(buffers, "large triangles", interop::Role::compute),
      large_boxes_(buffers, "boxes of large triangles", interop::Role::compute),
      large_lists_(buffers, "counts of large triangles", interop::Role::compute),
      views_(buffers, "views to rasterise"),
      readback_(buffers.device()),
      queue_(kernels.load_own("raster/clusters.cu", "queue_clusters")),
      cull_(kernels.load_own("raster/clusters.cu", "cull_clusters")),
      rasterise_(kernels.load_own("raster/raster.cu", "rasterise")),
      rasterise_large_(kernels.load_own("raster/large_triangles.cu", "rasterise_large")),
      initial_clusters_(std::min<std::size_t>(initial_clusters, kernels::ClusterEntry::max_count)) {
    entries.storage().live_count = {&totals.storage(), offsetof(RasterTotals, entries), sizeof(kernels::ClusterEntry)};
}

template <class Grow>
void Rasteriser::grow(const char* name, std::size_t& room, std::size_t wanted, std::size_t limit, const Grow& grow_to) {
    if (wanted <= room || is_out_of_room_) return;
    if (room >= limit)
        return log_.once(LogLevel::warning,
                         fmt::format("The list of {} is full and at its limit, so GL draws every triangle.", name));
    try {
        const std::size_t larger = std::min(wanted / 2 * 3 + 3, limit);
        grow_to(larger);
        room = larger;
        ++lists_grown_;
        log_.write(
            LogLevel::info,
            fmt::format("The list of {} was full, so GL drew every triangle. It has grown to {} entries.", name, room));
    } catch (const Error& error) {
        is_out_of_room_ = true;
        log_.write(LogLevel::warning,
                   fmt::format("The list of {} is full, so GL draws every triangle. {}", name, error.what()));
    }
}

void Rasteriser::prepare(std::span<const scene::View> views) {
    views_.resize(views.size());
    visibility_buffer.fit(pixels_of(views[0].projection));
    const std::vector<std::size_t> firsts = scene::first_texels(views);
    shadows.resize(firsts.back());
    tile_counts_ = {};
    for (std::size_t i = 0; i < views.size(); ++i) {
        views_.rows[i] = {views[i].projection, static_cast<unsigned>(i > 0 ? visibility_buffer.size() + firsts[i] : 0),
                          tile_counts_[0]};
        const int2 tiles = kernels::raster_tiles_in(views[i].projection.size);
        tile_counts_[0] += static_cast<unsigned>(tiles.x * tiles.y);
        if (!views[i].is_local()) tile_counts_[1] = tile_counts_[0];
    }
    jobs_.grow_to(world_.culler.commands.size());
    entries.grow_to(std::min<std::uint64_t>(views.size() * world_.draws.amounts().clusters, initial_clusters_));
    std::size_t room = entries.size();
    grow("clusters to draw", room, readback_.latest().entries, kernels::ClusterEntry::max_count,
         [&](std::size_t larger) { entries.grow_to(larger); });
    fit_large_lists(views);
}

void Rasteriser::fit_large_lists(std::span<const scene::View> views) {
    if (views.size() > large_lists_.size()) {
        buffers_.device().finish();  // A copy to the old readback may be under way.
        large_readback_.emplace(buffers_.device(), std::bit_ceil(views.size()));
        large_lists_.resize(std::bit_ceil(views.size()));
    }
    const auto lamps = static_cast<std::size_t>(std::ranges::count_if(views, &scene::View::is_local));
    const auto make_room = [&](std::size_t room, std::size_t lamp_room) {
        large_.grow_to((views.size() - lamps) * room + lamps * lamp_room);
        large_boxes_.grow_to(large_.size());
    };
    make_room(large_room_, lamp_large_room_);
    std::size_t wanted = 0, lamp_wanted = 0;
    for (std::size_t i = 0; i < views.size(); ++i) {
        std::size_t& most = views[i].is_local() ? lamp_wanted : wanted;
        most = std::max<std::size_t>(most, large_readback_->all_latest()[i].count);
    }
    grow("large triangles", large_room_, wanted, max_large_room,
         [&](std::size_t larger) { make_room(larger, lamp_large_room_); });
    grow("large triangles of lamps", lamp_large_room_, lamp_wanted, max_lamp_large_room,
         [&](std::size_t larger) { make_room(large_room_, larger); });
    unsigned end = 0;
    for (std::size_t i = 0; i < views.size(); ++i) {
        views_.rows[i].large_room = static_cast<unsigned>(views[i].is_local() ? lamp_large_room_ : large_room_);
        views_.rows[i].first_large = std::exchange(end, end + views_.rows[i].large_room);
    }
}

void Rasteriser::draw(const kernels::CullViews& views, bool reads_totals) {
    const auto start = [&](const auto& pool) { return views.is_late ? pool.out() : pool.zeroed(); };
    const scene::Geometry& geometry = world_.objects.geometry;
    const kernels::ClusterScene scene{world_.draws.sources.in(), geometry.clusters.in(), world_.objects.transforms.in(),
                                      geometry.transforms.in(),  start(totals),          start(large_lists_)};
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
    const kernels::RasterArgs raster{scene,
                                     entries.in(),
                                     views_.in(),
                                     geometry.cluster_vertices.in(),
                                     geometry.cluster_triangles.in(),
                                     geometry.vertices.in(),
                                     world_.skinned.vertices.in(),
                                     world_.skinned.first_skinned.in(),
                                     tile_counts_[views.is_late ? 1 : 0],
                                     start(visibility_buffer),
                                     start(shadows),
                                     large_.out(),
                                     large_boxes_.out()};
    kernels_.run(rasterise_, std::min<std::size_t>(32 * max_clusters, 1U << 20U), raster);
    if (reads_totals)
        buffers_.count_host_bytes(readback_.refresh(scene.totals.data) +
                                  large_readback_->refresh(scene.large_lists.data));
    kernels_.run(rasterise_large_, raster.tile_count, raster);
}

bool Rasteriser::has_overflowed() {
    const DrawList::Amounts& all = world_.draws.amounts();
    if (views_.rows.size() * all.clusters <= entries.size() && all.triangles <= views_.rows.back().large_room &&
        all.triangles <= large_room_)
        return false;
    return readback_.await_newest().redraws != 0;
}

void Rasteriser::add_to(Counts& counts) {
    if (!large_readback_) return;
    const RasterTotals& last = readback_.latest();
    counts.clusters_rasterised = last.redraws == 0 ? last.entries : 0;
    for (const LargeList& list : large_readback_->all_latest()) counts.large_triangles += list.count;
    counts.lists_grown = lists_grown_;
}

}  // namespace heddle::visibility

#include "visibility/culler.h"

#include <algorithm>

namespace heddle::visibility {

Culler::Culler(interop::BufferManager& buffers, compute::Kernels& kernels, const Districts& districts,
               const DrawList& draws)
    : visible(buffers, "the visible list", interop::Role::to_gl),
      commands(buffers, "draw commands", interop::Role::to_gl),
      buffers_(buffers),
      kernels_(kernels),
      districts_(districts),
      draws_(draws),
      visits_(buffers, "districts to visit", interop::Role::compute),
      places_(buffers, "places in the lists", interop::Role::compute),
      counters_(buffers, "counts of verdicts", interop::Role::compute),
      starts_(buffers, "starts of the lists", interop::Role::compute),
      totals_(buffers, "culling totals", interop::Role::compute, 1),
      readback_(buffers.device()),
      cull_districts_(kernels.load_own("visibility/cull.cu", "cull_districts")),
      cull_(kernels.load_own("visibility/cull.cu", "cull")),
      place_(kernels.load_own("visibility/lists.cu", "place_lists")),
      list_(kernels.load_own("visibility/lists.cu", "list_objects")),
      write_draws_(kernels.load_own("visibility/lists.cu", "write_draws")) {
    visible.storage().live_count = {&totals_.storage(), offsetof(kernels::CullTotals, listed), sizeof(unsigned)};
}

void Culler::reserve(std::size_t objects) {
    visible.reserve(usual_views * objects);
    places_.reserve(usual_views * objects);
}

void Culler::set_view_count(std::size_t count) {
    view_count_ = count;
    slot_count_ = districts_.spheres.size();
    // The room for the usual views stays, so that a pick's single view does not shrink anything.
    const auto fit = [&](auto& pool, std::size_t each_view) {
        pool.fit(std::max(count, usual_views) * each_view);
        pool.resize(count * each_view);
    };
    fit(visible, slot_count_);
    fit(places_, slot_count_);
    fit(visits_, districts_.all.size());
    fit(counters_, draws_.batches.size() * kernels::CullResult::count);
    fit(starts_, 2 * draws_.batches.size() * kernels::CullResult::count);
    fit(commands, 2 * draws_.size());
}

Span<const unsigned> Culler::starts(CullPass pass) const {
    return starts_.in(pass == CullPass::late ? counters_a_pass() : 0, counters_a_pass());
}

kernels::Lists Culler::lists(CullPass pass, bool is_last) const {
    const auto views = static_cast<unsigned>(view_count_), batches = static_cast<unsigned>(draws_.batches.size());
    const auto slots = static_cast<unsigned>(slot_count_), number = static_cast<unsigned>(pass);
    const Span<const kernels::District> all = districts_.all.in();
    return {all, visits_.out(), counters_.out(), places_.out(), totals_.out(), views, batches, slots, number, is_last};
}

void Culler::rewrite_draws(CullPass pass, kernels::Shares shares) {
    const std::size_t count = first_command(CullPass::early, view_count_);
    kernels_.run(write_draws_, count,
                 kernels::DrawArgs{lists(pass, false), starts(pass), draws_.sources.in(),
                                   commands.out(first_command(pass, 0), count), shares});
}

void Culler::cull(const kernels::CullViews& views, bool is_last, bool tests_districts, Span<const unsigned> lod_bias) {
    if (!views.is_late) totals_.zeroed();
    counters_.zeroed();
    had_late_pass_ = views.is_late;
    const kernels::Lists shared = lists(pass_of(views), is_last);
    // The host does not know how many districts are kept. It launches a warp for each, or enough to fill a GPU.
    const std::size_t pairs = view_count_ * districts_.all.size(),
                      threads = std::min<std::size_t>(32 * pairs, 1U << 19U);

    const kernels::CullArgs args{views,           shared,  districts_.spheres.in(), draws_.batches.in(),
                                 tests_districts, lod_bias};
    kernels_.run(cull_districts_, pairs, args);
    kernels_.run(cull_, threads, args);
    const kernels::ListArgs list_args{shared, districts_.object_at.in(),
                                      starts_.out(views.is_late ? counters_a_pass() : 0, counters_a_pass()),
                                      visible.out()};
    kernels_.run(place_, view_count_ * draws_.batches.size(), list_args);
    kernels_.run(list_, threads, list_args);
    rewrite_draws(pass_of(views));
    if (is_last) buffers_.count_host_bytes(readback_.refresh(shared.totals.data));
}

}  // namespace heddle::visibility

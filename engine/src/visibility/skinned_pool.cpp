#include "visibility/skinned_pool.h"

#include <algorithm>

namespace heddle::visibility {

SkinnedPool::SkinnedPool(interop::BufferManager& buffers, compute::Kernels& kernels, std::size_t budget_vertices)
    : vertices(buffers, "skinned vertices", interop::Role::to_gl),
      first_skinned(buffers, "skinned ranges", interop::Role::to_gl),
      buffers_(buffers),
      kernels_(kernels),
      totals_(buffers, "skinning totals", interop::Role::compute, 1),
      demand_(buffers, "demand for skinning", interop::Role::compute, kernels::max_lods),
      lod_counts_(buffers, "characters by LOD", interop::Role::compute, kernels::max_lods),
      lod_bias_(buffers, "characters' LOD bias", interop::Role::compute, 1),
      readback_(buffers.device()),
      budget_vertices_(std::min(budget_vertices, max_size)) {
    vertices.storage().live_count = {&totals_.storage(), offsetof(kernels::SkinTotals, skinned_vertices),
                                     sizeof(Vertex)};
}

std::size_t SkinnedPool::size_with(const scene::Objects& objects, const detail::ModelState& model,
                                   std::size_t count) const {
    count = std::min(count, scene::Objects::max_count);
    return size_for(objects.totals().finest_vertices + count * model.lods[0].deformed_count,
                    objects.totals().coarsest_vertices + count * model.lods[model.coarsest_lod()].deformed_count);
}

void SkinnedPool::reserve(const scene::Objects& objects, const detail::ModelState& model, std::size_t count,
                          std::size_t end) {
    if (model.rig() == nullptr || count == 0) return;
    if (allocate_ == nullptr) {
        weigh_demand_ = &kernels_.load_own("animation/claim.cu", "weigh_demand");
        add_demand_ = &kernels_.load_own("animation/claim.cu", "add_demand");
        ration_ = &kernels_.load_own("animation/claim.cu", "ration_pool");
        allocate_ = &kernels_.load_own("animation/claim.cu", "claim_vertices");
    }
    first_skinned.reserve(end);
    const std::size_t size = size_with(objects, model, count);
    vertices.reserve(size, size <= budget_vertices_ ? budget_vertices_ : max_size);
}

void SkinnedPool::update(const scene::Objects& objects) {
    const scene::Objects::Totals& totals = objects.totals();
    vertices.fit(size_for(totals.finest_vertices, totals.coarsest_vertices));
    first_skinned.fit(objects.character_of.size());
    is_over_budget_ = totals.finest_vertices > vertices.size();
}

void SkinnedPool::start_frame(const scene::Objects& objects, const Districts& districts, const DrawList& draws,
                              const kernels::CullViews& views) {
    if (objects.characters().empty()) return;
    ++frame_;
    totals_.zeroed();
    if (!is_over_budget_) return;
    const kernels::SkinBudget budget{demand_.zeroed(), totals_.out(), lod_bias_.out(),
                                     static_cast<unsigned>(vertices.size())};
    for (const auto& block : objects.characters()) {
        if (block->is_skinned_in_shader) continue;
        kernels::DemandArgs args{views,
                                 budget,
                                 {},
                                 block->model.coarsest_lod(),
                                 block->object_of.in(0, block->end()),
                                 districts.place_of.in(),
                                 districts.all.in(),
                                 draws.batches.in(),
                                 districts.spheres.in(),
                                 lod_counts_.zeroed()};
        block->describe_lods(args.lods);
        kernels_.run(*weigh_demand_, block->end(), args);
        kernels_.run(*add_demand_, kernels::max_lods, args);
    }
    kernels_.run(*ration_, 1, budget);
}

void SkinnedPool::skin(const scene::Objects& objects, const Culler& culler, const kernels::CullViews& views,
                       bool is_last, bool is_full_detail) {
    if (objects.characters().empty()) return;
    const Span<const unsigned> starts = culler.starts(pass_of(views));
    for (const auto& block : objects.characters()) {
        if (block->is_skinned_in_shader) continue;
        kernels::AllocateArgs args = block->start_lists();
        args.frame = frame_;
        args.pool_vertices = static_cast<unsigned>(vertices.size());
        args.view_count = views.all.size;
        args.stride = starts.size / views.all.size;
        args.visible = culler.visible.in();
        args.character_of = objects.character_of.in();
        args.first_skinned_by_object = first_skinned.out();
        args.totals = totals_.out();
        for (const auto& [index, batch] : block->batches) {
            const unsigned own = index * kernels::CullResult::count;
            args.starts = {starts.data + own, starts.size - own, starts.buffer};
            kernels_.run(*allocate_, batch->object_count, args);
        }
        block->skin(objects.geometry, args, vertices.out(), is_full_detail && !is_over_budget_);
    }
    if (is_last) buffers_.count_host_bytes(readback_.refresh(totals_.in().data));
}

}  // namespace heddle::visibility

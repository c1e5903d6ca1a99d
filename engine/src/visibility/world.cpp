#include "visibility/world.h"

#include <fmt/core.h>
#include <heddle/error.h>

#include <algorithm>

namespace heddle::visibility {

World::World(interop::BufferManager& buffers, compute::Kernels& kernels, scene::MaterialTable& materials,
             std::size_t max_skinned_vertices)
    : objects(buffers, kernels, materials),
      draws(buffers),
      districts(buffers, kernels),
      culler(buffers, kernels, districts, draws),
      skinned(buffers, kernels, max_skinned_vertices),
      fades(buffers, kernels),
      views(buffers, "views to cull for"),
      anchors(buffers, kernels, objects.transforms),
      buffers_(buffers) {}

Instances World::add(const std::shared_ptr<detail::ModelState>& held, std::size_t count) {
    const detail::ModelState& model = *held;
    const std::string what = fmt::format("{} copies of the model", count);
    const auto copies = static_cast<double>(count);
    const std::size_t first = objects.place_for(count);
    const bool is_paged = count > scene::Objects::page_objects - std::min(first, scene::Objects::page_objects);
    const std::size_t compute_each = (is_paged ? sizeof(Transform) : 0) + Districts::bytes_each + Culler::bytes_each +
                                     scene::Characters::bytes_each(model);
    const std::size_t drawn_each = sizeof(Transform) + sizeof(uchar4) + Culler::bytes_each;
    const std::size_t pool = std::min(skinned.size_with(objects, model, count), SkinnedPool::max_size);
    buffers_.require_room(copies * static_cast<double>(compute_each) + scene::CountingSort::bytes_for(count, 0),
                          copies * static_cast<double>(drawn_each) +
                              static_cast<double>((pool - std::min(pool, skinned.vertices.size())) * sizeof(Vertex)),
                          what);

    // An object's rank in its list shares 32 bits with the list's number.
    std::size_t max_count = (std::size_t{1} << 32U) / kernels::CullResult::count;
    if (objects.totals().objects + std::min(count, max_count) >= max_count) {
        for (const scene::Batch* batch : model.batches) max_count -= batch->object_count;
    }
    max_count = std::min(max_count, scene::Objects::max_count - first);
    if (const scene::DeviceRig* rig = model.rig())
        max_count = std::min(max_count, 0x7FFFFFFFU / std::max({rig->nodes.size(), rig->joints.size(),
                                                                4 * rig->weight_groups.size(), model.lods.size()}));
    if (const std::size_t each = model.lods[model.coarsest_lod()].deformed_count; each > 0)
        max_count = std::min(max_count, (SkinnedPool::max_size - objects.totals().coarsest_vertices) / each);
    for (const assets::BakedPart& part : model.parts)
        max_count = std::min<std::size_t>(max_count, 0x7FFFFFFFU / part.transform_count);
    if (count > max_count)
        throw Error(Blame::input, "make room for " + what,
                    "a scene has at most 134 million objects, and 67 million of one model. Its characters' vertices "
                    "must stay under 2 GiB at their coarsest, and a model's joints and parts under 2^31 in all",
                    fmt::format("Ask for at most {}.", max_count));

    // Room that is left over after a failure does no harm.
    districts.reserve(first + count, count);
    culler.reserve(first + count);
    skinned.reserve(objects, model, count, first + count);
    return objects.add(held, count);
}

void World::prepare() {
    for (const auto& block : objects.characters()) {
        const bool in_shader = skins_in_shader && block->suits_shader();
        if (in_shader == block->is_skinned_in_shader) continue;
        const scene::DeviceRig& rig = *block->model.rig();
        for (interop::Storage* read : {&block->palette.storage(), &rig.vertex_joints.storage(),
                                       &rig.vertex_weights.storage(), &objects.character_of.storage()})
            buffers_.show_to_gl(*read);
        block->is_skinned_in_shader = in_shader;
        for (scene::Batch* batch : block->model.batches) objects.batches.redraw(*batch);
    }
    if (!objects.batches.changed.empty() || !objects.changed_segments.empty()) ++revision;
    draws.update(objects.batches);
    objects.trim();
    districts.update(objects);
    skinned.update(objects);
    if (objects.totals().objects == 0) culler.set_view_count(1);
}

void World::advance(float dt) {
    objects.animate(dt);
    if (!objects.moved().empty() || !objects.tinted().empty() || !objects.shown_or_hidden().empty()) ++revision;
    districts.refit(objects, draws);
    fades.update(objects);
    objects.forget_writes();
}

void World::set_views(std::span<const scene::View> list, bool culls, float error_pixels) {
    constexpr float4 far_away{0, 0, 0, 3e38F};
    constexpr kernels::Frustum everything{{far_away, far_away, far_away, far_away, far_away}};
    culler.set_view_count(list.size());
    views.resize(list.size());
    std::ranges::transform(list, views.rows.begin(), [&](const scene::View& view) {
        // Shadow views get half the error: a caster that was off by a whole texel would shadow its own surface.
        const float error = view.is_shadow() ? error_pixels / 2 : error_pixels;
        return kernels::CullView{culls || view.is_local() ? view.frustum : everything,
                                 view.projection,
                                 error,
                                 view.min_radius,
                                 false,
                                 {},
                                 {}};
    });
    anchors.set(list);
    culls_ = culls;
}

kernels::CullViews World::views_for(CullPass pass, const DepthPyramid* pyramid) const {
    kernels::CullViews result{views.in(), culls_, pass == CullPass::late, {}, {}};
    if (pyramid != nullptr) pyramid->add_to(result);
    return result;
}

void World::cull(const kernels::CullViews& pass_views, bool is_last, bool tests_districts) {
    if (!pass_views.is_late) {
        views.upload();
        anchors.apply(views.out(), {});
        skinned.start_frame(objects, districts, draws, pass_views);
    }
    culler.cull(pass_views, is_last, tests_districts, skinned.lod_bias());
    skinned.skin(objects, culler, pass_views, is_last, views.rows[0].error_pixels < 0);
}

bool World::may_blend() const {
    return fades.is_any_faded() || !objects.tinted().empty() ||
           std::ranges::any_of(draws.buckets(), [](const auto& entry) {
               return !entry.first.is_faded && entry.first.alpha == Alpha::blend && !entry.second.draws.empty();
           });
}

void World::add_to(Counts& counts) {
    counts.objects += objects.totals().objects;
    counts.characters += objects.totals().characters;
    const kernels::CullTotals& totals = culler.totals();
    counts.objects_drawn += totals.drawn[0] + totals.drawn[1];
    counts.triangles = draws.amounts().triangles;
    counts.triangles_drawn += totals.triangles;
    counts.shadow_triangles = totals.shadow_triangles;
    counts.culled = {totals.in_outside_districts, totals.in_hidden_districts, totals.outside, totals.too_small,
                     totals.hidden};
    counts.objects_drawn_late = totals.drawn[1];
    counts.skinned_vertices += skinned.totals().skinned_vertices;
    counts.stand_ins += skinned.totals().stand_ins;
}

}  // namespace heddle::visibility

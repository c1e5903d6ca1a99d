#include "frame/kernel_steps.h"

namespace heddle::frame {

void KernelSteps::run_user_kernels(const Input& input, const std::function<void()>& callback) const {
    if (visibility::World* world = scene.existing_world()) world->objects.apply_commands();
    if (!plan.simulates) return;
    scene.run_files(plan.shown_camera(), input);
    if (callback) callback();
}

void KernelSteps::extract_fields() const {
    if (plan.sample.jitter) return;
    for (const auto& drawing : plan.fields)
        drawing->extract({scene.clock.time, scene.clock.index == 0, plan.simulates});
}

void KernelSteps::animate() const {
    if (plan.world != nullptr) plan.world->advance(scene.clock.dt);
}

void KernelSteps::keep_shadow_maps(std::uint64_t settings) const {
    if (plan.light_shadows == nullptr) return;
    if (plan.world == nullptr || plan.world->objects.totals().characters > 0 || !scene.textures.all.empty() ||
        plan.has(scene::Drawable::Stage::shadow_maps) || plan.find(&particles::PointBatch::casts_shadow) != nullptr)
        return plan.light_shadows->set_casters(std::nullopt);
    plan.light_shadows->set_casters({{plan.world->revision, settings, plan.rasteriser != nullptr ? 1U : 0U}});
    for (std::size_t i = 0; i < plan.views.size(); ++i) {
        if (!plan.draws(plan.views[i])) plan.world->views.rows[i].frustum.planes[4] = {0, 0, 0, -3e38F};
    }
}

void KernelSteps::cull_and_skin(CullPass pass) const {
    if (plan.world == nullptr) return;
    plan.world->cull(plan.world->views_for(pass, plan.pyramid), plan.is_last(pass), scene.culling.tests_districts());
}

void KernelSteps::rasterise(CullPass pass) const {
    if (plan.world == nullptr || plan.rasteriser == nullptr) return;
    plan.rasteriser->draw(plan.world->views_for(pass, plan.pyramid), plan.is_last(pass) && !plan.is_trial);
}

void KernelSteps::build_hi_z() const {
    if (plan.kernels_hold_depth)
        plan.pyramid->reduce_pixels(plan.world->views, plan.rasteriser->visibility_buffer.in(),
                                    plan.rasteriser->shadows.in());
    else
        plan.pyramid->take_tiles();
    plan.pyramid->build(plan.world->views);
}

void KernelSteps::trace_outlines() const {
    if (plan.world == nullptr || plan.outlines == nullptr) return;
    if (plan.outlines_joints) return plan.outlines->trace_bones(plan.world->objects);
    plan.outlines->trace_bounds(*plan.world, plan.camera.frustum());
}

void KernelSteps::splat_solids() const {
    if (plan.splatter == nullptr) return;
    const kernels::Projection projection = plan.camera.projection(scene.lighting.fog_per_metre);
    plan.splatter->draw_nearest(plan.points, projection);
    if (plan.sphere_shadows != nullptr) plan.sphere_shadows->draw(plan.points.batches, plan.world);
    if (plan.world == nullptr || !plan.points.splats_models) return;

    // The points of models follow the commands that culling wrote for GL.
    const visibility::World& world = *plan.world;
    const scene::Objects& objects = world.objects;
    for (const auto& [kind, bucket] : world.draws.buckets()) {
        for (std::size_t i = 0; kind.is_plain_points && i < bucket.draws.size(); ++i) {
            const visibility::Draw& draw = bucket.draws[i];
            const assets::BakedPart& part = *draw.run->part;
            const kernels::DrawSource& source = draw.source;
            const auto count = static_cast<std::size_t>(static_cast<double>(source.index_count) * plan.shares.points);
            const auto& [roots, material] = draw.batch->model->point_colors.at(source.base_vertex);
            plan.splatter->draw_model({projection, objects.geometry.vertices.in(source.base_vertex, count),
                                       roots.in(0, count), world.culler.commands.in(bucket.first + i, 1),
                                       world.culler.visible.in(), objects.transforms.in(),
                                       objects.geometry.transforms.in(source.first_copy, source.copies),
                                       objects.tints.in(), part.point_size, plan.points.model_point_scale,
                                       part.has_normals && !material->material.unlit, plan.splatter->solids->out()});
        }
    }
}

void KernelSteps::splat_glow(bool tests_visibility_buffer) const {
    if (plan.splatter == nullptr) return;
    const kernels::Projection projection = plan.camera.projection(scene.lighting.fog_per_metre);
    if (tests_visibility_buffer) plan.splatter->find_distances(projection, plan.rasteriser->visibility_buffer.in());
    plan.splatter->draw_glow(plan.points, projection);
    for (particles::PointBatch& batch : scene.points->batches) batch.mover = nullptr;
}

}  // namespace heddle::frame

#include "frame/frame_pipeline.h"

#include "frame/draw_steps.h"
#include "frame/kernel_steps.h"

namespace heddle::frame {

void FramePipeline::run(Scene& scene, const FramePlan& plan, const std::function<void()>& callback) {
    const KernelSteps kernels{scene, plan};
    const auto run_late_pass = [&] {
        kernels.build_hi_z();
        kernels.cull_and_skin(CullPass::late);
        kernels.rasterise(CullPass::late);
    };
    const core::Clock::time_point start = core::Clock::now();
    // Writes by the host reach GL at the end of a phase, so this one is skipped only if the scene has no buffers.
    if (scene.has_buffers() || (plan.simulates && callback)) {
        phase(Phase::main, plan, [&] {
            kernels.run_user_kernels(display_.input, callback);
            kernels.extract_fields();
            kernels.animate();
            kernels.keep_shadow_maps(settings_revision());
            kernels.cull_and_skin(CullPass::early);
            kernels.rasterise(CullPass::early);
            if (plan.occlusion && !plan.has_late_phase()) run_late_pass();
            kernels.trace_outlines();
            kernels.move_particles();
            kernels.sort_sprites();
            kernels.splat_solids();
            if (!plan.has_glow_phase()) kernels.splat_glow(plan.glow_needs_depth);
        });
    }
    // An isosurface's size is known only now, and a buffer of GL's can grow only between phases.
    for (const auto& drawing : plan.fields) {
        while (drawing->grow()) services_.buffers->phase([&] { drawing->extract({}); });
    }
    if (!display_.renderer) return;

    const core::Clock::time_point simulated = core::Clock::now();
    scene.textures.note_writes();
    DrawSteps draw(*display_.renderer, scene, plan);
    const auto owner = services_.own("renderer");
    const auto finish = [&] {
        draw.enlarge();
        draw.annotations(display_.annotations);
        display_.hud.draw(display_.canvas, plan.shown_camera(), display_.corner);
        draw.ui(display_.canvas, display_.corner);
        if (services_.info.display != Display::headless && plan.is_presented) draw.present();
    };
    if (plan.is_flat) {
        return in_gl([&] {
            draw.images();
            finish();
        });
    }
    in_gl([&] {
        draw.prepare();
        draw.shadow_maps(CullPass::early);
        draw.gbuffer(CullPass::early);
        if (plan.has_late_phase()) draw.reduce_depth();
    });
    if (plan.has_late_phase()) phase(Phase::late, plan, run_late_pass);
    in_gl([&] {
        if (plan.occlusion) draw.shadow_maps(CullPass::late);
        if (plan.occlusion) draw.gbuffer(CullPass::late);
        draw.merge_shadow_maps();
        draw.resolve_visibility_buffer();
        draw.solid_points();
        draw.cull_lights();
        draw.ambient_occlusion();
        draw.deferred_lighting();
        draw.liquid();
        draw.transparency();
    });
    // After an overflow, GL has drawn triangles that the kernels' depth lacked, so the glow is splatted again.
    if (plan.has_glow_phase() || (plan.glow_needs_depth && plan.rasteriser->has_overflowed())) {
        in_gl([&] { draw.copy_depth_for_glow(); });
        phase(Phase::glow, plan, [&] { kernels.splat_glow(false); });
    }
    in_gl([&] {
        draw.additive_points();
        draw.outlines();
        draw.effects();
        draw.bloom();
        draw.tone_map();
        draw.anti_alias();
        draw.volumes();
        if (display_.is_dynamic && !plan.sample.jitter) {
            const std::size_t digest = draw.hash_picture();
            display_.resolution.review(plan.shown_size, digest, core::elapsed_ms(simulated),
                                       core::elapsed_ms(start, simulated));
        }
        draw.supersample();
        if (plan.sample.is_last) finish();
    });
}

std::uint64_t FramePipeline::settings_revision() const {
    return services_.tunables.revision() + (display_.renderer ? display_.renderer->context.shaders.reloads() : 0);
}

template <class Work>
void FramePipeline::phase(Phase which, const FramePlan& plan, const Work& work) {
    const Phase last = plan.has_glow_phase() ? Phase::glow : plan.has_late_phase() ? Phase::late : Phase::main;
    if (which == Phase::late) plan.pyramid->expect_tiles();
    profile::trace(services_.profiler, "launch kernels", [&] {
        services_.buffers->phase([&] {
            work();
            if (which == last && !plan.sample.jitter) services_.kernels->launcher.end_frame();
        });
    });
}

template <class Work>
void FramePipeline::in_gl(const Work& work) {
    services_.await_live_kernels();
    profile::trace(services_.profiler, "issue GL calls", work);
}

void FramePipeline::redraw(Scene& scene, const FramePlan& trial) {
    const KernelSteps kernels{scene, trial};
    DrawSteps draw(*display_.renderer, scene, trial);
    const auto rasterise = [&](CullPass pass) {
        if (trial.world != nullptr) trial.world->culler.rewrite_draws(pass, trial.shares);
        kernels.rasterise(pass);
    };
    const auto draw_meshes = [&](CullPass pass) {
        services_.kernels->faults.await_launches();
        draw.shadow_maps(pass);
        draw.gbuffer(pass);
    };
    services_.buffers->phase([&] {
        rasterise(CullPass::early);
        if (trial.occlusion && !trial.has_late_phase()) rasterise(CullPass::late);
        kernels.splat_solids();
        kernels.splat_glow(false);
    });
    draw_meshes(CullPass::early);
    if (trial.has_late_phase()) {
        draw.reduce_depth();
        services_.buffers->phase([&] { rasterise(CullPass::late); });
    }
    if (trial.occlusion) draw_meshes(CullPass::late);
    draw.merge_shadow_maps();
    draw.resolve_visibility_buffer();
    draw.solid_points();
    draw.liquid_depth();
    draw.additive_points();
}

}  // namespace heddle::frame

#include "frame/picking.h"

#include "frame/draw_steps.h"

namespace heddle::frame {

// Culling for a view of one pixel leaves GL only what the ray may meet, at the LOD that is shown.
std::optional<Hit> pick(Services& services, Scene& scene, DisplayState& display, float2 pixel) {
    const auto guard = services.guard_gl_state();
    const auto owner = services.own("objects");
    const profile::Profiler::Pause pause(services.profiler);
    if (visibility::World* world = scene.existing_world()) world->prepare();
    const scene::CameraView camera = scene::CameraView(scene.camera, display.size).of_pixel(pixel);
    const std::array views{camera.view()};
    const FramePlan plan{camera, views, scene.list_drawables(), scene.drawn_world()};
    if (plan.world != nullptr) plan.world->set_views(views, true, scene.culling.error_pixels());
    services.buffers->phase([&] {
        if (plan.world == nullptr) return;
        plan.world->advance(0);
        // It is not the last pass, so the frame's counts stand.
        plan.world->cull(plan.world->views_for(CullPass::early, nullptr), false, true);
    });
    services.await_live_kernels();

    const auto [depth, object] = DrawSteps(*display.renderer, scene, plan).pick();
    if (!(depth > 0)) return std::nullopt;
    return Hit{camera.eye + camera.forward * camera.distance_ahead(depth),
               object ? std::optional(plan.world->objects.at(*object)) : std::nullopt};
}

}  // namespace heddle::frame

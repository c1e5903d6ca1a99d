#include "frame/frame_loop.h"

#include "compute/embedded.h"
#include "platform/camera_control.h"

namespace heddle::frame {

bool FrameLoop::step(Engine& engine, const Engine::UpdateCallback& on_update, const std::function<void()>& callback) {
    const core::Handle<bool, bool> guard(is_stepping_ = true, true, [](bool& flag, bool /*held*/) { flag = false; });
    const core::Handle<HudList, bool> hud(display_.hud, true, [](HudList& list, bool /*held*/) { list.clear(); });
    if (services_.info.display == Display::host) display_.find_host_target();
    const auto state_guard = services_.guard_gl_state();

    if (profiler_.frame == 0) {
        services_.workspace.warn_of_moves(compute::embedded_source_paths(), services_.log);
        last_frame_end_ = core::Clock::now();
    }
    services_.buffers->take_host_bytes();
    const float elapsed_seconds = frame_timing_.now_ms() / 1000;
    if (!await_turn()) return false;
    profile::trace(profiler_, "update", [&] { update(engine, on_update, elapsed_seconds); });

    const bool simulates = scene_.clock.begin_frame(elapsed_seconds);
    const FramePlan plan = draw_samples(simulates, callback);
    if (std::optional<platform::GlContext>& context = services_.context) {
        if (services_.info.display != Display::headless)
            profile::trace(profiler_, "swap", [&] { context->surface().swap(); });
        if (display_.renderer->settings.raster() == Raster::automatic) try_raster_paths(plan);
        fences_[profiler_.frame % fences_.size()] = gl::make_fence(context->api());
        context->api().Flush();
        if (display_.remote) {
            profile::trace(profiler_, "present remotely", [&] {
                display_.remote->present(display_.renderer->display(), display_.margins, profiler_.frame);
            });
        }
    }
    if (simulates) scene_.clock.end_simulated_frame();
    host_bytes_ = services_.buffers->take_host_bytes();

    const core::Clock::time_point now = core::Clock::now();
    frame_timing_.add(profiler_.frame++, core::elapsed_ms(std::exchange(last_frame_end_, now), now));
    return true;
}

// Only the first sample simulates. The others draw the same moment again, as a paused frame would.
FramePlan FrameLoop::draw_samples(bool simulates, const std::function<void()>& callback, bool is_presented) {
    const std::vector<render::Sample> samples = [&] {
        const auto owner = services_.own("renderer");
        return display_.renderer && !scene_.is_flat() ? display_.renderer->next_samples()
                                                      : std::vector<render::Sample>(1);
    }();
    const auto draw = [&](const render::Sample& sample, bool is_first) {
        FramePlan plan = planner_->plan(simulates && is_first, sample);
        plan.is_presented = is_presented;
        if (services_.buffers->take_gl_deletions()) display_.renderer->release_buffers();
        pipeline_.run(scene_, plan, callback);
        return plan;
    };
    const Camera camera = scene_.camera;
    FramePlan plan = draw(samples[0], true);
    if (samples.size() == 1) return plan;

    // The frame's callback may have moved the camera, for the next frame.
    const Camera next_camera = std::exchange(scene_.camera, camera);
    const SceneClock clock = scene_.clock;
    const auto restore = [&](void* /*unused*/) {
        scene_.clock = clock;
        scene_.camera = next_camera;
    };
    const std::unique_ptr<void, decltype(restore)> restorer(this, restore);
    scene_.clock.dt = 0;
    ++scene_.clock.index;
    const profile::Profiler::Pause pause(profiler_);
    for (const render::Sample& sample : std::span(samples).subspan(1)) plan = draw(sample, false);
    return plan;
}

Image FrameLoop::draw_figure(Size size, bool has_overlay) {
    const auto guard = services_.guard_gl_state();
    const profile::Profiler::Pause pause(profiler_);
    if (visibility::World* world = scene_.existing_world()) world->prepare();
    const Size usual_size = display_.whole_size;
    const SceneClock clock = scene_.clock;
    Canvas canvas = display_.canvas;
    HudList hud = std::exchange(display_.hud, {});
    const auto put_back = [&](void* /*unused*/) {
        scene_.clock = clock;
        display_.canvas = std::move(canvas);
        display_.hud = std::move(hud);
        display_.whole_size = usual_size;
        display_.size = display_.renderer->picture().size;
    };
    const std::unique_ptr<void, decltype(put_back)> restorer(this, put_back);
    const auto draw = [&](Size at, bool with_overlay) {
        const auto owner = services_.own("renderer");
        display_.resize(at, with_overlay ? display_.margins : Margins{}, false);
        display_.canvas = with_overlay ? canvas : Canvas();
        scene_.clock.dt = 0;
        scene_.clock.index = std::max<std::uint64_t>(clock.index, 1);
        draw_samples(false, {}, false);
    };
    draw(size, has_overlay);
    Image figure = display_.renderer->display().read_pixels(services_.context->api());
    // A plain screenshot still gives the last frame.
    if (size != usual_size || !has_overlay) draw(usual_size, true);
    return figure;
}

bool FrameLoop::await_turn() {
    const std::uint64_t oldest_in_flight =
        std::max<std::uint64_t>(profiler_.frame + 1, profile::frames_in_flight) - profile::frames_in_flight;
    profile::trace(profiler_, "wait for the GPU", [&] {
        // After a kernel faults, GL may never pass its fence. So the device, which throws instead, is asked too.
        services_.kernels->timer.collect(oldest_in_flight);
        const gl::Fence& fence = fences_[profiler_.frame % fences_.size()];
        while (services_.context && !gl::wait_briefly(services_.context->api(), fence)) services_.device->finish();
    });
    if (!display_.poll()) stopped = true;
    if (stopped) return false;
    collect(oldest_in_flight);
    // Clocks drift, and CUDA's intervals lose precision as they lengthen.
    if (profiler_.timeline.capacity() > 0 && core::elapsed_ms(clocks_aligned_) > 5000) align_clocks();
    return true;
}

// Everything that needs the buffers unmapped: input, layers, the program's update and new resources.
void FrameLoop::update(Engine& engine, const Engine::UpdateCallback& on_update, float elapsed_seconds) {
    display_.update(engine);
    const Margins margins = display_.margins;
    services_.bindings.reconcile();
    fields::steer_images(scene_.list_fields(), display_.input);
    platform::control_camera(scene_.camera, display_.input, display_.size, std::min(elapsed_seconds, 0.25F));
    if (on_update) {
        on_update(scene_.clock.next_dt(elapsed_seconds));
        services_.enter();  // It may have used another engine.
        services_.bindings.reconcile();
    }
    reload(false);
    if (display_.renderer) display_.resize(display_.whole_size, margins, !scene_.is_flat());
    const auto owner = services_.own("objects");
    if (visibility::World* world = scene_.existing_world()) {
        world->objects.take_finished_lods(services_.log);
        world->skins_in_shader = display_.renderer && display_.renderer->settings.skin_in_shader();
        world->prepare();
    }
}

// `--raster auto`. Now and then, a share of each kind of primitive is drawn again by both paths, and timed.
void FrameLoop::try_raster_paths(const FramePlan& plan) {
    const profile::Profiler::Pause pause(profiler_);
    bool has_tried = false;
    for (const Primitive kind : {Primitive::triangles, Primitive::solid_points, Primitive::glowing_points}) {
        std::uint64_t count = planner_->choosable_count(plan, kind);
        if (count == 0) continue;
        if (kind == Primitive::triangles)
            count = plan.world->culler.totals().triangles + plan.world->culler.totals().shadow_triangles;
        const auto time_trial = [&](bool by_kernels, float share) {
            const auto owner = services_.own("renderer");
            const FramePlan trial = planner_->plan_trial(plan, kind, by_kernels, share);
            has_tried = true;
            services_.context->api().Finish();
            const core::Clock::time_point start = core::Clock::now();
            pipeline_.redraw(scene_, trial);
            services_.context->api().Finish();
            return core::elapsed_ms(start);
        };
        const bool needs_phase = kind == Primitive::glowing_points && plan.needs_gl_for_depth();
        planner_->choice(kind).review(count, plan.shown_size, frame_timing_.now_ms(), needs_phase,
                                      std::cref(time_trial));
    }
    if (!has_tried || plan.world == nullptr) return;
    // The commands are left as the frame had them, for `Engine::drawn_triangles`.
    services_.buffers->phase([&] {
        plan.world->culler.rewrite_draws(CullPass::early);
        if (plan.occlusion) plan.world->culler.rewrite_draws(CullPass::late);
    });
}

void FrameLoop::collect(std::uint64_t oldest_in_flight) {
    services_.kernels->launcher.collect(oldest_in_flight);
    services_.buffers->collect();
    if (services_.context) {
        display_.renderer->timer.collect(oldest_in_flight);
        services_.context->drain_errors();
    }
    visibility::World* world = scene_.existing_world();
    if (world != nullptr && world->skinned.totals().stand_ins > 0)
        services_.log.once(
            LogLevel::warning,
            "More vertices are in view than the skinned pool holds, so characters are drawn with less detail. "
            "Raise --skin-budget, or EngineOptions::max_skinned_vertices.");
    profiler_.timeline.close_before(oldest_in_flight);
}

void FrameLoop::finish() {
    const auto guard = services_.guard_gl_state();
    services_.kernels->console.end_frame();
    services_.device->finish();
    if (services_.context) services_.context->api().Finish();
    if (display_.remote) display_.remote->collect();
    collect(profiler_.frame);
}

void FrameLoop::reload(bool wait) {
    services_.workspace.poll(wait);
    services_.kernels->reloader.refresh(wait);
    scene_.follow_files(wait);
    if (display_.renderer) display_.renderer->context.shaders.refresh();
}

void FrameLoop::align_clocks() {
    if (services_.context) {
        services_.context->api().Finish();
        gl::align_clock(services_.context->api(), profiler_);
    }
    services_.device->align_clock();
    clocks_aligned_ = core::Clock::now();
}

void FrameLoop::record_timeline(std::size_t frames) {
    if (frames > 0 && profiler_.timeline.capacity() == 0) {
        finish();
        align_clocks();
    }
    profiler_.timeline.set_capacity(frames, profiler_.frame + (is_stepping_ ? 1 : 0));
}

void FrameLoop::add_to(Counts& counts) {
    planner_->add_to(counts);
    counts.host_bytes_per_frame = host_bytes_;
}

}  // namespace heddle::frame

#include "frame/planner.h"

namespace heddle::frame {
namespace {

using particles::PointBatch, render::Showing;

/// With fewer, a second phase and pass cost more than they can save.
constexpr std::uint64_t min_triangles_to_occlude = 1'000'000;

/// Culling needs 8 bytes for each object in each view, and more for each draw. This keeps the lights' share to 512 MiB.
constexpr std::size_t max_light_view_rows = 1U << 26U;

/// Below `fewest`, GL costs less than the kernels' full-screen passes alone. Triangles are first tried once a frame's
/// count has been read back. Their sample is large, so that the few which cover most of the picture are in it in
/// proportion. A run of one frame tries nothing.
constexpr RasterChoice::Limits triangles_on_hardware{1U << 17U, 1U << 22U, 1U << 23U, 4},
    triangles_in_software{1U << 17U, 1U << 18U, 1U << 20U, 4}, point_limits{4096, 1U << 18U, 1U << 22U, 2};

RasterChoice new_triangle_choice(const DisplayState& display, RasterMemory& memory) {
    return {display.renderer && display.renderer->is_in_software ? triangles_in_software : triangles_on_hardware,
            memory, "triangles"};
}

bool is_of_kind(const PointBatch& batch, Primitive kind) {
    return batch.can_be_splatted() &&
           kind == (batch.is_plain_glow() ? Primitive::glowing_points : Primitive::solid_points);
}

bool has_sky(const Lighting& lighting) {
    return lighting.environment || length(lighting.zenith + lighting.horizon + lighting.ground) > 0;
}

bool has_model_points(const FramePlan& plan) {
    return plan.world != nullptr && plan.world->draws.amounts().plain_points > 0;
}

}  // namespace

Planner::Planner(Services& services, Scene& scene, DisplayState& display)
    : services_(services),
      scene_(scene),
      display_(display),
      memory_(services.info, services.options.tuning_file != os::Path()),
      choices_{new_triangle_choice(display, memory_), RasterChoice(point_limits, memory_, "solid points"),
               RasterChoice(point_limits, memory_, "glowing points")},
      splatter_(*services.buffers, *services.kernels) {}

FramePlan Planner::plan(bool simulates, const render::Sample& sample) {
    const bool is_flat = scene_.is_flat();
    const fields::Drawings drawings = scene_.list_fields();
    fields::lay_out(drawings, display_.size, is_flat);
    for (const auto& drawing : drawings) drawing->prepare();
    FramePlan plan{.camera = {scene_.camera, display_.drawn_size()},
                   .views = {},
                   .drawables = scene_.list_drawables(),
                   .world = scene_.drawn_world(),
                   .host = display_.host_target ? &*display_.host_target : nullptr,
                   .fields = drawings,
                   .is_flat = is_flat,
                   .simulates = simulates,
                   .sample = sample,
                   .shown_size = display_.size};
    plan.camera.jitter = sample.jitter.value_or(float2{});
    views_.assign(1, plan.camera.view());
    plan_points(plan);
    const std::span lights = scene_.list_lights();
    if (draws_3d(plan)) plan_shadows(plan, lights);
    plan.has_ambient_occlusion = draws_3d(plan) && display_.renderer->settings.ambient_occlusion() > 0 &&
                                 plan.has_solids() && has_sky(scene_.lighting);
    plan.lights = lights;
    plan.views = views_;
    plan_culling(plan);
    plan_triangles(plan, chooses_kernels(plan, Primitive::triangles));
    rasterises_ = plan.rasteriser != nullptr;
    return plan;
}

void Planner::plan_shadows(FramePlan& plan, std::span<scene::FrameLight> lights) {
    const render::Settings& settings = display_.renderer->settings;
    const Lighting& lighting = scene_.lighting;
    const bool has_casters = (plan.world != nullptr && plan.world->draws.amounts().shadow_casters > 0) ||
                             plan.has(scene::Drawable::Stage::shadow_maps) ||
                             plan.find(&PointBatch::casts_shadow) != nullptr;
    const bool is_lit = settings.showing() != Showing::wireframe && settings.showing() != Showing::normals;
    const bool has_sun = length(lighting.sun) > 0 && length(lighting.towards_sun) > 0 && lighting.shadow_distance > 0 &&
                         lighting.shadow_distance < 1e18F;
    if (!settings.shadows() || !has_casters || !is_lit) return;
    const bool is_halved = 2 * plan.camera.size.width <= plan.shown_size.width + 1;
    const int side = !display_.renderer->is_in_software ? 2048 : is_halved ? 512 : 1024;
    if (has_sun) {
        plan.cascades =
            visibility::place_cascades(plan.camera, normalize(lighting.towards_sun), lighting.shadow_distance, side);
        for (const visibility::Cascade& cascade : *plan.cascades) views_.push_back(cascade.view);
    }
    const std::size_t rows =
        plan.world != nullptr ? plan.world->districts.spheres.size() + 8 * plan.world->draws.size() : 1;
    light_shadows_.plan(lights, plan.camera, scene_.camera.target,
                        {settings.shadowed_lights(), max_light_view_rows / rows, side / 4}, views_);
    if (views_.back().is_local()) plan.light_shadows = &light_shadows_;
    if (views_.size() == 1 || !plan.points.splats(&PointBatch::casts_shadow)) return;
    const auto owner = services_.own("renderer");
    plan.sphere_shadows =
        sphere_shadows_ ? &*sphere_shadows_ : &sphere_shadows_.emplace(*services_.buffers, *services_.kernels);
    sphere_shadows_->prepare(views_);
}

void Planner::plan_culling(FramePlan& plan) {
    const auto owner = services_.own("objects");
    const Showing showing = display_.renderer ? display_.renderer->settings.showing() : Showing::shaded;
    plan.outlines_joints = showing == Showing::joints;
    if (showing != Showing::joints && showing != Showing::bounds)
        outlines_.reset();
    else if (plan.world != nullptr)
        plan.outlines = outlines_ ? &*outlines_ : &outlines_.emplace(*services_.buffers, *services_.kernels);
    if (plan.world == nullptr) {
        frozen_.reset();
        pyramid_.reset();
        rasteriser_.reset();
        rasteriser_lacks_room_ = false;
        choice(Primitive::triangles) = new_triangle_choice(display_, memory_);
        return;
    }

    const CullSettings& settings = scene_.culling;
    const Culling stages = settings.stages();
    plan.world->set_views(plan.views, stages != Culling::none, settings.error_pixels());
    const std::span views = std::span(plan.world->views.rows).first(plan.main_views().size());
    const bool is_frozen = settings.is_frozen() && frozen_;
    if (!is_frozen) frozen_ = views[0];
    views[0].frustum = frozen_->frustum;
    views[0].projection = frozen_->projection;

    // With no GL there is no depth, and so no occlusion culling.
    const bool is_large = plan.world->draws.amounts().triangles >= min_triangles_to_occlude;
    const bool occludes = draws_3d(plan) && (stages == Culling::automatic ? is_large : stages == Culling::occlusion);
    plan.occlusion = occludes && !is_frozen;
    if (!occludes) pyramid_.reset();
    if (plan.occlusion && !pyramid_) pyramid_.emplace(*services_.buffers, *services_.kernels);
    if (plan.occlusion) pyramid_->fit(views);
    // While frozen, what the last pyramid hides stays hidden. Shadows follow the camera, so they must not use it.
    if (pyramid_) pyramid_->begin_frame(is_frozen ? views.first(1) : views);
    plan.pyramid = pyramid_ ? &*pyramid_ : nullptr;
}

void Planner::plan_points(FramePlan& plan) {
    scene_.list_batches();
    splatted_ = 0;
    if (!draws_3d(plan)) return;
    const auto owner = services_.own("renderer");
    scene_.points->make_room_to_sort();
    plan.points = {scene_.points->batches, false, display_.renderer->settings.point_size()};
    plan.splatter = &splatter_;
    for (const Primitive kind : {Primitive::solid_points, Primitive::glowing_points}) {
        if (!chooses_kernels(plan, kind)) continue;
        for (PointBatch& batch : scene_.points->batches) batch.is_splatted |= is_of_kind(batch, kind);
        plan.points.splats_models |= kind == Primitive::solid_points && has_model_points(plan);
        splatted_ += choosable_count(plan, kind);
    }
    for (const PointBatch& batch : plan.points.batches) batch.offer_to_gl();
    plan.glow_has_layers = plan.points.splats_glow() && (plan.find(&PointBatch::is_blended) != nullptr ||
                                                         (plan.world != nullptr && plan.world->may_blend()));
    plan.glow_needs_depth = plan.points.splats_glow() && (plan.has_solids() || plan.glow_has_layers);
    splatter_.prepare(plan.points, plan.camera.size, plan.glow_needs_depth, plan.glow_has_layers);
}

std::uint64_t Planner::choosable_count(const FramePlan& plan, Primitive kind) const {
    const Size size = plan.camera.size;
    if (!draws_3d(plan) || 1.0 * size.width * size.height > particles::Splatter::max_pixels) return 0;
    const auto amounts = plan.world != nullptr ? plan.world->draws.amounts() : visibility::DrawList::Amounts{};
    if (kind == Primitive::triangles) {
        const bool can = amounts.clusters > 0 && !rasteriser_lacks_room_ &&
                         display_.renderer->settings.showing() != Showing::wireframe &&
                         display_.renderer->visibility.can_draw(plan.world->objects.geometry);
        return can ? amounts.triangles : 0;
    }
    std::uint64_t count = kind == Primitive::solid_points ? amounts.plain_points : 0;
    for (const PointBatch& batch : plan.points.batches) count += is_of_kind(batch, kind) ? batch.count : 0;
    return count;
}

bool Planner::chooses_kernels(const FramePlan& plan, Primitive kind) {
    const std::uint64_t count = choosable_count(plan, kind);
    if (count == 0) return false;
    const Raster wanted = display_.renderer->settings.raster();
    return wanted == Raster::automatic ? choice(kind).expect(count, plan.shown_size) : wanted == Raster::compute;
}

void Planner::plan_triangles(FramePlan& plan, bool by_kernels) {
    plan.rasteriser = by_kernels ? prepare_rasteriser(plan) : nullptr;
    plan.kernels_hold_depth = plan.rasteriser != nullptr && !plan.world->draws.has_solids_for_gl() &&
                              !plan.has(scene::Drawable::Stage::gbuffer) && !plan.has_host_depth();
}

// GL can draw it all, so a lack of memory for this is no reason to stop.
visibility::Rasteriser* Planner::prepare_rasteriser(const FramePlan& plan) {
    const auto owner = services_.own("rasteriser");
    try {
        if (!rasteriser_)
            rasteriser_.emplace(*services_.buffers, *services_.kernels, services_.log, *plan.world,
                                services_.options.first_cluster_room);
        rasteriser_->prepare(plan.views);
        return &*rasteriser_;
    } catch (const Error& error) {
        if (error.blame() != Blame::input) throw;
        services_.log.write(LogLevel::warning, std::string("GL draws every triangle. ") + error.what());
        rasteriser_.reset();
        rasteriser_lacks_room_ = true;
        return nullptr;
    }
}

FramePlan Planner::plan_trial(FramePlan plan, Primitive kind, bool by_kernels, float share) {
    trial_batches_.clear();
    for (PointBatch batch : plan.points.batches) {
        const bool is_tried = is_of_kind(batch, kind);
        batch.count = static_cast<unsigned>(std::ceil(static_cast<double>(batch.count) * share));
        batch.is_splatted = by_kernels || !is_tried;
        batch.mover = nullptr;
        if (batch.is_mortal) batch.lead_seconds = 0;  // Or a mere trial would move velocities to GL.
        if (kind != Primitive::triangles) batch.offer_to_gl();
        if (is_tried) trial_batches_.push_back(batch);
    }
    plan.points.batches = trial_batches_;
    plan.points.splats_models = by_kernels && kind == Primitive::solid_points && has_model_points(plan);
    plan_triangles(plan, by_kernels && kind == Primitive::triangles);
    plan.is_trial = true;
    plan.sphere_shadows = nullptr;
    plan.drawables = {};
    plan.fields = {};
    plan.host = nullptr;
    plan.glow_needs_depth = plan.glow_has_layers = false;
    splatter_.prepare(plan.points, plan.camera.size, false, false);
    if (kind == Primitive::triangles) {
        light_shadows_.set_casters(std::nullopt);
        plan.shares = {share, 0};
        return plan;
    }
    if (kind == Primitive::glowing_points || !has_model_points(plan)) plan.world = nullptr;
    plan.shares = {0, share};
    plan.views = plan.views.first(1);
    plan.light_shadows = nullptr;
    plan.occlusion = false;
    return plan;
}

void Planner::add_to(Counts& counts) {
    if (rasteriser_) rasteriser_->add_to(counts);
    if (!rasterises_) counts.clusters_rasterised = counts.large_triangles = 0;
    const auto& [triangles, solid, glow] = choices_;
    counts.triangles_by_gl_ms = static_cast<float>(triangles.times.gl_ms);
    counts.triangles_by_kernels_ms = static_cast<float>(triangles.times.kernels_ms);
    counts.points_by_gl_ms = static_cast<float>(solid.times.gl_ms + glow.times.gl_ms);
    counts.points_by_kernels_ms = static_cast<float>(solid.times.kernels_ms + glow.times.kernels_ms);
    counts.points_splatted = splatted_;
}

}  // namespace heddle::frame

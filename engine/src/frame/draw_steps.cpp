#include "frame/draw_steps.h"

#include "frame/annotations.h"
#include "render/frame_uniforms.h"
#include "render/passes/hi_z_pass.h"
#include "render/passes/splat_pass.h"

namespace heddle::frame {

using particles::PointBatch, render::Showing;
using Stage = scene::Drawable::Stage;

void DrawSteps::upload_uniforms() {
    render::upload_frame_uniforms(context_, plan_.camera, scene_.lighting, plan_.lights, plan_.cascades,
                                  settings_.exposure(), {scene_.shader_values, scene_.clock.time}, scene_.background);
}

void DrawSteps::bind_target(const gl::Object& framebuffer, bool uses_depth) {
    gl_.BindFramebuffer(GL_FRAMEBUFFER, framebuffer.get());
    gl_.Viewport(0, 0, targets_.size.width, targets_.size.height);
    (uses_depth ? gl_.Enable : gl_.Disable)(GL_DEPTH_TEST);
    gl_.DepthMask(GL_TRUE);
    if (uses_depth) render::restore_depth_buffer(context_, targets_);
}

void DrawSteps::draw_drawables(Stage stage, const scene::View& view) {
    for (const scene::Drawable* drawable : plan_.drawables) {
        if (drawable->is_drawn_in(stage)) drawable->draw(context_, stage, view, {targets_.shown, targets_.depth()});
    }
}

render::MeshPass::Selection DrawSteps::selection(CullPass pass) const {
    return {pass, plan_.is_last(pass), plan_.rasteriser != nullptr ? plan_.rasteriser->totals.gl_name() : 0};
}

render::LightingInputs DrawSteps::lighting() const {
    return {renderer_.ibl, renderer_.lights, plan_.sun_views().empty() ? nullptr : &*renderer_.shadows,
            renderer_.light_shadows ? &*renderer_.light_shadows : nullptr, renderer_.defines};
}

void DrawSteps::prepare() {
    renderer_.update_textures(scene_.textures);
    upload_uniforms();
    renderer_.lights.upload(plan_.lights, plan_.camera.eye, scene_.lighting.white);
    renderer_.ibl.use_panorama(scene_.lighting.environment);
    std::string& defines = renderer_.defines.assign(renderer_.ibl.defines());
    if (plan_.cascades)
        defines += plan_.views[1].projection.size.x > 1024 ? "#define SHADOW_TAPS 3\n" : "#define SHADOW_TAPS 2\n";
    // These stay once they have been needed, to spare shader rebuilds.
    renderer_.has_had_lights = renderer_.has_had_lights || !plan_.lights.empty();
    if (renderer_.has_had_lights) defines += "#define HAS_LIGHTS\n";
    if (plan_.light_shadows != nullptr || renderer_.light_shadows) defines += "#define HAS_LIGHT_SHADOWS\n";
    if (settings_.showing() == Showing::wireframe) defines += "#define SHOW_WIREFRAME\n";
    if (settings_.showing() == Showing::normals) defines += "#define SHOW_NORMALS\n";
    if (settings_.showing() == Showing::levels) defines += "#define SHOW_LEVELS\n";
    if (settings_.showing() == Showing::rasteriser) defines += "#define SHOW_RASTERISER\n";
    if (plan_.world != nullptr) renderer_.meshes->prepare(*plan_.world, defines, settings_.point_size());
    if (has(scene::Shading::lobes)) renderer_.targets.add_lobes(gl_);
    if (!plan_.has_solids() && plan_.find(&PointBatch::is_liquid) == nullptr)
        defines += "#define ONLY_SKY\n";
    else if (renderer_.ibl.is_stale(scene_.lighting))
        timer_.time("blur the sky", [&] { renderer_.ibl.prefilter(scene_.lighting); });
}

render::ShadowMaps& DrawSteps::maps_for(const scene::View& view) {
    std::optional<render::ShadowMaps>& maps = view.is_local() ? renderer_.light_shadows : renderer_.shadows;
    const int layers =
        view.is_local() ? plan_.light_shadows->layer_count() : static_cast<int>(plan_.sun_views().size());
    if (!maps || !maps->suits(view, layers)) maps.emplace(context_, view, layers);
    return *maps;
}

bool DrawSteps::has_other_casters() const {
    return plan_.has(Stage::shadow_maps) || plan_.points.leaves_to_gl(&PointBatch::casts_shadow);
}

const visibility::Rasteriser* DrawSteps::sole_shadow_rasteriser() const {
    const bool is_sole = plan_.kernels_hold_depth && !renderer_.meshes->has_casters_for_gl() && !has_other_casters();
    return is_sole ? plan_.rasteriser : nullptr;
}

void DrawSteps::shadow_maps(CullPass pass) {
    const std::span views = pass == CullPass::late ? plan_.main_views() : plan_.views;
    if (views.size() == 1) return;
    const bool draws_others = pass == CullPass::early && has_other_casters();
    const visibility::Rasteriser* sole = sole_shadow_rasteriser();
    timer_.time("shadows", [&] {
        bool are_objects_bound = false;
        for (std::size_t i = 1; i < views.size(); ++i) {
            render::MeshPass::Selection selected = selection(pass);
            selected.is_last = selected.is_last || views[i].is_local();  // A lamp's view has no late pass.
            if (!plan_.draws(views[i]) || (sole != nullptr && !selected.is_last)) continue;
            maps_for(views[i]).draw(views[i], pass == CullPass::late || sole != nullptr, [&] {
                if (sole != nullptr) render::clear_on_overflow(context_, *sole);
                // These share the objects' texture units. With a hundred views, binding those again for each is slow.
                if (draws_others) {
                    draw_drawables(Stage::shadow_maps, views[i]);
                    renderer_.points.draw_shadows(plan_.points.batches, views[i]);
                    are_objects_bound = false;
                }
                if (plan_.world == nullptr) return;
                if (!std::exchange(are_objects_bound, true)) renderer_.meshes->bind_objects();
                renderer_.meshes->draw_shadow(views[i], i, selected);
            });
        }
    });
}

void DrawSteps::merge_shadow_maps() {
    std::vector<GLuint> sources;
    if (plan_.rasteriser != nullptr) sources.push_back(plan_.rasteriser->shadows.gl_name());
    if (plan_.sphere_shadows != nullptr) sources.push_back(plan_.sphere_shadows->depths.gl_name());
    if (!sources.empty() && plan_.views.size() > 1) {
        timer_.time("merge shadows", [&] {
            const visibility::Rasteriser* sole = sole_shadow_rasteriser();
            const std::vector<std::size_t> firsts = scene::first_texels(plan_.views);
            for (std::size_t i = 1; i < plan_.views.size(); ++i) {
                if (plan_.draws(plan_.views[i]))
                    maps_for(plan_.views[i]).merge(plan_.views[i], firsts[i], sources, sole);
            }
            gl_.MemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
        });
    }
    if (plan_.light_shadows != nullptr) plan_.light_shadows->note_drawn(plan_.light_views());
}

void DrawSteps::gbuffer(CullPass pass) {
    targets_.is_depth_merged = false;
    if (plan_.kernels_hold_depth && !plan_.is_last(pass)) return;
    timer_.time("meshes", [&] {
        bind_target(targets_.gbuffer_framebuffer, true);
        if (plan_.kernels_hold_depth) {
            render::clear_on_overflow(context_, *plan_.rasteriser);
        } else if (pass == CullPass::early) {
            // Only depth is cleared, and says which pixels have a surface.
            constexpr float farthest = 0;
            gl_.ClearNamedFramebufferfv(targets_.gbuffer_framebuffer.get(), GL_DEPTH, 0, &farthest);
            if (plan_.has_host_depth()) renderer_.host.take_depth(*plan_.host);
        }
        if (settings_.showing() == Showing::wireframe) gl_.PolygonMode(GL_FRONT_AND_BACK, GL_LINE);
        if (pass == CullPass::early) draw_drawables(Stage::gbuffer, plan_.views[0]);
        if (plan_.world != nullptr) renderer_.meshes->draw_solid(!plan_.points.splats_models, selection(pass));
        gl_.PolygonMode(GL_FRONT_AND_BACK, GL_FILL);
    });
}

void DrawSteps::reduce_depth() {
    timer_.time("depth tiles", [&] {
        for (std::size_t i = 0; i < plan_.main_views().size(); ++i)
            render::reduce_depth(context_, targets_, lighting().shadows, *plan_.pyramid, plan_.rasteriser,
                                 plan_.views[i], i);
        gl_.MemoryBarrier(GL_ALL_BARRIER_BITS);
    });
}

void DrawSteps::resolve_visibility_buffer() {
    if (plan_.rasteriser == nullptr) return;
    const visibility::Rasteriser& rasteriser = *plan_.rasteriser;
    timer_.time("merge triangles", [&] {
        render::merge_pixels(context_, targets_, "merge_visibility.glsl", rasteriser.visibility_buffer.gl_name(),
                             plan_.kernels_hold_depth ? &rasteriser : nullptr);
    });
    timer_.time("resolve", [&] {
        renderer_.visibility.resolve(rasteriser, *renderer_.meshes, plan_.world->objects.geometry, targets_);
    });
}

void DrawSteps::solid_points() {
    if (!plan_.points.splats_models && plan_.find(&PointBatch::is_solid) == nullptr) return;
    timer_.time("solid points", [&] {
        if (plan_.points.leaves_to_gl(&PointBatch::is_solid)) {
            bind_target(targets_.gbuffer_framebuffer, true);
            renderer_.points.draw_spheres(plan_.points.batches);
        }
        if (plan_.points.splats_solids())
            render::merge_pixels(context_, targets_, "splatted_solids.glsl", plan_.splatter->solids->gl_name());
    });
}

void DrawSteps::copy_depth_for_glow() {
    timer_.time("depth for kernels", [&] {
        render::copy_depth_for_splatter(context_, targets_, *plan_.splatter);
        if (plan_.glow_has_layers)
            render::copy_transmittances_for_splatter(gl_, renderer_.oit->transmittances(), targets_.size,
                                                     *plan_.splatter);
    });
}

void DrawSteps::cull_lights() {
    if (!plan_.lights.empty()) timer_.time("cull lights", [&] { renderer_.lights.cull(); });
}

void DrawSteps::ambient_occlusion() {
    if (!plan_.has_ambient_occlusion) return;
    if (!renderer_.ambient_occlusion) renderer_.ambient_occlusion.emplace(context_, targets_.room);
    timer_.time("ambient occlusion", [&] {
        renderer_.ambient_occlusion->run(targets_, scene_.lighting.occlusion_distance, settings_.ambient_occlusion());
    });
}

void DrawSteps::deferred_lighting() {
    const render::AmbientOcclusion* occlusion = plan_.has_ambient_occlusion ? &*renderer_.ambient_occlusion : nullptr;
    timer_.time("light",
                [&] { render::light_gbuffer(context_, targets_, lighting(), occlusion, has(scene::Shading::lobes)); });
}

void DrawSteps::liquid_depth() {
    if (plan_.find(&PointBatch::is_liquid) == nullptr) return;
    if (!renderer_.liquid) renderer_.liquid.emplace(context_, renderer_.points, targets_.room);
    renderer_.liquid->find_surface(plan_.points, *plan_.splatter, targets_.size);
}

void DrawSteps::liquid() {
    const PointBatch* batch = plan_.find(&PointBatch::is_liquid);
    if (batch == nullptr) return;
    timer_.time("liquid", [&] {
        liquid_depth();
        renderer_.liquid->shade(*batch, targets_, lighting());
    });
}

// One batch of sprites is sorted already, so with nothing else to blend with, it needs no lists.
bool DrawSteps::uses_lists() const {
    const auto sprites = std::ranges::count_if(plan_.points.batches, &PointBatch::is_blended);
    return plan_.glow_has_layers || (plan_.world != nullptr && renderer_.meshes->has_blended()) ||
           sprites > (plan_.find(&PointBatch::is_additive) != nullptr ? 0 : 1);
}

void DrawSteps::transparency() {
    const bool has_lists = uses_lists();
    if (!has_lists && plan_.find(&PointBatch::is_blended) == nullptr) return;
    if (has_lists && !renderer_.oit) renderer_.oit.emplace(context_, targets_.room);
    const auto draw_fragments = [&] {
        if (settings_.showing() == Showing::wireframe) gl_.PolygonMode(GL_FRONT_AND_BACK, GL_LINE);
        if (plan_.world != nullptr) renderer_.meshes->draw_blended(lighting());
        gl_.PolygonMode(GL_FRONT_AND_BACK, GL_FILL);
        renderer_.points.draw_sprites(plan_.points.batches, targets_.depth(), true);
    };
    timer_.time("transparency", [&] {
        bind_target(targets_.hdr_framebuffer, true);
        if (!has_lists) return renderer_.points.draw_sprites(plan_.points.batches, targets_.depth(), false);
        renderer_.oit->draw(targets_.hdr, targets_.size, std::cref(draw_fragments),
                            {has(scene::Shading::glass), plan_.find(&PointBatch::is_additive) != nullptr});
    });
}

void DrawSteps::additive_points() {
    if (plan_.find(&PointBatch::is_additive) == nullptr) return;
    timer_.time("points", [&] {
        if (plan_.points.leaves_to_gl(&PointBatch::is_additive)) {
            bind_target(targets_.hdr_framebuffer, true);
            renderer_.points.draw_additive(
                plan_.points.batches, targets_.depth(),
                !plan_.is_trial && uses_lists() ? &renderer_.oit->transmittances() : nullptr);
        }
        if (plan_.points.splats_glow()) render::add_splatted_glow(context_, targets_, *plan_.splatter);
    });
}

void DrawSteps::outlines() {
    if (plan_.outlines == nullptr) return;
    bind_target(targets_.hdr_framebuffer, false);
    timer_.time("outlines", [&] { renderer_.points.draw_outlines(plan_.outlines->ends()); });
}

void DrawSteps::effects() {
    if (renderer_.effects.empty()) return;
    timer_.time("effects", [&] { renderer_.effects.run(targets_); });
}

void DrawSteps::bloom() {
    if (settings_.bloom() > 0) timer_.time("bloom", [&] { renderer_.post.bloom(targets_); });
}

void DrawSteps::tone_map() {
    const bool is_light = settings_.showing() != Showing::normals;
    timer_.time("tone map", [&] { renderer_.post.tone_map(targets_, settings_.bloom(), uses_fxaa(), is_light); });
}

void DrawSteps::anti_alias() {
    if (uses_fxaa()) timer_.time("anti-aliasing", [&] { renderer_.post.anti_alias(targets_); });
}

void DrawSteps::supersample() {
    if (!plan_.sample.is_accumulated) return;
    timer_.time("supersample", [&] { renderer_.supersampler->accumulate(targets_, plan_.sample); });
}

void DrawSteps::volumes() {
    std::vector<const fields::Drawing*> sorted;
    for (const auto& drawing : plan_.fields) {
        if (drawing->is_drawn_in(Stage::volumes)) sorted.push_back(drawing.get());
    }
    if (sorted.empty()) return;
    std::ranges::stable_sort(sorted, {}, [&](auto* each) { return -length(each->look().center - plan_.camera.eye); });
    timer_.time("volumes", [&] {
        for (const fields::Drawing* volume : sorted)
            volume->draw(context_, Stage::volumes, plan_.views[0], {targets_.shown, targets_.depth()});
    });
}

void DrawSteps::images() {
    renderer_.update_textures(scene_.textures);
    upload_uniforms();
    targets_.is_depth_merged = false;
    timer_.time("image", [&] {
        uchar4 behind = scene_.background.value_or(uchar4{0, 0, 0, 255});
        behind = behind.w > 0 ? uchar4{behind.x, behind.y, behind.z, 255} : uchar4{};
        gl_.ClearTexImage(targets_.shown.get(), 0, GL_RGBA, GL_UNSIGNED_BYTE, &behind);
        if (plan_.host != nullptr) gl_.ClearTexImage(targets_.depth().get(), 0, GL_DEPTH_COMPONENT, GL_FLOAT, nullptr);
        draw_drawables(Stage::over_picture, plan_.views[0]);
        bind_target(targets_.shown_framebuffer, false);
        draw_drawables(Stage::over_images, plan_.views[0]);
    });
}

void DrawSteps::enlarge() {
    if (renderer_.enlarged) timer_.time("enlarge", [&] { renderer_.enlarged->fill_with(gl_, renderer_.drawn()); });
}

std::size_t DrawSteps::hash_picture() const {
    const Image image = renderer_.drawn().read_pixels(gl_);
    return std::hash<std::string_view>{}({reinterpret_cast<const char*>(image.pixels.data()), 4 * image.pixels.size()});
}

void DrawSteps::annotations(HudList& hud) {
    hud.clear();
    if (plan_.fields.empty()) return;
    Canvas canvas;
    const scene::CameraView camera = plan_.shown_camera();
    annotate(hud, {plan_.fields, camera, scene_.background, plan_.is_flat});
    hud.draw(canvas, camera);
    if (canvas.batches.empty()) return;
    timer_.time("legends", [&] { renderer_.canvas.draw(canvas, renderer_.picture()); });
}

void DrawSteps::ui(const Canvas& canvas, int2 corner) {
    if (canvas.batches.empty() && !renderer_.has_margins) return;
    timer_.time("overlay", [&] {
        if (!renderer_.has_margins || renderer_.screen->take(gl_, renderer_.picture(), corner, canvas))
            renderer_.canvas.draw(canvas, renderer_.display());
    });
}

void DrawSteps::present() {
    // Mesa notices that the window has been resized only when its framebuffer is bound and given a viewport.
    bind_target({}, false);
    timer_.time("present", [&] {
        if (plan_.host != nullptr) return renderer_.host.give(*plan_.host, targets_);
        const render::Output display = renderer_.display();
        const auto [width, height] = display.size;
        gl_.BlitNamedFramebuffer(display.framebuffer.get(), 0, 0, 0, width, height, 0, 0, width, height,
                                 GL_COLOR_BUFFER_BIT, GL_NEAREST);
    });
}

render::PickTarget::Nearest DrawSteps::pick() {
    if (!renderer_.pick_target) renderer_.pick_target.emplace(gl_);
    upload_uniforms();
    if (plan_.world != nullptr) renderer_.meshes->prepare(*plan_.world, {}, settings_.point_size());
    return renderer_.pick_target->find([&] {
        draw_drawables(Stage::gbuffer, plan_.views[0]);
        if (plan_.world != nullptr) renderer_.meshes->draw_ids();
    });
}

}  // namespace heddle::frame

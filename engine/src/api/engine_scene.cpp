// Engine's calls that change what it shows, other than models and their objects.
#include <algorithm>

#include "api/engine_state.h"

namespace heddle {
namespace {

/// The picture is premultiplied, and an Image with a transparent background is not.
Image with_straight_alpha(Image image, const frame::Scene& scene) {
    if (!scene.background || scene.background->w > 0) return image;
    for (uchar4& pixel : image.pixels) {
        for (unsigned char* channel : {&pixel.x, &pixel.y, &pixel.z})
            *channel =
                static_cast<unsigned char>(std::min((*channel * 255 + pixel.w / 2) / std::max<int>(pixel.w, 1), 255));
    }
    return image;
}

/// A screenshot has the full resolution, and so does the next frame, which may be a video's too.
void prepare_screenshot(detail::EngineState& engine) {
    engine.enter_between_frames("take a screenshot");
    engine.require_gl("take a screenshot");
    engine.display.resolution.hold();
    if (engine.display.renderer->enlarged)
        engine.blaming_faults([&] { return engine.loop.draw_figure(engine.display.whole_size, true); });
}

}  // namespace

Points Engine::add_points(const PointsOptions& options) {
    state().enter_between_frames("add points");
    const auto owner = state().own("points");
    return state().scene.points->add_points(options);
}

Particles Engine::add_particles(const ParticlesOptions& options) {
    state().enter_between_frames("add particles");
    const auto owner = state().own("particles");
    const visibility::World* world = state().scene.existing_world();
    return state().scene.points->add_particles(options, world != nullptr ? &world->objects : nullptr);
}

WrittenMesh Engine::add_mesh(const MeshOptions& options) {
    state().enter_between_frames("add a mesh");
    const auto owner = state().own("program");
    auto made = scene::MeshDrawable::make(*state().buffers, options);
    state().scene.meshes.push_back(std::move(made.first));
    return made.second;
}

WrittenTexture Engine::add_texture(const Image& image) {
    state().enter_between_frames("add a texture");
    const auto owner = state().own("program");
    return state().scene.textures.add(*state().buffers, state().scene.materials, image);
}

WrittenTexture Engine::add_texture(int width, int height) {
    Image blank{{width, height}, {}};
    if (std::min(width, height) > 0 && std::max(width, height) <= assets::max_image_side)
        blank.pixels.resize(static_cast<std::size_t>(width) * static_cast<std::size_t>(height));
    return add_texture(blank);
}

void Engine::remove(const WrittenTexture& texture) {
    state().enter_between_frames("remove a texture");
    if (state().scene.textures.all.erase(texture.texture().image) == 0)
        throw Error(Blame::input, "remove a texture", "it is not part of this engine's scene",
                    "Use what `add_texture` returned, once.");
}

void Engine::remove(const Points& points) {
    state().enter_between_frames("remove points");
    state().scene.points->remove(points);
}

void Engine::remove(const Particles& particles) {
    state().enter_between_frames("remove particles");
    state().scene.points->remove(particles);
}

void Engine::remove(const WrittenMesh& mesh) {
    state().enter_between_frames("remove a mesh");
    if (std::erase_if(state().scene.meshes, [&](const auto& each) { return each->is(mesh); }) == 0)
        throw Error(Blame::input, "remove a mesh", "it is not part of this engine's scene");
}

Effect Engine::add_effect(const std::filesystem::path& shader) {
    state().enter_between_frames("add an effect");
    state().require_gl("add an effect");
    const auto guard = state().guard_gl_state();
    return {state().display.renderer->effects.add(shader)};
}

void Engine::remove(const Effect& effect) {
    state().enter_between_frames("remove an effect");
    if (!state().display.renderer || !state().display.renderer->effects.remove(effect.state.lock().get()))
        throw Error(Blame::input, "remove an effect", "it is not part of this engine's scene",
                    "Use what `add_effect` returned, once.");
}

std::array<float4, 4>& Engine::shader_values() {
    return state().scene.shader_values;
}

SceneFile Engine::add_scene_file(const std::filesystem::path& path, const SceneFileOptions& options) {
    state().enter_between_frames("run " + path.string());
    return state().scene.add_file(path, options);
}

void Engine::remove(const SceneFile& file) {
    state().enter_between_frames("remove a scene file");
    state().device->finish();
    state().scene.remove(file);
}

void Engine::clear_scene() {
    state().enter_between_frames("clear the scene");
    state().device->finish();
    state().comparisons.clear();
    if (state().display.renderer) state().display.renderer->forget_scene();
    state().loop.forget_scene();
    state().scene.clear();
    state().buffers->collect();
}

std::vector<Instances> Engine::objects() const {
    const visibility::World* world = state().scene.existing_world();
    return world != nullptr ? world->objects.handles() : std::vector<Instances>();
}

std::vector<SceneLight> Engine::lights() const {
    std::vector<SceneLight> all;
    for (const auto& light : state().scene.lights) all.push_back({light});
    return all;
}

std::vector<Particles> Engine::particle_systems() const {
    return state().scene.points->systems();
}

std::vector<Points> Engine::point_sets() const {
    return state().scene.points->user_points();
}

Camera& Engine::camera() {
    return state().scene.camera;
}

void Engine::set_camera(const float* view, const float* projection) {
    state().enter_between_frames("set the camera");
    GLint clipping = GL_NEGATIVE_ONE_TO_ONE;
    if (state().info.display == Display::host) state().context->api().GetIntegerv(GL_CLIP_DEPTH_MODE, &clipping);
    state().display.host_camera = platform::HostCamera::from(view, projection, clipping == GL_ZERO_TO_ONE ? 0 : -1);
    state().scene.camera = state().display.host_camera->camera;
}

Lighting& Engine::lighting() {
    return state().scene.lighting;
}
void Engine::set_background(std::optional<uchar4> color) {
    state().scene.background = color;
}
Culling Engine::culling() const {
    return state().scene.culling.stages();
}
void Engine::set_culling(Culling culling) {
    state().tunables.set("culling.stages", static_cast<double>(culling));
}
void Engine::set_lod(bool on) {
    state().tunables.set("culling.lod", on ? 1 : 0);
}

void Engine::set_raster(Raster raster) {
    if (state().display.renderer) state().tunables.set("picture.raster", static_cast<double>(raster));
}

Image Engine::screenshot() {
    prepare_screenshot(state());
    const auto guard = state().guard_gl_state();
    return with_straight_alpha(state().display.renderer->display().read_pixels(state().context->api()), state().scene);
}

Image Engine::screenshot(const ScreenshotOptions& options) {
    prepare_screenshot(state());
    // With margins, the layers were drawn on a copy of the picture.
    if (const render::Renderer& renderer = *state().display.renderer;
        renderer.has_margins && !options.overlay && options.size == Size{0, 0}) {
        const auto guard = state().guard_gl_state();
        return with_straight_alpha(renderer.picture().read_pixels(state().context->api()), state().scene);
    }
    const Size wanted = options.size == Size{0, 0} ? display_size() : options.size;
    if (std::min(wanted.width, wanted.height) < 1 || std::max(wanted.width, wanted.height) > 16384)
        throw Error(Blame::input, "take a screenshot", "each side must be from 1 to 16384 pixels");
    if (state().info.display == Display::host)
        throw Error(Blame::input, "draw a screenshot again", "the picture is part of the host program's",
                    "Call `screenshot()` with no options.");
    return with_straight_alpha(
        state().blaming_faults([&] { return state().loop.draw_figure(wanted, options.overlay); }), state().scene);
}

}  // namespace heddle

// Engine's calls that change what it shows.
#include <fmt/core.h>

#include "api/engine_state.h"
#include "assets/load_model.h"
#include "frame/picking.h"

namespace heddle {
namespace {

Model add_model(detail::EngineState& engine, const std::string& name, const assets::BakedModel& baked) {
    for (const std::string& warning : baked.description.warnings)
        engine.log.once(LogLevel::warning, fmt::format("{}: {}", name, warning));
    const auto guard = engine.guard_gl_state();
    const auto owner = engine.own("models");
    try {
        if (std::optional<render::Renderer>& renderer = engine.display.renderer) {
            if (!renderer->meshes) renderer->meshes.emplace(renderer->context);
            renderer->meshes->add_materials(baked.parts);
        }
        Model model = baked.description;
        model.state = engine.scene.world().objects.geometry.add(baked);
        return model;
    } catch (const Error& error) {
        throw Error(error.blame(), "load " + name, error.what());
    }
}

Model add_model_file(detail::EngineState& engine, const os::Path& path, const assets::BakedModel& baked) {
    engine.files_in_use.add_input(path, "the file of a model being shown");
    for (const os::Path& file : baked.description.side_files)
        engine.files_in_use.add_input(file, "a file that the model " + path.string() + " names");
    return add_model(engine, path.string(), baked);
}

void require_gl(const detail::EngineState& engine, const std::string& attempt) {
    if (!engine.display.renderer)
        throw Error(Blame::input, attempt, "this engine has no GL", "Make it with Display::headless.");
}

}  // namespace

Model Engine::load_model(const std::filesystem::path& path, const ModelOptions& options) {
    state().enter_between_frames("load " + path.string());
    assets::Progress unwatched;
    return add_model_file(state(), path, assets::load_model(path, unwatched, options));
}

Model Engine::load_model(const ModelLoad& load) {
    state().enter_between_frames("load " + load.path().string());
    return add_model_file(state(), load.path(), load.state().result.get());
}

Model Engine::make_model(const std::vector<Part>& parts) {
    state().enter_between_frames("make a model");
    assets::Progress unwatched;
    return add_model(state(), "a model",
                     assets::bake_or_refuse("make a model", unwatched, [&] { return assets::from_parts(parts); }));
}

Instances Engine::add_instances(const Model& model, std::size_t count) {
    state().enter_between_frames("add instances");
    const std::shared_ptr<detail::ModelState> held = model.state.lock();
    if (!held || held->owner != &state().scene.world().objects.geometry)
        throw Error(Blame::input, "add instances", "the model is not part of this engine's scene",
                    "Load it again after `clear_scene`, and in each engine.");
    const auto owner = state().own("objects");
    return state().scene.world().add(*held, count);
}

void Engine::remove(const Instances& objects) {
    state().enter_between_frames("remove objects");
    state().scene.world().objects.remove(objects);
}

void Engine::attach(const Instances& objects, const Instances& carriers, std::string_view node,
                    const Transform& offset) {
    const std::string attempt = "attach objects";
    state().enter_between_frames(attempt);
    scene::Objects& all = state().scene.world().objects;
    all.attachments.attach(all.find(objects, attempt), all.find(carriers, attempt), node, offset);
}

Buffer<Transform> Engine::set_parent(const Instances& children, const Instances& parents) {
    state().enter_between_frames("give objects a parent");
    const auto owner = state().own("objects");
    return state().scene.world().objects.set_parent(children, parents);
}

void Engine::detach(const Instances& objects) {
    state().enter_between_frames("detach objects");
    state().scene.world().objects.attachments.detach(state().scene.world().objects.find(objects, "detach objects"));
}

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

void Engine::add_effect(const std::filesystem::path& shader) {
    state().enter_between_frames("add an effect");
    require_gl(state(), "add an effect");
    state().display.renderer->effects.add(shader);
}

std::array<float4, 4>& Engine::shader_values() {
    return state().scene.shader_values;
}

void Engine::add_scene_file(const std::filesystem::path& path, const SceneFileOptions& options) {
    state().enter_between_frames("run " + path.string());
    state().scene.add_file(path, options);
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

std::optional<Hit> Engine::pick(float2 pixel) {
    state().enter_between_frames("pick an object");
    require_gl(state(), "pick an object");
    const float2 across = pixel / float2{static_cast<float>(size().width), static_cast<float>(size().height)};
    if (!(across.x >= 0 && across.x < 1 && across.y >= 0 && across.y < 1)) return std::nullopt;
    state().has_picked = true;
    return state().blaming_faults([&] { return frame::pick(state(), state().scene, state().display, pixel); });
}

Ray Engine::ray_through(float2 pixel) const {
    return scene::CameraView(state().scene.camera, state().display.size).ray_through(pixel);
}
Lighting& Engine::lighting() {
    return state().scene.lighting;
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
    state().enter_between_frames("take a screenshot");
    require_gl(state(), "take a screenshot");
    const auto guard = state().guard_gl_state();
    return state().display.renderer->targets.read_pixels(state().context->api());
}

Mesh Engine::drawn_triangles() {
    state().enter_between_frames("read the drawn triangles");
    if (state().has_picked)
        throw Error(Blame::input, "read the drawn triangles", "`pick` has been called since the last frame",
                    "Call `step` first.");
    return visibility::read_drawn_triangles(state().scene.world());
}

}  // namespace heddle

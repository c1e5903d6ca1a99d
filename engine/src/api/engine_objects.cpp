// Engine's calls about models and their objects.
#include <fmt/core.h>

#include "api/engine_state.h"
#include "assets/load_model.h"

namespace heddle {
namespace {

Model add_model(detail::EngineState& engine, const std::string& name, const assets::BakedModel& baked) {
    for (const std::string& warning : baked.description.warnings)
        engine.log.once(LogLevel::warning, fmt::format("{}: {}", name, warning));
    const auto guard = engine.guard_gl_state();
    const auto owner = engine.own("models");
    try {
        Model model = baked.description;
        for (const assets::Lod& lod : baked.lods) model.level_errors.push_back(lod.error);
        model.state = engine.scene.world().objects.add_model(baked);
        return model;
    } catch (const Error& error) {
        throw Error(error.blame(), "load " + name, error.what());
    }
}

Model add_model_file(detail::EngineState& engine, const os::Path& path, const assets::BakedModel& baked) {
    engine.files_in_use.add_input(path, "the file of a model being shown");
    for (const os::Path& file : baked.description.side_files)
        engine.files_in_use.add_input(file, "a file that the model " + path.string() + " names");
    Model model = add_model(engine, path.string(), baked);
    model.state.lock()->name = path.filename().string();
    return model;
}

std::shared_ptr<detail::ModelState> find(detail::EngineState& engine, const Model& model, const std::string& attempt) {
    engine.enter_between_frames(attempt);
    std::shared_ptr<detail::ModelState> held = model.state.lock();
    if (!held || held->owner != &engine.scene.world().objects)
        throw Error(Blame::input, attempt, "the model is not part of this engine's scene",
                    "Load it again after `remove` or `clear_scene`, and in each engine.");
    return held;
}

scene::Objects& objects_of(detail::EngineState& engine, const std::string& attempt) {
    engine.enter_between_frames(attempt);
    return engine.scene.world().objects;
}

}  // namespace

Model Engine::load_model(const std::filesystem::path& path, const ModelOptions& options) {
    state().enter_between_frames("load " + path.string());
    if (options.shows_early) return load_model(ModelLoad(path, options));
    assets::Progress unwatched;
    return add_model_file(state(), path, assets::load_model(path, unwatched, options));
}

Model Engine::load_model(const ModelLoad& load) {
    state().enter_between_frames("load " + load.path().string());
    const std::shared_ptr<const assets::BakedModel> early = load.state()->early.get();
    if (!early || load.is_over()) return add_model_file(state(), load.path(), load.state()->result.get());
    Model model = add_model_file(state(), load.path(), *early);
    state().scene.world().objects.await_lods(*model.state.lock(), load.state());
    return model;
}

Model Engine::make_model(const std::vector<Part>& parts) {
    state().enter_between_frames("make a model");
    assets::Progress unwatched;
    Model model =
        add_model(state(), "a model",
                  assets::bake_or_refuse("make a model", unwatched, [&] { return assets::from_parts(parts); }));
    if (!parts.empty()) model.state.lock()->name = parts[0].name;
    return model;
}

void Engine::remove(const Model& model) {
    const std::shared_ptr<detail::ModelState> held = find(state(), model, "remove a model");
    held->owner->remove_model(*held);
}

std::vector<Part> Engine::read_parts(const Model& model) {
    const std::shared_ptr<detail::ModelState> held = find(state(), model, "read a model's parts");
    return held->read_parts(held->owner->geometry);
}

Material Engine::material(const Model& model, const NameOrIndex& which) {
    const std::string attempt = "read the material";
    const std::shared_ptr<detail::ModelState> held = find(state(), model, attempt);
    return held->materials[held->find_material(which, attempt)]->material;
}

void Engine::set_material(const Model& model, const NameOrIndex& which, const Material& material) {
    const std::string attempt = "change the material";
    const std::shared_ptr<detail::ModelState> held = find(state(), model, attempt);
    held->owner->set_material(*held, held->find_material(which, attempt), material);
}

Instances Engine::add_instances(const Model& model, std::size_t count) {
    const std::shared_ptr<detail::ModelState> held = find(state(), model, "add instances");
    const auto owner = state().own("objects");
    return state().scene.world().add(held, count);
}

void Engine::remove(const Instances& objects) {
    scene::Objects& all = objects_of(state(), "remove objects");
    all.remove(all.find(objects, "remove objects"));
}

void Engine::attach(const Instances& objects, const Instances& carriers, std::string_view node,
                    const Transform& offset) {
    const std::string attempt = "attach objects";
    scene::Objects& all = objects_of(state(), attempt);
    all.attachments.attach(all.find(objects, attempt), all.find(carriers, attempt), node, offset, attempt);
}

Buffer<Transform> Engine::set_parent(const Instances& children, const Instances& parents) {
    scene::Objects& all = objects_of(state(), "give objects a parent");
    const auto owner = state().own("objects");
    return all.set_parent(children, parents);
}

void Engine::detach(const Instances& objects) {
    scene::Objects& all = objects_of(state(), "detach objects");
    all.attachments.detach(all.find(objects, "detach objects"));
}

}  // namespace heddle

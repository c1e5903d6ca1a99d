// Engine's calls that add lights, and attach lights and emitters to objects.
#include <fmt/core.h>

#include <algorithm>

#include "api/engine_state.h"

namespace heddle {
namespace {

scene::Lights::iterator find(detail::EngineState& engine, const SceneLight& light, const std::string& attempt) {
    engine.enter_between_frames(attempt);
    const auto found = std::ranges::find(engine.scene.lights, light.state.lock());
    if (found == engine.scene.lights.end())
        throw Error(Blame::input, attempt, "it is not part of this engine's scene",
                    "Use what `add_light` returned, until it is removed.");
    return found;
}

std::unique_ptr<scene::Anchor> make_anchor(detail::EngineState& engine, const Instances& carrier, std::string_view node,
                                           const std::string& attempt) {
    const auto owner = engine.own("objects");
    return std::make_unique<scene::Anchor>(engine.scene.world().objects, carrier, node, attempt);
}

}  // namespace

Light& SceneLight::light() const {
    const std::shared_ptr<detail::LightState> held = state.lock();
    if (!held) throw Error(Blame::input, "use a light", "it has been removed, or its engine is gone", "Add it again.");
    return held->light;
}

bool SceneLight::is_attached() const {
    const std::shared_ptr<detail::LightState> held = state.lock();
    return held && held->anchor;
}

SceneLight Engine::add_light(const Light& light) {
    scene::Lights& lights = state().scene.lights;
    if (lights.size() + lighting().lights.size() >= Lighting::max_lights)
        throw Error(Blame::input, "add a light", fmt::format("the limit is {}", Lighting::max_lights),
                    "Remove one first.");
    return {lights.emplace_back(std::make_shared<detail::LightState>(detail::LightState{light}))};
}

void Engine::remove(const SceneLight& light) {
    state().scene.lights.erase(find(state(), light, "remove a light"));
}

void Engine::attach(const SceneLight& light, const Instances& carrier, std::string_view node) {
    detail::LightState& own = **find(state(), light, "attach a light");
    own.anchor = make_anchor(state(), carrier, node, "attach a light");
}

void Engine::detach(const SceneLight& light) {
    (*find(state(), light, "detach a light"))->anchor.reset();
}

void Engine::attach(const Particles& particles, std::size_t emitter, const Instances& carrier, std::string_view node) {
    const std::string attempt = "attach particles";
    state().enter_between_frames(attempt);
    particles::ParticleSystem& system = state().scene.points->find(particles, attempt);
    const auto owner = state().own("particles");
    system.attach(emitter, make_anchor(state(), carrier, node, attempt), attempt);
}

void Engine::detach(const Particles& particles, std::size_t emitter) {
    const std::string attempt = "detach particles";
    state().enter_between_frames(attempt);
    state().scene.points->find(particles, attempt).attach(emitter, nullptr, attempt);
}

}  // namespace heddle

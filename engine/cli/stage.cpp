#include "stage.h"

#include <fstream>
#include <system_error>
#include <utility>

#include "terminal.h"

namespace cli {

using namespace heddle;

bool can_open(const std::filesystem::path& file) {
    std::string extension = file.extension().string() + ' ';
    for (char& c : extension) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return extension.size() > 1 &&
           std::string_view(".cu .glb .gltf .obj .ply .fbx .stl .dae .3mf .hdr ").find(extension) !=
               std::string_view::npos;
}

Stage::Stage(const Request& request)
    : viewer(
          {.allowed_folders = request.scene.loading.allowed_folders, .shows_early = true},
          [this](Engine& engine, const std::filesystem::path& path) { clear(engine, path.stem().string()); },
          [this](const std::string& text) { complain(text); }),
      request_(request) {}

void Stage::complain(const std::string& text) {
    problem = text;
    terminal::say("warning: " + text);
}

// Kernel files stay loaded. Their tunables come back, with their values, if the sample does.
void Stage::clear(Engine& engine, const std::string& new_name) {
    callback_ = nullptr;
    update_ = nullptr;
    controls_ = nullptr;
    engine.clear_scene();
    engine.clear_timings();
    engine.live().clear_console();
    engine.set_cursor_captured(false);
    engine.set_paused(false);
    Tunables& tunables = engine.tunables();
    for (const auto& [setting, value] : std::exchange(settings_before_, {})) tunables.set(setting, value);
    for (const Tunable& tunable : tunables.all()) {
        if (!tunable.retired && !engine.is_setting(tunable)) tunables.retire(tunable.name);
    }
    engine.set_title("Heddle: " + (name = new_name));
    problem.clear();
    is_replaced_ = true;
}

void Stage::show(Engine& engine, const samples::Sample& sample, samples::Options options) {
    options.add_controls = [this](std::function<void(Engine&)> draw) { controls_ = std::move(draw); };
    options.set_update = [this](Engine::UpdateCallback given) { update_ = std::move(given); };
    const std::deque<Tunable> before = engine.tunables().all();
    callback_ = sample.set_up(engine, options);
    for (std::size_t i = 0; i < engine.tunables().all().size(); ++i) {
        const Tunable& now = engine.tunables().all()[i];
        const TunableValue& old = i < before.size() ? before[i].value : now.initial;
        if (now.value != old && engine.is_setting(now)) settings_before_[now.name] = old;
    }
}

bool Stage::offer(Engine& engine, const std::filesystem::path& path) {
    problem.clear();
    if (path.extension() != ".cu") {
        viewer.offer(engine, path);
        return true;
    }
    try {
        std::error_code ignored;
        if (!std::filesystem::is_regular_file(path, ignored) || !std::ifstream(path))
            throw Error(Blame::input, "open " + path.string(), "it is not a file that can be read");
        viewer.close(engine);
        clear(engine, path.stem().string());
        engine.add_scene_file(path, {.build = request_.build, .in_background = true});
        engine.restart();
        return true;
    } catch (const Error& error) {
        if (error.blame() == Blame::system) throw;
        complain(error.what());
        return false;
    }
}

void Stage::update(Engine& engine, Input& input, Canvas& /*canvas*/) {
    // Other files that come with a model or a scene are its buffers, textures or headers.
    const bool has_main_file = std::ranges::any_of(input.dropped, can_open);
    for (const std::filesystem::path& path : input.dropped) {
        if (!has_main_file || can_open(path)) offer(engine, path);
    }
    viewer.update(engine);
    if (!wanted_.is_announced) return;
    const samples::Sample& sample = *std::exchange(wanted_, {}).sample;
    viewer.close(engine);
    clear(engine, sample.name);
    try {
        show(engine, sample, {.count = {}, .seed = request_.scene.seed});
        viewer.apply_environment(engine);
        engine.restart();
    } catch (const Error& error) {
        if (error.blame() == Blame::system) throw;
        clear(engine, sample.name);
        complain(error.what());
    }
}

void Stage::update_scene(Engine& engine, float dt) {
    if (update_) update_(dt);
    viewer.follow_model(engine);
    // Between the panels the picture may be narrow, which would cut the scene's sides off.
    if (engine.margins().right > 0 && engine.camera().aspect == 0) engine.camera().aspect = 1;
}

void Stage::run(Frame& frame) const {
    if (callback_) callback_(frame);
}

void Stage::draw_controls(Engine& engine) {
    viewer.draw_controls(engine);
    if (controls_) controls_(engine);
}

// A sample is set up within one frame, so its name goes on the screen in the frame before.
void Stage::show_progress(Panels& panels) {
    if (std::exchange(is_replaced_, false)) panels.start_afresh();
    if (wanted_.sample != nullptr) {
        panels.show_progress(std::string("Setting up ") + wanted_.sample->name, 0.5F);
        wanted_.is_announced = true;
    } else if (const ModelLoad* load = viewer.load()) {
        if (panels.show_progress("Loading " + load->path().filename().string(), load->progress())) viewer.cancel();
    }
}

}  // namespace cli

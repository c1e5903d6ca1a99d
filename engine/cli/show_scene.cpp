#include <fmt/core.h>
#include <heddle/presets.h>
#include <heddle/printable.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <memory>
#include <utility>

#include "outputs.h"
#include "profiling.h"
#include "scene_menu.h"
#include "terminal.h"

namespace cli {
namespace {

using namespace heddle;

std::atomic<bool> interrupted = false;
std::atomic<Engine*> running_engine = nullptr;

/// The first Ctrl+C ends the run cleanly. A second kills the process, unless it comes within half a second: `timeout`,
/// for one, sends each signal twice.
void on_interrupt(int signal) {
    static std::atomic<std::chrono::steady_clock::time_point> first;
    const auto now = std::chrono::steady_clock::now();
    std::chrono::steady_clock::time_point before;
    interrupted = true;
    if (Engine* engine = running_engine) engine->interrupt();
    if (first.compare_exchange_strong(before, now) || now - before < std::chrono::milliseconds(500)) return;
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

const samples::Sample& find_sample(const std::string& name) {
    std::string names;
    for (const samples::Sample& sample : samples::all()) {
        if (name == sample.name) return sample;
        names += std::string(names.empty() ? "" : ", ") + sample.name;
    }
    throw Error(Blame::input, "run '" + name + "'", "there is no such sample", "Choose from: " + names);
}

/// Returns false if the user only wanted the list.
bool apply_settings(Tunables& tunables, const std::vector<std::string>& settings) {
    for (const std::string& setting : settings) {
        if (setting == "help") {
            for (const Tunable& t : tunables.all()) {
                if (t.retired) continue;
                const bool ranged = t.low < t.high && t.type != TunableType::boolean;
                terminal::print(fmt::format("{:<34} {:<16} {}\n", t.name + '=' + to_text(t, t.value),
                                            ranged ? fmt::format("{:g} to {:g}", t.low, t.high) : "", t.help));
            }
            return false;
        }
        const std::size_t equals = setting.find('=');
        if (equals == std::string::npos)
            throw Error(Blame::input, "use --set '" + setting + "'", "it takes NAME=VALUE",
                        "`--set help` lists the names.");
        tunables.set_text(setting.substr(0, equals), setting.substr(equals + 1));
    }
    return true;
}

void run_frames(Engine& engine, const Request& request, Stage& stage, std::optional<VideoWriter>& video) {
    // A scripted run reports real times from its first frame, so it waits for the builds that give them.
    const bool is_scripted = request.frames || !engine.is_interactive();
    if (is_scripted && request.command != Command::check) engine.live().settle();
    const std::unique_ptr<Engine, void (*)(Engine*)> listening(running_engine = &engine,
                                                               [](Engine*) { running_engine = nullptr; });
    std::signal(SIGINT, on_interrupt);
    std::signal(SIGTERM, on_interrupt);
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(3);
    const auto is_over = [&](std::uint64_t frames) {
        if (request.frames) return frames >= *request.frames;
        if (engine.is_interactive()) return false;
        return video ? frames >= 300 : frames >= 10 && std::chrono::steady_clock::now() > deadline;
    };
    float dt = 0;
    const Engine::FrameCallback each_frame = [&](Frame& frame) {
        dt = frame.dt();
        stage.run(frame);
    };
    const Engine::UpdateCallback update = [&](float seconds) { stage.update_scene(engine, seconds); };
    const TunableValue usual_samples =
        request.supersample ? engine.tunables().get("picture.supersample").value : TunableValue{};
    bool is_last = is_over(0);
    for (std::uint64_t frame = 0; !interrupted && !is_last; ++frame) {
        is_last = is_over(frame + 1);
        // A screenshot is of the last frame. At a window, any may turn out to be that.
        if (request.supersample && (is_last || video || !is_scripted))
            engine.tunables().set("picture.supersample", static_cast<double>(*request.supersample));
        request_studies(engine, request, frame);
        if (!engine.step(update, each_frame)) break;
        // The simulator must not share the cores with the frames that are timed.
        if (is_scripted) engine.profiler().await_explanations();
        if (frame == 0) require_names(engine, request);
        if (video) video->add(engine.screenshot());
        if (!request.orbit_seconds) continue;
        Camera& camera = engine.camera();
        const float4 turn = rotation_about({0, 1, 0}, 2 * pi * std::exchange(dt, 0) / *request.orbit_seconds);
        camera.eye = transform_point(make_transform(camera.target, turn), camera.eye - camera.target);
    }
    engine.finish();
    if (request.supersample) engine.tunables().set("picture.supersample", usual_samples);
}

void open_model(Engine& engine, const Request& request, Viewer& viewer) {
    // At a window, frames go on meanwhile and show the progress.
    if ((!engine.is_interactive() || request.frames) && !request.view.shows_early) viewer.finish_loading(engine);
    while (viewer.load() != nullptr && engine.step()) {
    }
    engine.files_in_use().check_outputs();
    engine.restart();
}

void set_up(Engine& engine, const Request& request, const samples::Sample* sample, Stage& stage) {
    if (sample != nullptr) return stage.show(engine, *sample, request.scene);
    if (stage.viewer.load() != nullptr) return open_model(engine, request, stage.viewer);
    // Someone at a window can fix a build error live, unless the command line needs the scene's tunables now.
    const bool attended = engine.is_interactive() && !request.frames && request.settings.empty() &&
                          request.preset.empty() && request.profiling.choices.empty() && request.loads.empty() &&
                          request.expected.empty();
    engine.add_scene_file(request.file, {request.build, request.scene.count, attended && request.overlay});
}

// A scripted run keeps the whole of --size for its picture, whatever layout was remembered.
void add_panels(Engine& engine, const Request& request, const std::shared_ptr<Stage>& stage, bool is_game) {
    OverlayOptions overlay = request.overlay_options;
    overlay.controls = [stage](Engine& own) { stage->draw_controls(own); };
    overlay.starts_hidden = is_game && !overlay.profiler;
    if (engine.is_interactive() && !request.frames && request.record.empty()) {
        const auto toolbar = [stage, menu = SceneMenu()](Engine& own, Panels& panels) mutable {
            menu.draw(own, panels, *stage);
            stage->show_progress(panels);
        };
        overlay.workbench = {user_data_folder() / "layout.txt", toolbar, request.is_bare};
    }
    add_overlay(engine, overlay);
}

}  // namespace

bool show_scene(const Request& request) {
    const bool is_sample =
        request.command == Command::run || (request.command == Command::check && request.file.empty());
    const samples::Sample* sample = is_sample ? &find_sample(request.sample) : nullptr;
    const std::string name = sample != nullptr ? sample->name : request.file.stem().string();
    // Checks the outputs before making the engine, so that a bad path fails at once.
    FilesInUse named;
    claim_files(named, request);

    std::optional<VideoWriter> video;
    if (!request.record.empty()) video.emplace(request.record);
    const std::shared_ptr<const Environment> environment =
        request.environment.empty() ? nullptr : load_environment(request.environment);

    // A model loads while the engine starts.
    std::unique_ptr<ModelLoad> load;
    if (request.command == Command::view ||
        (request.command == Command::check && !is_sample && request.file.extension() != ".cu")) {
        ModelOptions loading = request.scene.loading;
        loading.shows_early = !request.frames || request.view.shows_early;
        load = start_loading(request.file, loading, request.view);
    }

    EngineOptions options = request.engine;
    options.title = "Heddle: " + name;
    Engine engine(options);
    if (request.serves)
        serve(engine, request.serving);
    else if (options.display == Display::automatic && !engine.is_interactive())
        terminal::say("To see it in a browser, here or over SSH, add --serve.");
    claim_files(engine.files_in_use(), request);
    const auto stage = std::make_shared<Stage>(request);
    Viewer& viewer = stage->viewer;
    if (load) viewer.open(std::move(load), request.view);
    stage->name = name;
    engine.add_layer(stage);
    if (request.overlay) add_panels(engine, request, stage, sample != nullptr && sample->is_game);
    set_up(engine, request, sample, *stage);
    if (viewer.load() != nullptr) return true;
    engine.files_in_use().check_outputs();
    viewer.set_environment(engine, environment);
    if (!request.preset.empty()) {
        for (const std::string& unknown : load_preset(engine.tunables(), request.preset)) {
            terminal::say(
                fmt::format("warning: {} sets {}, which this scene does not have", request.preset.string(), unknown));
        }
    }
    if (request.culling) engine.set_culling(*request.culling);
    if (request.lod) engine.set_lod(*request.lod);
    if (request.raster) engine.set_raster(*request.raster);
    if (!apply_settings(engine.tunables(), request.settings)) return true;
    if (const auto& c = request.camera) {
        const Origin origin = viewer.origin();
        const auto point = [&](std::size_t first) {
            return float3{static_cast<float>((*c)[first] - origin[0]), static_cast<float>((*c)[first + 1] - origin[1]),
                          static_cast<float>((*c)[first + 2] - origin[2])};
        };
        engine.camera().eye = point(0);
        engine.camera().target = point(3);
    }
    // An export is of the whole model, wherever the camera points.
    if (!request.export_file.empty()) {
        engine.set_culling(Culling::none);
        engine.set_lod(false);
    }

    engine.set_background(request.background);
    for (const auto& [buffer, path] : request.loads) engine.inspector().load(buffer, path);
    std::vector<std::function<Difference()>> expectations;
    for (const auto& [buffer, path] : request.expected) expectations.push_back(engine.inspector().expect(buffer, path));
    start_profiling(engine, request);

    run_frames(engine, request, *stage, video);
    save_results({engine, video, name, viewer.origin()}, request);
    bool is_as_expected = true;
    for (std::size_t i = 0; i < expectations.size(); ++i) {
        const Difference difference = expectations[i]();
        terminal::print(fmt::format("{} against {}: {}\n", difference.passed ? "ok  " : "FAIL",
                                    printable(request.expected[i].second.string()), to_string(difference)));
        is_as_expected = is_as_expected && difference.passed;
    }
    return (request.command != Command::check || checks_passed(engine)) && is_as_expected;
}

}  // namespace cli

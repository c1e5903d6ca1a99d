#include "viewer.h"

#include <fmt/core.h>
#include <heddle/random.h>

#include <algorithm>
#include <utility>

#include "../terminal.h"
#include "staging.h"

namespace cli {
namespace {

using namespace heddle;

/// `wanted` is an index or a name.
template <class Named>
int choose(const std::vector<Named>& all, const std::string& wanted, const char* flag, const char* noun,
           const std::filesystem::path& path) {
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (wanted == std::to_string(i)) return static_cast<int>(i);
    }
    std::string choices;
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (wanted == all[i].name) return static_cast<int>(i);
        choices += fmt::format("{}{}{}", i > 0 ? ", " : "", i, all[i].name.empty() ? "" : " (" + all[i].name + ")");
    }
    throw Error(Blame::input, fmt::format("use {} {}", flag, wanted),
                fmt::format("{} has no such {}", path.string(), noun),
                all.empty() ? "It has none at all." : "Choose from: " + choices);
}

std::vector<std::pair<std::size_t, int>> in_tree_order(const std::vector<NodeInfo>& nodes) {
    std::vector<std::vector<std::size_t>> children(nodes.size());
    std::vector<std::pair<std::size_t, int>> open, order;
    for (std::size_t n = nodes.size(); n-- > 0;) {
        if (nodes[n].parent < 0)
            open.emplace_back(n, 0);
        else
            children[static_cast<std::size_t>(nodes[n].parent)].push_back(n);
    }
    while (!open.empty()) {
        const auto [node, depth] = order.emplace_back(open.back());
        open.pop_back();
        for (const std::size_t child : children[node]) open.emplace_back(child, depth + 1);
    }
    return order;
}

/// Returns the bounds of the rest pose, unless the clip goes well beyond them.
Bounds bounds_to_show(const Model& model, int clip) {
    if (clip < 0) return model.core_bounds;
    const Bounds &rest = model.bounds, &swept = model.clips[static_cast<std::size_t>(clip)].bounds;
    const float size = length(rest.high - rest.low);
    return length(swept.low - rest.low) + length(swept.high - rest.high) > 1.5F * size ? swept : model.core_bounds;
}

bool is_same_pose(const Camera& a, const Camera& b) {
    return length(a.eye - b.eye) + length(a.target - b.target) == 0;
}

/// Passes on only what the clip and the camera have changed, so that the user's own changes last.
void follow_changes(Lighting& shown, const Lighting& before, const Lighting& now) {
    const auto follow = [](float3& own, float3 old, float3 latest) { own = length(latest - old) == 0 ? own : latest; };
    shown.shadow_distance = now.shadow_distance;
    follow(shown.towards_sun, before.towards_sun, now.towards_sun);
    for (std::size_t i = 0; i < now.lights.size(); ++i) {
        follow(shown.lights[i].position, before.lights[i].position, now.lights[i].position);
        follow(shown.lights[i].direction, before.lights[i].direction, now.lights[i].direction);
    }
}

}  // namespace

std::unique_ptr<ModelLoad> start_loading(const std::filesystem::path& path, ModelOptions loading,
                                         const ViewOptions& options) {
    loading.clip_files = options.clip_files;
    loading.variant = options.variant;
    return std::make_unique<ModelLoad>(path, loading);
}

void Viewer::open(std::unique_ptr<ModelLoad> load, const ViewOptions& options) {
    load_ = std::move(load);
    options_ = options;
    must_load_ = true;
    keeps_camera_ = false;
}

void Viewer::offer(Engine& engine, const std::filesystem::path& path) {
    engine.files_in_use().add_input(path, "a file that was opened in this run");
    if (path.extension() != ".hdr" && path.extension() != ".HDR") {
        const ViewOptions options{.clip = {}, .time_seconds = {}, .camera = {}, .seed = options_.seed};
        open(start_loading(path, loading_, options), options);
        must_load_ = false;
        return;
    }
    try {
        set_environment(engine, load_environment(path));
    } catch (const Error& error) {
        complain_(error.what());
    }
}

void Viewer::set_environment(Engine& engine, std::shared_ptr<const Environment> environment) {
    environment_ = std::move(environment);
    lighting_.reset();
    apply_environment(engine);
}

void Viewer::apply_environment(Engine& engine) const {
    cli::apply_environment(engine.lighting(), environment_);
}

void Viewer::close(Engine& engine) {
    load_.reset();
    shown_.reset();
    if (std::exchange(exposure_, 1.0F) != 1) engine.tunables().set("render.exposure", 1);
    engine.camera() = {};
    engine.lighting() = {};
}

void Viewer::show(Engine& engine, const ModelLoad& load) {
    if (load.is_over()) load.wait();  // A bad file throws before the scene is cleared.
    clear_(engine, load.path());
    shown_.reset();
    lighting_.reset();
    const Model model = engine.load_model(load);
    const int clip = options_.clip == "none" ? -1
                     : options_.clip         ? choose(model.clips, *options_.clip, "--clip", "clip", load.path())
                     : model.clips.empty()   ? -1
                                             : 0;
    const int camera =
        options_.camera ? choose(model.cameras, *options_.camera, "--file-camera", "camera", load.path()) : -1;
    const Instances copies = engine.add_instances(model, options_.copies);
    shown_ = {load.path(), model,
              copies,      arrange_in_grid(copies, bounds_to_show(model, clip)),
              clip,        options_.time_seconds,
              camera,      in_tree_order(model.nodes)};
    if (!keeps_camera_) frame_in_view(engine, shown_->bounds, copies.count() > 8);
    followed_.reset();
    const float exposure = exposure_for(model);
    if (std::exchange(exposure_, exposure) != exposure) engine.tunables().set("render.exposure", exposure);
    if (exposure != 1)
        terminal::say(
            fmt::format("The exposure is {:.3g}, to suit the lights of {}. `--set render.exposure=X` chooses another.",
                        exposure, load.path().filename().string()));
    engine.restart();
    follow_model(engine);
}

void Viewer::finish_loading(Engine& engine) {
    load_->wait();
    show_loaded(engine);
}

void Viewer::show_loaded(Engine& engine) {
    const std::unique_ptr<ModelLoad> load = std::move(load_);
    if (must_load_) return show(engine, *load);
    const std::filesystem::path before = shown_ ? shown_->path : "";
    try {
        show(engine, *load);
    } catch (const Error& error) {
        if (error.blame() == Blame::system) throw;
        // A valid file may not fit on the GPU, which shows only after the old scene is cleared. So reload that.
        if (!shown_ && !before.empty()) offer(engine, before);
        complain_(error.what());
    }
}

void Viewer::play(float from_seconds) const {
    const float duration =
        shown_->clip >= 0 ? shown_->model.clips[static_cast<std::size_t>(shown_->clip)].duration_seconds : 0;
    std::vector<Playback> all(shown_->copies.playback().size());
    Random random(options_.seed);
    for (Playback& playback : all) {
        if (shown_->held_seconds)
            playback = {shown_->clip, *shown_->held_seconds, 0, 0};
        else
            playback = {shown_->clip, &playback == all.data() ? from_seconds : random.uniform() * duration, 1, 1};
    }
    if (!all.empty()) shown_->copies.playback().write(all);
}

// Clips advance after a frame is posed, so the first copy's time is the one that the coming frame will show.
void Viewer::follow_model(Engine& engine) {
    if (!shown_) return;
    if (engine.is_at_start()) play(0);
    const Model& model = shown_->model;
    if (followed_ && !is_same_pose(*followed_, engine.camera())) shown_->camera = -1;
    const Attached<Camera>* camera =
        shown_->camera >= 0 ? &model.cameras[static_cast<std::size_t>(shown_->camera)] : nullptr;
    const bool follows_a_clip = (camera != nullptr && camera->path) ||
                                std::ranges::any_of(model.lights, [](const auto& light) { return light.joint >= 0; });
    const Playback playback = follows_a_clip ? shown_->copies.playback().part(0, 1).read()[0] : Playback{};
    followed_.reset();
    if (camera != nullptr) followed_ = engine.camera() = camera_of(*camera, playback, model.core_bounds);
    Lighting now = lighting_for(model, playback, shown_->bounds, engine.camera().eye, environment_);
    if (!lighting_) lighting_ = engine.lighting() = now;
    follow_changes(engine.lighting(), *lighting_, now);
    lighting_ = std::move(now);
}

void Viewer::update(Engine& engine) {
    // Software GL would take seconds over each frame of a model with no LODs.
    const bool shows_early = options_.shows_early || !engine.info().software_gl;
    if (load_ && (shows_early ? load_->can_be_shown() : load_->is_over())) show_loaded(engine);
}

}  // namespace cli

#include "frame/scene.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace heddle::frame {
namespace {

/// The mouse as a one-file scene's kernels get it.
Mouse describe_mouse(const Input& input, const Camera& camera, const scene::CameraView& view,
                     fields::Drawings drawings) {
    const float2 size{static_cast<float>(view.size.width), static_cast<float>(view.size.height)},
        across = input.mouse / size;
    Mouse mouse{};
    mouse.pixel = input.mouse;
    mouse.uv = across;
    // Across the image that it is over, or else the first.
    bool has_image = false;
    for (const auto& drawing : drawings) {
        const fields::Plane* image = fields::as_image(*drawing);
        if (image != nullptr && (!std::exchange(has_image, true) || image->probe)) mouse.uv = image->uv_at(input.mouse);
    }
    const Ray ray = view.ray_through(input.mouse);
    mouse.ray = ray.direction;
    mouse.world = ray.start + ray.direction * (length(camera.target - camera.eye) / dot(ray.direction, view.forward));
    mouse.over = !input.mouse_taken && across.x >= 0 && across.x < 1 && across.y >= 0 && across.y < 1;
    mouse.left = mouse.over && input.held(MouseButton::left);
    mouse.right = mouse.over && input.held(MouseButton::right);
    return mouse;
}

}  // namespace

Scene::Scene(Services& services) : culling(services.tunables), services_(services) {
    clock.fixed_dt = services.options.fixed_dt;
    clear();
}

visibility::World& Scene::world() {
    const auto owner = services_.own("objects");
    return world_ ? *world_
                  : world_.emplace(*services_.buffers, *services_.kernels, materials,
                                   services_.options.max_skinned_vertices);
}

visibility::Queries& Scene::queries() {
    return queries_ ? *queries_ : queries_.emplace(*services_.buffers, *services_.kernels, world());
}

SceneFile Scene::add_file(const os::Path& path, const SceneFileOptions& options) {
    KernelOptions build = options.build;
    if (options.count) build.defines.push_back(fmt::format("HEDDLE_COUNT={}", *options.count));
    const auto added = std::make_shared<scene_file::SceneFile>(
        *services_.buffers, *services_.kernels,
        scene_file::SceneFile::Stage{camera, lighting, clock.restart_wanted, services_.bindings, services_.tunables},
        path, build, !options.in_background);
    const compute::KernelFile& file = added->file();
    const bool ignored_options = file.unit.state == LiveUnit::State::failed && !build.defines.empty();
    if (!options.wait_for_fix && !options.in_background && (!file.running.module || ignored_options))
        throw file.load_error();
    if (options.count && file.running.module && !file.running.sources.mentions("count_or"))
        throw Error(Blame::input, "give " + path.string() + " a count", "it takes none",
                    "Size its buffers with count_or(N).");
    return {files_.emplace_back(added)};
}

void Scene::remove(const SceneFile& file) {
    if (std::erase(files_, file.state.lock()) == 0)
        throw Error(Blame::input, "remove a scene file", "it is not part of this engine's scene",
                    "Use what `add_scene_file` returned, once.");
    points->batches.clear();
    listed_fields_.clear();
}

FieldView Scene::add_field(const FieldOptions& options) {
    fields::Description description{options};
    for (const auto& mesh : meshes) {
        if (options.mesh && mesh->is(*options.mesh)) description.colored = mesh.get();
    }
    description.mesh.reset();
    const auto drawing = fields::Drawing::make({*services_.buffers, *services_.kernels}, std::move(description));
    drawing->bind(services_.bindings, services_.tunables);
    return FieldView(fields_.emplace_back(drawing));
}

void Scene::remove(const FieldView& field) {
    if (std::erase(fields_, field.state.lock()) == 0)
        throw Error(Blame::input, "remove a field", "it is not part of this engine's scene",
                    "Use what `add_field` returned, once.");
    listed_fields_.clear();
}

void Scene::follow_files(bool at_once) {
    listed_fields_.clear();
    for (const auto& file : files_) file->follow(at_once);
}

fields::Drawings Scene::list_fields() {
    listed_fields_.assign(fields_.begin(), fields_.end());
    for (const auto& file : files_)
        listed_fields_.insert(listed_fields_.end(), file->shown().fields.begin(), file->shown().fields.end());
    return listed_fields_;
}

bool Scene::is_flat() {
    const auto count = [&](FieldKind kind) {
        return static_cast<std::size_t>(std::ranges::count(list_fields(), kind, &fields::Drawing::kind));
    };
    const auto has_points = [](const auto& file) { return !file->shown().batches.empty(); };
    return count(FieldKind::image) > 0 ||
           (count(FieldKind::plot) > 0 && count(FieldKind::plot) == list_drawables().size() &&
            drawn_world() == nullptr && points->count() == 0 && std::ranges::none_of(files_, has_points));
}

void Scene::clear() {
    files_.clear();
    fields_.clear();
    listed_fields_.clear();
    meshes.clear();
    textures.all.clear();
    lights.clear();
    points.reset();
    queries_.reset();
    world_.reset();
    points.emplace(*services_.buffers, *services_.kernels, services_.tunables, services_.options.seed);
}

std::span<const scene::Drawable* const> Scene::list_drawables() {
    drawables_.clear();
    for (const auto& mesh : meshes) drawables_.push_back(mesh.get());
    for (const auto& file : files_) {
        for (const auto& drawable : file->shown().drawables) drawables_.push_back(drawable.get());
    }
    for (const auto& drawing : list_fields()) drawables_.push_back(drawing.get());
    return drawables_;
}

std::span<scene::FrameLight> Scene::list_lights() {
    if (!std::isnormal(lighting.white) || lighting.white < 0)
        throw Error(Blame::input, "draw a frame", "`Lighting::white` must be finite, and above zero");
    if (const std::size_t count = lights.size() + lighting.lights.size(); count > Lighting::max_lights)
        throw Error(Blame::input, "draw a frame",
                    fmt::format("it has {} lights, and the limit is {}", count, Lighting::max_lights));
    frame_lights_.clear();
    for (const bool directional : {true, false}) {
        const auto add = [&](const Light& light, const scene::Anchor* anchor) {
            if ((light.kind == Light::Kind::directional) == directional) frame_lights_.push_back({light, anchor});
        };
        for (const auto& each : lights) add(each->light, each->anchor.get());
        for (const Light& light : lighting.lights) add(light, nullptr);
    }
    return frame_lights_;
}

void Scene::list_batches() {
    if (clock.index == 0) points->restart();
    points->plan(clock.dt);
    for (const auto& file : files_)
        points->batches.insert(points->batches.end(), file->shown().batches.begin(), file->shown().batches.end());
}

void Scene::run_files(const scene::CameraView& view, const Input& input) {
    for (const auto& file : files_) {
        const Mouse mouse = describe_mouse(input, camera, view, file->shown().fields);
        const Viewpoint viewpoint{view.eye, view.right, view.up, view.forward, view.slope};
        file->run({clock.time, clock.dt, services_.options.seed, clock.index, mouse, viewpoint});
    }
}

void Scene::add_to(Counts& counts) {
    counts.particles = points->count();
    if (drawn_world() != nullptr) world_->add_to(counts);
    for (const auto& file : files_) {
        for (const particles::PointBatch& batch : file->shown().batches)
            counts.particles += batch.material.style == PointStyle::line ? 0 : batch.count;
    }
    for (const scene::Drawable* drawable : list_drawables()) counts.triangles_drawn += drawable->triangle_count();
}

}  // namespace heddle::frame

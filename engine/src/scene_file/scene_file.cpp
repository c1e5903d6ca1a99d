#include "scene_file/scene_file.h"

#include <cstring>

#include "core/type_fields.h"
#include "scene/drawables/image.h"
#include "scene/drawables/mesh.h"

namespace heddle::scene_file {
namespace {

using detail::SceneItem, detail::SceneItemKind;
using Source = Binding::Source;

/// Room for any argument that a scene passes.
struct alignas(16) Argument {
    std::array<unsigned char, 64> bytes;
};

template <class T>
Argument argument_of(const T& value) {
    static_assert(sizeof(T) <= sizeof(Argument));
    Argument argument{};
    std::memcpy(argument.bytes.data(), &value, sizeof(T));
    return argument;
}

/// An integer of any size is the low bytes of a wide one.
Argument number_argument(double value, const core::Type& type) {
    if (type.kind == core::TypeKind::boolean) return argument_of(value != 0);
    if (type.kind != core::TypeKind::floating) return argument_of(static_cast<long long>(clamp(value, -9e18, 9e18)));
    return type.size_bytes == sizeof(float) ? argument_of(static_cast<float>(value)) : argument_of(value);
}

Argument buffer_argument(interop::Storage& storage, const core::Type& type) {
    const std::size_t size_bytes = storage.allocation->size_bytes;
    return argument_of(Span<char>{storage.manager->address(storage, {0, size_bytes}, !type.is_read_only),
                                  static_cast<unsigned>(size_bytes / storage.element_bytes), 0});
}

Argument tunable_argument(const Tunable& tunable, const core::Type& type) {
    const auto lane = [&](std::size_t i) { return static_cast<float>(tunable.value[i]); };
    if (type.is_number()) return number_argument(tunable.value[0], type);
    return argument_of(float4{lane(0), lane(1), lane(2), lane(3)});
}

double number_from(Source source, const PlannedLaunch& launch, const SceneInputs& inputs) {
    if (source == Source::time) return inputs.time;
    if (source == Source::dt) return inputs.dt;
    if (source == Source::frame) return static_cast<double>(inputs.frame);
    if (source == Source::seed) return inputs.seed;
    if (source == Source::count) return static_cast<double>(launch.width * launch.height);
    return static_cast<double>(source == Source::width ? launch.width : launch.height);
}

std::shared_ptr<interop::Storage> make_grid_indices(interop::BufferManager& manager, const SceneItem& grid) {
    const auto columns = static_cast<unsigned>(grid.extent[0]), rows = static_cast<unsigned>(grid.extent[1]);
    const std::size_t size_bytes = std::size_t{columns - 1} * (rows - 1) * 6 * sizeof(unsigned);
    auto buffer =
        manager.create("a grid's indices", size_bytes, interop::Role::graphics, detail::element_type<unsigned>());
    std::vector<unsigned> indices;
    for (unsigned row = 0; row + 1 < rows; ++row) {
        for (unsigned i = row * columns; i + 1 < (row + 1) * columns; ++i)
            indices.insert(indices.end(), {i, i + columns, i + 1, i + 1, i + columns, i + columns + 1});
    }
    manager.write(*buffer, {0, size_bytes}, indices.data());
    return buffer;
}

std::vector<std::string> start_kernels(const ScenePlan& plan) {
    std::vector<std::string> names;
    for (const PlannedLaunch& launch : plan.launches) {
        if (launch.at_start) names.push_back(launch.kernel);
    }
    return names;
}

}  // namespace

SceneFile::SceneFile(interop::BufferManager& manager, compute::Kernels& kernels, Stage stage, const os::Path& path,
                     const KernelOptions& options)
    : manager_(manager), kernels_(kernels), stage_(stage) {
    file_ = &kernels.reloader.open(path, options, this);
}

SceneFile::~SceneFile() {
    kernels_.reloader.close(*file_);
}

SceneFile::Buffers SceneFile::make_buffers(const ScenePlan& plan) const {
    Buffers buffers;
    for (const auto& [name, item] : plan.buffers) {
        const core::Type& type = *item.element;
        const auto size_bytes = static_cast<std::size_t>(item.extent[0]) * type.size_bytes;
        const interop::Role role = plan.is_drawn(name) ? interop::Role::to_gl : interop::Role::compute;
        const auto old = plan_.buffers.find(name);
        const bool same = old != plan_.buffers.end() && old->second.extent[0] == item.extent[0] &&
                          !core::layout_change(*old->second.element, type);
        if (same && (role == interop::Role::compute || buffers_.at(name)->role == role || plan_.is_drawn(name)))
            buffers[name] = buffers_.at(name);
        else
            buffers[name] = manager_.create(name, size_bytes, role, {type.name, type.size_bytes});
    }
    return buffers;
}

void SceneFile::add_shown(const SceneItem& item, const ScenePlan& plan, const Buffers& buffers, Shown& shown) const {
    const std::shared_ptr<interop::Storage>& data = buffers.at(item.name);
    const Look& look = item.look;
    if (item.kind == SceneItemKind::points || item.kind == SceneItemKind::lines) {
        const PointStyle style = item.kind == SceneItemKind::lines ? PointStyle::line : PointStyle::glow;
        shown.batches.push_back({.points = data.get(),
                                 .count = static_cast<unsigned>(data->used_bytes / sizeof(float4)),
                                 .material = particles::PointMaterial::glowing(
                                     look.cold * look.brightness, look.hot * look.brightness, look.size, style),
                                 .shares_its_buffer = true});
    } else if (item.kind == SceneItemKind::image) {
        using Format = scene::ImageDrawable::Format;
        const std::string& type = plan.buffers.at(item.name).element->scalars;
        shown.image_size = {static_cast<int>(item.extent[0]), static_cast<int>(item.extent[1])};
        const Format format = type == "ffff" ? Format::linear_rgba : type == "f" ? Format::scalar : Format::srgb_bytes;
        shown.drawables.push_back(std::make_unique<scene::ImageDrawable>(data, *shown.image_size, format));
    } else {
        const MeshLook mesh_look{.color = look.color,
                                 .metallic = look.metallic,
                                 .roughness = look.roughness,
                                 .casts_shadow = look.casts_shadow};
        shown.drawables.push_back(std::make_unique<scene::MeshDrawable>(
            data, item.kind == SceneItemKind::grid ? make_grid_indices(manager_, item) : buffers.at(item.second),
            buffers.contains(item.colors) ? buffers.at(item.colors) : nullptr, std::make_shared<MeshLook>(mesh_look)));
    }
}

// The camera is the user's to move, so it goes back only when its declaration changes.
void SceneFile::set_stage(const ScenePlan& plan) {
    const auto differ = [](float3 a, float3 b) { return length(a - b) > 0; };
    if (plan.camera && (!plan_.camera || differ(plan.camera->eye, plan_.camera->eye) ||
                        differ(plan.camera->target, plan_.camera->target))) {
        stage_.camera.eye = plan.camera->eye;
        stage_.camera.target = plan.camera->target;
    }
    if (plan.sky) {
        const Sky& sky = plan.sky->sky;
        stage_.lighting = {sky.towards_sun, sky.sun, sky.zenith, sky.horizon, sky.ground, sky.fog_per_metre};
    } else if (plan_.sky) {
        stage_.lighting = {};
    }
}

std::vector<Diagnostic> SceneFile::adopt(const compute::Module& module) {
    ScenePlan plan = plan_scene(module);
    if (!plan.errors.empty()) return plan.errors;
    const profile::MemoryTracker::Owner owner(manager_.device().memory_tracker,
                                              os::Path(module.manifest.files[0]).filename().string());
    Buffers buffers = make_buffers(plan);
    Shown shown;
    for (const SceneItem& item : plan.draws) add_shown(item, plan, buffers, shown);

    const auto is_new = [&](const auto& entry) {
        return !buffers_.contains(entry.first) || buffers_.at(entry.first) != entry.second;
    };
    if (std::ranges::any_of(buffers, is_new) || start_kernels(plan) != start_kernels(plan_))
        stage_.restart_wanted = true;
    set_stage(plan);
    plan_ = std::move(plan);
    buffers_ = std::move(buffers);
    for (const auto& [name, item] : plan_.buffers) {
        buffers_[name]->layout = item.element;
        buffers_[name]->type = item.element->name;
    }
    shown_ = std::move(shown);
    return {};
}

std::vector<std::string> SceneFile::kernel_names() const {
    std::vector<std::string> names;
    for (const PlannedLaunch& planned : plan_.launches) names.push_back(planned.kernel);
    return names;
}

void SceneFile::launch(const PlannedLaunch& launch, const SceneInputs& inputs) {
    std::array<Argument, detail::max_parameters> values{};
    std::array<const void*, detail::max_parameters> arguments{};
    for (std::size_t i = 0; i < launch.bindings.size(); ++i) {
        const auto& [source, name, type] = launch.bindings[i];
        values[i] = source == Source::buffer    ? buffer_argument(*buffers_.at(name), *type)
                    : source == Source::tunable ? tunable_argument(file_->tunable(name), *type)
                    : source == Source::mouse   ? argument_of(inputs.mouse)
                    : source == Source::camera  ? argument_of(inputs.camera)
                                                : number_argument(number_from(source, launch, inputs), *type);
        arguments[i] = values[i].bytes.data();
    }
    compute::KernelState& kernel = *kernels_.swapper.kernel_in(*file_, launch.kernel);
    kernels_.launcher.launch_matched(kernel, launch.work, std::span(arguments).first(launch.bindings.size()));
}

void SceneFile::run(const SceneInputs& inputs) {
    if (inputs.frame == 0) {
        for (const auto& entry : buffers_) {
            const std::size_t size_bytes = entry.second->allocation->size_bytes;
            manager_.device().clear(manager_.address(*entry.second, {0, size_bytes}, true), size_bytes);
        }
        for (const PlannedLaunch& planned : plan_.launches) {
            if (planned.at_start) launch(planned, inputs);
        }
    }
    for (const PlannedLaunch& planned : plan_.launches) {
        if (!planned.at_start) launch(planned, inputs);
    }
}

}  // namespace heddle::scene_file

#include "scene_file/scene_file.h"

#include <algorithm>
#include <cstring>

#include "core/type_fields.h"

namespace heddle::scene_file {
namespace {

using detail::StepContext;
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

double number_from(Source source, const PlannedLaunch& launch, const StepContext& inputs) {
    if (source == Source::time) return inputs.time;
    if (source == Source::dt) return inputs.dt;
    if (source == Source::frame) return static_cast<double>(inputs.frame);
    if (source == Source::seed) return inputs.seed;
    if (source == Source::count) return static_cast<double>(launch.width * launch.height * launch.depth);
    return static_cast<double>(source == Source::width    ? launch.width
                               : source == Source::height ? launch.height
                                                          : launch.depth);
}

std::vector<std::string> start_kernels(const ScenePlan& plan) {
    std::vector<std::string> names;
    for (const PlannedLaunch& launch : plan.launches) {
        if (launch.at_start) names.push_back(launch.is_steps ? "" : launch.kernel);
    }
    return names;
}

}  // namespace

SceneFile::SceneFile(interop::BufferManager& manager, compute::Kernels& kernels, Stage stage, const os::Path& path,
                     const KernelOptions& options, bool waits_for_build)
    : manager_(manager), kernels_(kernels), stage_(stage) {
    file_ = &kernels.reloader.open(path, options, this, waits_for_build);
    follow(false);
}

SceneFile::~SceneFile() {
    kernels_.reloader.close(*file_);
}

Buffers SceneFile::make_buffers(const ScenePlan& plan) const {
    Buffers buffers;
    for (const auto& [name, item] : plan.buffers) {
        const core::Type& type = *item.element;
        const auto size_bytes = static_cast<std::size_t>(item.count()) * type.size_bytes;
        const interop::Role role = plan.is_drawn(name) ? interop::Role::to_gl : interop::Role::compute;
        const auto old = plan_.buffers.find(name);
        const bool same = old != plan_.buffers.end() && std::ranges::equal(old->second.extent, item.extent) &&
                          !core::layout_change(*old->second.element, type);
        if (same && (role == interop::Role::compute || buffers_.at(name)->role == role || plan_.is_drawn(name))) {
            buffers[name] = buffers_.at(name);
            continue;
        }
        buffers[name] = manager_.create(name, size_bytes, role, {type.name, type.size_bytes});
        const auto side = [&extent = item.extent](int axis) { return static_cast<int>(extent[axis]); };
        if (item.rank > 1) buffers[name]->shape = {side(0), side(1), side(2)};
    }
    return buffers;
}

std::shared_ptr<Load> SceneFile::make_load(const Item& buffer, const Buffers& buffers, const os::Path& path,
                                           bool is_programs) const {
    const auto old = loads_.find(buffer.name);
    if (old != loads_.end() && old->second->path == path && buffers_.at(buffer.name) == buffers.at(buffer.name))
        return old->second;
    return std::make_shared<Load>(
        path, assets::BufferLayout{buffer.name, buffer.element, buffers.at(buffer.name)->dimensions()}, is_programs);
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
    Resources resources;
    Loads loads;
    const auto each = [&](const std::vector<Item>& items, const auto& make) {
        for (const Item& item : items) {
            try {
                make(item);
            } catch (const Error& error) {
                if (error.blame() != Blame::input) throw;
                plan.errors.push_back({module.manifest.files[item.place.file], item.place.line, true, error.what()});
            }
        }
    };
    for (const auto& [name, old] : loads_) {
        if (!old->is_programs || !buffers.contains(name)) continue;
        each({plan.buffers.at(name)},
             [&, &path = old->path](const Item& item) { loads[item.name] = make_load(item, buffers, path, true); });
    }
    each(plan.loads, [&](const Item& item) {
        const os::Path path = os::Path(module.manifest.files[item.place.file]).parent_path() / item.second;
        if (!loads.contains(item.name)) loads[item.name] = make_load(plan.buffers.at(item.name), buffers, path, false);
    });
    each(plan.draws, [&](const Item& item) { shown.add(item, plan, buffers, {manager_, kernels_}, shown_); });
    bool has_new = false;
    each(plan.resources, [&](const Item& item) {
        const auto old =
            std::ranges::find(resources_, Resource::key_of(item, plan), [](const auto& r) { return r.second->key; });
        has_new = has_new || old == resources_.end();
        resources[item.number] = old != resources_.end() ? old->second : Resource::make(item, plan, manager_, kernels_);
    });
    if (!plan.errors.empty()) return plan.errors;

    const auto is_new = [&](const auto& entry) {
        return !buffers_.contains(entry.first) || buffers_.at(entry.first) != entry.second;
    };
    if (has_new || std::ranges::any_of(buffers, is_new) || loads != loads_ ||
        start_kernels(plan) != start_kernels(plan_))
        stage_.restart_wanted = true;
    if (steps_) steps_->keep_symbols();
    resources_ = std::move(resources);
    loads_ = std::move(loads);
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
    for (const PlannedLaunch& planned : plan_.launches) {
        if (!planned.is_steps) names.push_back(planned.kernel);
    }
    return names;
}

std::vector<os::Path> SceneFile::data_files() const {
    std::vector<os::Path> paths;
    for (const auto& entry : loads_) paths.push_back(entry.second->path);
    return paths;
}

bool SceneFile::load(const interop::Storage& buffer, const os::Path& path) {
    if (!buffers_.contains(buffer.name) || buffers_.at(buffer.name).get() != &buffer) return false;
    loads_[buffer.name] = std::make_shared<Load>(
        std::filesystem::absolute(path), assets::BufferLayout{buffer.name, buffer.layout, buffer.dimensions()}, true);
    stage_.restart_wanted = true;
    return true;
}

void SceneFile::follow(bool at_once) {
    for (std::size_t i = 0; i < shown_.fields.size(); ++i) {
        fields::Drawing& drawing = *shown_.fields[i];
        if (const std::string& tunable = shown_.field_items[i].tunable; !tunable.empty())
            drawing.description.look.level = file_->tunable(tunable).value[0];
        else
            drawing.bind(stage_.bindings, stage_.tunables);
    }
    if (!at_once && core::elapsed_ms(last_look_) < 100) return;
    last_look_ = core::Clock::now();
    for (const auto& [name, load] : loads_) {
        try {
            if (load->follow(at_once)) stage_.restart_wanted = true;
        } catch (const Error& error) {
            if (error.blame() != Blame::input) throw;
            kernels_.console.add_notice(name, error.what(), std::string("it keeps what it had: ") + error.what());
        }
    }
}

const void* SceneFile::constant(const Binding& binding, const compute::KernelState& kernel) {
    std::vector<uint4>& bytes = constants_[binding.name];
    if (!bytes.empty()) return bytes.data();
    const interop::Pool<uint4> result(manager_, "a constant", interop::Role::compute,
                                      binding.type->size_bytes / sizeof(uint4) + 1);
    void* address = result.out().data;
    void* argument = &address;
    kernels_.guards.prepare(kernel, true);
    file_->running.module->find(binding.name)->launch({}, &argument);
    return (bytes = result.read(0, result.size())).data();
}

bool SceneFile::launch(const PlannedLaunch& launch, const StepContext& inputs) {
    if (launch.is_steps) return steps_->run(launch.kernel, inputs);
    compute::KernelState& kernel = *kernels_.swapper.kernel_in(*file_, launch.kernel);
    std::array<Argument, detail::max_parameters> values{};
    std::array<const void*, detail::max_parameters> arguments{};
    for (std::size_t i = 0; i < launch.bindings.size(); ++i) {
        const auto& [source, name, type] = launch.bindings[i];
        arguments[i] = source == Source::constant ? constant(launch.bindings[i], kernel) : values[i].bytes.data();
        if (source == Source::constant) continue;
        values[i] = source == Source::buffer    ? buffer_argument(*buffers_.at(name), *type)
                    : source == Source::tunable ? tunable_argument(file_->tunable(name), *type)
                    : source == Source::mouse   ? argument_of(inputs.mouse)
                    : source == Source::camera  ? argument_of(inputs.camera)
                                                : number_argument(number_from(source, launch, inputs), *type);
    }
    kernels_.launcher.launch_matched(kernel, launch.work, std::span(arguments).first(launch.bindings.size()));
    return true;
}

// A new build has variables of its own, so AT_START runs again, for its calls of cudaMemcpyToSymbol alone.
bool SceneFile::follow_build(const StepContext& inputs) {
    if (std::exchange(installs_, file_->installs) == file_->installs) return true;
    constants_.clear();
    if (!steps_ && std::ranges::any_of(plan_.launches, &PlannedLaunch::is_steps))
        steps_.emplace(manager_, kernels_, *file_, Steps::Scene{plan_, buffers_, resources_});
    if (steps_) steps_->follow_build();
    if (inputs.frame == 0 || owes_start_) return true;
    StepContext first = inputs;
    first.time = 0;
    first.frame = 0;
    std::set<std::string> started;
    for (const PlannedLaunch& planned : plan_.launches) {
        if (!planned.at_start || !planned.is_steps) continue;
        if (!steps_->run(planned.kernel, first, Steps::Commands::only_symbols)) {
            installs_ = 0;  // So that it is tried again.
            return false;
        }
        started.merge(steps_->launched());
    }
    owes_start_ = started != started_;
    return true;
}

bool SceneFile::start(const StepContext& inputs) {
    owes_start_ = true;
    for (const auto& [name, storage] : buffers_) {
        char* address = manager_.address(*storage, {0, storage->used_bytes}, true);
        if (loads_.contains(name))
            manager_.device().upload(address, loads_.at(name)->bytes.data(), storage->used_bytes);
        else
            manager_.device().clear(address, storage->used_bytes);
    }
    started_.clear();
    for (const PlannedLaunch& planned : plan_.launches) {
        if (planned.at_start && !launch(planned, inputs)) return false;
        if (planned.at_start && planned.is_steps) started_.merge(steps_->launched());
    }
    owes_start_ = false;
    return true;
}

void SceneFile::run(const StepContext& inputs) {
    if (!file_->running.module) return;
    kernels_.launcher.send_tunables(*file_);
    owes_start_ = owes_start_ || inputs.frame == 0;
    if (file_->steps_stopped || !follow_build(inputs)) return;
    if (owes_start_ && inputs.frame > 0) {
        stage_.restart_wanted = true;
        return;
    }
    if (inputs.frame == 0 && !start(inputs)) return;
    for (const PlannedLaunch& planned : plan_.launches) {
        if (!planned.at_start && !launch(planned, inputs)) return;
    }
}

}  // namespace heddle::scene_file

#include "compute/kernels.h"

#include <fmt/core.h>
#include <heddle/error.h>

#include "compute/launch_checks.h"
#include "core/diagnostics.h"
#include "core/text.h"

namespace heddle::compute {

Kernels::Kernels(Device& device, Tunables& tunables, core::Profiler& profiler, core::Workspace& workspace,
                 core::Log& log, const EngineOptions& options)
    : device_(device),
      tunables_(tunables),
      profiler_(profiler),
      workspace_(workspace),
      log_(log),
      mode_(options.build_mode),
      retries_faults_(options.retry_faults),
      timer_(device, profiler),
      console_(device, log),
      guard_(device, log),
      builder_(device.compiler_maker()) {
    console_.name_kernel = [this](unsigned id) {
        return id >= 1 && id <= kernels_.size() ? kernels_[id - 1]->timing.name() : "a kernel";
    };
}

const std::shared_ptr<KernelState>& Kernels::load(const os::Path& file, std::string_view name,
                                                  const KernelOptions& options) {
    KernelFile& opened = open(file, options);
    if (!opened.module) {
        // It may have been put right since it last failed.
        workspace_.poll(true);
        refresh(true);
    }
    require_running(opened);
    const std::string spelled = source::kernel_spelling(name);
    if (core::contains(spelled, "<") && opened.module->find(spelled) == nullptr) {
        opened.instances.push_back(spelled);
        start_build(opened);
        if (opened.task) finish_build(opened);
        if (opened.module->find(spelled) == nullptr) {
            opened.instances.pop_back();
            const std::string errors = core::list_errors(opened.unit.diagnostics);
            start_build(opened);
            throw Error(Blame::input, "build " + spelled, errors);
        }
    }
    return find(opened, spelled);
}

void Kernels::require_running(const KernelFile& file) {
    if (!file.module)
        throw Error(Blame::input, "run " + file.path.filename().string(),
                    "it did not load:\n" + core::list_errors(file.unit.diagnostics));
}

const std::shared_ptr<KernelState>& Kernels::find(KernelFile& file, const std::string& name) {
    bool is_taken = false;
    for (const auto& kernel : kernels_) {
        if (kernel->name == name && &kernel->file == &file) return kernel;
        is_taken = is_taken || (kernel->name == name && !kernel->file.closed);
    }
    const std::string label = is_taken ? file.name + '.' + name : name;
    if (file.module->find(name) == nullptr) {
        std::vector<std::string> names;
        for (const auto& function : file.module->functions) names.push_back(function->name());
        throw Error(Blame::input, fmt::format("load the kernel '{}'", name),
                    file.path.filename().string() + " has none of that name",
                    names.empty() ? "" : "It has: " + core::join(names, ", "));
    }
    const auto id = static_cast<unsigned>(kernels_.size() + 1);
    kernels_.push_back(std::make_shared<KernelState>(
        KernelState{this, id, file, name, nullptr, profiler_.timing(label, TimingKind::kernel)}));
    bind(*kernels_.back());
    return kernels_.back();
}

void Kernels::launch(KernelState& kernel, std::size_t count, std::span<const detail::Argument> arguments) {
    require_launchable(kernel);
    if (count > 0x7FFFFFFFU) {
        throw Error(Blame::input, "launch " + kernel.name,
                    fmt::format("{} items is over the limit of 2147483647", count), "Launch it in parts.");
    }
    submit(kernel, count == 0 ? LaunchShape{{0}, {}} : kernel.function->shape_for(static_cast<unsigned>(count)), count,
           arguments);
}

void Kernels::launch(KernelState& kernel, const LaunchShape& shape, std::span<const detail::Argument> arguments) {
    require_launchable(kernel);
    check_shape(*kernel.function, shape);
    const auto volume = [](Dim3 d) { return std::uint64_t{d.x} * d.y * d.z; };
    submit(kernel, shape, volume(shape.grid) * volume(shape.block), arguments);
}

void Kernels::require_launchable(const KernelState& kernel) const {
    if (kernel.owner != this)
        throw Error(Blame::input, "launch " + kernel.name, "it belongs to another engine", "Load it in this one too.");
    if (kernel.file.closed || kernel.function == nullptr)
        throw Error(Blame::input, "launch " + kernel.name, "its scene no longer has it");
}

void Kernels::submit(KernelState& kernel, const LaunchShape& shape, std::uint64_t items,
                     std::span<const detail::Argument> arguments) {
    check_arguments(*kernel.function, arguments);
    if (items == 0) return;
    std::array<void*, detail::max_parameters> addresses{};
    for (std::size_t i = 0; i < arguments.size(); ++i) addresses[i] = const_cast<void*>(arguments[i].data);
    KernelFile& file = kernel.file;
    file.send_tunables(tunables_);

    const unsigned launch = ++launches_ << 16U | kernel.id;
    if (file.writes_to_log) console_.begin_launch(launch);
    if (file.live_mode) guard_.enter(launch);
    timer_.time(kernel.timing, items, [&] { kernel.function->launch(shape, addresses.data()); });
    if (file.live_mode) guard_.leave();
    if (const std::string problem = kernel.function->take_problem(); !problem.empty())
        console_.add_problem(kernel.timing.name(), "", problem);
}

}  // namespace heddle::compute

#include "compute/kernels.h"

#include <fmt/core.h>
#include <heddle/error.h>

#include "compute/embedded.h"
#include "compute/launch_checks.h"
#include "core/text.h"

namespace heddle::compute {

KernelFile& Kernels::open(const os::Path& file) {
    const detail::EmbeddedKernels* embedded = find_embedded(file);
    if (embedded == nullptr) {
        throw Error(Blame::input, "load " + file.string(), "it is not built into this program",
                    "Name it in heddle_add_kernels.");
    }
    for (Entry& entry : files_) {
        if (entry.embedded == embedded) return entry.file;
    }

    std::string name = file.stem().string();
    const auto taken = [&](const Entry& entry) { return entry.file.name() == name; };
    for (int n = 2; std::any_of(files_.begin(), files_.end(), taken); ++n)
        name = fmt::format("{}-{}", file.stem().string(), n);

    source::SourceSet sources = sources_of(*embedded);
    std::unique_ptr<Module> module = device_.load({embedded->fatbin, embedded->cpu}, sources);
    KernelFile& opened = files_.emplace_back(embedded, name, tunables_).file;
    opened.install(std::move(module), std::move(sources));
    return opened;
}

const std::shared_ptr<KernelState>& Kernels::load(const os::Path& file, std::string_view name) {
    KernelFile& opened = open(file);
    std::string label(name);
    for (const auto& kernel : kernels_) {
        if (kernel->name == name && &kernel->file == &opened) return kernel;
        if (kernel->name == name) label = opened.name() + '.' + kernel->name;
    }
    Function* function = opened.module()->find(name);
    if (function == nullptr) {
        const std::vector<std::string> names = opened.sources().kernel_names();
        throw Error(Blame::input, fmt::format("load the kernel '{}'", name), file.string() + " has none of that name",
                    names.empty() ? "" : "It has: " + core::join(names, ", "));
    }
    Timing& timing = profiler_.timing(label, TimingKind::kernel);
    return kernels_.emplace_back(
        std::make_shared<KernelState>(KernelState{this, opened, std::string(name), function, timing}));
}

void Kernels::launch(KernelState& kernel, std::size_t count, std::span<const detail::Argument> arguments) {
    if (count > 0x7FFFFFFFU) {
        throw Error(Blame::input, "launch " + kernel.name,
                    fmt::format("{} items is over the limit of 2147483647", count), "Launch it in parts.");
    }
    submit(kernel, count == 0 ? LaunchShape{{0}, {}} : kernel.function->shape_for(static_cast<unsigned>(count)), count,
           arguments);
}

void Kernels::launch(KernelState& kernel, const LaunchShape& shape, std::span<const detail::Argument> arguments) {
    check_shape(*kernel.function, shape);
    const auto volume = [](Dim3 d) { return std::uint64_t{d.x} * d.y * d.z; };
    submit(kernel, shape, volume(shape.grid) * volume(shape.block), arguments);
}

void Kernels::submit(KernelState& kernel, const LaunchShape& shape, std::uint64_t items,
                     std::span<const detail::Argument> arguments) {
    if (kernel.owner != this)
        throw Error(Blame::input, "launch " + kernel.name, "it belongs to another engine", "Load it in this one too.");
    check_arguments(*kernel.function, arguments);
    if (items == 0) return;
    std::array<void*, detail::max_parameters> addresses{};
    for (std::size_t i = 0; i < arguments.size(); ++i) addresses[i] = const_cast<void*>(arguments[i].data);
    kernel.file.send_tunables();
    timer_.time(kernel.timing, items, [&] { kernel.function->launch(shape, addresses.data()); });
}

}  // namespace heddle::compute

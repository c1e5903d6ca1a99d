#include "compute/kernel_library.h"

#include <fmt/core.h>

#include "core/text.h"

namespace heddle::compute {

const std::shared_ptr<KernelState>& KernelLibrary::add(KernelFile& file, const std::string& name) {
    if (file.running.module->find(name) == nullptr) {
        std::vector<std::string> names;
        for (const LiveUnit::KernelPlace& kernel : file.unit.kernels) names.push_back(kernel.name);
        throw Error(Blame::input, fmt::format("load the kernel '{}'", name),
                    file.path.filename().string() + " has none of that name",
                    names.empty() ? "" : "It has: " + core::join(names, ", "));
    }
    const auto has_name = [&](const auto& kernel) { return kernel->name == name && !kernel->file.closed; };
    const std::string label = std::ranges::any_of(kernels_, has_name) ? file.name + '.' + name : name;
    const auto id = static_cast<unsigned>(kernels_.size() + 1);
    return kernels_.emplace_back(std::make_shared<KernelState>(
        KernelState{this, id, file, name, profiler_.timing(label, TimingKind::kernel), on_gpu_}));
}

KernelState* KernelLibrary::find_labelled(std::string_view label) const {
    for (const auto& kernel : kernels_) {
        if (!kernel->variants.empty() && kernel->timing.name() == label) return kernel.get();
    }
    return nullptr;
}

KernelState& KernelLibrary::labelled(std::string_view label) const {
    if (KernelState* kernel = find_labelled(label)) return *kernel;
    std::vector<std::string> labels;
    for (const auto& kernel : kernels_) {
        if (!kernel->variants.empty()) labels.push_back(kernel->timing.name());
    }
    throw Error(Blame::input, fmt::format("find the kernel '{}'", label), "none of that name is in use",
                labels.empty() ? "" : "Choose from: " + core::join(labels, ", "));
}

std::string KernelLibrary::label_of(unsigned id) const {
    return id >= 1 && id <= kernels_.size() ? kernels_[id - 1]->timing.name() : "a kernel";
}

}  // namespace heddle::compute

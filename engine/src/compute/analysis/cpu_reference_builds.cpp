#include "compute/analysis/cpu_reference_builds.h"

#include <heddle/error.h>

#include "compute/cpu/cpu_device.h"
#include "compute/embedded.h"
#include "core/diagnostics.h"

namespace heddle::compute {
namespace {

auto buffer_sizes(const Module& module) {
    std::map<std::string, std::pair<long long, std::size_t>> sizes;
    for (const Module::Item& item : module.scene_items) {
        if (item.kind == detail::SceneItemKind::buffer) sizes[item.name] = {item.extent[0], item.element->size_bytes};
    }
    return sizes;
}

}  // namespace

CpuReferenceBuilds::CpuReferenceBuilds() : device_(open_cpu()) {}

void CpuReferenceBuilds::build(const KernelFile& file, Entry& entry) {
    if (!file.running.mode && !file.running.sources.mentions("count_or")) {
        entry.module = device_->load(image_of(*file.embedded, *device_));
        return;
    }
    BuildJob job = file.job_for(file.running.sources, BuildMode::checked);
    job.request.defines.emplace_back("HEDDLE_GPU_COUNTS");
    if (!cache_) cache_.emplace(make_host_compiler());
    const Build built = cache_->build(job, std::atomic(false));
    if (built.binary.empty()) {
        const std::string errors = core::list_errors(core::parse_diagnostics(built.log, file.unit.files, true));
        entry.errors = "its file does not build there: " + errors.substr(0, errors.find('\n'));
        return;
    }
    entry.module = device_->load({{}, nullptr, built.file, built.manifest});
    if (buffer_sizes(*entry.module) != buffer_sizes(*file.running.module))
        entry.errors =
            "its file has other buffers there. For a smaller scene on the CPU, use count_or(GPU, CPU) and not #if";
}

Module& CpuReferenceBuilds::module_for(const KernelFile& file) {
    Entry& entry = entries_[&file];
    if (entry.hash != file.running.hash) {
        entry = {};
        build(file, entry);
        entry.hash = file.running.hash;
    }
    if (!entry.errors.empty()) throw Error(Blame::input, "run it on the CPU", entry.errors);
    file.copy_tunables(*entry.module);
    return *entry.module;
}

}  // namespace heddle::compute

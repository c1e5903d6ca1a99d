#include "compute/analysis/cpu_reference_builds.h"

#include <heddle/error.h>

#include <algorithm>

#include "compute/cpu/cpu_device.h"
#include "compute/embedded.h"
#include "core/diagnostics.h"

namespace heddle::compute {

CpuReferenceBuilds::CpuReferenceBuilds() : device_(open_cpu()) {}

void CpuReferenceBuilds::build(const KernelFile& file, Entry& entry) {
    const auto has_variables = [](const source::KernelEntry& kernel) { return !kernel.facts.variables.empty(); };
    if (!file.running.mode && !file.running.sources.mentions("count_or") &&
        cpu_product() == BuildJob::Product::machine_code_or_ptx &&
        std::ranges::none_of(file.running.module->manifest.kernels, has_variables)) {
        entry.module = device_->load(image_of(*file.embedded, *device_));
        return;
    }
    BuildJob job = file.job_for(file.running.sources, BuildMode::checked);
    job.product = cpu_product();
    job.request.defines.emplace_back("HEDDLE_GPU_COUNTS");
    if (!cache_) cache_.emplace(make_host_compiler());
    const Build built = cache_->build(job, std::atomic(false));
    if (built.binary.empty()) {
        const std::string errors = core::list_errors(core::parse_diagnostics(built.log, file.unit.files, true));
        entry.errors = "its file does not build there: " + errors.substr(0, errors.find('\n'));
        return;
    }
    entry.module = device_->load({built.binary, nullptr, built.file, built.manifest});
    if (entry.module->buffer_sizes() != file.running.module->buffer_sizes())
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

#include "compute/embedded.h"

#include <heddle/error.h>

#include <algorithm>
#include <mutex>

#include "core/text.h"

namespace heddle {
namespace {

/// The library's only global state. It changes as programs and plug-ins are loaded, and never as engines run.
struct Registry {
    std::mutex mutex;
    std::vector<const detail::EmbeddedKernels*> files;
};

Registry& registry() {
    static Registry instance;
    return instance;
}

}  // namespace

detail::KernelRegistration::KernelRegistration(const EmbeddedKernels& kernels) : kernels_(&kernels) {
    const std::lock_guard lock(registry().mutex);
    registry().files.push_back(kernels_);
}

detail::KernelRegistration::~KernelRegistration() {
    const std::lock_guard lock(registry().mutex);
    std::erase(registry().files, kernels_);
}

const detail::EmbeddedKernels* compute::find_embedded(const os::Path& file) {
    const std::string ending = (os::Path("/") / file).lexically_normal().generic_string();
    const auto path_of = [](const detail::EmbeddedKernels* kernels) { return kernels->sources[0].path; };

    const std::lock_guard lock(registry().mutex);
    std::vector<const detail::EmbeddedKernels*> matches = registry().files;
    std::erase_if(matches, [&](const auto* kernels) { return !path_of(kernels).ends_with(ending); });
    if (matches.size() > 1) {
        const std::string engines_own = "/cuda/kernels" + ending;
        std::erase_if(matches, [&](const auto* kernels) { return path_of(kernels).ends_with(engines_own); });
    }
    if (matches.size() < 2) return matches.empty() ? nullptr : matches[0];
    throw Error(Blame::input, "load " + file.string(),
                "it could mean " + std::string(path_of(matches[0])) + " or " + std::string(path_of(matches[1])),
                "Give its folder too.");
}

source::SourceSet compute::sources_of(const detail::EmbeddedKernels& kernels) {
    const auto read = [&](const os::Path& path) -> std::optional<std::string> {
        for (const detail::EmbeddedFile& file : kernels.sources) {
            if (file.path == path.string()) return std::string(file.bytes);
        }
        return std::nullopt;
    };
    return source::collect(kernels.sources[0].path, {kernels.include_folders.begin(), kernels.include_folders.end()},
                           read);
}

}  // namespace heddle

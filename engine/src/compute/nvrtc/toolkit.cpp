#include "compute/nvrtc/toolkit.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>
#include <system_error>

#include "core/os/machine.h"
#include "core/text.h"

namespace heddle::compute {
namespace {

/// What `folder` has whose name begins with `start`, in reverse order of name.
std::vector<os::Path> entries_of(const os::Path& folder, std::string_view start = {}) {
    std::error_code ignored;
    std::vector<os::Path> entries;
    for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
        if (entry.path().filename().string().starts_with(start)) entries.push_back(entry.path());
    }
    std::ranges::sort(entries, std::greater());
    return entries;
}

/// From cuda.h. Zero if `folder` has none.
int version_of_headers(const os::Path& folder) {
    constexpr std::string_view definition = "#define CUDA_VERSION ";
    const std::string text = os::try_read_file(folder / "cuda.h").value_or("");
    const std::size_t at = text.find(definition);
    if (at == std::string::npos) return 0;
    const std::string_view rest = std::string_view(text).substr(at + definition.size());
    return core::to_number<int>(core::trim(rest.substr(0, rest.find('\n')))).value_or(0);
}

/// The first is the one with cuda.h.
std::vector<os::Path> include_folders(const os::Path& root) {
    if (root.filename() != "cuda_nvrtc") return {root / "include", root / "include/cccl"};
    // The wheels of CUDA 12 have a folder each, and those of 13 share one.
    std::vector<os::Path> folders;
    for (const char* wheel : {"cuda_runtime", "cuda_cccl", "cuda_nvcc", "curand"})
        folders.push_back(root.parent_path() / wheel / "include");
    return folders;
}

}  // namespace

std::vector<os::Path> toolkit_roots() {
    std::vector<os::Path> roots;
    const auto add = [&](const os::Path& root) {
        if (root.empty() || !os::exists(root) || std::ranges::count(roots, root) > 0) return;
        roots.push_back(root);
        for (const os::Path& target : entries_of(root / "targets")) roots.push_back(target);
    };
    const auto add_site = [&](const os::Path& packages) {
        if (!packages.is_absolute()) return;
        for (const char* wheel : {"cu13", "cuda_nvrtc"}) add(packages / "nvidia" / wheel);
    };
    const auto add_wheels = [&](const os::Path& prefix) {
        for (const os::Path& python : entries_of(prefix / "lib", "python3")) add_site(python / "site-packages");
    };
    add(os::environment("CUDA_HOME"));
    add(os::environment("CUDA_PATH"));
    add(os::Path(HEDDLE_NVCC).parent_path().parent_path());
    add(os::Path(HEDDLE_CUDA_INCLUDE).parent_path());
    add("/usr/local/cuda");
    // What the user installed comes before the distribution's package, which is older and may have no headers.
    const std::string python_path = os::environment("HEDDLE_SITE_PACKAGES");
    for (const std::string_view folder : core::split(python_path, ':')) add_site(folder);
    add_wheels(os::environment("VIRTUAL_ENV"));
    add(os::environment("CONDA_PREFIX"));
    add_wheels(os::environment("CONDA_PREFIX"));
    const std::string loader_path = os::environment("LD_LIBRARY_PATH");
    for (const std::string_view folder : core::split(loader_path, ':')) {
        if (folder.starts_with('/')) add((os::Path(folder) / "").parent_path().parent_path());
    }
    add_wheels(os::Path(os::environment("HOME")) / ".local");
    add("/usr");
    return roots;
}

std::vector<os::Path> toolkit_libraries(const std::vector<os::Path>& roots, const std::vector<std::string>& names) {
    std::vector<os::Path> files;
    for (const os::Path& root : roots) {
        for (const std::string& name : names) {
            for (const char* folder : {"lib64", "lib", "extras/CUPTI/lib64"}) {
                if (os::exists(root / folder / name)) files.push_back(root / folder / name);
            }
        }
    }
    files.insert(files.end(), names.begin(), names.end());
    return files;
}

std::vector<os::Path> toolkit_headers(const std::vector<os::Path>& roots, int version) {
    std::vector<os::Path> nearest;
    int min_distance = 1000;
    for (const os::Path& root : roots) {
        const std::vector<os::Path> folders = include_folders(root);
        const int found = version_of_headers(folders[0]);
        if (found / 1000 != version / 1000 || std::abs(found - version) >= min_distance) continue;
        nearest = folders;
        min_distance = std::abs(found - version);
        if (min_distance == 0) break;
    }
    std::erase_if(nearest, [](const os::Path& folder) { return !os::exists(folder); });
    return nearest;
}

}  // namespace heddle::compute

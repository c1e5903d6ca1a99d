#include "core/os/folders.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <heddle/error.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>
#include <vector>

#include "core/os/machine.h"

namespace heddle::os {
namespace {

/// Built kernels are loaded from here, so it must be a folder that nobody else can write to.
bool claim(const Path& folder) {
    std::error_code ignored;
    std::filesystem::create_directories(folder.parent_path(), ignored);
    ::mkdir(folder.c_str(), 0700);
    struct stat status {};
    return ::lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == ::geteuid() &&
           ((status.st_mode & 077U) == 0 || ::chmod(folder.c_str(), 0700) == 0) && ::access(folder.c_str(), W_OK) == 0;
}

}  // namespace

Path user_folder(Keeping keeping) {
    const auto choose = [](const char* variable, const char* usual) {
        const Path given = environment(variable);
        return (given.is_absolute() ? given : Path(environment("HOME")) / usual) / "heddle";
    };
    if (keeping == Keeping::cache) return choose("XDG_CACHE_HOME", ".cache");
    return keeping == Keeping::state ? choose("XDG_STATE_HOME", ".local/state")
                                     : choose("XDG_DATA_HOME", ".local/share");
}

Path make_private_folder(Keeping keeping, const std::string& name) {
    const Path spare = Path(temporary_files_folder()) / fmt::format("heddle-{}", ::geteuid());
    for (const Path& base : {user_folder(keeping), spare}) {
        if (base.is_absolute() && claim(base) && claim(base / name)) return base / name;
    }
    throw Error(Blame::system, "make " + (user_folder(keeping) / name).string(),
                "neither it nor " + spare.string() + " is a writable folder of this user's");
}

void touch(const Path& path) {
    std::error_code ignored;
    std::filesystem::last_write_time(path, std::filesystem::file_time_type::clock::now(), ignored);
}

void prune(const Path& folder, std::string_view extension, std::size_t max_count, std::uintmax_t max_bytes) {
    std::error_code ignored;
    std::vector<std::pair<std::filesystem::file_time_type, Path>> entries;
    for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
        if (entry.path().extension() == extension) entries.emplace_back(entry.last_write_time(ignored), entry.path());
    }
    std::sort(entries.rbegin(), entries.rend());
    std::uintmax_t bytes = 0;
    for (std::size_t i = 0; i < entries.size(); ++i) {
        bytes += static_cast<std::uintmax_t>(stamp_of(entries[i].second).size_bytes);
        if (i >= max_count || bytes > max_bytes) std::filesystem::remove(entries[i].second, ignored);
    }
}

Path this_library() {
    Dl_info info{};
    std::error_code ignored;
    return ::dladdr(reinterpret_cast<void*>(&this_library), &info) != 0
               ? std::filesystem::canonical(info.dli_fname, ignored)
               : Path();
}

Stamp stamp_of(const Path& path) {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0) return {};
    return {status.st_ino, status.st_size, status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec};
}

}  // namespace heddle::os

#pragma once

#include <cstdint>

#include "core/os/files.h"

namespace heddle::os {

enum class Keeping {
    cache,  ///< Can be made again.
    state,  ///< Unsaved text, and what faulted.
    data,   ///< The user's copies of built-in files.
};

/// Heddle's folder of that kind, by the XDG variables. It may not exist yet.
Path user_folder(Keeping keeping);

/// Makes `name` within that folder, for this user alone, and returns it. With no usable home it is in the system's
/// temporary folder instead. Throws if that fails too.
Path make_private_folder(Keeping keeping, const std::string& name);

/// Marks a cache's entry as just used.
void touch(const Path& path);
/// Removes the least recently used files with that extension, until the rest are within both limits.
void prune(const Path& folder, std::string_view extension, std::size_t max_count,
           std::uintmax_t max_bytes = UINTMAX_MAX);

inline Path usual_tuning_file() {
    return user_folder(Keeping::data) / "tuning.json";
}

/// The path of the shared library or program that holds this code.
Path this_library();
/// Where a package keeps the libraries that it uses only if the system lacks them.
inline Path fallback_folder() {
    return this_library().parent_path() / "heddle/fallback";
}

/// What the watcher compares. It changes on any write, including a save by rename, and is zero for a missing file.
struct Stamp {
    std::uint64_t inode = 0;
    std::int64_t size_bytes = 0, changed_ns = 0;
    bool operator==(const Stamp&) const = default;
};
Stamp stamp_of(const Path& path);

}  // namespace heddle::os

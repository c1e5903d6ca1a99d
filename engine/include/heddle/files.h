// These need no engine, and may be used on any thread.
#pragma once

#include <heddle/export.h>

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace heddle {

/// Replaces a file atomically: a crash or a full disk leaves the old contents whole.
HEDDLE_API void save_file(const std::filesystem::path& path, std::string_view bytes);

/// Writes a new file, and throws if anything already has that name.
HEDDLE_API void create_file(const std::filesystem::path& path, std::string_view bytes);

/// Throws what `save_file` would for a missing or read-only folder. Call it before long work whose result goes there.
HEDDLE_API void check_can_save(const std::filesystem::path& path);

/// Where Heddle keeps what a user has chosen, such as tuning and the layout. It may not exist yet.
HEDDLE_API std::filesystem::path user_data_folder();

/// The files that a run reads and writes, so that no output replaces an input or another output. A check sees through
/// symbolic links, hard links and different spellings, and files need not exist. Devices and pipes never clash.
///
/// A `role` completes "it is ...", as in "the model's texture". A file may be used twice in one role, which is how a
/// preset is loaded and then updated.
class HEDDLE_API FilesInUse {
public:
    /// An empty path is ignored.
    void add_input(const std::filesystem::path& path, const std::string& role);
    void add_output(const std::filesystem::path& path, const std::string& role);
    [[nodiscard]] bool contains(const std::filesystem::path& path) const { return find(path, {}) != nullptr; }

    /// Throws if writing `path` would replace a file that has another role.
    void check_output(const std::filesystem::path& path, std::string_view role = {}) const;
    /// Calls `check_output` for every output that was added.
    void check_outputs() const;

private:
    using Use = std::pair<std::filesystem::path, std::string>;

    [[nodiscard]] const Use* find(const std::filesystem::path& path, std::string_view except_role) const;

    std::set<Use> inputs_, outputs_;
};

}  // namespace heddle

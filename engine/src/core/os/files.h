#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace heddle::os {

using Path = std::filesystem::path;

/// Throws, naming the cause, for anything but a readable regular file of at most `limit_bytes`.
std::string read_file(const Path& path, std::size_t limit_bytes = std::size_t{4} << 30U);
std::optional<std::string> try_read_file(const Path& path, std::size_t limit_bytes = std::size_t{4} << 30U);

enum class Durability {
    synced,
    none,  ///< Faster, for what can be made again after a power cut.
};

/// Writes beside `path` and renames, so that a reader or a crash sees the old contents or the new, never a part.
/// Follows a symbolic link and keeps permissions. A device or pipe, such as /dev/stdout, is written directly.
void write_file(const Path& path, std::string_view bytes, Durability durability = Durability::synced);

/// Never replaces anything, even a file that appears meanwhile.
void create_file(const Path& path, std::string_view bytes);

/// Throws what `write_file` would for a missing or read-only folder.
void check_writable(const Path& path);

}  // namespace heddle::os

#pragma once

#include <atomic>
#include <vector>

#include "core/os/files.h"

namespace heddle::os {

struct Finished {
    bool succeeded = false;
    std::string output;  ///< Standard output and error together.
};

/// Searches PATH, unless `name` has a slash in it.
std::optional<Path> find_program(const std::string& name);

/// Runs a program directly, with no shell, in the C locale. It and its children are killed once `cancelled` is set, or
/// after `limit_seconds`.
Finished run_program(const std::vector<std::string>& words, const std::atomic<bool>& cancelled, int limit_seconds);

/// A new folder inside `parent`, removed with all it holds.
class TemporaryFolder {
public:
    explicit TemporaryFolder(const Path& parent);
    ~TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    [[nodiscard]] const Path& path() const { return path_; }

private:
    Path path_;
};

}  // namespace heddle::os

#pragma once

#include "compute/compiler.h"

namespace heddle::compute {

struct Build {
    Compiled compiled;
    os::Path file;  ///< Holds the binary, for a loader that needs a path.
    bool from_cache = false;
};

/// Builds through a cache in the user's folder, keyed by all that the compiler reads. Entries are written atomically
/// and checked when read, so several programs can share it.
class BuildCache {
public:
    static constexpr std::size_t max_entries = 300;

    explicit BuildCache(std::unique_ptr<Compiler> compiler);

    Build build(const BuildJob& job, const std::atomic<bool>& cancelled);

private:
    void unpack_prelude() const;
    void prune() const;

    std::unique_ptr<Compiler> compiler_;
    std::string prelude_hash_;
    os::Path folder_;
};

}  // namespace heddle::compute

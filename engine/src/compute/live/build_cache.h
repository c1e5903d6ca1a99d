#pragma once

#include "compute/compiler.h"
#include "compute/live/header_watch.h"

namespace heddle::compute {

struct Build {
    source::Unit unit;
    std::string log;
    std::string binary;  ///< Empty if the build failed.
    os::Path file;       ///< Holds the binary, for a loader that needs a path.
    source::Manifest manifest;
    HeaderWatch libraries;
    /// Files that came from the disk since they were not among the job's texts, such as those that a macro names.
    std::map<os::Path, std::optional<std::string>> other_texts;
    bool from_cache = false;
    /// If it is for the simulator because the C++ compiler refused the file: that compiler's first error.
    std::optional<Diagnostic> why_simulated;
};

/// An on-disk build cache in front of a compiler, keyed by all that the compiler reads. Entries are written atomically
/// and have a checksum, so several programs can share it.
class BuildCache {
public:
    static constexpr std::size_t max_entries = 300;

    explicit BuildCache(std::unique_ptr<Compiler> compiler);

    /// Throws if the kernel file cannot be read, or the compiler cannot be run.
    Build build(const BuildJob& job, const std::atomic<bool>& cancelled);

private:
    Build build_here(const BuildJob& job, const std::atomic<bool>& cancelled);
    Build build_for_simulator(BuildJob job, const std::atomic<bool>& cancelled);
    void compile(const BuildJob& job, const source::Unit& unit, const std::atomic<bool>& cancelled, Build& build);
    void unpack_prelude() const;

    std::unique_ptr<Compiler> compiler_;
    std::vector<source::SourceFile> prelude_files_;
    source::Prelude prelude_;
    std::string prelude_hash_;
    os::Path folder_;
    std::map<os::Path, source::Corrections> corrections_;  ///< By kernel file.
    std::unique_ptr<BuildCache> nvrtc_;                    ///< For the CPU's jobs that want PTX.
};

}  // namespace heddle::compute

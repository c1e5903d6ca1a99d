#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/os/files.h"

namespace heddle::source {

enum class Target { nvcc, nvrtc, cpu };

/// Specifies one build of a kernel file.
struct Request {
    os::Path path;
    std::vector<os::Path> include_folders = {};
    std::vector<std::string> defines = {};    ///< NAME or NAME=VALUE.
    std::vector<std::string> instances = {};  ///< Template kernels that the host asks for, as in "sum<256>".
};

struct Backend {
    Target target;
    int architecture = 0;  ///< As in 86. Zero for the CPU.
};

/// The guesses that the compiler has proved wrong. The next translation of the file follows the compiler.
struct Corrections {
    /// Stands for a conditional that went more than one way, in a file that is included more than once.
    static constexpr unsigned varies = ~0U;

    std::map<std::string, unsigned> branches;  ///< By `Conditional::key`: the branch taken, from 0.
    std::set<std::string> clashes;             ///< Names of the file's that a library declares too.
    /// Clashes from earlier builds. These apply only to names that cannot overload, and so are sure to clash again.
    std::set<std::string> variable_clashes;
    /// Names of the prelude's that the file declares, but whose uses do not compile unless the prelude's is seen too.
    std::set<std::string> overloads;
    /// The files and lines that do not compile once what look like casts in them are rewritten.
    std::set<std::pair<unsigned, int>> plain_lines;
};

}  // namespace heddle::source

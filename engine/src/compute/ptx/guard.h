// Guards for the GPU, by instrumenting PTX: NVRTC's text in, text that cannot fault or hang out. Each access is tested
// against the object that its address came from, and each loop counts towards a deadline. A kernel gains one last
// parameter, which guard_launch.h makes.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "compute/ptx/guard_registers.h"
#include "compute/ptx/program.h"
#include "compute/source/manifest.h"

namespace heddle::ptx {

struct GuardOptions {
    std::vector<std::string> files;  ///< The user's, as in the manifest.
    /// Whether accesses get tests in line, for when all is well. Without them the code is slower, and assembles sooner.
    bool has_fast_paths = true;
    RegisterCounts plain_registers = {};  ///< What the kernels take without guards, as far as that is known.
};

struct Guarded {
    std::string text;
    std::vector<source::GuardSite> sites;
    // By kernel. The second says what is not covered, if anything.
    std::map<std::string, source::GuardNeeds> needs;
    std::map<std::string, std::string> unguarded;
};

/// `runtime` is heddle/detail/guard_runtime.cuh, compiled as relocatable code.
Guarded add_guards(const Program& program, const Program& runtime, const GuardOptions& options);

}  // namespace heddle::ptx

// Software fault isolation for x86-64, by rewriting a kernel file's assembly.
//
// Before each access that is not plainly to the stack frame, the code tests the address against the range that the
// same instruction last used. On a miss it calls the engine, which either caches another range, or reports the access
// and points it at scratch memory. Each loop and function counts down to the engine's next look at the clock, and each
// function tests the stack pointer.
//
// The compiler supplies what assembly does not show. Its address sanitizer gives local arrays redzones and a
// description. GCC notes each access's alignment in a comment, and Clang's alignment sanitizer tests it. The engine
// stands in for the sanitizers' runtimes.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "compute/source/manifest.h"
#include "compute/source/source_set.h"

namespace heddle::compute::cpu_guards {

/// The compiler's flags for assembly that `instrument` can read.
std::vector<std::string> compiler_flags(bool is_gcc, bool is_debug);

struct Instrumented {
    std::string assembly;
    std::string original;  ///< Without debugging information, for `source::complete_manifest`.
    std::vector<source::GuardSite> sites;
    std::map<std::string, std::string> unguarded;  ///< By each kernel's symbol.
    bool needs_cpp_library = false;                ///< Or the compiler's own. Otherwise the C library is enough.
};

Instrumented instrument(std::string_view assembly, const source::SourceSet& sources, bool is_debug, bool has_avx);

}  // namespace heddle::compute::cpu_guards

#pragma once

#include "compute/source/manifest.h"
#include "compute/source/prelude.h"
#include "compute/source/request.h"

namespace heddle::source {

struct GeneratedFile {
    std::string name;
    std::string text;
};

/// A translation unit: a kernel file, rewritten for one compiler.
struct Unit {
    struct GlobalName {
        std::string name;
        Place place;
        bool is_function;
    };

    SourceSet sources;
    /// The translation unit, and then the headers that belong in its folder. Messages and debuggers still name the
    /// user's files and lines.
    std::vector<GeneratedFile> files;
    Manifest manifest;  ///< Without what only the compiled code can tell.

    bool has_steps = false;

    // For reading what the compiler answers.
    std::vector<std::string> addresses;     ///< The address of each kernel and then each tunable, as C++.
    std::vector<std::string> conditionals;  ///< Their keys, by the numbers in the checks.
    std::vector<GlobalName> globals;
    std::vector<GlobalName> hiding_uses;  ///< Uses of names that hide the prelude's, but could overload them.
    std::vector<KernelEntry> templates;   ///< Each `qualified_name` has the inline namespaces too, as symbols do.
    std::vector<Place> casts;             ///< The lines of the casts that were rewritten. See casts.h.
    Prelude::Words variables;             ///< Every name in the text that is not declared constant.

    // For hints.
    std::vector<Place> host_launches;
    std::vector<std::string> buffers;
    std::vector<GlobalName> unset_symbols;  ///< A scene's `__constant__` variables that nothing seems to set.
};

}  // namespace heddle::source

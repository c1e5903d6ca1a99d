// Generates the code that is appended to a kernel file. That code names everything in the outline, so the compiler
// confirms it all, and it fills the reflection tables of heddle/detail/descriptors.h.
#pragma once

#include "compute/source/outline.h"
#include "compute/source/unit.h"

namespace heddle::source {

/// A template kernel that the host asks for.
struct Instance {
    std::string spelling;
    Tokens tokens;  ///< With macros expanded.
};

struct Exports {
    std::string appendix;
    std::map<const Token*, std::string> replacements;  ///< What the words that start steps become.
};

/// Fills in the unit's manifest too. `members` are the names to try on each struct, to learn its layout.
Exports write_exports(Unit& unit, const FileTable& files, Tokens tokens, const Outline& outline,
                      const Prelude::Words& members, const std::vector<Instance>& instances);

}  // namespace heddle::source

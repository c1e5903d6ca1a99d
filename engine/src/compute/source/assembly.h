// Call-graph analysis of a compiler's output. It finds whether each kernel has barriers, reads threadIdx or calls
// `items`, even through operators, templates, function pointers or a library.
#pragma once

#include "compute/source/unit.h"

namespace heddle::source {

/// Returns the unit's manifest with each kernel's symbol and facts filled in, and each reference resolved. `assembly`
/// is PTX, or for the CPU that of a build with HEDDLE_ANALYSIS. `symbols` has the mangled name of each of
/// `unit.addresses`, if the compiler reports those separately.
Manifest complete_manifest(const Unit& unit, std::string_view assembly, Target target,
                           const std::vector<std::string>& symbols = {});

/// Demangles a variable's name, and drops its namespace, class or function.
std::string variable_named_by(std::string_view symbol);

}  // namespace heddle::source

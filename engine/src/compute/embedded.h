#pragma once

#include <heddle/detail/embedded.h>

#include "compute/source/source_set.h"

namespace heddle::compute {

/// The built-in file whose path ends with `file`, or null. A program's own file wins over the engine's.
/// Throws if several match otherwise.
const detail::EmbeddedKernels* find_embedded(const os::Path& file);

/// The sources as they were when the program was built.
source::SourceSet sources_of(const detail::EmbeddedKernels& kernels);

}  // namespace heddle::compute

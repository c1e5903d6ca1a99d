// Finds the CUDA toolkit's parts at run time.
#pragma once

#include <vector>

#include "core/os/files.h"
#include "core/os/library.h"

namespace heddle::compute {

std::vector<os::Path> toolkit_roots();

/// Tries the loader's path and then each toolkit. Returns the folder, which is empty for the first or for none.
os::Path open_toolkit_library(const std::string& name, os::Library& library);

}  // namespace heddle::compute

// Finds the parts of a CUDA toolkit at run time: in a whole toolkit, a conda environment, NVIDIA's Python wheels or the
// distribution's packages. A version is a number as CUDA writes it, such as 12040 for 12.4.
#pragma once

#include <string>
#include <vector>

#include "core/os/files.h"

namespace heddle::compute {

/// The folders that may have CUDA's `lib` and `include` in them, most preferred first.
std::vector<os::Path> toolkit_roots();

/// The files within `roots` that have one of the `names`, in order. The names themselves follow, for the loader's path.
std::vector<os::Path> toolkit_libraries(const std::vector<os::Path>& roots, const std::vector<std::string>& names);

/// The include folders for cuda_fp16.h, cooperative groups, cuRAND and CCCL, from the root whose version is nearest to
/// `version`. None if no root has headers of that major version.
std::vector<os::Path> toolkit_headers(const std::vector<os::Path>& roots, int version);

}  // namespace heddle::compute

// Keeps the record of each text of a kernel file that has run: `KernelFile::versions`.
#pragma once

#include "compute/kernel_library.h"

namespace heddle::compute {

/// Numbers a build that is about to run. A text that has run before keeps its number. Returns whether it is new.
bool number_version(KernelFile& file, LoadedBuild& build);
/// Brings the running version's times and findings up to date.
void update_version(KernelFile& file, const KernelLibrary& library);
/// That kernel's entry in the running version, which is added if need be.
Version::Kernel& entry_of(const KernelState& kernel);

}  // namespace heddle::compute

// Puts a guard's finding into words.
#pragma once

#include <heddle/live.h>

#include "compute/mapped_buffer.h"

namespace heddle::compute {

/// `module` is the build that made the finding, and `buffers` are at the addresses that it saw. The result is at
/// the finding's line, or else at the kernel's.
Diagnostic describe(const detail::GuardFinding& finding, const Module& module, source::Place kernel,
                    const std::vector<MappedBuffer>& buffers, float deadline_seconds);

/// As in "fall.cu:12: a trap was reached".
std::string with_place(const Diagnostic& finding);

}  // namespace heddle::compute

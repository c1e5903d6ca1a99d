// Compares the memory layouts that two versions of a file give its kernels' arguments. Sizes alone would miss two
// members that have changed places.
#pragma once

#include "compute/source/source_set.h"

namespace heddle::source {

/// How the parameters of `kernel`, or a struct that they reach, differ; nothing if they do not. Renaming is no change.
std::optional<std::string> argument_change(const SourceSet& before, const SourceSet& after, const std::string& kernel);

/// The same for one type, as spelled.
std::optional<std::string> type_change(const SourceSet& before, const SourceSet& after, const std::string& type);

}  // namespace heddle::source

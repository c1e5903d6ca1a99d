#pragma once

#include "compute/source/source_set.h"

namespace heddle::source {

enum class Target { nvcc, nvrtc, cpu };

struct GeneratedFile {
    std::string name;
    std::string text;
};

/// The namespace that holds a kernel file's own names.
inline constexpr std::string_view file_namespace = "heddle_file";

/// Makes a set ready for a compiler: the first result is the translation unit, and the rest are headers that belong
/// in the same folder. Messages and debuggers still name the user's files and lines. The changes are:
///  - the kernel file's own names go into a namespace, where `time`, `gamma` and `step` do not meet the C library's;
///  - each kernel gets C linkage on the GPU, to be found by name, and internal linkage on the CPU;
///  - each kernel is followed by its descriptor, so that any `#if` around it covers both;
///  - printf and assert write to the engine's console;
///  - headers that the target lacks are dropped if the prelude stands in for them, and are a clear error otherwise.
std::vector<GeneratedFile> rewrite(const SourceSet& set, Target target, const std::vector<std::string>& defines);

}  // namespace heddle::source

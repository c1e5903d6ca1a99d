#pragma once

#include <heddle/live.h>

namespace heddle::core {

/// Reads the messages of NVRTC, GCC, Clang and `gl::build_program`. One about a line of the prelude moves to the
/// nearest line of `files` that led there. If the build `failed`, there is at least one error.
std::vector<Diagnostic> parse_diagnostics(std::string_view log, const std::vector<std::filesystem::path>& files,
                                          bool failed);

/// The first few errors, a line each.
std::string list_errors(const std::vector<Diagnostic>& diagnostics);

}  // namespace heddle::core

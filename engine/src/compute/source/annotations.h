// COST, COMPARE and VARIANT: what a kernel file says about its kernels. docs/profiler.md gives their forms.
#pragma once

#include "compute/source/declarations.h"
#include "compute/source/source_set.h"

namespace heddle::source {

bool is_annotation(const Token& token);
/// `tokens` start with one of the three words.
std::optional<Annotation> read_annotation(Tokens tokens);

/// The name of the one-thread kernel that evaluates a COST or a COMPARE. For an instance, it is its template's.
std::string companion_name(Annotation::Kind kind, const std::string& kernel);
bool is_companion(const std::string& name);

/// The C++ that stands for an annotation's `head` and `tail`.
std::pair<std::string, std::string> expand(const Annotation& annotation, const SourceSet& set, bool for_gpu);

}  // namespace heddle::source

// Rewrites a user's files with the few changes that they need before a compiler sees them:
//  - includes lead to the rewritten copies, which hold what the editor has, saved or not;
//  - each branch of an `#if` that the preprocessor did not expect is an error that names it;
//  - the names of hiding.h change, and a class with private members lets their layout be read;
//  - printf and assert write to the engine's console;
//  - steps become functions, and their launches become calls;
//  - on the CPU, casts to integers saturate;
//  - on the CPU, `extern __shared__` arrays refer to the block's memory, and what only a GPU can do is a clear error.
#pragma once

#include "compute/source/outline.h"
#include "compute/source/preprocessor.h"
#include "compute/source/unit.h"

namespace heddle::source {

/// In a compiler's messages, this is followed by the index of a conditional, "_", and the branch that it took.
inline constexpr std::string_view branch_mark = "heddle_unexpected_branch_";

std::string part_name(unsigned file);

/// Gives `unit` a rewritten copy of each of `files`. `replacements` are for tokens of `text`.
void rewrite(Unit& unit, FileTable& files, const Preprocessed& text, const Outline& outline, Target target,
             const Corrections& corrections, const std::map<const Token*, std::string>& replacements);

}  // namespace heddle::source

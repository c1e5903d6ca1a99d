// The PTX reader: a recursive-descent parser from NVRTC's or nvcc's text to a Program. It knows the grammar and not the
// instruction set, so it reads opcodes and directives that it has never seen.
#pragma once

#include <cstdint>
#include <string_view>

#include "compute/ptx/program.h"

namespace heddle::ptx {

/// The result points into `text`. Throws an Error, with the line, if the text is malformed.
Program read(std::string_view text);

/// In bytes, for a type such as "f32". Zero for any other word.
std::uint32_t size_of_type(std::string_view type);

/// The first state space among an instruction's modifiers, where "shared::cta" counts as "shared".
Space space_of(const Statement& instruction);

}  // namespace heddle::ptx

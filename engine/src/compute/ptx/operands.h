// The parts of the PTX reader that read operands, constant expressions and declarations. Each throws an Error.
#pragma once

#include <cstdint>
#include <vector>

#include "compute/ptx/lexer.h"
#include "compute/ptx/program.h"

namespace heddle::ptx {

Operand read_operand(Lexer& lexer);
/// One number, from 0 to `max`.
std::uint32_t read_count(Lexer& lexer, std::uint32_t max = UINT32_MAX);

/// Whether the next token is a state space, and so starts a declaration.
bool is_at_declaration(const Lexer& lexer);
/// Reads from the state space to the end of one name, with its size and any initialiser.
Variable read_parameter(Lexer& lexer);
/// Reads from the state space to the semicolon, and appends each variable. Its text starts at `first`.
void read_declaration(Lexer& lexer, const Token& first, std::vector<Variable>& variables);

}  // namespace heddle::ptx

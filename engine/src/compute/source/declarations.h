// Reads single declarations, for outline.cpp.
#pragma once

#include <optional>
#include <span>

#include "compute/source/outline.h"
#include "compute/source/tokens.h"

namespace heddle::source {

using Tokens = std::span<const Token>;

inline bool is_word(const Token& token) {
    return token.kind == Token::Kind::word;
}

/// The index of the first such token, or the size.
std::size_t find(Tokens tokens, std::string_view text);
/// The index of the bracket that closes the one at `open`, or of the last token.
std::size_t closing(Tokens tokens, std::size_t open, std::string_view close);
/// With a space only where two tokens would otherwise join.
std::string spell(Tokens tokens);

/// The index of the name that a declaration introduces, or its size.
std::size_t declared_name(Tokens tokens);
/// `tokens` are those between a function's brackets.
std::vector<Parameter> read_parameters(Tokens tokens);
/// The data members of a struct, or for an alias one field with what it stands for. Nothing for anything else.
std::optional<std::vector<Parameter>> read_type(Tokens tokens, std::size_t name);
/// The definitions of the structs and enums directly within a struct.
std::vector<Tokens> nested_types(Tokens tokens);

}  // namespace heddle::source

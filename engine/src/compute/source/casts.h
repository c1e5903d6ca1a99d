// Finds what look like casts to integer types. On the CPU, rewrite.cpp sends their operands through
// heddle::detail::Cast, so that floats saturate. The text only suggests them: Cast<T> does not compile unless T is a
// type, and is T itself unless T is an integer.
#pragma once

#include <set>

#include "compute/source/tokens.h"

namespace heddle::source {

struct Cast {
    Tokens whole;  ///< `(T)`, `T(x)` or `static_cast<T>(x)`.
    Tokens type;
    const Token* open;  ///< The parenthesis before the operand. Null for `(T)`, whose operand follows it.
};

/// The words that may name an integer type: the usual ones, and the aliases and template parameters of `tokens`.
std::set<std::string_view> integer_type_words(Tokens tokens);

/// `tokens` are a file's as they are spelled, so the casts in its macros are found too.
std::vector<Cast> find_casts(Tokens tokens, const std::set<std::string_view>& type_words);

}  // namespace heddle::source

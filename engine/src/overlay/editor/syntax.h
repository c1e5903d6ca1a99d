#pragma once

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace heddle::overlay {

enum class Ink : unsigned char { plain, keyword, type, cuda, number, text, comment, directive };

/// Syntax highlighting: returns the kind of token that each byte of CUDA or GLSL belongs to.
std::vector<Ink> color_syntax(std::string_view source);

/// Two offsets in a text.
using Match = std::pair<std::size_t, std::size_t>;
/// The bracket at the cursor, or else just before it, and its partner. Those in comments and strings do not count.
std::optional<Match> match_bracket(std::string_view source, const std::vector<Ink>& inks, std::size_t cursor);
/// Where each occurrence of `wanted` begins and ends. Case counts only if it has a capital letter.
std::vector<Match> find_all(std::string_view source, std::string_view wanted, bool whole_words);

}  // namespace heddle::overlay

#include "syntax.h"

#include "text_buffer.h"

namespace heddle::overlay {
namespace {

/// `words` has a space before and after each.
bool is_among(std::string_view word, std::string_view words) {
    return words.find(' ' + std::string(word) + ' ') != std::string_view::npos;
}

Ink ink_of(std::string_view word) {
    if (word[0] >= '0' && word[0] <= '9') return Ink::number;
    if (is_among(word,
                 " alignas auto break case class const constexpr continue default discard do else enum extern false"
                 " flat for if in inline layout namespace nullptr out readonly return sizeof static static_cast"
                 " struct switch template true typedef typename uniform using volatile while ")) {
        return Ink::keyword;
    }
    const bool is_macro =
        word.size() > 2 && std::ranges::all_of(word, [](char c) { return (c >= 'A' && c <= 'Z') || c == '_'; });
    if (is_macro || word.starts_with("__") || word.starts_with("atomic") || word.starts_with("gl_") ||
        is_among(word, " threadIdx blockIdx blockDim gridDim items packs append "))
        return Ink::cuda;
    const std::string_view stem = word.substr(0, word.find_first_of("234"));
    const bool is_type = is_among(
        stem, " bool char dim double float int ivec long mat short size_t uchar uint unsigned ushort uvec vec void ");
    return is_type || (word.size() > 1 && word[0] >= 'A' && word[0] <= 'Z') ? Ink::type : Ink::plain;
}

/// Returns the kind and length of the token at the start of `rest`.
std::pair<Ink, std::size_t> read_piece(std::string_view rest) {
    std::size_t size = 1;
    if (rest.starts_with("//")) return {Ink::comment, rest.find('\n')};
    if (rest.starts_with("/*")) return {Ink::comment, std::min(rest.find("*/", 2), rest.size()) + 2};
    if (rest[0] == '"' || rest[0] == '\'') {
        while (size < rest.size() && rest[size] != rest[0] && rest[size] != '\n') size += rest[size] == '\\' ? 2U : 1U;
        return {Ink::text, size + 1};
    }
    if (rest[0] != '#' && !is_word_character(rest[0])) return {Ink::plain, 1};
    const bool is_number = rest[0] >= '0' && rest[0] <= '9';
    while (size < rest.size() &&
           (is_word_character(rest[size]) || (is_number && (rest[size] == '.' || rest[size] == '\''))))
        ++size;
    return {rest[0] == '#' ? Ink::directive : ink_of(rest.substr(0, size)), size};
}

}  // namespace

std::vector<Ink> color_syntax(std::string_view source) {
    std::vector<Ink> inks;
    while (inks.size() < source.size()) {
        const auto [ink, size] = read_piece(source.substr(inks.size()));
        inks.insert(inks.end(), std::min(size, source.size() - inks.size()), ink);
    }
    return inks;
}

std::optional<Match> match_bracket(std::string_view source, const std::vector<Ink>& inks, std::size_t cursor) {
    constexpr std::string_view brackets = "()[]{}";
    for (const std::size_t start : {cursor, cursor - 1}) {
        const std::size_t kind =
            start < source.size() && inks[start] == Ink::plain ? brackets.find(source[start]) : std::string_view::npos;
        if (kind == std::string_view::npos) continue;
        int depth = 0;
        // Going back past the start wraps around, and ends the loop too.
        for (std::size_t at = start; at < source.size(); kind % 2 == 0 ? ++at : --at) {
            if (inks[at] != Ink::plain) continue;
            depth += source[at] == brackets[kind] ? 1 : source[at] == brackets[kind ^ 1U] ? -1 : 0;
            if (depth == 0) return Match{start, at};
        }
    }
    return std::nullopt;
}

std::vector<Match> find_all(std::string_view source, std::string_view wanted, bool whole_words) {
    const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
    std::string text(source);
    if (std::ranges::none_of(wanted, is_capital)) {
        for (char& c : text) c = is_capital(c) ? static_cast<char>(c - 'A' + 'a') : c;
    }
    std::vector<Match> found;
    for (std::size_t at = text.find(wanted); !wanted.empty() && at != std::string::npos;) {
        const std::size_t end = at + wanted.size();
        const bool counts =
            !whole_words || ((at == 0 || !is_word_character(text[at - 1])) && !is_word_character(text[end]));
        if (counts) found.emplace_back(at, end);
        at = text.find(wanted, counts ? end : at + 1);
    }
    return found;
}

}  // namespace heddle::overlay

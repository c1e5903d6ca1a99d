#include "compute/source/tokens.h"

#include <algorithm>
#include <string>

namespace heddle::source {
namespace {

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool is_word(char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
           static_cast<unsigned char>(c) > 127;
}

// Each of these takes the position where something starts, and returns the position after it.

std::size_t skip_past(std::string_view text, std::size_t at, std::string_view closing) {
    const std::size_t found = text.find(closing, at);
    return found == std::string_view::npos ? text.size() : found + closing.size();
}

std::size_t skip_comment(std::string_view text, std::size_t at) {
    if (text.substr(at, 2) == "/*") return skip_past(text, at + 2, "*/");
    if (text.substr(at, 2) != "//") return at;
    while (at < text.size() && (text[at] != '\n' || text[at - 1] == '\\')) ++at;
    return at;
}

std::size_t skip_quoted(std::string_view text, std::size_t at) {
    const char quote = text[at++];
    while (at < text.size() && text[at] != quote && text[at] != '\n') at += text[at] == '\\' ? 2U : 1U;
    return at < text.size() && text[at] == quote ? at + 1 : std::min(at, text.size());
}

std::size_t skip_raw_string(std::string_view text, std::size_t at) {
    const std::size_t body = skip_past(text, at, "(");
    return skip_past(text, body, ")" + std::string(text.substr(at + 2, body - at - 3)) + '"');
}

std::size_t skip_directive(std::string_view text, std::size_t at) {
    while (at < text.size() && (text[at] != '\n' || text[at - 1] == '\\')) {
        at = text[at] == '"' ? skip_quoted(text, at) : std::max(skip_comment(text, at), at + 1);
    }
    return at;
}

std::size_t skip_word(std::string_view text, std::size_t at) {
    const bool number = is_digit(text[at]);
    while (at < text.size() && (is_word(text[at]) || (number && (text[at] == '.' || text[at] == '\'')))) ++at;
    return at;
}

}  // namespace

std::vector<Token> tokenise(std::string_view text) {
    std::vector<Token> tokens;
    int line = 1;
    bool line_start = true;
    for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
        const char c = text[at];
        end = skip_comment(text, at);
        if (end == at && static_cast<unsigned char>(c) <= ' ') {
            line_start = line_start || c == '\n';
            ++end;
        } else if (end == at) {
            Token::Kind kind = Token::Kind::literal;
            if (c == '#' && line_start) {
                kind = Token::Kind::directive;
                end = skip_directive(text, at);
            } else if (text.substr(at, 2) == "R\"") {
                end = skip_raw_string(text, at);
            } else if (c == '"' || c == '\'') {
                end = skip_quoted(text, at);
            } else if (is_word(c)) {
                if (!is_digit(c)) kind = Token::Kind::word;
                end = skip_word(text, at);
            } else {
                kind = Token::Kind::symbol;
                ++end;
            }
            tokens.push_back({kind, text.substr(at, end - at), at, line});
            line_start = false;
        }
        const std::string_view passed = text.substr(at, end - at);
        line += static_cast<int>(std::count(passed.begin(), passed.end(), '\n'));
    }
    return tokens;
}

}  // namespace heddle::source

#include "compute/ptx/lexer.h"

#include <heddle/error.h>

#include <algorithm>

namespace heddle::ptx {
namespace {

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool is_in_word(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$';
}

}  // namespace

// NVRTC counts the terminator in the size of its PTX.
Lexer::Lexer(std::string_view text) : text_(text.substr(0, text.find_last_not_of('\0') + 1)) {
    scan();
}

Token Lexer::take() {
    if (at(Token::Kind::end)) fail("the text ends too soon");
    const Token taken = next_;
    taken_end_ = position_;
    scan();
    return taken;
}

bool Lexer::accept(char symbol) {
    if (!at(symbol)) return false;
    take();
    return true;
}

bool Lexer::accept(std::string_view text) {
    if (next_.text != text) return false;
    take();
    return true;
}

void Lexer::expect(char symbol) {
    if (!accept(symbol)) fail_expecting(std::string{'\'', symbol, '\''});
}

std::string_view Lexer::expect(Token::Kind kind, std::string_view what) {
    if (!at(kind)) fail_expecting(what);
    return take().text;
}

void Lexer::skip_braces() {
    if (!at('{')) fail_expecting("'{'");
    const std::size_t close = text_.find('}', position_);
    if (close == std::string_view::npos) fail("a '{' is never closed");
    skip_to(close + 1);
    take();
}

std::string_view Lexer::text_since(const Token& first) const {
    const auto start = static_cast<std::size_t>(first.text.data() - text_.data());
    return text_.substr(start, std::max(taken_end_, start) - start);
}

void Lexer::fail(const std::string& cause) const {
    throw Error(Blame::input, "read PTX", "line " + std::to_string(next_.line) + ": " + cause);
}

void Lexer::fail_expecting(std::string_view what) const {
    const std::string found = at(Token::Kind::end) ? "the end" : "'" + std::string(next_.text.substr(0, 40)) + "'";
    fail("expected " + std::string(what) + ", and found " + found);
}

void Lexer::skip_to(std::size_t position) {
    const std::string_view skipped = text_.substr(position_, position - position_);
    line_ += static_cast<std::uint32_t>(std::ranges::count(skipped, '\n'));
    position_ += skipped.size();
}

void Lexer::skip_blanks() {
    for (;;) {
        const char c = character(position_);
        if (c == ' ' || c == '\t' || c == '\n' || c == '\r') {
            line_ += c == '\n' ? 1 : 0;
            ++position_;
        } else if (c == '/' && character(position_ + 1) == '/') {
            const std::string_view comment = text_.substr(position_, text_.find('\n', position_) - position_);
            if (comment.starts_with("// heddle ")) marks.push_back({comment, line_});
            position_ += comment.size();
        } else if (c == '/' && character(position_ + 1) == '*') {
            const std::size_t close = text_.find("*/", position_ + 2);
            next_.line = line_;
            if (close == std::string_view::npos) fail("a comment is never closed");
            skip_to(close + 2);
        } else {
            return;
        }
    }
}

void Lexer::scan() {
    skip_blanks();
    next_ = {text_.substr(position_, 0), line_, Token::Kind::end};
    if (position_ == text_.size()) return;

    const char first = text_[position_];
    std::size_t end = position_ + 1;
    if (is_digit(first)) {
        next_.kind = Token::Kind::number;
        const bool is_decimal = !is_in_word(character(end)) || is_digit(character(end)) || character(end) == 'e';
        const auto is_exponent_sign = [&] {
            return is_decimal && (character(end) == '-' || character(end) == '+') && (text_[end - 1] | 0x20) == 'e';
        };
        while (is_in_word(character(end)) || character(end) == '.' || is_exponent_sign()) ++end;
    } else if (is_in_word(first) || first == '%') {
        next_.kind = Token::Kind::word;
        for (;; ++end) {
            if (character(end) == ':' && character(end + 1) == ':') end += 2;
            if (!is_in_word(character(end)) && !(character(end) == '.' && is_in_word(character(end + 1)))) break;
        }
    } else if (first == '.' && is_in_word(character(end))) {
        next_.kind = Token::Kind::directive;
        while (is_in_word(character(end))) ++end;
    } else if (first == '"') {
        next_.kind = Token::Kind::string;
        for (; character(end) != '"'; end += character(end) == '\\' ? 2U : 1U) {
            if (end >= text_.size() || text_[end] == '\n') fail("a string is never closed");
        }
        ++end;
    } else {
        next_.kind = Token::Kind::symbol;
    }
    next_.text = text_.substr(position_, end - position_);
    position_ = end;
}

}  // namespace heddle::ptx

// The PTX lexer: text in, one token at a time out, with no allocation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::ptx {

struct Token {
    enum class Kind : std::uint8_t {
        end,
        word,       ///< With any dots inside it: `ld.shared::cta.u32`, `%tid.x`.
        directive,  ///< One dot and one word: `.reg`.
        number,
        string,  ///< With its quotes.
        symbol,  ///< One character.
    };

    std::string_view text;
    std::uint32_t line = 1;
    Kind kind = Kind::end;
};

class Lexer {
public:
    explicit Lexer(std::string_view text);

    [[nodiscard]] const Token& peek() const { return next_; }
    [[nodiscard]] bool at(Token::Kind kind) const { return next_.kind == kind; }
    [[nodiscard]] bool at(char symbol) const { return at(Token::Kind::symbol) && next_.text[0] == symbol; }
    Token take();
    /// Takes the next token if it is this one.
    bool accept(char symbol);
    bool accept(std::string_view text);
    void expect(char symbol);
    /// `what` names the token in the error, as in "a name".
    std::string_view expect(Token::Kind kind, std::string_view what);
    /// At a `{`, goes past the next `}` without reading what is between.
    void skip_braces();

    /// From the start of `first` to the end of the last token that was taken.
    [[nodiscard]] std::string_view text_since(const Token& first) const;
    /// Throws an Error that gives the line of the next token.
    [[noreturn]] void fail(const std::string& cause) const;
    [[noreturn]] void fail_expecting(std::string_view what) const;

    /// The comments that start with "// heddle ", as far as the next token. The reader empties it.
    std::vector<Token> marks;

private:
    void scan();
    void skip_blanks();
    void skip_to(std::size_t position);
    [[nodiscard]] char character(std::size_t position) const {
        return position < text_.size() ? text_[position] : '\0';
    }

    std::string_view text_;
    std::size_t position_ = 0, taken_end_ = 0;
    std::uint32_t line_ = 1;
    Token next_;
};

}  // namespace heddle::ptx

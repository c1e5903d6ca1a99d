#pragma once

#include <string_view>
#include <vector>

namespace heddle::source {

struct Token {
    enum class Kind { word, literal, symbol, directive };

    Kind kind;
    std::string_view text;  ///< A view into the source. A directive is its whole line, with continuations.
    std::size_t begin;
    int line;

    [[nodiscard]] std::size_t end() const { return begin + text.size(); }
    bool operator==(std::string_view other) const { return text == other; }
};

/// Splits C++ into tokens, without comments. It accepts any text: finding mistakes is the compiler's job.
std::vector<Token> tokenise(std::string_view text);

}  // namespace heddle::source

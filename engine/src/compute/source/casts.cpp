#include "compute/source/casts.h"

#include <algorithm>
#include <optional>

namespace heddle::source {
namespace {

/// Gives an empty token beyond either end.
const Token& at(Tokens tokens, std::size_t index) {
    static constexpr Token none;
    return index < tokens.size() ? tokens[index] : none;
}

bool is_keyword_of_type(const Token& token) {
    return token.is_any_of({"const", "unsigned", "signed", "char", "short", "int", "long"});
}

/// Where a type such as `unsigned char` or `std::size_t` that starts at `first` ends. That is `first` if there is none.
std::size_t end_of_type(Tokens tokens, std::size_t first) {
    std::size_t end = first;
    while (is_keyword_of_type(at(tokens, end))) ++end;
    if (end > first && tokens[end - 1] != "const") return end;
    if (at(tokens, end) == "::") ++end;
    while (at(tokens, end).is_word() && at(tokens, end + 1) == "::") end += 2;
    return at(tokens, end).is_word() ? end + 1 : first;
}

/// Whether the token at `index` is the first of a macro's replacement.
bool starts_macro(Tokens tokens, std::size_t index) {
    std::size_t name = index - 1;
    if (at(tokens, name) == ")") {
        while (name < tokens.size() && tokens[name] != "(") --name;
        if (at(tokens, name--).follows_space) return false;
    } else if (!tokens[index].follows_space) {
        return false;
    }
    return at(tokens, name - 1) == "define" && at(tokens, name - 2) == "#";
}

/// Whether an operand may start at `index`. After a name, parentheses hold arguments or parameters instead.
bool may_start_operand(Tokens tokens, std::size_t index) {
    const Token& before = at(tokens, index - 1);
    if (before == "return" || starts_macro(tokens, index)) return true;
    return before.kind == Token::Kind::symbol && !before.is_any_of({"", ".", "->", "::", "]", ";", "}", "#", "##"});
}

/// Whether a block follows, after any more of `, name(...)`, as it does in a constructor's list of initialisers.
bool precedes_body(Tokens tokens, std::size_t close) {
    while (at(tokens, close + 1) == ",") {
        std::size_t open = end_of_type(tokens, close + 2);
        if (at(tokens, open) == "<") open = closing(tokens, open) + 1;
        if (!at(tokens, open).is_any_of({"(", "{"})) return false;
        close = closing(tokens, open);
    }
    return at(tokens, close + 1) == "{";
}

bool is_operand_of_cast(const Token& first) {
    if (first.is_word()) return !first.is_any_of({"const", "noexcept", "requires", "override", "mutable", "final"});
    return first.kind == Token::Kind::number || first.is_any_of({"(", "-", "+", "*", "++", "--", "::"});
}

/// Whether the parentheses at `open` hold a value. In `unsigned(float)` and `unsigned (*row)[3]`, they do not.
bool holds_value(Tokens tokens, std::size_t open) {
    const Tokens operand = inside(tokens, open);
    const std::size_t close = open + operand.size() + 1;
    if (operand.empty() || close >= tokens.size() || at(tokens, close + 1).is_any_of({"(", "[", "="})) return false;
    const bool starts_with_type = is_keyword_of_type(operand[0]) || operand[0].is_any_of({"float", "double", "void"});
    if (starts_with_type && !at(operand, 1).is_any_of({"(", "{"})) return false;
    // A directive may come between the two parentheses, and a macro may hold only the first.
    if (std::ranges::any_of(operand, [](const Token& token) { return token == "#"; })) return false;
    return !precedes_body(tokens, close);
}

/// Whether the cast from `start` to `close` stands alone, as in a `requires`, which asks only if it compiles.
bool is_requirement(Tokens tokens, std::size_t start, std::size_t close) {
    return at(tokens, start - 1).is_any_of({"{", ";"}) &&
           (at(tokens, close + 1) == ";" || at(tokens, close + 2) == "->");
}

std::optional<Cast> cast_at(Tokens tokens, std::size_t start, const std::set<std::string_view>& type_words) {
    const bool is_named = tokens[start] == "static_cast" && at(tokens, start + 1) == "<";
    const bool is_c_style = tokens[start] == "(";
    const std::size_t first = start + (is_named ? 2 : is_c_style ? 1 : 0), end = end_of_type(tokens, first);
    if (end == first) return std::nullopt;
    const Tokens type = tokens.subspan(first, end - first);
    const Token& name = type.size() > 1 && type.back() == "int" ? type[type.size() - 2] : type.back();
    if (!type_words.contains(name.text) || (!is_named && !may_start_operand(tokens, start))) return std::nullopt;
    if (is_c_style) {
        if (at(tokens, end) != ")" || !is_operand_of_cast(at(tokens, end + 1))) return std::nullopt;
        return Cast{tokens.subspan(start, end + 1 - start), type, nullptr};
    }
    const std::size_t open = is_named ? end + 1 : end;
    if ((is_named && at(tokens, end) != ">") || at(tokens, open) != "(") return std::nullopt;
    const std::size_t close = closing(tokens, open);
    if (!holds_value(tokens, open) || is_requirement(tokens, start, close)) return std::nullopt;
    return Cast{tokens.subspan(start, close + 1 - start), type, &tokens[open]};
}

}  // namespace

std::set<std::string_view> integer_type_words(Tokens tokens) {
    std::set<std::string_view> words{"unsigned", "signed", "char",  "short",  "long",     "uchar",
                                     "ushort",   "uint",   "ulong", "size_t", "ptrdiff_t"};
    for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
        if (!tokens[i].is_word()) continue;
        const std::string_view word = tokens[i].text;
        if ((word.starts_with("int") || word.starts_with("uint")) && word.ends_with("_t")) words.insert(word);
        if (tokens[i].is_any_of({"using", "typename", "class"}) && tokens[i + 2].is_any_of({"=", ",", ">"}))
            words.insert(tokens[i + 1].text);
        if (tokens[i] == "typedef") words.insert(at(tokens, end_of_type(tokens, i + 1)).text);
    }
    return words;
}

std::vector<Cast> find_casts(Tokens tokens, const std::set<std::string_view>& type_words) {
    std::vector<Cast> casts;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        // The text of an assertion is shown as it is spelled, and the operand of `decltype` is never run.
        if (tokens[i].is_any_of({"assert", "decltype"}) && at(tokens, i + 1) == "(" &&
            closing(tokens, i + 1) < tokens.size()) {
            i = closing(tokens, i + 1);
        } else if (const std::optional<Cast> cast = cast_at(tokens, i, type_words)) {
            casts.push_back(*cast);
        }
    }
    return casts;
}

}  // namespace heddle::source

#include "compute/source/declarations.h"

#include <algorithm>

namespace heddle::source {
namespace {

/// Splits at commas that are outside any brackets, and drops what follows `=` or `{` in each part.
std::vector<Tokens> declarators(Tokens tokens) {
    std::vector<Tokens> parts;
    int depth = 0;
    for (std::size_t first = 0, i = 0; i <= tokens.size(); ++i) {
        if (i == tokens.size() || (tokens[i] == "," && depth <= 0)) {
            const Tokens part = tokens.subspan(first, i - first);
            if (!part.empty()) parts.push_back(part.first(std::min(find(part, "="), find(part, "{"))));
            first = i + 1;
        } else if (tokens[i] == "<" || tokens[i] == "(" || tokens[i] == "{") {
            ++depth;
        } else if (tokens[i] == ">" || tokens[i] == ")" || tokens[i] == "}") {
            --depth;
        }
    }
    return parts;
}

/// `float a, b[2]` is two fields.
void read_member(Tokens tokens, std::vector<Parameter>& fields) {
    std::string base;
    for (const Tokens part : declarators(tokens)) {
        const std::size_t brackets = find(part, "[");
        if (brackets == 0) continue;
        const std::string before = spell(part.first(brackets - 1));
        fields.push_back({base + before + spell(part.subspan(brackets)), std::string(part[brackets - 1].text)});
        if (base.empty()) base = before.substr(0, before.find('*'));
    }
}

bool is_data(Tokens member) {
    const Tokens head = member.first(std::min(find(member, "="), find(member, "{")));
    const auto has = [&](std::string_view word) { return find(head, word) < head.size(); };
    return head.size() > 1 && (!has("(") || has("alignas")) && !has("static") && !has("using") && !has("typedef") &&
           !has("operator");
}

/// As opposed to `struct Pair { ... } pair`, which is also a member.
bool only_defines_type(Tokens member) {
    return member.size() > 3 && (member[0] == "struct" || member[0] == "class" || member[0] == "enum") &&
           member[1] != "{" && member.back() == "}" && closing(member, find(member, "{"), "}") + 1 == member.size();
}

/// What each semicolon ends within a struct, without the functions' bodies.
std::vector<Tokens> members_of(Tokens tokens) {
    std::vector<Tokens> members;
    const std::size_t open = find(tokens, "{"), end = closing(tokens, open, "}");
    for (std::size_t first = open + 1, i = first; i < end; ++i) {
        const Tokens member = tokens.subspan(first, i - first);
        if (tokens[i] == "{") {
            i = closing(tokens, i, "}");
            if (!is_data(member)) first = i + 1;
        } else if (tokens[i] == ";") {
            members.push_back(member);
            first = i + 1;
        } else if (tokens[i] == ":" && member.size() == 1 &&
                   (member[0] == "public" || member[0] == "private" || member[0] == "protected")) {
            first = i + 1;
        }
    }
    return members;
}

}  // namespace

std::size_t find(Tokens tokens, std::string_view text) {
    return static_cast<std::size_t>(std::find(tokens.begin(), tokens.end(), text) - tokens.begin());
}

std::size_t closing(Tokens tokens, std::size_t open, std::string_view close) {
    int depth = 0;
    for (std::size_t i = open; i < tokens.size(); ++i) {
        if (tokens[i] == tokens[open].text) ++depth;
        if (tokens[i] == close && --depth == 0) return i;
    }
    return tokens.size() - 1;
}

std::string spell(Tokens tokens) {
    std::string text;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (i > 0 && tokens[i].kind != Token::Kind::symbol && tokens[i - 1].kind != Token::Kind::symbol) text += ' ';
        text += tokens[i].text;
    }
    return text;
}

std::size_t declared_name(Tokens tokens) {
    std::size_t i = 0;
    if (tokens.size() > 1 && tokens[0] == "template" && tokens[1] == "<") i = closing(tokens, 1, ">") + 1;
    bool is_type = false;
    for (; i + 1 < tokens.size(); ++i) {
        if (!is_word(tokens[i])) continue;
        const Token& next = tokens[i + 1];
        const bool is_attribute = tokens[i].text.starts_with("__") || tokens[i] == "alignas";
        if (is_attribute && next == "(") {
            i = closing(tokens, i + 1, ")");
        } else if (tokens[i] == "struct" || tokens[i] == "class" || tokens[i] == "union" || tokens[i] == "enum") {
            is_type = true;
        } else if (next == "(" || next == "=" || next == ";" || next == "[" ||
                   (is_type && (next == "{" || next == ":"))) {
            return i;
        }
    }
    return tokens.size();
}

std::vector<Parameter> read_parameters(Tokens tokens) {
    std::vector<Parameter> parameters;
    for (const Tokens part : declarators(tokens)) {
        const Tokens one = part.first(find(part, "["));
        if (one.empty() || (one.size() == 1 && one[0] == "void")) continue;
        const bool named = one.size() > 1 && is_word(one.back());
        parameters.push_back({spell(one.first(one.size() - (named ? 1 : 0))) + (one.size() < part.size() ? "*" : ""),
                              named ? std::string(one.back().text) : ""});
    }
    return parameters;
}

std::optional<std::vector<Parameter>> read_type(Tokens tokens, std::size_t name) {
    const std::size_t open = find(tokens, "{");
    if (open == tokens.size()) {
        if (tokens[0] == "typedef") return {{{spell(tokens.subspan(1, name - 1)), ""}}};
        if (tokens[0] == "using" && tokens[name + 1] == "=") return {{{spell(tokens.subspan(name + 2)), ""}}};
        return std::nullopt;
    }
    const Tokens head = tokens.first(open);
    if (tokens[name + 1] == "(" || std::min({find(head, "struct"), find(head, "class"), find(head, "union")}) == open ||
        head[0] == "enum")
        return std::nullopt;

    std::vector<Parameter> fields;
    for (const Tokens member : members_of(tokens)) {
        if (is_data(member) && !only_defines_type(member)) read_member(member, fields);
    }
    return fields;
}

std::vector<Tokens> nested_types(Tokens tokens) {
    std::vector<Tokens> members = members_of(tokens);
    std::erase_if(members, [](Tokens member) { return !only_defines_type(member); });
    return members;
}

}  // namespace heddle::source

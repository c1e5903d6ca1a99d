#include "compute/source/outline.h"

#include <algorithm>
#include <span>

#include "compute/source/tokens.h"
#include "core/text.h"

namespace heddle::source {
namespace {

using Tokens = std::span<const Token>;

bool is_word(const Token& token) {
    return token.kind == Token::Kind::word;
}

std::size_t find(Tokens tokens, std::string_view text) {
    return static_cast<std::size_t>(std::find(tokens.begin(), tokens.end(), text) - tokens.begin());
}

/// The index of the bracket that closes the one at `open`, or of the last token.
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

std::vector<Parameter> read_parameters(Tokens tokens) {
    std::vector<Parameter> parameters;
    int depth = 0;
    for (std::size_t first = 0, i = 0; i <= tokens.size(); ++i) {
        if (i < tokens.size() && (tokens[i] != "," || depth > 0)) {
            if (tokens[i] == "<" || tokens[i] == "(") ++depth;
            if (tokens[i] == ">" || tokens[i] == ")") --depth;
            continue;
        }
        Tokens one = tokens.subspan(first, i - first);
        first = i + 1;
        one = one.first(find(one, "="));
        const bool is_array = find(one, "[") < one.size();
        one = one.first(find(one, "["));
        if (one.empty() || (one.size() == 1 && one[0] == "void")) continue;
        const bool named = one.size() > 1 && is_word(one.back());
        parameters.push_back({spell(one.first(one.size() - (named ? 1 : 0))) + (is_array ? "*" : ""),
                              named ? std::string(one.back().text) : ""});
    }
    return parameters;
}

/// The index of the name that a declaration introduces, or its size.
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

class Reader {
public:
    explicit Reader(std::string_view text) : text_(text) {}

    Outline read() {
        std::vector<Token> pending;
        int depth = 0;
        for (const Token& token : tokenise(text_)) {
            if (token.kind == Token::Kind::directive) {
                read_directive(token, depth == 0 && open_scopes_ == 0);
            } else if (depth == 0 && token == "}") {
                open_scopes_ = std::max(open_scopes_ - 1, 0);
                pending.clear();
            } else if (depth == 0 && token == "{" && opens_scope(pending)) {
                ++open_scopes_;
                pending.clear();
            } else {
                pending.push_back(token);
                if (token == "{" || token == "(") ++depth;
                if (token == "}" || token == ")") depth = std::max(depth - 1, 0);
                // `typedef struct { ... } Name;` goes on past its brace.
                if (depth == 0 && (token == ";" || (token == "}" && pending[0] != "typedef"))) {
                    read_declaration(pending);
                    pending.clear();
                }
            }
        }
        return std::move(outline_);
    }

private:
    bool opens_scope(Tokens head) {
        if (head.size() == 2 && head[0] == "extern" && head[1] == "\"C\"") {
            outline_.c_blocks.push_back({head[0].begin, head[1].end()});
            return true;
        }
        return find(head, "namespace") < head.size();
    }

    void read_directive(const Token& directive, bool at_file_scope) {
        const std::vector<Token> words = tokenise(directive.text.substr(1));
        const int next_line =
            directive.line + 1 + static_cast<int>(std::count(directive.text.begin(), directive.text.end(), '\n'));
        if (!words.empty() && (words[0] == "endif" || words[0].text.starts_with("el"))) {
            outline_.branches.push_back({directive.end(), next_line});
        }
        if (words.size() < 2) return;
        if (words[0] == "define") note_uses(words[1].text, words);
        if (words[0] != "include" || (words[1] != "<" && !words[1].text.starts_with('"'))) return;

        const bool quoted = words[1] != "<";
        const std::string_view rest = directive.text.substr(words[1].begin + 2);
        outline_.includes.push_back({std::string(rest.substr(0, rest.find(quoted ? '"' : '>'))),
                                     quoted,
                                     at_file_scope,
                                     {directive.begin, directive.end()},
                                     next_line});
    }

    void read_declaration(Tokens tokens) {
        if (tokens[0] == "TUNABLE") return read_tunable(tokens);
        const std::size_t name =
            tokens[0] == "typedef" && tokens.size() > 2 ? tokens.size() - 2 : declared_name(tokens);
        if (name == tokens.size()) return;
        note_uses(tokens[name].text, tokens);
        if (find(tokens, "__global__") < name && tokens[name + 1] == "(") read_kernel(tokens, name);
    }

    void read_kernel(Tokens tokens, std::size_t name) {
        // A macro call with no semicolon may stand in front; it is not part of the kernel.
        std::size_t first = 0;
        while (first + 1 < name && tokens[first + 1] == "(" && !tokens[first].text.starts_with("__")) {
            first = closing(tokens, first + 1, ")") + 1;
        }
        const Tokens head = tokens.first(name);
        KernelDeclaration kernel;
        kernel.name = tokens[name].text;
        kernel.line = tokens[name].line;
        kernel.extent = {tokens[std::min(first, name)].begin, tokens.back().end()};
        kernel.is_template = find(head, "template") < name;
        kernel.has_body = tokens.back() == "}";
        if (const std::size_t at = find(head, "\"C\""); at > 0 && at < name)
            kernel.linkage = {head[at - 1].begin, head[at].end()};
        if (const std::size_t at = find(head, "static"); at < name) kernel.linkage = {head[at].begin, head[at].end()};
        const std::size_t close = closing(tokens, name + 1, ")");
        if (close > name + 1) kernel.parameters = read_parameters(tokens.subspan(name + 2, close - name - 2));
        outline_.kernels.push_back(std::move(kernel));
    }

    void read_tunable(Tokens tokens) {
        const std::size_t comma = find(tokens, ",");
        if (comma + 1 >= tokens.size()) return;
        std::string_view rest = text_.substr(tokens.back().end());
        rest = core::trim(rest.substr(0, rest.find('\n')));
        const std::size_t words = rest.starts_with("//") ? rest.find_first_not_of("/< ") : std::string_view::npos;
        outline_.tunables.push_back(
            {std::string(tokens[comma + 1].text), std::string(rest.substr(std::min(words, rest.size())))});
    }

    void note_uses(std::string_view name, Tokens tokens) {
        std::set<std::string>& uses = outline_.uses[std::string(name)];
        for (const Token& token : tokens) {
            if (is_word(token)) uses.emplace(token.text);
        }
    }

    std::string_view text_;
    Outline outline_;
    int open_scopes_ = 0;
};

}  // namespace

Outline outline(std::string_view text) {
    return Reader(text).read();
}

}  // namespace heddle::source

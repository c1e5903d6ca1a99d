#include "compute/source/outline.h"

#include <algorithm>
#include <array>

#include "compute/source/annotations.h"
#include "core/text.h"

namespace heddle::source {
namespace {

constexpr std::array scene_macros{"BUFFER",    "ON_START",  "EACH_FRAME", "DRAW_POINTS", "DRAW_LINES",
                                  "DRAW_MESH", "DRAW_GRID", "DRAW_IMAGE", "CAMERA",      "SKY"};

bool is_declaring_macro(const Token& token) {
    return token == "TUNABLE" || is_annotation(token) ||
           std::count(scene_macros.begin(), scene_macros.end(), token.text) > 0;
}

/// Finds what needs another spelling in some build. `offset` is where the tokens' own text starts in the file.
void find_special_forms(Tokens tokens, std::size_t offset, Outline& outline) {
    const auto extent = [&](std::size_t first, std::size_t last) {
        return Extent{offset + tokens[first].begin, offset + tokens[last].end()};
    };
    for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
        const bool is_call = tokens[i + 1] == "(" && (i == 0 || (tokens[i - 1] != "." && tokens[i - 1] != "int"));
        const bool in_std = i >= 3 && tokens[i - 3] == "std" && tokens[i - 1] == ":";
        if (tokens[i] == "printf" && is_call) outline.prints.push_back(extent(in_std ? i - 3 : i, i));
        if (tokens[i] == "assert" && is_call) outline.asserts.push_back(extent(i, i));
        if (i + 2 < tokens.size() && tokens[i] == "<" && tokens[i + 1] == "<" && tokens[i + 2] == "<" &&
            (i == 0 || tokens[i - 1] != "operator"))
            outline.host_launches.push_back(extent(i, i + 2));
        if (tokens[i] == "__noinline__") outline.noinlines.push_back(extent(i, i));
        if (tokens[i] == "asm" || tokens[i] == "__asm__") outline.assembly.push_back(extent(i, i));
        if (tokens[i] != "extern" || tokens[i + 1] != "__shared__") continue;
        const std::size_t open = i + find(tokens.subspan(i), "[");
        if (open < i + 4 || open + 1 >= tokens.size()) continue;
        const std::size_t type = tokens[i + 2] == "__align__" ? std::min(i + 6, open - 1) : i + 2;
        outline.dynamic_shared.push_back(
            {extent(i, open + 1), spell(tokens.subspan(type, open - 1 - type)), std::string(tokens[open - 1].text)});
    }
}

void find_constants(Tokens tokens, Outline& outline) {
    bool is_constant = false;
    for (std::size_t i = 0; i + 3 < tokens.size(); ++i) {
        if (tokens[i] == "constexpr") is_constant = true;
        if (tokens[i] == ";" || tokens[i] == "(" || tokens[i] == "{") is_constant = false;
        if (!is_constant || tokens[i + 1] != "=") continue;
        const std::string_view value = tokens[i + 3] == ";" || tokens[i + 3] == "," ? tokens[i + 2].text : "";
        std::string& known = outline.constants.emplace(tokens[i].text, value).first->second;
        if (known != value) known.clear();
    }
}

class Reader {
public:
    explicit Reader(std::string_view text) : text_(text) {}

    Outline read() {
        std::vector<Token> pending;
        int depth = 0;
        const std::vector<Token> tokens = tokenise(text_);
        find_special_forms(tokens, 0, outline_);
        find_constants(tokens, outline_);
        for (const Token& token : tokens) {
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
                const bool unended = depth == 0 && token == ")" && is_declaring_macro(pending[0]) &&
                                     (&token == &tokens.back() || *std::next(&token) != ";");
                if (unended) outline_.unended.push_back({token.end(), token.end()});
                if (unended || (depth == 0 && (token == ";" || (token == "}" && pending[0] != "typedef")))) {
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
        if (words[0] == "define") {
            note_uses(words[1].text, words);
            find_special_forms(Tokens(words).subspan(2), directive.begin + 1, outline_);
        }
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
        if (is_annotation(tokens[0])) return add_annotation(tokens);
        if (is_declaring_macro(tokens[0])) return read_scene_item(tokens);
        // `using a::B, a::C;` defines nothing, so C does not use B.
        if (tokens[0] == "using" && find(tokens, "=") == tokens.size()) return;
        const std::size_t name =
            tokens[0] == "typedef" && tokens.size() > 2 ? tokens.size() - 2 : declared_name(tokens);
        if (name == tokens.size()) return;
        if (define(tokens, name)) {
            for (const Tokens nested : nested_types(tokens)) {
                if (const std::size_t inner = declared_name(nested); inner < nested.size()) define(nested, inner);
            }
        }
        if (find(tokens, "__global__") < name && tokens[name + 1] == "(") read_kernel(tokens, name);
        const auto has = [&](std::string_view word) { return find(tokens, word) < name; };
        if ((has("__device__") || has("__managed__")) && tokens[name + 1] != "(" && !has("operator") && !has("const") &&
            !has("constexpr") && !has("__constant__"))
            outline_.variables.emplace_back(tokens[name].text);
        if (tokens[name + 1] == "(" && has_static_variable(tokens.subspan(name)))
            outline_.variables.emplace_back(tokens[name].text);
    }

    /// Returns whether it is a struct or an alias.
    bool define(Tokens tokens, std::size_t name) {
        note_uses(tokens[name].text, tokens);
        auto fields = read_type(tokens, name);
        if (fields) outline_.types.emplace(tokens[name].text, std::move(*fields));
        return fields.has_value();
    }

    static bool has_static_variable(Tokens function) {
        for (std::size_t i = 1; i + 2 < function.size(); ++i) {
            const Tokens around = function.subspan(i - 1, 4);
            const auto lacks = [&](std::string_view word) { return find(around, word) == around.size(); };
            if (function[i] == "static" && lacks("const") && lacks("constexpr") && lacks("__shared__")) return true;
        }
        return false;
    }

    void add_annotation(Tokens tokens) {
        const std::optional<Annotation> found = read_annotation(tokens);
        if (!found) return;
        outline_.annotations.push_back(*found);
        if (found->kind == Annotation::Kind::variant && core::contains(found->kernel, "<"))
            outline_.instances.push_back(found->kernel);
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
        if (const std::size_t at = find(head, "__launch_bounds__") + 1; at < name && closing(head, at, ")") < name)
            kernel.bounds = {head[at].begin, head[closing(head, at, ")")].end()};
        const std::size_t close = closing(tokens, name + 1, ")");
        if (close > name + 1) kernel.parameters = read_parameters(tokens.subspan(name + 2, close - name - 2));
        outline_.kernels.push_back(std::move(kernel));
    }

    void read_scene_item(Tokens tokens) {
        if (tokens.size() < 3 || tokens[1] != "(") return;
        outline_.scene_items.push_back({tokens[0].begin, tokens[closing(tokens, 1, ")")].end()});
        const auto is_name = [](const Token& a, const Token& b) { return a == "," && is_word(b); };
        const auto comma = std::adjacent_find(tokens.begin(), tokens.end(), is_name);
        if (tokens[0] == "BUFFER" && comma != tokens.end()) outline_.buffers.emplace_back(std::next(comma)->text);
        if (tokens.size() < 4 || (tokens[0] != "ON_START" && tokens[0] != "EACH_FRAME")) return;
        const Tokens kernel = tokens[2] == "(" ? tokens.first(closing(tokens, 2, ")")).subspan(3)
                                               : tokens.first(std::max<std::size_t>(find(tokens, ","), 2)).subspan(2);
        if (find(kernel, "<") < kernel.size()) outline_.instances.push_back(spell(kernel));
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

std::string kernel_spelling(std::string_view name) {
    const std::vector<Token> tokens = tokenise(name);
    const bool bracketed = tokens.size() > 2 && tokens.front() == "(" && tokens.back() == ")";
    return spell(bracketed ? Tokens(tokens).subspan(1, tokens.size() - 2) : Tokens(tokens));
}

}  // namespace heddle::source

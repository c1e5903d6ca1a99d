#include "compute/source/outline.h"

#include <algorithm>
#include <utility>

#include "compute/source/declarators.h"

namespace heddle::source {
namespace {

constexpr std::size_t max_nesting = 100;

bool is_class_key(const Token& token) {
    return token.is_any_of({"struct", "class", "union", "enum"});
}

struct ClassHead {
    const Token* name = nullptr;
    std::size_t end = 0;  ///< The index of its `{` or `;`. Zero if the words only refer to a class.
};

/// Reads the head of the struct, class, union or enum whose keyword is at `key`.
ClassHead read_class_head(Tokens tokens, std::size_t key) {
    ClassHead head;
    bool in_bases = false;
    for (std::size_t i = key + 1; i < tokens.size(); ++i) {
        if (const std::size_t after = skip_attribute(tokens, i); after > i) {
            i = after - 1;
        } else if (tokens[i].is_any_of({"{", ";"})) {
            return {head.name, i};
        } else if (tokens[i] == "<" || (in_bases && tokens[i] == "(")) {
            i = closing(tokens, i);
        } else if (tokens[i] == ":" || in_bases) {
            in_bases = true;
        } else if (tokens[i].is_word() && (head.name == nullptr || tokens[i - 1] == "::")) {
            if (!is_class_key(tokens[i])) head.name = &tokens[i];
        } else if (!tokens[i].is_any_of({"final", "::"})) {
            break;
        }
    }
    return {};
}

/// Whether the `{` at `open` starts the body of `requires (...) { ... }`.
bool opens_requirements(Tokens tokens, std::size_t open, std::size_t last_bracket) {
    const std::size_t word = (tokens[open - 1] == ")" ? last_bracket : open) - 1;
    return word > 0 && word < open && tokens[word] == "requires" &&
           (word + 1 == open || tokens[word - 1].is_any_of({"requires", "&&", "||"}));
}

/// The index after the declaration that starts at `first`.
std::size_t declaration_end(Tokens tokens, std::size_t first) {
    bool ends_at_semicolon = false, is_function = false;
    std::size_t last_bracket = 0;
    for (std::size_t i = first; i < tokens.size(); ++i) {
        const Token& token = tokens[i];
        if (const std::size_t after = std::max(skip_attribute(tokens, i), skip_template_head(tokens, i)); after > i) {
            i = after - 1;
        } else if (token == ";") {
            return i + 1;
        } else if (i > first &&
                   (token == "}" || ((is_declaring_macro(token) || is_steps(token)) && tokens[i - 1] == ")") ||
                    (token == "namespace" && !tokens[i - 1].is_any_of({"using", "inline"})))) {
            // What came before was a library's macro, with no semicolon.
            return i;
        } else if (token == "(" || token == "[") {
            is_function = is_function || token == "(";
            i = closing(tokens, last_bracket = i);
        } else if (token == "=" && !is_function && tokens[std::max(i, first + 1) - 1] != "operator") {
            ends_at_semicolon = true;
        } else if (token == "{") {
            const bool is_body = is_function && !ends_at_semicolon && !opens_requirements(tokens, i, last_bracket);
            i = closing(tokens, i);
            // A constructor's initialisers have braces too.
            if (is_body && (i + 1 >= tokens.size() || !tokens[i + 1].is_any_of({",", "{"})))
                return std::min(i + 1, tokens.size());
        }
    }
    return tokens.size();
}

class Reader {
public:
    explicit Reader(Tokens tokens) : tokens_(tokens) {}

    Outline read() {
        for (std::size_t at = 0; at < tokens_.size();) at = read_next(at);
        for (std::size_t i = 0; i + 2 < tokens_.size(); ++i) {
            if (tokens_[i] == "using") read_using(i + 1);
            if (is_class_key(tokens_[i]) && (i == 0 || tokens_[i - 1] != "enum")) read_class(i);
        }
        return std::move(outline_);
    }

private:
    [[nodiscard]] bool has(std::size_t at, std::string_view text) const {
        return at < tokens_.size() && tokens_[at] == text;
    }

    std::size_t read_next(std::size_t at) {
        if (has(at, "}") && !outer_scopes_.empty()) {
            scope_ = std::move(outer_scopes_.back());
            outer_scopes_.pop_back();
            return at + 1;
        }
        if (has(at, "extern") && has(at + 2, "{")) {
            outer_scopes_.push_back(scope_);
            return at + 3;
        }
        if (has(at, "namespace") || (has(at, "inline") && has(at + 1, "namespace"))) return open_namespace(at);
        if (has(at + 1, is_steps(tokens_[at]) ? "{" : "(") &&
            (is_steps(tokens_[at]) || is_declaring_macro(tokens_[at]))) {
            const Tokens arguments = inside(tokens_, at + 1);
            outline_.macros.push_back({scope_, &tokens_[at], arguments});
            const std::vector<Tokens> parts = split_list(arguments);
            if (tokens_[at] == "TUNABLE" && parts.size() > 1 && !parts[1].empty())
                declare(parts[1].data(), DeclaredName::Kind::other, true);
            return at + arguments.size() + 3;
        }
        const std::size_t end = declaration_end(tokens_, at);
        read_declaration(tokens_.subspan(at, end - at));
        return end;
    }

    std::size_t open_namespace(std::size_t at) {
        const Scope outer = scope_;
        bool is_inline = false;
        for (; at < tokens_.size() && !tokens_[at].is_any_of({"{", "=", ";"}); ++at) {
            if (const std::size_t after = skip_attribute(tokens_, at); after > at) {
                at = after - 1;
            } else if (tokens_[at] == "inline") {
                is_inline = true;
            } else if (tokens_[at].is_word() && tokens_[at] != "namespace" && scope_.levels.size() < max_nesting) {
                declare(&tokens_[at], DeclaredName::Kind::other);
                scope_.levels.push_back({&tokens_[at], std::exchange(is_inline, false)});
            }
        }
        if (!has(at, "{")) {
            scope_ = outer;
            return declaration_end(tokens_, at);
        }
        if (scope_.levels.size() == outer.levels.size() && scope_.levels.size() < max_nesting)
            scope_.levels.push_back({nullptr, is_inline});
        outer_scopes_.push_back(outer);
        return at + 1;
    }

    void declare(const Token* name, DeclaredName::Kind kind, bool is_constant = false, bool is_symbol = false) {
        if (name != nullptr) outline_.names.push_back({scope_, name, kind, is_constant, is_symbol});
    }

    void read_declaration(Tokens tokens) {
        for (std::size_t i = 1; i + 1 < tokens.size(); ++i) {
            if (is_declaring_macro(tokens[i]) && tokens[i + 1] == "(")
                outline_.macros.push_back({scope_, &tokens[i], {}, true});
        }
        const Tokens head = tokens.first(std::min(find(tokens, "{"), find(tokens, "=")));
        const std::size_t first = skip_template_head(tokens, 0);
        if (first == tokens.size() || tokens[0] == "static_assert") return;
        if (tokens[first].is_any_of({"using", "concept"})) {
            if (first + 2 < tokens.size() && tokens[first + 2] == "=")
                declare(&tokens[first + 1], DeclaredName::Kind::other);
            return;
        }
        std::size_t key = first;
        while (key < tokens.size() && !is_class_key(tokens[key]) && !tokens[key].is_any_of({"(", "{", "="})) ++key;
        if (const ClassHead type =
                key < tokens.size() && is_class_key(tokens[key]) ? read_class_head(tokens, key) : ClassHead{};
            type.end > 0)
            return read_type(tokens, key, type);
        if (find(tokens, "__global__") < tokens.size()) {
            if (std::optional<KernelDeclaration> kernel = read_kernel(tokens, scope_)) {
                kernel->has_body = tokens.back() == "}";
                // A kernel is never called, so it has no use for a library's overloads of its name.
                if (kernel->scope.levels.size() == scope_.levels.size())
                    declare(kernel->name, DeclaredName::Kind::other);
                outline_.kernels.push_back(std::move(*kernel));
            }
            return;
        }
        const auto says = [&](std::string_view word) { return find(head, word) < head.size(); };
        const bool is_const = says("const") || says("constexpr"), is_symbol = says("__constant__") && !is_const;
        const bool is_constant = (is_const || is_symbol) && !says("*");
        bool has_type = true;
        for (const Tokens part : split_list(tokens)) {
            const Declarator found = read_declarator(part, std::exchange(has_type, false));
            if (found.is_function)
                return declare(found.name,
                               first > 0 ? DeclaredName::Kind::function_template : DeclaredName::Kind::function);
            declare(found.name, DeclaredName::Kind::other, is_constant, is_symbol);
        }
    }

    void read_type(Tokens tokens, std::size_t key, const ClassHead& type) {
        declare(type.name, DeclaredName::Kind::other);
        if (tokens[type.end] != "{") return;
        const Tokens body = inside(tokens, type.end);
        if (tokens[key] == "enum" && !is_class_key(tokens[key + 1])) {
            for (const Tokens part : split_list(body))
                declare(read_declarator(part, false).name, DeclaredName::Kind::other);
        }
        for (const Tokens part : split_list(tokens.subspan(std::min(type.end + body.size() + 2, tokens.size()))))
            declare(read_declarator(part, false).name, DeclaredName::Kind::other);
    }

    void read_using(std::size_t at) {
        const bool is_directive = tokens_[at] == "namespace";
        for (; at + 1 < tokens_.size() && !tokens_[at].is_any_of({";", "=", "using"}); ++at) {
            if (tokens_[at + 1].is_any_of({",", ";"}))
                (is_directive ? outline_.imported_namespaces : outline_.imported_names).insert(tokens_[at].text);
        }
    }

    void read_class(std::size_t key) {
        const ClassHead head = read_class_head(tokens_, key);
        if (head.end == 0 || tokens_[head.end] != "{") return;
        while (!class_ends_.empty() && class_ends_.back() < key) class_ends_.pop_back();
        if (class_ends_.size() == max_nesting) return;
        const Tokens body = inside(tokens_, head.end);
        class_ends_.push_back(head.end + body.size());
        if (tokens_[key] == "enum") {
            for (const Tokens part : split_list(body)) {
                if (!part.empty()) outline_.first_owners.emplace(part[0].text, &tokens_[key]);
            }
            return;
        }
        const std::string_view name = head.name != nullptr ? head.name->text : "";
        bool is_guarded = tokens_[key] == "class", in_value = false;
        for (const Token& token : tokens_.subspan(key, head.end + body.size() - key)) {
            if (token.is_word()) outline_.mentions[name].insert(token.text);
        }
        const Tokens words = tokens_.subspan(key, head.end - key);
        for (const Token& token : words.subspan(find(words, ":"))) {
            outline_.bases.insert(token.text);
            is_guarded = is_guarded || token.is_any_of({"private", "protected"});
        }
        for (std::size_t i = 0; i + 1 < body.size(); ++i) {
            const Token &token = body[i], &next = body[i + 1];
            if (token.is_any_of({"=", ";", ","})) in_value = token == "=";
            if (token.is_any_of({"private", "protected"})) is_guarded = true;
            if (token == "{" || token == "[" || (token == "(" && next != "*")) {
                in_value = in_value && token != "{";
                i = closing(body, i);
            } else if (token.is_word() && !in_value && !is_keyword(token)) {
                const bool may_be_data =
                    next.is_any_of({";", ",", "[", "=", "{", ":", ")"}) || skip_attribute(body, i + 1) > i + 1;
                if (may_be_data) outline_.members[name].insert(token.text);
                if ((may_be_data || next == "(") && token != name)
                    outline_.first_owners.emplace(token.text, &tokens_[key]);
            }
        }
        if (is_guarded) outline_.guarded_classes.push_back(&tokens_[head.end]);
    }

    Tokens tokens_;
    Outline outline_;
    Scope scope_;
    std::vector<Scope> outer_scopes_;
    std::vector<std::size_t> class_ends_;
};

}  // namespace

std::string Scope::prefix() const {
    std::string text;
    for (const Level& level : levels) {
        if (level.name != nullptr && !level.is_inline) text.append(level.name->text) += "::";
    }
    return text;
}

bool Outline::has_steps() const {
    return std::ranges::any_of(macros, [](const MacroDeclaration& each) { return is_steps(*each.macro); });
}

bool is_steps(const Token& token) {
    return token.is_any_of({"AT_START", "EVERY_FRAME"});
}

bool is_scene_macro(const Token& token) {
    return token.is_any_of({"BUFFER", "LOAD", "TEXTURE", "NEIGHBOUR_GRID", "ON_START", "EACH_FRAME", "DRAW_POINTS",
                            "DRAW_LINES", "DRAW_MESH", "DRAW_GRID", "DRAW_IMAGE", "DRAW_SLICE", "DRAW_VOLUME",
                            "DRAW_ISOSURFACE", "DRAW_ARROWS", "DRAW_STREAMLINES", "PLOT", "CAMERA", "SKY"});
}

bool is_declaring_macro(const Token& token) {
    return token.is_word() && (is_scene_macro(token) || token.is_any_of({"TUNABLE", "COST", "COMPARE", "VARIANT"}));
}

Outline outline(Tokens tokens) {
    return Reader(tokens).read();
}

}  // namespace heddle::source

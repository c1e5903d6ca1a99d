#include "compute/source/steps.h"

#include <fmt/core.h>

#include <algorithm>

#include "compute/source/declarators.h"
#include "compute/source/hiding.h"

namespace heddle::source {
namespace {

/// The index of the first token of the name that ends before `end`, with any qualifiers and template arguments.
std::size_t start_of_name(Tokens tokens, std::size_t end) {
    std::size_t at = end;
    if (tokens[at - 1].is_any_of({">", ">>", ")"})) {
        // The nearest bracket that this one closes.
        const std::string_view opener = tokens[at - 1] == ")" ? "(" : "<";
        while (at > 0 && !tokens[--at].is_any_of({";", "{"})) {
            if (tokens[at] != opener || closing(tokens, at) != end - 1) continue;
            // A `>>` closes two.
            const auto later = std::ranges::count(tokens.subspan(at + 1, end - at - 1), "<", &Token::text);
            if (tokens[end - 1] != ">>" || later > 0) break;
        }
        if (opener == "(" && (at == 0 || !tokens[at - 1].is_word() || is_keyword(tokens[at - 1]))) return at;
    }
    while (at > 0 && tokens[at - 1].is_word() && !is_keyword(tokens[at - 1])) {
        if (--at == 0 || !tokens[at - 1].is_any_of({"::", "##"})) break;
        --at;
    }
    return at;
}

}  // namespace

std::vector<HostLaunch> find_launches(Tokens tokens) {
    std::vector<HostLaunch> launches;
    for (std::size_t i = 1; i + 1 < tokens.size(); ++i) {
        if (tokens[i] != "<<" || tokens[i + 1] != "<" || tokens[i - 1] == "operator") continue;
        std::size_t close = i + 2;
        const auto closes = [&] {
            return tokens[close] == ">>" && tokens[close + 1] == ">" && tokens[close + 2] != ">";
        };
        for (; close + 2 < tokens.size() && tokens[close] != ";" && !closes(); ++close) {
            if (tokens[close].is_any_of({"(", "[", "{"})) close = closing(tokens, close);
        }
        const std::size_t first = start_of_name(tokens, i);
        launches.push_back({tokens.subspan(first, i - first), tokens.subspan(i, 2),
                            close + 2 < tokens.size() && closes() ? tokens.subspan(close, 2) : Tokens()});
    }
    return launches;
}

Scope scope_around(const Token& token, const Outline& outline) {
    std::pair<const Token*, Scope> nearest;
    const auto consider = [&](const Token* start, const Scope& scope) {
        if (start < &token && (nearest.first == nullptr || start > nearest.first)) nearest = {start, scope};
    };
    for (const DeclaredName& declared : outline.names) consider(declared.name, declared.scope);
    for (const MacroDeclaration& declaration : outline.macros) consider(declaration.macro, declaration.scope);
    return nearest.second;
}

bool is_runtime_name(const Token& token) {
    return token.is_any_of({"cudaMemcpy", "cudaMemcpyToSymbol", "cudaMemset", "cudaDeviceSynchronize",
                            "cudaMemcpyHostToDevice", "cudaMemcpyDeviceToDevice", "cudaMemcpyDeviceToHost",
                            "cudaMemcpyDefault"});
}

StepsCode write_steps(const std::vector<const MacroDeclaration*>& items, std::size_t number, const Outline& outline) {
    const Tokens body = items[number]->arguments;
    StepsCode code;
    std::string aliases, members;
    std::set<std::string_view> taken;
    // Returns the name as the block spells it, or nothing if it needs no member of that name.
    const auto claim = [&](std::string_view name) {
        const auto use = std::ranges::find_if(body, [&](const Token& token) {
            return token == name && !(&token)[-1].is_any_of({".", "->", "::"});
        });
        return use != body.end() && taken.insert(name).second ? code_of({&*use, 1}) : "";
    };
    for (std::size_t i = 0; i < items.size(); ++i) {
        const Token& macro = *items[i]->macro;
        if (!macro.is_any_of({"BUFFER", "TEXTURE", "NEIGHBOUR_GRID"})) continue;
        const std::vector<Tokens> parts = split_list(items[i]->arguments);
        const Tokens named = parts.size() < 2 ? Tokens() : parts[macro == "BUFFER" ? 1 : 0];
        const std::string name = named.size() == 1 ? claim(named[0].text) : "";
        if (name.empty()) continue;
        if (macro != "BUFFER") {
            members += fmt::format("::heddle::detail::{} {}{{heddle_steps->slots[{}]}}; ",
                                   macro == "TEXTURE" ? "StepTexture" : "StepGrid", name, i);
            continue;
        }
        const std::string& alias =
            code.buffer_types.emplace_back(i, fmt::format("heddle_held_{}_{}", number, i)).second;
        aliases += fmt::format("using {} = {}; ", alias, code_of(parts[0]));
        members +=
            fmt::format("{0}& {1} = {0}::in_slot({2}); ", "::heddle::detail::StepBuffer<" + alias + '>', name, i);
    }
    // A name that the file declares keeps its meaning.
    for (const DeclaredName& declared : outline.names) {
        if (items[number]->scope.prefix().starts_with(declared.scope.prefix())) taken.insert(declared.name->text);
    }
    for (const DeclaredName& declared : global_names(outline)) taken.insert(declared.name->text);
    for (const char* input : {"time", "dt", "frame", "seed", "mouse", "camera"}) {
        if (const std::string name = claim(input); !name.empty())
            members += fmt::format("const decltype(heddle_steps->{0}) {1} = heddle_steps->{0}; ", input, name);
    }
    code.head = fmt::format(
        "{1}struct heddle_steps_{0} {{ {2}__device__ void heddle_run(); }}; "
        "__device__ inline void heddle_steps_{0}::heddle_run()",
        number, aliases, members);
    code.call = fmt::format("heddle_steps_{}{{}}.heddle_run();", number);
    return code;
}

std::vector<const Token*> find_unset_symbols(Tokens tokens, const Outline& outline) {
    std::set<std::string_view> set;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (tokens[i] != "cudaMemcpyToSymbol") continue;
        for (const Token& token : inside(tokens, i + 1)) set.insert(token.text);
    }
    std::vector<const Token*> unset;
    for (const DeclaredName& declared : outline.names) {
        if (!declared.is_symbol || set.contains(declared.name->text)) continue;
        auto after = static_cast<std::size_t>(declared.name - tokens.data()) + 1;
        while (after < tokens.size() && tokens[after] == "[") after = closing(tokens, after) + 1;
        if (after < tokens.size() && tokens[after].is_any_of({";", ","})) unset.push_back(declared.name);
    }
    return unset;
}

}  // namespace heddle::source

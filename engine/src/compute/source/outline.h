// A shallow C++ parser, which lists the declarations in preprocessed tokens. The compiler confirms each: see exports.h.
#pragma once

#include <map>
#include <set>

#include "compute/source/tokens.h"

namespace heddle::source {

/// The namespaces around a declaration, outermost first.
struct Scope {
    struct Level {
        const Token* name;  ///< Null for an unnamed namespace.
        bool is_inline;
    };
    std::vector<Level> levels;

    /// As in "a::b::", without the levels that a user need not write.
    [[nodiscard]] std::string prefix() const;
};

struct ParameterDeclaration {
    Tokens tokens;      ///< Without any default value.
    const Token* name;  ///< Null if it has none.
};

/// A `__global__` function.
struct KernelDeclaration {
    Scope scope;
    const Token* name = nullptr;
    std::vector<ParameterDeclaration> parameters = {};
    Tokens template_head = {};   ///< `template <...>`
    Tokens specialisation = {};  ///< The `<...>` after the name.
    Tokens bounds = {};          ///< The arguments of `__launch_bounds__`.
    Tokens exceptions = {};      ///< `noexcept`, with any condition.
    bool is_template = false;    ///< As opposed to a plain function or a specialisation.
    bool has_body = false;
    bool returns_a_value = false;

    [[nodiscard]] std::string qualified_name() const { return scope.prefix() + std::string(name->text); }
};

/// A TUNABLE, a COST or its like, or one of a scene's declarations.
struct MacroDeclaration {
    Scope scope;
    const Token* macro;
    Tokens arguments;        ///< For AT_START and EVERY_FRAME, their block.
    bool is_nested = false;  ///< In a function or a class, where it does not belong.
};

/// A name at namespace scope.
struct DeclaredName {
    enum class Kind { function, function_template, other };

    Scope scope;
    const Token* name;
    Kind kind;
    bool is_constant = false;  ///< For a variable: no kernel can change it.
    bool is_symbol = false;    ///< It is `__constant__` and not const, so steps can.
};

struct Outline {
    std::vector<KernelDeclaration> kernels;
    std::vector<MacroDeclaration> macros;
    std::vector<DeclaredName> names;
    /// By class, the words in it that may name data members. Unnamed classes are under "".
    std::map<std::string_view, std::set<std::string_view>> members;
    /// By the name of any member, method or enumerator, the start of the first class that has one.
    std::map<std::string_view, const Token*> first_owners;
    /// The words that follow the colons in classes' heads.
    std::set<std::string_view> bases;
    /// By class, every word of its definition.
    std::map<std::string_view, std::set<std::string_view>> mentions;
    /// The `{` of each class that may have private members.
    std::vector<const Token*> guarded_classes;
    /// What follows `using` or `using namespace`, without its qualifiers.
    std::set<std::string_view> imported_names, imported_namespaces;

    [[nodiscard]] bool has_steps() const;
};

bool is_steps(const Token& token);
bool is_scene_macro(const Token& token);
/// True of a scene's macros, and of TUNABLE, COST, COMPARE and VARIANT.
bool is_declaring_macro(const Token& token);

/// The result points into `tokens`.
Outline outline(Tokens tokens);

}  // namespace heddle::source

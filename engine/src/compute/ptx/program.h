// A PTX module as plain data: its syntax tree. Every string_view points into the text that was read, which must outlive
// it, so a rewriter can splice at `view.data()`. Reference: NVIDIA's "Parallel Thread Execution ISA".
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::ptx {

/// A state space. An access that names none is generic. `other` is for textures, samplers and surfaces.
enum class Space : std::uint8_t { generic, global, constant, shared, local, param, reg, other };

/// A place in the CUDA source, from `.loc`. A line of zero is unknown.
struct Location {
    std::uint32_t file = 0, line = 0, column = 0;
    /// Where this code was inlined, as a lower index in Program::locations. Zero ends the chain.
    std::uint32_t inlined_at = 0;
};

/// A part of an initialiser that is only known after loading: bytes of `symbol`'s address plus `addend`.
struct Relocation {
    std::uint64_t offset_bytes = 0;
    std::uint32_t size_bytes = 0;
    std::uint32_t shift_bits = 0;  ///< To the right, before storing. A packed struct holds an address a byte at a time.
    std::string_view symbol;       ///< A variable or a function.
    std::int64_t addend = 0;
    bool is_generic = false;  ///< Otherwise it is the address in the variable's own space.
};

/// A variable, a parameter or a register.
struct Variable {
    std::string_view text;  ///< The whole declaration, which may declare others too.
    std::string_view name;  ///< "%r" for `%r<9>`.
    std::string_view type;  ///< As in "b32" or "pred".
    Space space = Space::reg;
    std::uint32_t alignment_bytes = 1;
    std::uint64_t size_bytes = 0;     ///< Zero for `name[]` with no initialiser, such as dynamic shared memory.
    std::uint32_t vector_length = 1;  ///< 4 for `.v4`.
    std::uint32_t count = 0;          ///< 9 for `%r<9>`, which declares %r0 to %r8. Zero for a single name.
    std::uint32_t scope = 0;          ///< In its function.
    std::uint32_t ptx_line = 0;
    bool is_extern = false;
    std::vector<std::uint8_t> initial;  ///< The first bytes. The rest are zero.
    std::vector<Relocation> relocations;
};

struct Operand {
    enum class Kind : std::uint8_t {
        name,     ///< `%r1`, `!%p1`, `%tid.x`, `_`, a label, a function, or a variable with any offset: `table+8`.
        integer,  ///< `value` holds it.
        float32,  ///< `0f3F800000`. `value` holds the bits.
        float64,  ///< `0d3FF0000000000000` or `1.5`. `value` holds the bits.
        address,  ///< `[name+value]`, where `name` may be empty. `parts` holds what follows a comma, as in `tex`.
        vector,   ///< `{parts}`
        list,     ///< `(parts)`, in a call.
        pair,     ///< `parts[0]|parts[1]`
    };

    std::string_view text;
    std::string_view name;
    std::int64_t value = 0;
    std::vector<Operand> parts;
    Kind kind = Kind::name;
    bool is_negated = false;  ///< By `!`.
};

/// One item of a function's body, or a directive outside one.
struct Statement {
    enum class Kind : std::uint8_t {
        instruction,
        label,        ///< `opcode` is its name. A `.callprototype` or `.branchtargets` is the next statement.
        declaration,  ///< Its variables are in Function::variables, with the same `text`.
        directive,    ///< `opcode` is its name with no dot. `operands` is filled if they are simple. Never `.loc`.
        open_scope,   ///< `{`
        close_scope,  ///< `}`
        mark,         ///< A comment that starts with "// heddle ". `opcode` is the rest, as in "assertion".
    };

    [[nodiscard]] bool has(std::string_view modifier) const {
        return std::ranges::find(modifiers, modifier) != modifiers.end();
    }

    std::string_view text;                    ///< From the guard to the semicolon, both included.
    std::string_view guard;                   ///< "%p1" for `@%p1` or `@!%p1`, or empty.
    std::string_view opcode;                  ///< "ld" for `ld.global.v4.f32`.
    std::vector<std::string_view> modifiers;  ///< "global", "v4", "f32". One may have colons: "shared::cta".
    std::vector<Operand> operands;
    std::uint32_t ptx_line = 0;  ///< From 1.
    std::uint32_t location = 0;  ///< In Program::locations.
    std::uint32_t scope = 0;     ///< In Function::scope_parents. A brace belongs to the scope that it bounds.
    Kind kind = Kind::instruction;
    bool is_guard_negated = false;
};

/// A kernel or a device function. One that is declared and later defined is listed twice.
struct Function {
    [[nodiscard]] bool is_defined() const { return !body_text.empty(); }

    std::string_view text;  ///< From its linkage to its closing brace or semicolon.
    std::string_view name;
    std::string_view results_text;     ///< With the parentheses. Empty if there are none.
    std::string_view parameters_text;  ///< The same. If it is empty, it is still at the end of the name.
    std::string_view body_text;        ///< With the braces.
    bool is_kernel = false, is_extern = false;
    std::uint32_t ptx_line = 0;
    std::vector<Variable> results, parameters;
    std::vector<Statement> directives;  ///< Before the body, such as `.maxntid`.
    std::vector<Variable> variables;    ///< Declared in the body, in any scope.
    std::vector<Statement> body;
    std::vector<std::uint32_t> scope_parents{0};  ///< Scope 0 is the body, and its own parent.
};

struct Program {
    /// The definition if there is one, or else a declaration, or else null.
    [[nodiscard]] const Function* find_function(std::string_view name) const {
        const Function* found = nullptr;
        for (const Function& each : functions) {
            if (each.name == name && (found == nullptr || each.is_defined())) found = &each;
        }
        return found;
    }

    /// Empty if no `.file` names it.
    [[nodiscard]] std::string_view file_of(const Location& location) const {
        const auto found = files.find(location.file);
        return found != files.end() ? std::string_view(found->second) : std::string_view();
    }

    std::string_view text;
    std::uint32_t architecture = 0;     ///< 90 for `.target sm_90`.
    std::vector<Statement> directives;  ///< `.version`, `.target`, `.address_size`, `.alias`, and any unknown.
    std::vector<Variable> variables;
    std::vector<Function> functions;
    std::map<std::uint32_t, std::string> files;
    std::vector<Location> locations{Location{}};  ///< The first is for code with no `.loc`.
};

}  // namespace heddle::ptx

// Splits a compiler's assembly into lines and functions, and finds the line of the user's files that each instruction
// comes from.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_map>

#include "compute/cpu/guards/x86.h"
#include "compute/source/source_set.h"

namespace heddle::compute::cpu_guards {

struct Line {
    enum class Section {
        code,
        constants,
        data,
        zeros,
        thread_data,
        thread_zeros,
        initialisers,
        debug,
        other,
        verbatim
    };

    [[nodiscard]] bool is_label() const { return text.ends_with(':'); }
    [[nodiscard]] std::string_view label() const { return text.substr(0, text.size() - 1); }
    /// Its first word, and what follows.
    [[nodiscard]] std::string_view directive() const { return text.substr(0, text.find_first_of(" \t")); }
    [[nodiscard]] std::string_view arguments() const;

    std::string_view text;
    Section section;
    bool changes_section = false;
    std::optional<Instruction> instruction = {};
    unsigned alignment = 0;      ///< Of the memory that it uses, if the compiler has noted that.
    source::Place place = {};    ///< The innermost in the user's files. Line 0 if there is none.
    unsigned depth = 0;          ///< How many of the user's functions, inlined into one another, are around `place`.
    std::string_view file = {};  ///< The one that the compiler names, which may be a library's.
};

struct Listing {
    struct Function {
        std::string_view name;
        std::size_t first, end;  ///< From its label to its last instruction.
    };

    /// It keeps views of `assembly`, whose debugging information is DWARF 4.
    Listing(std::string_view assembly, const source::SourceSet& sources);

    /// Whether anything may read the flags as they are before that line.
    [[nodiscard]] bool needs_flags(std::size_t line) const;

    std::vector<Line> lines;
    std::vector<Function> functions;
    std::unordered_map<std::string_view, std::size_t> labels;  ///< Their lines.
};

/// The bytes of a string in quotes, which `text` starts with.
std::string unquote(std::string_view text);

/// The code between two labels, which a call at that line of that `.file` was replaced with.
struct InlinedCall {
    std::string_view first, end;
    unsigned file;
    int line;
};

/// Reads DWARF's records of inlining. A call comes after those that it is within.
std::vector<InlinedCall> read_inlined_calls(std::span<const Line> lines);

}  // namespace heddle::compute::cpu_guards

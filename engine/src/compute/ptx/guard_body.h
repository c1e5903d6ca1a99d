// One function while it is being guarded: its registers' definitions and uses, and the edits to its text.
#pragma once

#include <fmt/core.h>
#include <heddle/detail/guard_abi.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "compute/ptx/guard.h"
#include "compute/ptx/names.h"
#include "compute/ptx/source_map.h"

namespace heddle::ptx {

// What guarded code calls the things that it adds.
constexpr std::string_view guard_argument = "heddle_guard_argument", ticket_register = "%hg_ticket",
                           frame_register = "%hg_frame";

inline bool is_any_of(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

/// As PTX spells it, with no dot.
std::string_view name_of(Space space);

/// An instruction's text without its guard, and with some operands replaced.
std::string render(const Statement& instruction, const std::map<std::size_t, std::string>& operands = {});

/// What the functions of one module share.
class GuardedModule {
public:
    GuardedModule(const Program& read, const GuardOptions& chosen);

    /// Equal sites share a number, unless their `topic` differs.
    unsigned add_site(const source::GuardSite& site, std::string_view topic);

    const Program& program;
    const GuardOptions& options;
    SourceMap lines;
    std::map<std::string_view, const Variable*> variables;
    std::vector<source::GuardSite> sites{{}};  ///< The first is not used, since an empty finding names it.
    std::vector<detail::GuardAccess> accesses;

private:
    std::map<std::tuple<unsigned, int, int, unsigned, std::string, std::string_view>, unsigned> site_numbers_;
};

class Body {
public:
    struct Register {
        const Variable* variable;
        std::vector<std::size_t> writers = {}, readers = {};  ///< Statements, in order.
    };

    struct Edit {
        std::string before, after;
        std::optional<std::string> replacement;
        bool splits = false;  ///< The edit ends a basic block here.
    };

    Body(GuardedModule& owner, const Function& edited);

    [[nodiscard]] const Statement& operator[](std::size_t at) const { return function.body[at]; }
    [[nodiscard]] std::size_t size() const { return function.body.size(); }

    /// An index into `registers`, for a name that the statement `at` uses.
    [[nodiscard]] std::optional<std::size_t> find_register(std::string_view name, std::size_t at) const;
    /// The function's or the module's. Null for a register.
    [[nodiscard]] const Variable* find_variable(std::string_view name, std::size_t at) const;
    /// The instruction that sets a register, if there is only one and it has no guard.
    [[nodiscard]] std::optional<std::size_t> sole_writer(std::string_view name, std::size_t at) const;
    /// Where the address of a variable points. A device function's parameter is copied to the stack for that.
    [[nodiscard]] Space space_of_address(const Variable& variable) const;
    /// The labels that a branch may go to.
    [[nodiscard]] std::vector<std::size_t> targets_of(std::size_t at) const;

    /// Declares a register. `type` has no dot.
    std::string add_register(std::string_view type);
    std::string add_label() { return fmt::format("$heddle_{}", labels_++); }
    unsigned add_site(std::size_t at, std::string_view topic, source::GuardSite site = {});
    /// The declarations of the added registers.
    [[nodiscard]] std::string declarations() const;

    /// Appends an instruction to `code` that sets a new register, and returns that.
    template <class... Operands>
    std::string compute(std::string& code, std::string_view type, std::string_view opcode,
                        const Operands&... operands) {
        std::string result = add_register(type);
        code += fmt::format("{} {}", opcode, result);
        ((code += fmt::format(", {}", operands)), ...);
        code += ";\n";
        return result;
    }

    GuardedModule& module;
    const Function& function;
    std::vector<Register> registers;
    std::vector<std::vector<std::size_t>> writes, reads;  ///< The registers of each statement.
    std::vector<bool> is_target;                          ///< Of a branch.
    std::vector<const Variable*> addressed;               ///< The variables whose addresses it takes.

    std::vector<Edit> edits;
    std::string prologue, epilogue;
    source::GuardNeeds needs;  ///< Of this function alone, at first.
    std::set<std::string> unguarded;

private:
    void note(const Operand& operand, std::size_t at, bool is_written);

    Names names_;
    std::map<std::pair<const Variable*, std::uint32_t>, std::size_t> register_numbers_;
    std::map<std::string, unsigned, std::less<>> added_registers_;
    unsigned labels_ = 0;
};

}  // namespace heddle::ptx

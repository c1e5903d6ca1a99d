// Reads one x86-64 instruction in AT&T syntax, as GCC and Clang write it for instruction sets up to AVX2.
#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

namespace heddle::compute::cpu_guards {

struct Instruction {
    explicit Instruction(std::string_view text);

    /// Whether the mnemonic is one of those, with or without a suffix for the size.
    [[nodiscard]] bool is(std::initializer_list<std::string_view> stems) const;
    [[nodiscard]] bool is_jump() const { return mnemonic.starts_with('j'); }
    [[nodiscard]] bool is_call() const { return is({"call"}); }
    [[nodiscard]] bool is_indirect() const { return (is_call() || is_jump()) && operands.at(0).starts_with('*'); }
    /// The label that a direct call or jump goes to. Empty for any other instruction.
    [[nodiscard]] std::string_view target() const;
    [[nodiscard]] bool falls_through() const { return !is({"jmp", "ret", "ud2"}); }

    [[nodiscard]] bool reads_flags() const;
    /// Whether no later instruction can use the flags as they were before this one.
    [[nodiscard]] bool ends_flags() const;

    /// The operand through which it reads or writes memory, without a leading `*`. Empty if there is none.
    [[nodiscard]] std::string_view memory() const;
    /// The size of that access. Zero if it is not one run of bytes, as in a gather.
    [[nodiscard]] unsigned size_bytes() const;
    [[nodiscard]] bool writes_memory() const;
    [[nodiscard]] bool is_atomic() const { return prefix == "lock" || is({"xchg"}); }

    std::string_view prefix, mnemonic;
    std::vector<std::string_view> operands;
};

}  // namespace heddle::compute::cpu_guards

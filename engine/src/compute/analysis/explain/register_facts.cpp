#include "compute/analysis/explain/register_facts.h"

#include <algorithm>
#include <bit>
#include <cstddef>

namespace heddle::compute {
namespace {

using Fact = RegisterFacts::Fact;
using OperandKind = ptx::Operand::Kind;

constexpr std::uint32_t max_alignment = 16;
constexpr std::uint8_t all_axes = 7;

Fact congruent(std::uint32_t alignment, std::int64_t value) {
    alignment = std::min(alignment, max_alignment);
    return {alignment, static_cast<std::uint32_t>(value) & (alignment - 1)};
}

/// The largest power of two that surely divides it.
std::uint32_t divisor(const Fact& a) {
    return 1U << static_cast<unsigned>(std::countr_zero(a.alignment | a.remainder));
}

Fact sum(const Fact& a, const Fact& b, int sign = 1) {
    return congruent(std::min(a.alignment, b.alignment), a.remainder + std::int64_t{b.remainder} * sign);
}

Fact product(const Fact& a, const Fact& b) {
    return congruent(std::min(a.alignment * divisor(b), b.alignment * divisor(a)),
                     std::int64_t{a.remainder} * b.remainder);
}

/// What holds of a register that may have either value.
Fact either(const Fact& a, const Fact& b) {
    Fact result = congruent(divisor(sum(a, b, -1)), a.remainder);
    result.is_uniform = a.is_uniform && b.is_uniform;
    result.is_data = a.is_data || b.is_data;
    result.is_bound = a.is_bound && b.is_bound;
    result.block_axes = a.block_axes | b.block_axes;
    return result;
}

}  // namespace

std::vector<std::string_view> results_of(const ptx::Statement& statement) {
    if (statement.kind != ptx::Statement::Kind::instruction || statement.operands.empty()) return {};
    const ptx::Operand& first = statement.operands[0];
    if (first.kind == OperandKind::name && statement.opcode != "bra" && statement.opcode != "brx") return {first.name};
    std::vector<std::string_view> names;
    if (first.kind != OperandKind::address) {
        for (const ptx::Operand& part : first.parts) names.push_back(part.name);
    }
    return names;
}

RegisterFacts::RegisterFacts(const ptx::Function& function, std::span<const simulator::Symbol> shared_variables) {
    for (const simulator::Symbol& each : shared_variables)
        assign(each.name, congruent(max_alignment, static_cast<std::int64_t>(each.address)));
    for (const ptx::Variable& each : function.parameters)
        assign(each.name, function.is_kernel ? Fact{} : Fact{.is_uniform = false, .block_axes = all_axes});
    for (const ptx::Statement& statement : function.body) {
        for (std::size_t i = results_of(statement).empty() ? 0 : 1; i < statement.operands.size(); ++i)
            note_read(statement.operands[i]);
    }
    // Facts only weaken, and each pass carries them once round every loop.
    constexpr int max_passes = 8;
    bool has_changed = true;
    for (int pass = 0; has_changed && pass < max_passes; ++pass) {
        has_changed = false;
        for (const ptx::Statement& statement : function.body) {
            for (const std::string_view name : results_of(statement)) has_changed |= assign(name, result_of(statement));
        }
    }
}

Fact RegisterFacts::of(std::string_view name) const {
    const auto found = registers_.find(name);
    if (found != registers_.end() && found->second.is_set) return found->second.fact;
    if (name.starts_with("%tid") || name.starts_with("%lane")) return {.is_uniform = false};
    if (name == "%ctaid.x" || name == "%ctaid.y" || name == "%ctaid.z")
        return {.block_axes = static_cast<std::uint8_t>(1 << (name.back() - 'x'))};
    const bool is_fixed = !name.starts_with('%') || name.starts_with("%ntid") || name.starts_with("%nctaid");
    return is_fixed ? Fact{} : Fact{.block_axes = all_axes};
}

Fact RegisterFacts::of(const ptx::Operand& operand) const {
    if (operand.kind == OperandKind::integer) return congruent(max_alignment, operand.value);
    Fact fact = of(operand.name);
    if (operand.kind == OperandKind::name || operand.kind == OperandKind::address)
        fact.remainder = congruent(fact.alignment, fact.remainder + operand.value % max_alignment).remainder;
    for (const ptx::Operand& part : operand.parts) fact = either(fact, of(part));
    return fact;
}

bool RegisterFacts::is_read(std::string_view name) const {
    const auto found = registers_.find(name);
    return found != registers_.end() && found->second.is_read;
}

Fact RegisterFacts::result_of(const ptx::Statement& statement) const {
    const std::string_view opcode = statement.opcode;
    const std::span sources = std::span(statement.operands).subspan(1);
    const auto source = [&](std::size_t i) { return i < sources.size() ? of(sources[i]) : Fact{}; };
    const Fact a = source(0), b = source(1);

    Fact result;
    if (opcode == "mov" || opcode == "cvt" || opcode == "cvta")
        result = congruent(a.alignment, a.remainder);
    else if (opcode == "add")  // The assembler does not see through a `sub`.
        result = sum(a, b);
    else if ((opcode == "mul" || opcode == "mad") && !statement.has("hi"))
        result = opcode == "mul" ? product(a, b) : sum(product(a, b), source(2));
    else if (opcode == "shl" && sources.size() == 2 && sources[1].kind == OperandKind::integer)
        result = product(a, congruent(max_alignment, 1 << std::clamp<std::int64_t>(sources[1].value, 0, 4)));
    else if (opcode == "and")
        result = congruent(std::max(divisor(a), divisor(b)), 0);
    else if (opcode == "or")
        result = congruent(std::min(a.alignment, b.alignment), a.remainder | b.remainder);

    for (const ptx::Operand& each : sources) {
        const Fact fact = of(each);
        result.is_uniform &= fact.is_uniform;
        result.is_data |= fact.is_data;
        result.block_axes |= fact.block_axes;
    }
    if (opcode == "atom" || opcode == "shfl" || opcode == "call" || statement.has("local")) result.is_uniform = false;
    if (opcode == "atom" || opcode == "ld" || opcode == "tex") result.is_data |= !result.is_uniform;
    // What a block has written, or a counter gave it, could be anything.
    const bool is_input = statement.has("param") || statement.has("const") || statement.has("global");
    if (opcode == "atom" || opcode == "call" || (opcode == "ld" && (!is_input || statement.has("volatile"))))
        result.block_axes = all_axes;
    if (opcode == "setp") {
        const bool is_equality = statement.has("eq") || statement.has("ne");
        result.is_bound = result.is_uniform || (!result.is_data && !is_equality && !statement.has("f32"));
    } else if (statement.has("pred")) {
        result.is_bound = a.is_bound && (sources.size() < 2 || b.is_bound);
    }
    return result;
}

bool RegisterFacts::assign(std::string_view name, Fact fact) {
    Register& target = registers_[name];
    if (target.is_set) fact = either(target.fact, fact);
    const bool is_new = !target.is_set || fact != target.fact;
    target.fact = fact;
    target.is_set = true;
    return is_new;
}

void RegisterFacts::note_read(const ptx::Operand& operand) {
    registers_[operand.name].is_read = true;
    for (const ptx::Operand& part : operand.parts) note_read(part);
}

}  // namespace heddle::compute

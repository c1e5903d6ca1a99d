// Reads each instruction's Facts. The questions that follow values and branches are in code_flow.cpp.
#include "compute/analysis/check/code_facts.h"

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "compute/ptx/names.h"

namespace heddle::compute::check {
namespace {

using Role = Facts::Role;
using OperandKind = ptx::Operand::Kind;

Role role_of(const ptx::Statement& statement) {
    const auto is = [&](std::initializer_list<std::string_view> opcodes) {
        return std::ranges::find(opcodes, statement.opcode) != opcodes.end();
    };
    if (is({"ld", "ldu"})) return Role::load;
    if (is({"st"})) return Role::store;
    if (is({"atom", "red"})) return Role::atomic;
    if (is({"mov"})) return statement.operands.back().parts.empty() ? Role::move : Role::bits;
    if (is({"selp"}) || (is({"and", "or"}) && statement.has("pred"))) return Role::choice;
    if (is({"prmt", "bfi", "bfe", "and", "or", "shl", "shr"})) return Role::bits;

    if (is({"setp", "set"})) return Role::compare;
    if (is({"shfl"})) return Role::shuffle;
    if (is({"bra", "brx"})) return Role::branch;
    if (is({"call"})) return Role::call;
    if (is({"ret", "exit", "trap"})) return Role::leave;
    if (is({"bar", "barrier"}) && !statement.has("warp")) return Role::barrier;
    if (!is({"cp"}) || statement.has("bulk")) return Role::other;
    if (statement.has("commit_group")) return Role::commit_copies;
    if (statement.has("wait_group")) return Role::await_groups;
    return statement.has("wait_all") || statement.has("mbarrier") ? Role::await_copies : Role::copy;
}

bool has_result(const ptx::Statement& statement, Role role) {
    if (statement.opcode.starts_with("bar")) return statement.has("red");
    return role != Role::branch && role != Role::call && statement.opcode != "nanosleep";
}

class RegisterNumbers {
public:
    Facts read(const simulator::Instruction& instruction) {
        const ptx::Statement& statement = *instruction.statement;
        names_ = &functions_.try_emplace(instruction.function, *instruction.function).first->second;
        scope_ = statement.scope;
        Facts facts;
        facts.role = role_of(statement);
        facts.guard = number_of(statement.guard);
        for (const ptx::Operand& operand : statement.operands) {
            const bool is_first = &operand == statement.operands.data();
            if (operand.kind == OperandKind::address)
                facts.address = number_of(operand.name);
            else
                list(operand, is_first && has_result(statement, facts.role) ? facts.targets : facts.sources);
        }
        if (statement.has("param") && facts.role == Role::store) facts.targets = {call_register};
        if (statement.has("param") && facts.role == Role::load) facts.sources = {call_register};
        facts.bypasses_cache = (facts.role == Role::load || facts.role == Role::store) && !statement.has("nc") &&
                               (statement.has("cg") || statement.has("cv") || statement.has("wt"));
        return facts;
    }

    /// The label's place in the body, for the instruction last read.
    [[nodiscard]] std::optional<std::size_t> find_label(std::string_view name) const {
        return names_->find_label(name, scope_);
    }
    [[nodiscard]] std::size_t count() const { return first_register + numbers_.size(); }

private:
    Register number_of(std::string_view name) {
        const ptx::Names::Found found = name.empty() ? ptx::Names::Found() : names_->find(name, scope_);
        if (found.variable == nullptr || found.variable->space != ptx::Space::reg) return no_register;
        return numbers_.try_emplace({found.variable, found.number}, static_cast<Register>(count())).first->second;
    }

    void list(const ptx::Operand& operand, std::vector<Register>& registers) {
        if (operand.parts.empty()) registers.push_back(number_of(operand.name));
        for (const ptx::Operand& part : operand.parts) list(part, registers);
    }

    std::map<const ptx::Function*, ptx::Names> functions_;
    std::map<std::pair<const ptx::Variable*, std::uint32_t>, Register> numbers_;
    const ptx::Names* names_ = nullptr;
    std::uint32_t scope_ = 0;
};

bool is_library_nan(const ptx::Operand& operand) {
    const auto bits = static_cast<std::uint64_t>(operand.value);
    return (operand.kind == OperandKind::float32 && bits == 0x7fffffff) ||
           (operand.kind == OperandKind::float64 && bits == 0xfff8000000000000);
}

}  // namespace

CodeFacts::CodeFacts(const ptx::Program& program, std::span<const Instruction> instructions)
    : program_(program), instructions_(instructions), barriers_before_{0} {
    std::map<const ptx::Statement*, std::uint32_t> indices;
    for (const Instruction& each : instructions) indices[each.statement] = each.index;
    RegisterNumbers numbers;
    for (const Instruction& each : instructions) {
        Facts& facts = facts_.emplace_back(numbers.read(each));
        barriers_before_.push_back(barriers_before_.back() + (facts.role == Role::barrier ? 1 : 0));
        if (each.statement->opcode != "bra") continue;
        const std::vector<ptx::Statement>& body = each.function->body;
        const std::size_t label = numbers.find_label(each.statement->operands[0].name).value_or(body.size());
        const auto next = indices.lower_bound(body.data() + label);
        if (next != indices.end() && instructions[next->second].function == each.function) facts.jump = next->second;
    }

    readers_.resize(numbers.count());
    for (const Instruction& each : instructions) {
        const Facts& facts = facts_[each.index];
        for (const Register source : facts.sources) readers_[source].push_back(each.index);
        for (const Register source : {facts.guard, facts.address}) readers_[source].push_back(each.index);
    }
    readers_[no_register].clear();
    for (const Instruction& each : instructions) {
        Facts& facts = facts_[each.index];
        facts.jumps_over_barrier = facts.jump && has_barrier_between(each, instructions[*facts.jump]);
        if (facts.role != Role::load && facts.role != Role::atomic) continue;
        for (std::size_t i = 0; i < facts.targets.size(); ++i)
            facts.unused_elements |= readers_[facts.targets[i]].empty() ? 1U << i : 0;
    }
    find_speculation();
    find_library_nans();
}

void CodeFacts::find_speculation() {
    std::vector<unsigned> writers(readers_.size());
    for (const Facts& facts : facts_) {
        for (const Register target : facts.targets) ++writers[target];
    }
    unsigned loads = 0;
    for (const Instruction& each : instructions_) {
        Facts& facts = facts_[each.index];
        facts.reassigns = !facts.targets.empty() && writers[facts.targets[0]] > 1;
        if (facts.role == Role::load && facts.address == no_register &&
            (each.statement->has("shared") || each.statement->has("global")) && !each.statement->has("volatile"))
            facts.speculation_bit = std::uint64_t{1} << (loads++ % 64);
    }
}

// The maths library has no lines of its own, so it shows as many instructions from one expression. A NaN that the user
// writes as a marker does not.
void CodeFacts::find_library_nans() {
    for (const Instruction& each : instructions_) {
        Facts& facts = facts_[each.index];
        if ((facts.role != Role::move && facts.role != Role::choice) ||
            std::ranges::none_of(each.statement->operands, is_library_nan))
            continue;
        const Instruction* placed = &each;
        while (placed > near(each).data() && program_.locations[placed->statement->location].line == 0) --placed;
        facts.gives_library_nan =
            std::ranges::count_if(near(each), [&](const Instruction& other) {
                return other.category == simulator::Category::floating && have_same_source(*placed, other);
            }) >= 4;
    }
}

std::span<const simulator::Instruction> CodeFacts::near(const Instruction& instruction) const {
    constexpr std::size_t reach = 48;
    const std::size_t first = instruction.index - std::min<std::size_t>(instruction.index, reach);
    return instructions_.subspan(first, std::min(instruction.index + reach, instructions_.size()) - first);
}

bool CodeFacts::have_same_source(const Instruction& a, const Instruction& b) const {
    for (std::uint32_t i = a.statement->location, j = b.statement->location; i != j;) {
        const ptx::Location &here = program_.locations[i], &there = program_.locations[j];
        if (here.file != there.file || here.line != there.line || here.column != there.column) return false;
        i = here.inlined_at;
        j = there.inlined_at;
    }
    return true;
}

bool CodeFacts::has_barrier_between(const Instruction& first, const Instruction& second) const {
    return barriers_before_[first.index] < barriers_before_[second.index];
}

}  // namespace heddle::compute::check

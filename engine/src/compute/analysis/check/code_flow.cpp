// CodeFacts' questions of data flow and control flow. Each is asked only when a check suspects something.
#include <algorithm>
#include <set>
#include <string_view>

#include "compute/analysis/check/code_facts.h"

namespace heddle::compute::check {
namespace {

using Role = Facts::Role;

const ptx::Operand& address_of(const simulator::Instruction& access, Role role) {
    return access.statement->operands[role == Role::load ? 1 : 0];
}

std::string_view operation_of(const ptx::Statement& atomic) {
    for (const std::string_view name : {"min", "max", "or", "and", "cas", "exch"}) {
        if (atomic.has(name)) return name;
    }
    return "count";
}

}  // namespace

std::vector<bool> CodeFacts::reachable(std::uint32_t from, std::optional<std::uint32_t> wall) const {
    std::vector<bool> seen(facts_.size());
    for (std::vector<std::uint32_t> open{from}; !open.empty();) {
        const std::uint32_t at = open.back();
        open.pop_back();
        if (at >= seen.size() || seen[at] || at == wall) continue;
        seen[at] = true;
        const Facts& facts = facts_[at];
        if (facts.jump) open.push_back(*facts.jump);
        if (facts.guard != no_register || !(facts.jump || facts.role == Role::leave)) open.push_back(at + 1);
    }
    return seen;
}

CodeFacts::Uses CodeFacts::uses_of(const Instruction& load) const {
    Uses uses;
    std::set<Register> seen;
    for (std::vector<Register> open = facts_[load.index].targets; !open.empty();) {
        const Register value = open.back();
        open.pop_back();
        if (!seen.insert(value).second) continue;
        for (const std::uint32_t reader : readers_[value]) {
            const Facts& facts = facts_[reader];
            const ptx::Statement& statement = *instructions_[reader].statement;
            if (facts.role == Role::compare || facts.guard == value)
                uses.steers = true;
            else if (facts.address == value)
                uses.escapes = true;
            else if (facts.role == Role::atomic)
                (statement.has("cas") ? uses.feeds_swap : uses.feeds_atomic) = true;
            else if (facts.targets.empty())
                (statement.has("shared") ? uses.is_shared : uses.escapes) = true;
            else
                open.insert(open.end(), facts.targets.begin(), facts.targets.end());
        }
    }
    return uses;
}

// A stale value is safe as the first guess of a compare-and-swap, or as a bound that only tightens. A stale count is
// safe only to decide whether to try the atomic. In each case such an atomic is still to come.
bool CodeFacts::is_peek(const Instruction& load, const Instruction& atomic) const {
    const auto [answer, is_new] = answers_.try_emplace({load.index, atomic.index}, false);
    if (!is_new || facts_[load.index].role != Role::load) return answer->second;

    const std::string_view operation = operation_of(*atomic.statement);
    const Uses uses = uses_of(load);
    const bool is_harmless =
        uses.feeds_swap || (operation == "count" ? !uses.escapes && !uses.is_shared && !uses.feeds_atomic
                                                 : uses.steers || uses.feeds_atomic || uses.is_shared);
    const std::vector<bool> later = reachable(load.index);
    const auto is_such_an_atomic = [&](const Instruction& each) {
        const ptx::Statement& statement = *each.statement;
        return later[each.index] && facts_[each.index].role == Role::atomic &&
               statement.has("shared") == atomic.statement->has("shared") &&
               (statement.has("cas") || operation_of(statement) == operation);
    };
    return answer->second = is_harmless &&
                            (load.function != atomic.function || std::ranges::any_of(instructions_, is_such_an_atomic));
}

bool CodeFacts::calls_free() const {
    return std::ranges::any_of(instructions_, [&](const Instruction& each) {
        return facts_[each.index].role == Role::call &&
               std::ranges::count(each.statement->operands, "free", &ptx::Operand::name) > 0;
    });
}

bool CodeFacts::is_update(const Instruction& access) const {
    const Role role = facts_[access.index].role, opposite = role == Role::load ? Role::store : Role::load;
    if (role != Role::load && role != Role::store) return false;
    return std::ranges::any_of(near(access), [&](const Instruction& other) {
        return facts_[other.index].role == opposite && (other.index > access.index) == (role == Role::load) &&
               !has_barrier_between(access, other) && !has_barrier_between(other, access) &&
               address_of(other, opposite).text == address_of(access, role).text;
    });
}

bool CodeFacts::is_one_of_many(const Instruction& load) const {
    return facts_[load.index].targets.size() > 1 || std::ranges::any_of(near(load), [&](const Instruction& other) {
               return &other != &load && facts_[other.index].role == Role::load && have_same_source(load, other) &&
                      address_of(other, Role::load).name == address_of(load, Role::load).name;
           });
}

bool CodeFacts::bypasses(const Instruction& branch, const Instruction& barrier) const {
    const std::uint32_t target = facts_[branch.index].jump.value_or(0);
    if (barrier.index < branch.index || barrier.index >= target) return false;
    const auto [answer, is_new] = answers_.try_emplace({branch.index, barrier.index}, false);
    if (!is_new) return answer->second;

    // An early return looks the same, since the compiler may merge its last stores with the other threads'. But it
    // has no more use for barriers or shared memory.
    const std::vector<bool> around = reachable(target);
    const auto is_teamwork = [&](const Instruction& each) {
        const Role role = facts_[each.index].role;
        return around[each.index] && (role == Role::barrier || (role == Role::load && each.statement->has("shared")));
    };
    return answer->second = reachable(barrier.index, branch.index)[target] &&
                            !reachable(target, branch.index)[barrier.index] &&
                            std::ranges::any_of(instructions_, is_teamwork);
}

}  // namespace heddle::compute::check

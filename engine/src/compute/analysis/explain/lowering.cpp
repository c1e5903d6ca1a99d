#include "compute/analysis/explain/lowering.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <map>
#include <span>
#include <string_view>
#include <tuple>
#include <unordered_map>

#include "compute/analysis/explain/register_facts.h"
#include "core/text.h"

namespace heddle::compute {
namespace {

using ptx::Statement;
using simulator::Category, simulator::Instruction;

/// The assembler predicates a side of a branch that has up to about this many instructions.
constexpr unsigned max_predicated_slots = 7;

bool is_any(const Statement& statement, std::initializer_list<std::string_view> opcodes) {
    return std::ranges::find(opcodes, statement.opcode) != opcodes.end();
}

bool has_any(const Statement& statement, std::initializer_list<std::string_view> modifiers) {
    return std::ranges::any_of(modifiers, [&](std::string_view each) { return statement.has(each); });
}

Lowered expand(const Instruction& instruction) {
    const Statement& statement = *instruction.statement;
    const bool is_double = statement.has("f64"), is_float = is_double || has_any(statement, {"f32", "f16", "bf16"});
    if (instruction.category == Category::move) {
        const bool reads_index = statement.operands.size() == 2 && core::contains(statement.operands[1].name, "id.");
        return {.slots = reads_index || is_any(statement, {"selp", "ld"})};
    }
    // An index is scaled by the instruction that adds it to its base.
    if (statement.opcode == "mul" && statement.has("wide") &&
        statement.operands.back().kind == ptx::Operand::Kind::integer)
        return {.slots = 0};
    if (statement.opcode == "cvt") {
        if (!is_float) return {.slots = 0};
        return {.special = !is_double, .doubles = is_double, .widens_float = is_double && statement.has("f32")};
    }
    if (is_any(statement, {"div", "rem"}) && !is_float)
        return {.slots = static_cast<std::uint8_t>(has_any(statement, {"s64", "u64"}) ? 70 : 18), .special = 3};
    if (is_any(statement, {"div", "rcp", "sqrt", "rsqrt", "sin", "cos", "ex2", "lg2", "tanh"})) {
        if (is_double) return {.slots = 16, .special = 1, .doubles = 8};
        return {.slots = static_cast<std::uint8_t>(has_any(statement, {"approx", "full"}) ? 2 : 9), .special = 1};
    }
    if (is_any(statement, {"neg", "abs"}) && is_float) return {.slots = 0};  // They are modifiers of an operand.
    return {.doubles = is_double && instruction.category != Category::memory,
            .is_branch = statement.opcode == "brx" || (statement.opcode == "bra" && !statement.guard.empty())};
}

/// Lowers the instructions of one function.
class FunctionLowering {
public:
    /// `instructions` has one for each statement, or null for what is not an instruction or cannot be reached.
    FunctionLowering(const simulator::Kernel& kernel, const ptx::Function& function,
                     std::span<const Instruction* const> instructions, std::span<Lowered> lowered)
        : body_(function.body),
          instructions_(instructions),
          lowered_(lowered),
          facts_(function, kernel.shared_variables()),
          is_kernel_(function.is_kernel) {
        for (std::size_t at = 0; at < body_.size(); ++at) {
            if (body_[at].kind == Statement::Kind::label) labels_[body_[at].opcode] = at;
            if (body_[at].opcode == "bra" && instructions_[at] != nullptr) ++jumps_to_[body_[at].operands[0].name];
        }
    }

    void run() {
        for (std::size_t at = 0; at < body_.size(); ++at) {
            note_for_merging(at);
            if (instructions_[at] == nullptr) continue;
            if (is_any(body_[at], {"atom", "red"})) lower_atomic(at);
            for (const ptx::Operand& each : body_[at].operands) {
                if (each.kind != ptx::Operand::Kind::address) continue;
                lowered(at).is_indirect |= facts_.of(each).is_data;
                lowered(at).block_axes |= facts_.of(each).block_axes;
            }
        }
        merge(loads_, 3);
        merge(stores_, 4);
        for (std::size_t at = 0; at < body_.size(); ++at) {
            if (instructions_[at] != nullptr && body_[at].opcode == "bra" && !body_[at].guard.empty()) lower_branch(at);
        }
    }

private:
    /// Accesses that could become one: by the stretch of code, the base register and its latest write, the size, and
    /// the aligned 16 bytes that they fall in.
    using Neighbourhood = std::tuple<std::size_t, std::string_view, std::size_t, unsigned, std::int64_t>;
    struct Member {
        std::size_t at;
        unsigned offset_bytes, alignment;
    };
    using Neighbourhoods = std::map<Neighbourhood, std::vector<Member>>;

    Lowered& lowered(std::size_t at) { return lowered_[instructions_[at]->index]; }

    [[nodiscard]] bool ends_stretch(std::size_t at) const {
        const Instruction* instruction = instructions_[at];
        return body_[at].kind == Statement::Kind::label ||
               (instruction != nullptr &&
                (instruction->category == Category::control || instruction->category == Category::synchronisation));
    }

    void note_for_merging(std::size_t at) {
        const Statement& statement = body_[at];
        const bool is_store = statement.opcode == "st", is_shared = statement.has("shared");
        const bool is_plain = is_shared && statement.guard.empty() && is_any(statement, {"ld", "st"}) &&
                              !has_any(statement, {"volatile", "relaxed", "acquire", "release", "v4"});
        if (ends_stretch(at) || (is_shared && !is_plain && statement.opcode != "cvta")) stretch_ = at;
        const unsigned size_bytes = (has_any(statement, {"f32", "u32", "s32", "b32"})   ? 4U
                                     : has_any(statement, {"f64", "u64", "s64", "b64"}) ? 8U
                                                                                        : 0U) *
                                    (statement.has("v2") ? 2 : 1);
        if (instructions_[at] != nullptr && is_plain && size_bytes > 0) {
            const ptx::Operand& address = statement.operands[is_store ? 0 : 1];
            const RegisterFacts::Fact fact = facts_.of(address);
            if (fact.alignment > size_bytes) {
                const Neighbourhood key{stretch_, address.name, last_writes_[address.name], size_bytes,
                                        address.value - fact.remainder};
                (is_store ? stores_ : loads_)[key].push_back({at, fact.remainder, fact.alignment});
            }
        }
        for (const std::string_view name : results_of(statement)) last_writes_[name] = at;
    }

    /// A load of 16 bytes is worth it even if one word goes unused, but a store must have them all.
    void merge(const Neighbourhoods& neighbourhoods, unsigned min_words_of_four) {
        for (const auto& [key, members] : neighbourhoods) {
            const unsigned size_bytes = std::get<3>(key);
            const auto merge_range = [&, &all = members](unsigned start, unsigned bytes, unsigned min_words) {
                std::map<unsigned, std::size_t> inside;  // By offset.
                for (const Member& each : all) {
                    if (each.offset_bytes - start < bytes) inside.emplace(each.offset_bytes, each.at);
                }
                if (inside.size() < 2 || inside.size() * size_bytes / 4 < min_words) return false;
                for (const auto& each : inside) {
                    Lowered& member = lowered(each.second);
                    member.merged_bytes = static_cast<std::uint8_t>(bytes);
                    member.is_merged_away = each.first != inside.begin()->first;
                    member.slots = member.is_merged_away ? 0 : 1;
                }
                return true;
            };
            if (members[0].alignment == 16 && merge_range(0, 16, min_words_of_four)) continue;
            for (const unsigned start : {0U, 8U}) merge_range(start, 8, 2);
        }
    }

    void lower_atomic(std::size_t at) {
        const Statement& statement = body_[at];
        const std::size_t address = statement.opcode == "atom" ? 1 : 0;
        if (statement.operands.size() < address + 2 || !has_any(statement, {"u32", "s32", "b32", "u64"})) return;
        const ptx::Operand& value = statement.operands[address + 1];
        const bool is_one = value.kind == ptx::Operand::Kind::integer && value.value == 1;
        lowered(at).counts_lanes =
            statement.has("add") && is_one && (address == 0 || !facts_.is_read(statement.operands[0].name));
        lowered(at).is_aggregated = has_any(statement, {"add", "min", "max", "and", "or", "xor"}) &&
                                    facts_.of(statement.operands[address]).is_uniform &&
                                    (!statement.has("u64") || facts_.of(value).is_uniform);
    }

    /// Where a branch goes. Inline PTX may use one label in several scopes, and then this is the last of them.
    [[nodiscard]] std::size_t target_of(std::size_t at) const {
        const auto found = labels_.find(body_[at].operands[0].name);
        return found != labels_.end() ? found->second : 0;
    }

    [[nodiscard]] bool is_exit(std::size_t at) const {
        while (at < body_.size() && body_[at].kind != Statement::Kind::instruction) ++at;
        return is_kernel_ && (at == body_.size() || (is_any(body_[at], {"ret", "exit"}) && body_[at].guard.empty()));
    }

    /// The end of the straight code after `at`, or `at` itself if that is too long to predicate.
    std::size_t end_of_short_side(std::size_t at) {
        unsigned slots = 0;
        for (std::size_t end = at + 1; end < body_.size(); ++end) {
            if (ends_stretch(end)) return end;
            if (instructions_[end] != nullptr && (slots += lowered(end).slots) > max_predicated_slots) break;
        }
        return at;
    }

    [[nodiscard]] bool is_jump(std::size_t at) const { return body_[at].opcode == "bra" && body_[at].guard.empty(); }

    void lower_branch(std::size_t at) {
        const std::size_t target = target_of(at);
        if (target <= at) return;
        if (is_exit(target)) {
            lowered(at).is_bounds_check = facts_.of(body_[at].guard).is_bound;
            return;
        }
        std::size_t end = end_of_short_side(at);
        if (end != target) {  // It may still be an `if` with an `else`.
            if (!is_jump(end) || end_of_short_side(end) != target || jumps_to_[body_[target].opcode] > 1) return;
            const std::size_t join = target_of(end);
            end = end_of_short_side(target);
            if (end != join && !(is_jump(end) && target_of(end) == join)) return;
        }
        for (std::size_t each = at; each < end; ++each) {
            if (instructions_[each] == nullptr) continue;
            if (body_[each].opcode == "bra")
                lowered(each).slots = 0;
            else
                lowered(each).predicated_by = instructions_[at]->index;
        }
    }

    std::span<const Statement> body_;
    std::span<const Instruction* const> instructions_;
    std::span<Lowered> lowered_;
    RegisterFacts facts_;
    bool is_kernel_;
    std::unordered_map<std::string_view, std::size_t> labels_, jumps_to_, last_writes_;
    std::size_t stretch_ = 0;
    Neighbourhoods loads_, stores_;
};

}  // namespace

std::vector<Lowered> lower(const simulator::Kernel& kernel) {
    std::vector<Lowered> lowered;
    std::map<const ptx::Function*, std::vector<const Instruction*>> functions;
    for (const Instruction& instruction : kernel.instructions()) {
        lowered.push_back(expand(instruction));
        const std::vector<Statement>& body = instruction.function->body;
        std::vector<const Instruction*>& by_statement = functions[instruction.function];
        by_statement.resize(body.size());
        // The return that ends a function without one is in no body.
        if (!body.empty() && std::less_equal()(body.data(), instruction.statement) &&
            std::less_equal()(instruction.statement, &body.back()))
            by_statement[static_cast<std::size_t>(instruction.statement - body.data())] = &instruction;
    }
    for (const auto& [function, instructions] : functions)
        FunctionLowering(kernel, *function, instructions, lowered).run();
    return lowered;
}

}  // namespace heddle::compute

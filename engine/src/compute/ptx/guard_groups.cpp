// Check coalescing. Neighbouring loads are hoisted to the first of them, and neighbouring stores sunk to the last, so
// that they share one branch and stay in flight together.
#include <set>

#include "compute/ptx/guard_group_tests.h"
#include "compute/ptx/guard_passes.h"
#include "compute/ptx/reader.h"

namespace heddle::ptx {
namespace {

/// Every value in a group has a register of its own until the group ends. A kernel that works from shared memory has
/// more of those to spare.
unsigned max_group_bytes(Space space) {
    return space == Space::shared ? 128 : 64;
}

bool is_plain(const Statement& instruction) {
    return instruction.guard.empty() && std::ranges::none_of(instruction.modifiers, [](std::string_view each) {
               return is_any_of(each, {"volatile", "relaxed", "acquire", "release", "mmio"});
           });
}

/// Accesses to two such spaces never overlap.
bool is_separate(Space space) {
    return space == Space::global || space == Space::shared || space == Space::local;
}

class Grouper {
public:
    explicit Grouper(Body& body) : body_(body), accesses_(find_accesses(body, Origins(body))) {}

    void run() {
        for (std::size_t at = 0; at < body_.size(); ++at) {
            if (accesses_[at].empty()) continue;
            if (!can_group(at))
                replace(at, guard_exactly(body_, accesses_[at]));
            else if (body_[at].opcode == "st")
                sink_stores(at);
            else
                hoist_loads(at);
        }
    }

private:
    void replace(std::size_t at, std::string code) {
        body_.edits[at].replacement = std::move(code);
        body_.edits[at].splits = true;
    }

    [[nodiscard]] bool can_group(std::size_t at) const {
        const Statement& instruction = body_[at];
        const auto is_scalar = [&](std::size_t each) { return body_.registers[each].variable->vector_length == 1; };
        return instruction.guard.empty() && is_any_of(instruction.opcode, {"ld", "ldu", "st", "atom", "red"}) &&
               std::ranges::all_of(body_.writes[at], is_scalar);
    }

    /// Whether accesses can be moved past a statement that has no test. Loads can pass other loads, and stores
    /// those that have been hoisted.
    [[nodiscard]] bool can_pass(std::size_t at, bool loads) const {
        const Statement& statement = body_[at];
        if (statement.kind == Statement::Kind::label) return !body_.is_target[at];
        if (statement.kind != Statement::Kind::instruction || body_.writes[at].empty()) return false;
        if (statement.opcode == "ld")
            return is_plain(statement) && (loads || space_of(statement) == Space::param || body_.edits[at].replacement);
        return !is_any_of(statement.opcode, {"call", "bar", "barrier", "alloca"}) &&
               std::ranges::count(statement.operands, Operand::Kind::address, &Operand::kind) == 0;
    }

    [[nodiscard]] bool can_join(std::size_t first, std::size_t at, unsigned size_bytes) const {
        return can_group(at) && is_any_of(body_[at].opcode, {"ld", "st"}) && body_[at].opcode == body_[first].opcode &&
               is_plain(body_[at]) && is_plain(body_[first]) &&
               accesses_[at][0].origins.empty() == accesses_[first][0].origins.empty() &&
               size_bytes + accesses_[at][0].size_bytes <= max_group_bytes(accesses_[at][0].space);
    }

    void use_index(Hoister& hoister, Member& member) const {
        if (body_.module.options.has_fast_paths) member.indexed = hoister.find_index(*member.access);
        if (member.indexed) member.address = member.indexed->address;
    }

    void write(Hoister& hoister, std::string& code, std::vector<Member>& members) {
        // Only the tests are narrowed. The assembler would not merge loads at an address that had been converted.
        for (Member& member : members) {
            if (member.access->is_narrow) member.address = hoister.narrow(member.address);
        }
        write_group(body_, code, members);
        for (const Member& member : members) accesses_[member.access->at].clear();
    }

    /// An atomic is a group of one.
    void hoist_loads(std::size_t first) {
        std::string code, first_moves;
        std::vector<Member> members;
        Hoister hoister(body_, code, first);
        std::set<Space> stored;  // The spaces of the stores that it has passed.
        unsigned size_bytes = 0;
        for (std::size_t at = first; at < body_.size(); ++at) {
            if (accesses_[at].empty() && can_pass(at, true)) continue;
            if (body_[at].opcode == "st" && is_plain(body_[at]) && is_separate(space_of(body_[at]))) {
                stored.insert(space_of(body_[at]));
                continue;
            }
            if (at != first && (accesses_[at].empty() || !can_join(first, at, size_bytes))) break;
            const Access& access = accesses_[at][0];
            const Statement& load = body_[at];
            if (at != first && load.operands.size() > 2) break;
            if (!stored.empty() && (!is_separate(access.space) || stored.contains(access.space))) break;
            Member member{&access, address_of(body_, code, access)};
            if (member.address.base == load.operands[access.operand].name) {
                const std::optional<std::string> base = hoister.value_of(member.address.base, at);
                if (!base && at != first) break;
                member.address.base = base.value_or(member.address.base);
            }
            use_index(hoister, member);
            (at == first ? first_moves : body_.edits[at].replacement.emplace()) = rename_results(member);
            size_bytes += std::max(access.size_bytes, 4U);
            members.push_back(std::move(member));
        }
        write(hoister, code, members);
        replace(first, code + first_moves);
    }

    /// Makes a load fill new registers. Returns the code that moves those to the old ones.
    std::string rename_results(Member& member) {
        const std::size_t at = member.access->at;
        const Operand& result = body_[at].operands[0];
        std::map<std::size_t, std::string> operands;
        std::string moves, list;
        for (const Operand& each : result.kind == Operand::Kind::name ? std::vector{result} : result.parts) {
            std::string name(each.text);
            if (const auto found = body_.find_register(each.name, at)) {
                const Variable* variable = body_.registers[*found].variable;
                name = member.results.emplace_back(body_.add_register(variable->type), variable).first;
                moves += variable->size_bytes == 1
                             ? fmt::format("cvt.u8.u8 {}, {};\n", each.name, name)
                             : fmt::format("mov.b{} {}, {};\n", 8 * variable->size_bytes, each.name, name);
            }
            list += (list.empty() ? "" : ", ") + name;
        }
        operands[0] = result.kind == Operand::Kind::vector ? '{' + list + '}' : list;
        operands[member.access->operand] = member.address.text();
        member.instruction = render(body_[at], operands);
        return moves;
    }

    void sink_stores(std::size_t first) {
        std::string code;
        std::vector<Member> members;
        std::set<std::size_t> used;
        unsigned size_bytes = 0;
        for (std::size_t at = first; at < body_.size(); ++at) {
            const auto is_used = [&](std::size_t each) { return used.contains(each); };
            if (accesses_[at].empty() && can_pass(at, false) && std::ranges::none_of(body_.writes[at], is_used))
                continue;
            if (at != first && (accesses_[at].empty() || !can_join(first, at, size_bytes))) break;
            const Access& access = accesses_[at][0];
            members.push_back({&access, address_of(body_, code, access)});
            used.insert(body_.reads[at].begin(), body_.reads[at].end());
            size_bytes += std::max(access.size_bytes, 4U);
            body_.edits[at].replacement = "";
        }
        const std::size_t last = members.back().access->at;
        Hoister hoister(body_, code, last);
        for (Member& member : members) {
            use_index(hoister, member);
            member.instruction = render(body_[member.access->at], {{0, member.address.text()}});
        }
        write(hoister, code, members);
        replace(last, code);
    }

    Body& body_;
    std::vector<std::vector<Access>> accesses_;
};

}  // namespace

void guard_accesses(Body& body) {
    Grouper(body).run();
}

}  // namespace heddle::ptx

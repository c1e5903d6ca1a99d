#include "compute/ptx/guard_access.h"

#include <heddle/detail/guard_abi.h>
#include <heddle/detail/kernel_log.h>

#include <bit>

#include "compute/ptx/guard_launch.h"
#include "compute/ptx/reader.h"
#include "compute/source/assembly.h"

namespace heddle::ptx {
namespace {

using Action = source::GuardSite::Action;
using detail::AccessBits;

unsigned size_moved_by(const Statement& instruction) {
    unsigned size_bytes = 0, lanes = 1;
    for (const std::string_view modifier : instruction.modifiers) {
        if (is_any_of(modifier, {"v2", "v4", "v8"})) lanes = static_cast<unsigned>(modifier[1] - '0');
        size_bytes = std::max(size_bytes, size_of_type(modifier));
    }
    return size_bytes * lanes;
}

bool moves_matrix(const Statement& instruction) {
    return is_any_of(instruction.opcode, {"ldmatrix", "stmatrix"}) && instruction.has("m8n8");
}

/// Empty for an instruction that is not understood.
std::vector<Access> decode(const Statement& instruction, std::size_t at) {
    const std::string_view opcode = instruction.opcode;
    const std::vector<Operand>& operands = instruction.operands;
    const Space space = space_of(instruction);
    if (instruction.has("shared::cluster") || instruction.has("bulk")) return {};
    if (opcode == "cp" && !instruction.has("mbarrier") && operands.size() >= 3) {
        const auto size_bytes = static_cast<unsigned>(operands[2].value);
        if (!std::has_single_bit(size_bytes)) return {};
        // A fourth operand may ask for less to be read.
        if (operands.size() > 3 && operands[3].text != operands[2].text) return {};
        return {{at, 0, Space::shared, size_bytes, Action::write}, {at, 1, Space::global, size_bytes, Action::read}};
    }
    if (instruction.has("async")) return {};
    if (opcode == "discard") return {{at, 0, space, 128, Action::write}};
    if (moves_matrix(instruction))
        return {opcode == "ldmatrix" ? Access{at, 1, space, 16, Action::read}
                                     : Access{at, 0, space, 16, Action::write}};
    const unsigned size_bytes = size_moved_by(instruction);
    if (size_bytes == 0) return {};
    if (opcode == "ld" || opcode == "ldu") return {{at, 1, space, size_bytes, Action::read}};
    if (opcode == "st") return {{at, 0, space, size_bytes, Action::write}};
    if (opcode == "atom" || opcode == "red")
        return {{at, opcode == "atom" ? 1U : 0U, space, size_bytes, Action::atomic}};
    return {};
}

bool can_reach(const Body& body, const Access& access, const Origin& origin) {
    const Space space = origin.variable != nullptr ? body.space_of_address(*origin.variable) : Space::global;
    if (access.action != Action::read && (space == Space::constant || space == Space::param)) return false;
    if (access.action == Action::atomic && space == Space::local) return false;
    return access.space == Space::generic || access.space == space ||
           (origin.variable != nullptr && access.space == origin.variable->space);
}

bool is_proven(const Body& body, const Origins& origins, const Access& access) {
    const Operand& address = body[access.at].operands[access.operand];
    const bool is_named = body.find_variable(address.name, access.at) != nullptr;
    if (is_named && access.space == Space::param) return true;
    const std::optional<FixedAddress> fixed = origins.fixed(address, access.at);
    if (!fixed || access.is_open || (!is_named && fixed->space != access.space)) return false;
    const auto offset = static_cast<std::uint64_t>(fixed->offset_bytes);
    return fixed->offset_bytes >= 0 && offset + access.size_bytes <= fixed->variable->size_bytes &&
           (offset | fixed->variable->alignment_bytes) % access.size_bytes == 0;
}

std::string describe_object(const Access& access) {
    const Variable* variable = access.origins.size() == 1 && !access.is_open ? access.origins[0].variable : nullptr;
    const Space space = variable != nullptr ? variable->space : access.space;
    if (space == Space::local) return "a local array";
    if (space == Space::param) return "a parameter";
    if (variable == nullptr) return space == Space::shared ? "shared memory" : "";
    if (variable->name.starts_with("$str")) return "a string";
    if (variable->name.starts_with("__")) return "a table of constants";
    const std::string name = source::variable_named_by(variable->name);
    if (space == Space::shared)
        return (variable->is_extern ? "the extern __shared__ array " : "the __shared__ array ") + name;
    return (space == Space::constant ? "the __constant__ variable " : "the __device__ variable ") + name;
}

/// The offset in the guards' argument of a PackedBound. A span of zero takes any that the origin has.
std::size_t find_bound(Body& body, const source::GuardNeeds::Bound& bound) {
    std::vector<source::GuardNeeds::Bound>& bounds = body.needs.bounds;
    const auto found = std::ranges::find_if(bounds, [&](const source::GuardNeeds::Bound& each) {
        return each == bound ||
               (bound.span_bytes == 0 && each.parameter == bound.parameter && each.offset_bytes == bound.offset_bytes);
    });
    const auto index = static_cast<std::size_t>(found - bounds.begin());
    if (found == bounds.end()) bounds.push_back(bound);
    return sizeof(std::uint64_t) + index * sizeof(PackedBound);
}

std::size_t find_bound(Body& body, const Origin& origin, unsigned span_bytes) {
    return find_bound(body, {origin.parameter, origin.offset_bytes, span_bytes});
}

std::string load_bound(Body& body, std::string& code, std::size_t offset_bytes) {
    return body.compute(code, "b64", "ld.param.u64", fmt::format("[{}+{}]", guard_argument, offset_bytes));
}

std::string size_of(Body& body, std::string& code, const Origin& origin) {
    if (origin.kind != Origin::Kind::argument) return limit_of(body, code, origin, 1, true);
    return load_bound(body, code, find_bound(body, origin, 0) + offsetof(PackedBound, size_bytes));
}

unsigned describe(Body& body, const Access& access) {
    const unsigned site =
        body.add_site(access.at, "access", {{}, access.action, access.size_bytes, describe_object(access)});
    const unsigned space = access.space == Space::global     ? AccessBits::global
                           : access.space == Space::shared   ? AccessBits::shared
                           : access.space == Space::local    ? AccessBits::local
                           : access.space == Space::constant ? AccessBits::constant
                                                             : AccessBits::generic;
    return site | static_cast<unsigned>(std::countr_zero(access.size_bytes)) << AccessBits::size_shift |
           space << AccessBits::space_shift | (access.action != Action::read ? AccessBits::writes : 0) |
           (access.action == Action::atomic ? AccessBits::is_atomic : 0);
}

/// The start and size of the origin that holds an address, or else of the one to blame.
std::pair<std::string, std::string> choose_origin(Body& body, std::string& code, const Access& access, Space space,
                                                  const std::string& address) {
    std::string start = "0", size = "0";
    const auto holds = [&](const std::string& from, const std::string& bytes) {
        return body.compute(code, "pred", "setp.lt.u64", body.compute(code, "b64", "sub.s64", address, from), bytes);
    };
    for (const Origin& origin : access.origins) {
        const std::string next = start_of(body, code, origin, space, true), next_size = size_of(body, code, origin);
        if (start == "0") {
            start = next, size = next_size;
            continue;
        }
        // An integer is never to blame, and memory of unknown extent might hold anything.
        std::string takes = body.compute(code, "pred", "setp.eq.u64", start, 0);
        takes = body.compute(code, "pred", "setp.eq.or.u64", next, detail::unknown_start, takes);
        takes = body.compute(code, "pred", "or.pred", takes, holds(next, next_size));
        takes =
            body.compute(code, "pred", "and.pred", takes, body.compute(code, "pred", "not.pred", holds(start, size)));
        start = body.compute(code, "b64", "selp.b64", next, start, takes);
        size = body.compute(code, "b64", "selp.b64", next_size, size, takes);
    }
    return {start, size};
}

std::string test_one(Body& body, std::string& code, const Access& access, const Address& address) {
    return body.compute(code, "pred", "setp.ne.u32", test_exactly(body, code, address, {{&access, 0}}), 0);
}

/// Every lane must agree to skip a matrix, and only the first lanes give addresses.
std::string test_rows(Body& body, std::string& code, const Access& access, const Address& address) {
    const Statement& instruction = body[access.at];
    const int rows = instruction.has("x4") ? 32 : instruction.has("x2") ? 16 : 8;
    const std::string label = body.add_label(), lane = body.compute(code, "b32", "mov.u32", "%laneid");
    const std::string is_good = body.compute(code, "pred", "setp.ge.u32", lane, rows);
    code += fmt::format("@{} bra {};\n", is_good, label);
    const std::string tested = test_one(body, code, access, address);
    code += fmt::format("mov.pred {}, {};\n{}:\n", is_good, tested, label);
    return body.compute(code, "pred", "vote.sync.all.pred", is_good, -1);
}

}  // namespace

std::vector<std::vector<Access>> find_accesses(Body& body, const Origins& origins) {
    std::vector<std::vector<Access>> all(body.size());
    // A pointer into another block's shared memory looks like no memory at all.
    const bool maps_cluster = std::ranges::count(body.function.body, "mapa", &Statement::opcode) > 0;
    if (maps_cluster) body.unguarded.insert("its accesses to other blocks' shared memory");
    for (std::size_t at = 0; at < body.size(); ++at) {
        const Statement& instruction = body[at];
        if (instruction.kind != Statement::Kind::instruction ||
            is_any_of(instruction.opcode, {"prefetch", "prefetchu", "applypriority"}) ||
            std::ranges::count(instruction.operands, Operand::Kind::address, &Operand::kind) == 0)
            continue;
        std::vector<Access> accesses = decode(instruction, at);
        if (accesses.empty()) body.unguarded.insert(fmt::format("its {} instructions", instruction.opcode));
        for (Access& access : accesses) {
            const Trace trace = origins.trace(instruction.operands.at(access.operand), at);
            for (const Origin& origin : trace.origins) {
                if (can_reach(body, access, origin)) access.origins.push_back(origin);
            }
            access.is_open = trace.is_open() || access.origins.size() < trace.origins.size();
            access.is_narrow =
                !access.is_open && !trace.may_be_marked &&
                (access.space == Space::shared || access.space == Space::local || access.space == Space::constant);
            if (is_proven(body, origins, access) || (access.is_open && maps_cluster)) continue;
            if (access.is_open && access.space == Space::param)
                body.unguarded.insert("its indexing of a parameter");
            else
                all[at].push_back(std::move(access));
        }
    }
    return all;
}

Address address_of(Body& body, std::string& code, const Access& access) {
    const Operand& operand = body[access.at].operands[access.operand];
    if (const auto found = body.find_register(operand.name, access.at))
        return {std::string(operand.name), operand.value, body.registers[*found].variable->size_bytes == 8};
    if (const Variable* variable = body.find_variable(operand.name, access.at))
        return {start_of(body, code, {Origin::Kind::variable, variable}, access.space, true), operand.value};
    return {body.compute(code, "b64", "mov.u64", operand.name.empty() ? "0" : operand.name), operand.value};
}

std::string start_of(Body& body, std::string& code, const Origin& origin, Space space, bool is_wide) {
    std::string start;
    if (origin.kind == Origin::Kind::argument) {
        start = load_bound(body, code, find_bound(body, origin, 0) + offsetof(PackedBound, start));
    } else if (origin.kind == Origin::Kind::log) {
        start = body.compute(code, "b64", "ld.const.u64", "[heddle_log]");
    } else {
        start = body.compute(code, "b64", "mov.u64", origin.variable->name);
        if (space == Space::generic)
            start = body.compute(code, "b64",
                                 fmt::format("cvta.{}.u64", name_of(body.space_of_address(*origin.variable))), start);
    }
    return is_wide ? start : body.compute(code, "b32", "cvt.u32.u64", start);
}

std::string limit_of(Body& body, std::string& code, const Origin& origin, unsigned span_bytes, bool is_wide) {
    if (origin.kind == Origin::Kind::argument) {
        const std::string limit =
            load_bound(body, code, find_bound(body, origin, span_bytes) + offsetof(PackedBound, limit));
        return is_wide ? limit : "0";
    }
    if (origin.variable != nullptr && origin.variable->space == Space::shared && origin.variable->size_bytes == 0) {
        std::string limit = body.compute(code, "b32", "mov.u32", "%dynamic_smem_size");
        if (span_bytes > 1)
            limit =
                body.compute(code, "b32", "max.s32", body.compute(code, "b32", "sub.s32", limit, span_bytes - 1), 0);
        return is_wide ? body.compute(code, "b64", "cvt.u64.u32", limit) : limit;
    }
    const std::uint64_t size_bytes =
        origin.variable != nullptr ? origin.variable->size_bytes : sizeof(detail::KernelLog);
    return std::to_string(size_bytes >= span_bytes ? size_bytes - span_bytes + 1 : 0);
}

std::string index_limit_of(Body& body, std::string& code, const source::GuardNeeds::Bound& bound, bool is_wide) {
    const std::size_t packed = find_bound(body, bound);
    if (is_wide) return load_bound(body, code, packed + offsetof(PackedBound, limit));
    return body.compute(code, "b32", "ld.param.u32",
                        fmt::format("[{}+{}]", guard_argument, packed + offsetof(PackedBound, narrow_limit)));
}

std::string test_exactly(Body& body, std::string& code, const Address& address,
                         const std::vector<Neighbour>& accesses) {
    const Access& access = *accesses[0].first;
    std::vector<detail::GuardAccess>& table = body.module.accesses;
    const std::size_t first = table.size();
    for (const auto& [each, offset] : accesses) table.push_back({static_cast<int>(offset), describe(body, *each)});
    table.back().bits |= AccessBits::is_last;

    std::string where = address.base;
    if (address.offset_bytes != 0)
        where = body.compute(code, address.is_wide ? "b64" : "b32", address.is_wide ? "add.s64" : "add.s32", where,
                             address.offset_bytes);
    // With its sign, so that an address just before an array is reported as that.
    if (!address.is_wide) where = body.compute(code, "b64", access.is_open ? "cvt.u64.u32" : "cvt.s64.s32", where);
    if (access.is_open && access.space != Space::generic)
        where = body.compute(code, "b64", fmt::format("cvta.{}.u64", name_of(access.space)), where);
    const auto [start, size] = choose_origin(body, code, access, access.is_open ? Space::generic : access.space, where);

    std::string answer = body.add_register("b32");
    const std::string arguments = fmt::format("{}, {}, {}, {}, {}", where, start, size, first, ticket_register);
    code += access.is_open
                ? fmt::format("call ({}), heddle_guard_look_up, ({}, {});\n", answer, arguments, frame_register)
                : fmt::format("call ({}), heddle_guard_check, ({});\n", answer, arguments);
    body.needs.looks_up |= access.is_open;
    return answer;
}

std::string clear(std::string_view name, const Variable& variable) {
    if (variable.size_bytes == 1) return fmt::format("cvt.u8.u32 {}, 0;\n", name);
    return fmt::format("mov.b{} {}, {};\n", 8 * variable.size_bytes, name, variable.size_bytes == 16 ? "{0, 0}" : "0");
}

std::string guard_exactly(Body& body, const std::vector<Access>& accesses) {
    const std::size_t at = accesses[0].at;
    const Statement& instruction = body[at];
    std::string code, is_good;
    const std::string end = instruction.guard.empty() ? "" : body.add_label();
    if (!end.empty())
        code = fmt::format("@{}{} bra {};\n", instruction.is_guard_negated ? "" : "!", instruction.guard, end);
    for (const Access& access : accesses) {
        const Address address = address_of(body, code, access);
        const std::string passes = (moves_matrix(instruction) ? test_rows : test_one)(body, code, access, address);
        is_good = is_good.empty() ? passes : body.compute(code, "pred", "and.pred", is_good, passes);
    }
    code += fmt::format("@{} {}", is_good, render(instruction));
    const Operand& result = instruction.operands[0];
    for (const Operand& each : result.kind == Operand::Kind::name ? std::vector{result} : result.parts) {
        const std::optional<std::size_t> found = body.find_register(each.name, at);
        if (found && body.registers[*found].variable->vector_length == 1)
            code += fmt::format("@!{} {}", is_good, clear(each.name, *body.registers[*found].variable));
    }
    return end.empty() ? code : code + end + ":\n";
}

}  // namespace heddle::ptx

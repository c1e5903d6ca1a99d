#include "compute/ptx/guard_origins.h"

#include <heddle/span.h>

#include <tuple>

#include "compute/ptx/reader.h"

namespace heddle::ptx {
namespace {

const Trace anything{{}, Trace::unknown | Trace::doubtful};

bool may_point(const Trace& trace) {
    return !trace.origins.empty() || (trace.flags & Trace::unknown) != 0;
}

bool is_surely_pointer(const Trace& trace) {
    return (trace.flags & ~(Trace::unknown | Trace::constant)) == Trace::pointer;
}

/// Returns whether `into` grew.
bool join(Trace& into, const Trace& other) {
    const std::tuple before(into.origins.size(), into.flags, into.may_be_marked);
    for (const Origin& origin : other.origins) {
        if (std::ranges::count(into.origins, origin) == 0) into.origins.push_back(origin);
    }
    into.flags |= other.flags;
    into.may_be_marked |= other.may_be_marked;
    return before != std::tuple(into.origins.size(), into.flags, into.may_be_marked);
}

Trace sum(Trace a, Trace b) {
    if (a.flags == 0 || b.flags == 0) return {};
    a.may_be_marked = b.may_be_marked = a.may_be_marked || b.may_be_marked;
    if (!may_point(a) && !may_point(b)) return {{}, a.flags | b.flags, a.may_be_marked};
    if (!may_point(a) || (is_surely_pointer(b) && !is_surely_pointer(a))) std::swap(a, b);
    if (!may_point(b)) return a;
    // What is added to a pointer is an offset, whatever it looks like.
    if (is_surely_pointer(a) && (b.flags & (Trace::pointer | Trace::difference)) == 0) return a;
    const unsigned own = a.flags, number = a.flags & b.flags & Trace::number;
    const bool is_pointer = is_surely_pointer(a);
    join(a, b);
    a.flags = is_pointer ? own | (b.flags & Trace::unknown) : (a.flags & ~Trace::number) | number;
    return a;
}

Trace negated(Trace trace) {
    if (may_point(trace)) trace.flags = (trace.flags & ~Trace::pointer) | Trace::doubtful | Trace::difference;
    return trace;
}

bool holds_integers(const Variable& variable) {
    return is_any_of(variable.type, {"b32", "u32", "s32", "b64", "u64", "s64"});
}

}  // namespace

Origins::Origins(const Body& body) : body_(body), traces_(body.registers.size()) {
    std::vector<std::size_t> open;
    std::vector<bool> is_open(body.size(), true);
    for (std::size_t at = body.size(); at-- > 0;) open.push_back(at);
    for (std::size_t i = 0; i < traces_.size(); ++i) {
        if (body.registers[i].writers.empty() || !holds_integers(*body.registers[i].variable))
            traces_[i] = body.registers[i].variable->size_bytes == 8 ? anything : Trace{{}, Trace::number};
    }
    while (!open.empty()) {
        const std::size_t at = open.back();
        open.pop_back();
        is_open[at] = false;
        for (std::size_t index = 0; index < body.writes[at].size(); ++index) {
            const Body::Register& written = body.registers[body.writes[at][index]];
            if (!holds_integers(*written.variable) || !join(traces_[body.writes[at][index]], result_of(at, index)))
                continue;
            for (const std::size_t reader : written.readers) {
                if (!is_open[reader]) open.push_back(reader);
                is_open[reader] = true;
            }
        }
    }
}

Trace Origins::trace(const Operand& operand, std::size_t at) const {
    if (operand.kind == Operand::Kind::vector) return anything;
    if (operand.name.empty())
        return {{}, Trace::constant, static_cast<std::uint64_t>(operand.value) == detail::outside_span};
    if (const auto found = body_.find_register(operand.name, at)) return traces_[*found];
    if (const Variable* variable = body_.find_variable(operand.name, at))
        return {{{Origin::Kind::variable, variable}}, Trace::pointer};
    return {{}, Trace::number};
}

Trace Origins::loaded_by(std::size_t at, std::size_t index) const {
    const Statement& load = body_[at];
    const std::optional<FixedAddress> from = fixed(load.operands.at(1), at);
    if (!from || size_of_type(load.modifiers.back()) != 8) return anything;
    if (from->variable->name == "heddle_log") return {{{Origin::Kind::log}}, Trace::pointer};
    const std::vector<Variable>& parameters = body_.function.parameters;
    const auto found = std::ranges::find_if(parameters, [&](const Variable& each) { return &each == from->variable; });
    const std::int64_t offset = from->offset_bytes + static_cast<std::int64_t>(8 * index);
    if (!body_.function.is_kernel || found == parameters.end() || offset < 0 ||
        offset + 8 > static_cast<std::int64_t>(found->size_bytes) ||
        body_.writes[at].size() != std::max<std::size_t>(load.operands[0].parts.size(), 1))
        return anything;
    const auto parameter = static_cast<unsigned>(found - parameters.begin());
    return {{{Origin::Kind::argument, nullptr, parameter, static_cast<unsigned>(offset)}}, Trace::doubtful};
}

Trace Origins::result_of(std::size_t at, std::size_t index) const {
    const Statement& instruction = body_[at];
    const std::string_view opcode = instruction.opcode;
    const std::vector<Operand>& operands = instruction.operands;
    const auto in = [&](std::size_t i) { return trace(operands.at(i), at); };
    const bool is_wide = body_.registers[body_.writes[at][index]].variable->size_bytes == 8;
    const Trace number{{}, Trace::number};

    if (opcode == "ld") return is_wide ? loaded_by(at, index) : number;
    if (operands[0].kind != Operand::Kind::name) return is_wide ? anything : number;
    if (opcode == "mov") return in(1);
    if (opcode == "add") return sum(in(1), in(2));
    if (opcode == "sub") return sum(in(1), negated(in(2)));
    if (opcode == "neg" || opcode == "not") return negated(in(1));
    if (opcode == "mad") return sum(in(3), number);
    if (opcode == "cvta") {
        Trace converted = in(1);
        if (may_point(converted))
            converted.flags = (converted.flags & ~(Trace::doubtful | Trace::difference)) | Trace::pointer;
        return converted;
    }
    if (is_any_of(opcode, {"selp", "min", "max"})) {
        Trace either = in(1);
        join(either, in(2));
        return either;
    }
    if (opcode == "cvt") {
        // Only addresses in the small spaces fit 32 bits.
        const Trace from = in(1);
        const bool is_small = std::ranges::all_of(from.origins, [](const Origin& each) {
            return each.variable != nullptr && each.variable->space != Space::global;
        });
        return is_wide || (is_small && !from.origins.empty()) || from.flags == 0 ? from : number;
    }
    if (is_any_of(opcode, {"and", "or"}) && operands.at(2).kind == Operand::Kind::integer) {
        // Rounding keeps a pointer, and a mask of its low bits does not.
        const bool keeps_high_bits = opcode == "or" || operands[2].value < 0 || operands[2].value >> 31 != 0;
        return keeps_high_bits ? sum(in(1), number) : number;
    }
    if (opcode == "mul" && instruction.has("wide")) return number;
    const bool is_arithmetic = is_any_of(opcode, {"mul", "shl", "shr", "div", "rem", "and", "abs"});
    if (is_wide && (!is_arithmetic || (opcode == "shl" && operands.at(2).value == 32))) return anything;
    for (std::size_t i = 1; i < operands.size(); ++i) {
        if (may_point(in(i))) return anything;
    }
    return number;
}

std::optional<FixedAddress> Origins::fixed(const Operand& operand, std::size_t at, int depth) const {
    if (const Variable* variable = body_.find_variable(operand.name, at))
        return FixedAddress{variable, operand.value, body_.space_of_address(*variable)};
    const std::optional<std::size_t> writer = body_.sole_writer(operand.name, at);
    if (!writer || depth > 16) return std::nullopt;
    const Statement& step = body_[*writer];
    const bool adds = step.opcode == "add" && step.operands.at(2).kind == Operand::Kind::integer;
    if (!adds && (!is_any_of(step.opcode, {"mov", "cvta"}) || step.operands[0].kind != Operand::Kind::name))
        return std::nullopt;
    std::optional<FixedAddress> address = fixed(step.operands.at(1), *writer, depth + 1);
    const std::int64_t added = adds ? step.operands[2].value : 0;
    if (!address || added != static_cast<std::int32_t>(added)) return std::nullopt;
    address->offset_bytes += added + operand.value;
    if (step.opcode != "cvta") return address;
    const Space own = body_.space_of_address(*address->variable);
    if (space_of(step) != own || address->space != (step.has("to") ? Space::generic : own)) return std::nullopt;
    address->space = step.has("to") ? own : Space::generic;
    return address;
}

}  // namespace heddle::ptx

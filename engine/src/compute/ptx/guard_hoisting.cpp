#include "compute/ptx/guard_hoisting.h"

#include <heddle/span.h>

#include <cstdlib>

#include "compute/ptx/reader.h"

namespace heddle::ptx {
namespace {

constexpr std::int64_t max_constant = 1 << 24;

bool is_integer(const Operand& operand, std::uint64_t value) {
    return operand.kind == Operand::Kind::integer && static_cast<std::uint64_t>(operand.value) == value;
}

bool is_small(const Operand& operand) {
    return operand.kind == Operand::Kind::integer && operand.value > -max_constant && operand.value < max_constant;
}

bool widens(const Statement& step) {
    return step.opcode == "cvt" && step.modifiers.size() == 2 && is_any_of(step.modifiers[0], {"s64", "u64"}) &&
           is_any_of(step.modifiers[1], {"s32", "u32"});
}

}  // namespace

bool Hoister::is_unchanged(const Body::Register& value, std::size_t since) const {
    const auto next = std::ranges::lower_bound(value.writers, since);
    if (next != value.writers.end() && *next < position_) return false;
    // A register that is set once is set before all of its uses, on every path.
    if (value.writers.size() == 1 && next == value.writers.end()) return true;
    for (std::size_t at = since; at < position_; ++at) {
        if (body_.is_target[at]) return false;
    }
    return true;
}

std::optional<std::string> Hoister::value_of(std::string_view name, std::size_t at) {
    const std::optional<std::size_t> found = body_.find_register(name, at);
    if (!found) return name.starts_with('%') ? std::nullopt : std::optional(std::string(name));
    if (found != body_.find_register(name, position_)) return std::nullopt;
    const Body::Register& value = body_.registers[*found];
    if (at < position_) return is_unchanged(value, at) ? std::optional(std::string(name)) : std::nullopt;
    const auto next = std::ranges::lower_bound(value.writers, at);
    if (next == value.writers.begin() || next[-1] < position_) return std::string(name);
    if (!copies_.contains(next[-1])) copies_.emplace(next[-1], copy(next[-1], *value.variable));
    return copies_[next[-1]];
}

std::optional<std::string> Hoister::copy(std::size_t at, const Variable& result) {
    constexpr std::size_t max_distance = 512;
    const Statement& step = body_[at];
    const auto is_unfit = [](std::string_view each) {
        return each == "cc" || each[0] == 'f' || each.starts_with("bf");
    };
    if (!step.guard.empty() || step.operands[0].kind != Operand::Kind::name || at - position_ > max_distance ||
        std::ranges::any_of(step.modifiers, is_unfit) ||
        !is_any_of(step.opcode, {"add", "sub", "mul", "mad", "shl", "shr", "and", "or", "xor", "not", "neg", "min",
                                 "max", "mov", "cvt", "cvta", "setp", "selp"}))
        return std::nullopt;
    std::map<std::size_t, std::string> operands;
    for (std::size_t i = 1; i < step.operands.size(); ++i) {
        const Operand& operand = step.operands[i];
        if (operand.kind == Operand::Kind::integer) continue;
        if (operand.kind != Operand::Kind::name || operand.text != operand.name) return std::nullopt;
        const std::optional<std::string> value = value_of(operand.name, at);
        if (!value) return std::nullopt;
        operands[i] = *value;
    }
    operands[0] = body_.add_register(result.type);
    code_ += render(step, operands);
    return operands[0];
}

bool Hoister::set_index(IndexedAddress& sum, std::size_t at) {
    const Statement* step = &body_[at];
    const bool scales = step->opcode != "cvt";
    if (!sum.index.empty() || (scales && (!is_small(step->operands.at(2)) || step->operands[2].value <= 0)))
        return false;
    const auto factor = scales ? static_cast<unsigned>(step->operands[2].value) : 1U;
    if (step->opcode == "shl" && factor > 20) return false;
    sum.stride_bytes = step->opcode == "shl" ? 1U << factor : factor;
    sum.is_wide = scales && !step->has("wide");
    if (const auto writer = body_.sole_writer(step->operands.at(1).name, at);
        sum.is_wide && writer && *writer < at && widens(body_[*writer])) {
        step = &body_[at = *writer];
        sum.is_wide = false;
    }
    sum.is_signed = step->modifiers.back() == "s32";
    const std::optional<std::size_t> index = body_.find_register(step->operands.at(1).name, at);
    if (!index || body_.registers[*index].variable->size_bytes != (sum.is_wide ? 8 : 4)) return false;
    sum.index = value_of(step->operands[1].name, at).value_or("");
    return !sum.index.empty();
}

bool Hoister::add_term(IndexedAddress& sum, unsigned& pointers, const Operand& operand, std::size_t at, int depth) {
    if (is_small(operand)) {
        sum.address.offset_bytes += operand.value;
        return true;
    }
    const std::optional<std::size_t> writer = body_.sole_writer(operand.name, at);
    if (!writer || *writer >= at || depth > 8) return false;
    const Statement& step = body_[*writer];
    const std::vector<Operand>& operands = step.operands;
    const auto add = [&](std::size_t i) { return add_term(sum, pointers, operands.at(i), *writer, depth + 1); };
    if (step.opcode == "ld")
        return space_of(step) == Space::param && size_of_type(step.modifiers.back()) == 8 && ++pointers == 1;
    if (operands[0].kind != Operand::Kind::name) return false;
    if (step.opcode == "mov" || (step.opcode == "cvta" && step.has("global"))) return add(1);
    if (step.opcode == "add") return add(1) && add(2);
    if (step.opcode == "mad") return !step.has("hi") && set_index(sum, *writer) && add(3);
    if (step.opcode == "shl" || (step.opcode == "mul" && !step.has("hi")) || widens(step))
        return set_index(sum, *writer);
    if (step.opcode != "selp" || operands.at(3).is_negated) return false;
    const bool marks_if_true = is_integer(operands[1], detail::outside_span) && is_integer(operands[2], 0);
    if (!marks_if_true && !(is_integer(operands[1], 0) && is_integer(operands[2], detail::outside_span))) return false;
    const std::optional<std::string> predicate = value_of(operands[3].name, *writer);
    if (predicate) sum.is_unmarked.push_back((marks_if_true ? "!" : "") + *predicate);
    return predicate.has_value();
}

Address Hoister::narrow(const Address& address) {
    if (!address.is_wide) return address;
    std::string& base = bases_[address.base];
    if (base.empty()) base = body_.compute(code_, "b32", "cvt.u32.u64", address.base);
    return {base, address.offset_bytes, false};
}

std::optional<IndexedAddress> Hoister::find_index(const Access& access) {
    // The one parameter that is added to the address must then be the origin.
    if (access.is_open || access.origins.size() != 1 || access.origins[0].kind != Origin::Kind::argument)
        return std::nullopt;
    const Operand& operand = body_[access.at].operands[access.operand];
    IndexedAddress sum{{{}, operand.value}};
    unsigned pointers = 0;
    if (!add_term(sum, pointers, operand, access.at, 0) || pointers != 1 || sum.index.empty() ||
        std::abs(sum.address.offset_bytes) >= max_constant || sum.stride_bytes % access.size_bytes != 0 ||
        sum.address.offset_bytes % access.size_bytes != 0)
        return std::nullopt;

    const Origin& origin = access.origins[0];
    const std::string word =
        fmt::format("[{}+{}]", body_.function.parameters[origin.parameter].name, origin.offset_bytes);
    const char* multiply = sum.is_wide ? "mul.lo.s64" : sum.is_signed ? "mul.wide.s32" : "mul.wide.u32";
    std::string& base = bases_[fmt::format("{} {} {} {}", word, multiply, sum.index, sum.stride_bytes)];
    if (base.empty()) {
        // Global and generic addresses of global memory are the same.
        const std::string pointer = body_.compute(code_, "b64", "ld.param.u64", word);
        base = body_.compute(code_, "b64", "add.s64", pointer,
                             body_.compute(code_, "b64", multiply, sum.index, sum.stride_bytes));
    }
    sum.address.base = base;
    return sum;
}

}  // namespace heddle::ptx

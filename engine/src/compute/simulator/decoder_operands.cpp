// The Decoder's work on operands: each becomes a Slot, so that an Action need not care what kind it was.
#include <algorithm>
#include <bit>
#include <numeric>

#include "compute/simulator/decoder.h"
#include "compute/simulator/instructions/families.h"
#include "compute/simulator/memory.h"
#include "compute/simulator/warp.h"

namespace heddle::simulator {

using Kind = ptx::Operand::Kind;

const ptx::Operand& Decoder::operand(std::size_t index) {
    if (index >= operand_count()) fail("it has too few operands");
    operands_read_ = std::max(operands_read_, index + 1);
    return statement_->operands[index];
}

std::span<const ptx::Operand> Decoder::elements(const ptx::Operand& vector, std::size_t count) const {
    const auto parts = vector.kind == Kind::vector ? std::span(vector.parts) : std::span(&vector, 1);
    if (parts.size() != count) fail("it needs a vector of " + std::to_string(count) + " in braces");
    return parts;
}

// A register gets its slot when it is first used, since most of a range such as `%r<9000>` never is.
Slot Decoder::register_slot(ptx::Names::Found found) {
    if (found.variable == nullptr || found.variable->space != Space::reg) fail("it needs a register");
    if (found.variable->vector_length > 1 || found.variable->size_bytes > 8)
        fail("the simulator lacks vector and 128-bit registers");
    const auto [each, is_new] = registers_.try_emplace({found.variable, found.number}, routine_.register_count);
    if (is_new) ++routine_.register_count;
    return each->second;
}

Slot Decoder::temporary() {
    if (temporaries_used_ == temporaries_.size()) temporaries_.push_back(static_cast<Slot>(routine_.register_count++));
    return temporaries_[temporaries_used_++];
}

Slot Decoder::constant(std::uint64_t bits) {
    Lanes values;
    values.fill(bits);
    return linker.constant(values);
}

Slot Decoder::lane_numbers() {
    Lanes values;
    std::iota(values.begin(), values.end(), 0);
    return linker.constant(values);
}

// A floating-point literal takes the precision of the instruction's sources, whose type is the last modifier.
Slot Decoder::literal(const ptx::Operand& number) {
    const std::string_view type = statement_->modifiers.empty() ? "" : statement_->modifiers.back();
    const auto bits = static_cast<u64>(number.value);
    if (number.kind == Kind::float64 && type == "f32")
        return constant(to_bits(static_cast<float>(from_bits<double>(bits))));
    if (number.kind == Kind::float32 && type == "f64") return constant(to_bits(double{from_bits<float>(bits)}));
    return constant(type == "pred" ? static_cast<u64>(bits != 0) : bits);
}

Decoder::Named Decoder::look_up(std::string_view name) {
    const ptx::Names::Found found = names_.find(name, statement_->scope);
    if (found.variable != nullptr && found.variable->space == Space::reg) return {register_slot(found)};
    if (const auto local = frame_offsets_.find(found.variable); local != frame_offsets_.end())
        return {frame_slot, local->second, Space::local};
    if (const Symbol* symbol = found.variable != nullptr ? linker.find(*found.variable) : linker.find(name))
        return {std::nullopt, symbol->address, symbol->space};
    if (const std::optional<Slot> special = read_special_register(*this, name)) return {special};
    fail(std::string(name) + (name.starts_with('%') ? " is no register that the simulator has" : " is not defined"));
}

Slot Decoder::source(const ptx::Operand& from) {
    if (from.kind == Kind::integer || from.kind == Kind::float32 || from.kind == Kind::float64)
        return from.is_negated ? constant(static_cast<u64>(from.value == 0)) : literal(from);
    if (from.kind != Kind::name) fail("it needs a register or a constant");
    const Named named = look_up(from.name);
    const u64 offset = named.offset + static_cast<u64>(from.value);
    if (!named.base) return constant(offset);
    if (from.is_negated) return compute([](u64 a) { return ~a; }, *named.base);
    return offset == 0 ? *named.base : compute([](u64 a, u64 b) { return a + b; }, *named.base, constant(offset));
}

std::vector<Slot> Decoder::sources(std::size_t first_index, std::size_t count) {
    std::vector<Slot> slots;
    while (slots.size() < count) slots.push_back(source(first_index + slots.size()));
    return slots;
}

Slot Decoder::target(const ptx::Operand& to) {
    if (to.kind != Kind::name) fail("it needs a register");
    return to.name == "_" ? sink_slot : register_slot(names_.find(to.name, statement_->scope));
}

std::pair<Slot, Slot> Decoder::targets(std::size_t index) {
    const ptx::Operand& to = operand(index);
    if (to.kind == Kind::pair) return {target(to.parts[0]), target(to.parts[1])};
    return {target(to), sink_slot};
}

unsigned Decoder::register_bytes(const ptx::Operand& named) const {
    const ptx::Variable* variable = names_.find(named.name, statement_->scope).variable;
    return variable != nullptr && variable->space == Space::reg ? static_cast<unsigned>(variable->size_bytes) : 0;
}

MemoryOperand Decoder::memory(const ptx::Operand& address, Space space, std::uint32_t size_bytes, Access::Kind kind) {
    if (address.kind != Kind::address || !address.parts.empty()) fail("it needs an address in brackets");
    const Named named = address.name.empty() ? Named{} : look_up(address.name);
    MemoryOperand result{named.base.value_or(constant(0)), named.offset + static_cast<u64>(address.value)};
    result.space = space;
    result.size_bytes = size_bytes;
    result.kind = kind;
    // Only a kernel's own parameters have a space to themselves. All others are on the stack.
    result.is_parameter = space == Space::param;
    if (space == Space::param && (named.space == Space::local || !is_in_kernel())) result.space = Space::local;

    if (named.space != Space::reg && space == Space::generic)
        result.space = named.space;
    else if (named.space != Space::reg && named.space != result.space)
        fail("the variable is in another state space");
    if (result.space == Space::other) fail("a function is not data");
    // A GPU has 32 bits of address for each space but the global one.
    if (register_bytes(address) == 4 || (space != Space::generic && space != Space::global))
        result.address_mask = UINT32_MAX;
    return result;
}

Passed Decoder::passed(ptx::Names::Found found) {
    const auto size_bytes = static_cast<std::uint32_t>(found.variable->size_bytes);
    if (const auto offset = frame_offsets_.find(found.variable); offset != frame_offsets_.end())
        return {std::nullopt, offset->second, size_bytes};
    return {register_slot(found), 0, size_bytes};
}

Passed Decoder::passed(const ptx::Operand& named, bool is_result) {
    const ptx::Names::Found found = names_.find(named.name, statement_->scope);
    if (found.variable != nullptr) return passed(found);
    return {is_result ? target(named) : source(named), 0, 8};
}

void Decoder::apply(LaneFunction function, Slot output, std::span<const Slot> inputs) {
    std::array<Slot, std::tuple_size_v<LaneFunction::Inputs>> slots{};
    std::ranges::copy(inputs, slots.begin());
    emit([apply = function.apply, output, slots](Warp& warp) {
        const auto in = [&](std::size_t i) { return &warp.read(slots[i]); };
        apply({in(0), in(1), in(2), in(3), in(4)}, warp.target(output), warp.lanes());
    });
}

void Decoder::copy(Slot output, Slot input) {
    if (output != input) emit([=](Warp& warp) { warp.write(output, warp.read(input)); });
}

bool Decoder::map(LaneFunction function) {
    const std::vector<Slot> inputs = sources(1, function.arity);
    apply(function, target(0), inputs);
    return true;
}

}  // namespace heddle::simulator

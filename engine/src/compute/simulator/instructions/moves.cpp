// Moves between registers, and between the generic address space and the others.
#include <cstddef>

#include "compute/simulator/instructions/families.h"
#include "compute/simulator/memory.h"

namespace heddle::simulator {
namespace {

/// `mov.b64 a, {low, high}` packs, and `mov.b64 {low, high}, a` unpacks.
void decode_mov(Decoder& d) {
    const Type type = d.take_type();
    const ptx::Operand &to = d.operand(0), &from = d.operand(1);
    const bool packs = from.kind == ptx::Operand::Kind::vector;
    if (!packs && to.kind != ptx::Operand::Kind::vector) return d.copy(d.target(to), d.source(from));

    const std::vector<ptx::Operand>& parts = packs ? from.parts : to.parts;
    if (parts.empty() || type.size_bytes % parts.size() != 0) d.fail();
    const std::size_t width = type.bits() / parts.size();
    if (packs) {
        const auto insert = [](u64 low, u64 high, u64 shift) { return (low & ~(~u64{0} << shift)) | high << shift; };
        Slot whole = d.source(parts[0]);
        for (std::size_t i = 1; i < parts.size(); ++i)
            whole = d.compute(insert, whole, d.source(parts[i]), d.constant(i * width));
        d.copy(d.target(to), whole);
    } else {
        const Slot whole = d.source(from);
        for (std::size_t i = 0; i < parts.size(); ++i)
            d.compute_into(
                d.target(parts[i]), [](u64 a, u64 shift) { return a >> shift; }, whole, d.constant(i * width));
    }
}

void decode_cvta(Decoder& d) {
    const bool is_from_generic = d.take("to");
    Space space = d.take_space();
    if (space == Space::generic || !d.take("u64")) d.fail();
    if (space == Space::param && !d.is_in_kernel()) space = Space::local;
    const Slot address = d.source(1), window = d.constant(window_of(space));
    if (space == Space::global)
        d.copy(d.target(0), address);
    else if (is_from_generic)
        d.compute_into(
            d.target(0), [](u64 generic, u64 base) { return generic - base; }, address, window);
    else
        d.compute_into(
            d.target(0), [](u32 offset, u64 base) { return base + offset; }, address, window);
}

void decode_isspacep(Decoder& d) {
    const Space space = d.take_space();
    if (space == Space::generic) d.fail();
    const auto is_in = [](u64 generic, Space wanted) {
        return wanted == Space::global ? space_of(generic) == wanted : is_in_window(wanted, generic);
    };
    d.compute_into(d.target(0), is_in, d.source(1), d.constant(to_bits(space)));
}

}  // namespace

bool decode_move(Decoder& d) {
    if (d.is("mov"))
        decode_mov(d);
    else if (d.is("cvta"))
        decode_cvta(d);
    else if (d.is("isspacep"))
        decode_isspacep(d);
    else
        return false;
    return true;
}

}  // namespace heddle::simulator

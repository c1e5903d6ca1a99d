// SIMD within a register: dot products of bytes, pairs of 16-bit integers, and the "video" instructions on four bytes
// or two half-words.
#include <algorithm>
#include <cstdlib>

#include "compute/simulator/instructions/families.h"

namespace heddle::simulator {
namespace {

/// How a register is divided.
struct Packing {
    [[nodiscard]] s64 element(u32 word, unsigned index) const {
        const s64 value = word >> (index * bits) & ((1U << bits) - 1);
        return is_signed && value >> (bits - 1) != 0 ? value - (s64{1} << bits) : value;
    }
    [[nodiscard]] s64 lowest() const { return is_signed ? -(s64{1} << (bits - 1)) : 0; }
    [[nodiscard]] s64 highest() const { return lowest() + (s64{1} << bits) - 1; }

    u8 bits;
    bool is_signed;
};

enum class Operation : u8 { add, subtract, average, difference, min, max };
enum class Finish : u8 { wrap, saturate, relu, accumulate };

struct Elementwise {
    Packing result, a, b;
    Operation operation;
    Finish finish;
};

s64 combine(Operation operation, s64 a, s64 b) {
    switch (operation) {
        case Operation::add:
            return a + b;
        case Operation::subtract:
            return a - b;
        case Operation::average:
            return (a + b + (a + b >= 0 ? 1 : 0)) >> 1U;
        case Operation::difference:
            return std::abs(a - b);
        case Operation::min:
            return std::min(a, b);
        default:
            return std::max(a, b);
    }
}

bool emit_elementwise(Decoder& d, const Elementwise& what, Slot addend) {
    const auto each = [](u32 a, u32 b, u32 c, Elementwise how) {
        u32 result = how.finish == Finish::accumulate ? c : 0;
        for (unsigned i = 0; i < 32U / how.a.bits; ++i) {
            s64 value = combine(how.operation, how.a.element(a, i), how.b.element(b, i));
            if (how.finish == Finish::saturate) value = std::clamp(value, how.result.lowest(), how.result.highest());
            if (how.finish == Finish::relu) value = std::max<s64>(value, 0);
            const auto bits = static_cast<u32>(value);
            result += how.finish == Finish::accumulate ? bits : (bits & ((1U << how.a.bits) - 1)) << (i * how.a.bits);
        }
        return result;
    };
    d.compute_into(d.target(0), each, d.source(1), d.source(2), addend, d.constant(to_bits(what)));
    return true;
}

Packing take_packing(Decoder& d, u8 bits) {
    return {bits, d.take_type().is_signed()};
}

bool decode_dot_product(Decoder& d) {
    const bool has_four = d.is("dp4a"), is_high = !has_four && d.take("hi");
    if (!has_four && !is_high && !d.take("lo")) d.fail();
    const Packing of_a = take_packing(d, has_four ? 8 : 16), of_b = take_packing(d, 8);
    const auto dot = [](u32 a, u32 b, u32 sum, Packing first, Packing second) {
        for (unsigned i = 0; i < 32U / first.bits; ++i)
            sum += static_cast<u32>(first.element(a, i) * second.element(b, i));
        return sum;
    };
    const Slot b = is_high ? d.compute([](u32 bytes) { return bytes >> 16U; }, d.source(2)) : d.source(2);
    d.compute_into(d.target(0), dot, d.source(1), b, d.source(3), d.constant(to_bits(of_a)), d.constant(to_bits(of_b)));
    return true;
}

Operation operation_named(std::string_view name) {
    using enum Operation;
    return name == "add"       ? add
           : name == "sub"     ? subtract
           : name == "avrg"    ? average
           : name == "absdiff" ? difference
           : name == "min"     ? min
                               : max;
}

}  // namespace

bool decode_packed_integer(Decoder& d) {
    if (d.is_any({"dp4a", "dp2a"})) return decode_dot_product(d);
    if (d.is_any({"add", "min", "max"}) && d.next_type().value_or(Type{}).count == 2) {
        const Packing packing = take_packing(d, 16);
        const Finish finish = d.take("relu") ? Finish::relu : Finish::wrap;
        return emit_elementwise(d, {packing, packing, packing, operation_named(d.opcode()), finish}, sink_slot);
    }
    if (!d.is_any({"vadd2", "vadd4", "vsub2", "vsub4", "vavrg2", "vavrg4", "vabsdiff2", "vabsdiff4", "vmin2", "vmin4",
                   "vmax2", "vmax4"}))
        return false;
    const u8 bits = d.opcode().back() == '2' ? 16 : 8;
    const Finish finish = d.take("sat") ? Finish::saturate : d.take("add") ? Finish::accumulate : Finish::wrap;
    return emit_elementwise(d,
                            {take_packing(d, bits), take_packing(d, bits), take_packing(d, bits),
                             operation_named(d.opcode().substr(1, d.opcode().size() - 2)), finish},
                            d.source(3));
}

}  // namespace heddle::simulator

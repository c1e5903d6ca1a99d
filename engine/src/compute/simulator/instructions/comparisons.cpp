// Comparisons and selections. Two numbers are less, equal, greater or unordered, and each of PTX's 18 comparisons is a
// set of those.
#include <array>
#include <cmath>

#include "compute/simulator/instructions/families.h"
#include "compute/simulator/instructions/floats.h"
#include "compute/simulator/warp.h"

namespace heddle::simulator {
namespace {

enum : u32 { less = 1, equal = 2, greater = 4, unordered = 8 };

u32 take_relations(Decoder& d) {
    // In this order, each name's index is its set, less one.
    if (const auto index =
            d.take_index({"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"}))
        return *index + 1;
    if (const auto index = d.take_index({"lo", "ls", "hi", "hs"}))
        return std::array<u32, 4>{less, less | equal, greater, greater | equal}[*index];
    d.fail();
}

/// The two commonest sets have quicker functions of their own.
template <class T>
LaneFunction comparison(u32 relations) {
    if (relations == less) return for_each_lane([](T a, T b) { return static_cast<u32>(a < b); });
    if (relations == equal) return for_each_lane([](T a, T b) { return static_cast<u32>(a == b); });
    return for_each_lane([](T a, T b, u32 accepted) {
        const u32 found = (a < b ? less : 0U) | (a == b ? equal : 0U) | (a > b ? greater : 0U);
        return static_cast<u32>(((found == 0 ? unordered : found) & accepted) != 0);
    });
}

Slot compare(Decoder& d, const Type& type, u32 relations, unsigned element, bool flushes, Slot output) {
    std::array inputs{d.source(1), d.source(2), d.constant(relations)};
    LaneFunction function;
    if (type == "f32" && !flushes) {
        function = comparison<float>(relations);
    } else if (type.is_float()) {
        for (unsigned i = 0; i < 2; ++i) inputs[i] = widened(d, inputs[i], type, element, flushes);
        function = comparison<double>(relations);
    } else if (type.size_bytes == 8) {
        function = type.is_signed() ? comparison<s64>(relations) : comparison<u64>(relations);
    } else if (type.size_bytes == 4 && type.count == 1) {
        function = type.is_signed() ? comparison<s32>(relations) : comparison<u32>(relations);
    } else if (type.size_bytes == 2) {
        function = type.is_signed() ? comparison<s16>(relations) : comparison<u16>(relations);
    } else {
        d.fail();
    }
    d.apply(function, output, inputs);
    return output;
}

/// With `.and`, `.or` or `.xor`, a comparison is combined with a fourth operand.
Slot combined(Decoder& d, std::string_view logic, Slot value) {
    if (logic == "and") return d.compute([](u64 a, u64 b) { return a & b; }, value, d.source(3));
    if (logic == "or") return d.compute([](u64 a, u64 b) { return a | b; }, value, d.source(3));
    return logic == "xor" ? d.compute([](u64 a, u64 b) { return a ^ b; }, value, d.source(3)) : value;
}

constexpr auto select = [](u64 a, u64 b, u64 is_first) { return b ^ ((a ^ b) & (0 - (is_first & 1U))); };

void decode_setp(Decoder& d) {
    const u32 relations = take_relations(d);
    const std::string_view logic = d.take_any({"and", "or", "xor"});
    const bool flushes = d.take("ftz");
    const Type type = d.take_type();
    const auto [p, q] = d.targets(0);
    const bool is_simple = logic.empty() && q == sink_slot;
    const Slot first = compare(d, type, relations, 0, flushes, is_simple ? p : d.temporary());
    if (is_simple) return;
    // The second result is the other half of a pair, or else the opposite.
    const Slot second = type.count == 2 ? compare(d, type, relations, 1, flushes, d.temporary())
                                        : d.compute([](u64 a) { return ~a; }, first);
    const Slot for_p = combined(d, logic, first), for_q = combined(d, logic, second);
    d.copy(p, for_p);
    d.copy(q, for_q);
}

/// The result is a number: all ones for an integer, or 1.0.
void decode_set(Decoder& d) {
    const u32 relations = take_relations(d);
    const std::string_view logic = d.take_any({"and", "or", "xor"});
    const bool flushes = d.take("ftz");
    const Type result = d.take_type(), type = d.take_type();
    const u64 truth = result == "f32"                                ? to_bits(1.F)
                      : result.format && result.format->bits() == 16 ? narrow(1, *result.format)
                      : type.count == 2                              ? 0xffff
                                                                     : ~u64{0};
    Slot whole = sink_slot;
    for (unsigned element = 0; element < type.count; ++element) {
        const Slot holds = combined(d, logic, compare(d, type, relations, element, flushes, d.temporary()));
        const Slot value = d.compute(select, d.constant(truth), d.constant(0), holds);
        whole = element == 0 ? value : paired(d, whole, value, 16);
    }
    d.copy(d.target(0), whole);
}

void decode_slct(Decoder& d) {
    d.take_type();
    const Slot c = d.take("ftz") ? flushed(d, d.source(3), f32_format) : d.source(3);
    const Slot is_first = d.take_type() == "f32" ? d.compute([](float a) { return a >= 0; }, c)
                                                 : d.compute([](s32 a) { return a >= 0; }, c);
    d.compute_into(d.target(0), select, d.source(1), d.source(2), is_first);
}

template <class T>
void decode_testp(Decoder& d) {
    if (d.take("finite"))
        d.map([](T a) { return std::isfinite(a); });
    else if (d.take("infinite"))
        d.map([](T a) { return std::isinf(a); });
    else if (d.take("number"))
        d.map([](T a) { return !std::isnan(a); });
    else if (d.take("notanumber"))
        d.map([](T a) { return std::isnan(a); });
    else if (d.take("normal"))
        d.map([](T a) { return std::isnormal(a) || a == 0; });
    else if (d.take("subnormal"))
        d.map([](T a) { return std::fpclassify(a) == FP_SUBNORMAL; });
    else
        d.fail();
}

}  // namespace

void announce_choice(Decoder& d) {
    // The first operand counts where `a` is true, and the second where `b` is, except as flipped.
    const Slot a = d.source(d.is("selp") ? 3 : 2), b = d.source(d.is("selp") ? 3 : 1);
    const LaneMask flip_a = d.is("or") ? all_lanes : 0, flip_b = d.is("and") ? 0 : all_lanes;
    d.emit([=](Warp& warp) {
        if (warp.observer != nullptr)
            warp.observer->on_choice(warp.event(), warp.test(a) ^ flip_a, warp.test(b) ^ flip_b);
    });
}

bool decode_comparison(Decoder& d) {
    if (d.is("selp")) {
        d.take_type();
        announce_choice(d);
        return d.map(select);
    }
    if (d.is("setp"))
        decode_setp(d);
    else if (d.is("set"))
        decode_set(d);
    else if (d.is("slct"))
        decode_slct(d);
    else if (d.is("testp", "f32"))
        decode_testp<float>(d);
    else if (d.is("testp", "f64"))
        decode_testp<double>(d);
    else
        return false;
    return true;
}

}  // namespace heddle::simulator

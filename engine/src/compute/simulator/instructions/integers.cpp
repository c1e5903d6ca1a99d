// Integer arithmetic. Where the low bits of a result do not depend on the type, one 64-bit function serves them all.
#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "compute/simulator/instructions/families.h"

namespace heddle::simulator {
namespace {

__extension__ using s128 = __int128;
__extension__ using u128 = unsigned __int128;

/// It holds any product of two Ts.
template <class T>
using Wide = std::conditional_t<sizeof(T) == 8, std::conditional_t<std::is_signed_v<T>, s128, u128>,
                                std::conditional_t<std::is_signed_v<T>, s64, u64>>;

constexpr auto add = [](u64 a, u64 b) { return a + b; };

/// On an H100, a zero divisor gives all ones for the quotient and for the remainder. It divides a 64-bit number as a
/// 32-bit one if it can.
template <class T>
T divided_by_zero(T dividend) {
    return static_cast<T>(sizeof(T) == 8 && static_cast<u64>(dividend) >> 32U == 0 ? u64{UINT32_MAX} : ~u64{0});
}

/// The lowest number divided by this would trap on the host, and wraps around on a GPU.
template <class T>
bool is_minus_one(T divisor) {
    return std::is_signed_v<T> && divisor == static_cast<T>(-1);
}

template <class T>
s64 low_24_bits(T a) {
    return std::is_signed_v<T> ? static_cast<s64>(static_cast<u64>(a) << 40U) >> 40U : static_cast<s64>(a) & 0xffffff;
}

template <class T>
LaneFunction multiplication(Decoder& d) {
    if (d.is_any({"mul24", "mad24"})) {
        if (d.take("lo")) return for_each_lane([](T a, T b) { return low_24_bits(a) * low_24_bits(b); });
        if (d.take("hi")) return for_each_lane([](T a, T b) { return low_24_bits(a) * low_24_bits(b) >> 16U; });
    } else if (d.take("lo")) {
        if (sizeof(T) == 8) return for_each_lane([](u64 a, u64 b) { return a * b; });
        return for_each_lane([](u32 a, u32 b) { return u64{a} * b; });
    } else if (d.take("hi")) {
        return for_each_lane([](T a, T b) { return static_cast<T>(Wide<T>{a} * b >> (8 * sizeof(T))); });
    } else if (sizeof(T) < 8 && d.take("wide")) {
        return for_each_lane([](T a, T b) { return static_cast<u64>(a) * static_cast<u64>(b); });
    }
    d.fail();
}

/// `add.cc`, `addc`, `sub.cc`, `subc`, and the second half of `mad.cc` and `madc`. For a subtraction, the carry flag
/// holds the borrow.
template <class T>
bool add_with_carry(Decoder& d, Slot a, Slot b) {
    using U = std::make_unsigned_t<T>;
    const Slot carry = d.opcode().ends_with('c') ? Slot{carry_slot} : d.constant(0);
    const bool subtracts = d.opcode().starts_with("sub");
    const Slot result = subtracts ? d.compute([](u64 x, u64 y, bool c) { return x - y - c; }, a, b, carry)
                                  : d.compute([](u64 x, u64 y, bool c) { return x + y + c; }, a, b, carry);
    if (d.take("cc")) {
        if (subtracts)
            d.compute_into(
                carry_slot, [](U x, U y, bool c) { return c ? x <= y : x < y; }, a, b, carry);
        else
            d.compute_into(
                carry_slot, [](U sum, U x, bool c) { return c ? sum <= x : sum < x; }, result, a, carry);
    }
    d.copy(d.target(0), result);
    return true;
}

s64 saturate(s64 value) {
    return std::clamp<s64>(value, INT32_MIN, INT32_MAX);
}

template <class T>
bool decode_typed(Decoder& d) {
    const bool has_carry = d.opcode().ends_with('c') || d.instruction().statement->has("cc");
    if (d.is_any({"mul", "mul24"})) return d.map(multiplication<T>(d));
    if (d.is_any({"mad", "mad24", "madc"})) {
        const Slot product = d.temporary();
        d.apply(multiplication<T>(d), product, d.sources(1, 2));
        if (has_carry) return add_with_carry<T>(d, product, d.source(3));
        if (std::is_same_v<T, s32> && d.take("sat"))
            d.compute_into(
                d.target(0), [](s32 a, s32 b) { return saturate(s64{a} + b); }, product, d.source(3));
        else
            d.compute_into(d.target(0), add, product, d.source(3));
        return true;
    }
    if (has_carry) return d.is_any({"add", "addc", "sub", "subc"}) && add_with_carry<T>(d, d.source(1), d.source(2));

    if constexpr (std::is_same_v<T, s32>) {
        if (d.is("add", "sat")) return d.map([](s32 a, s32 b) { return saturate(s64{a} + b); });
        if (d.is("sub", "sat")) return d.map([](s32 a, s32 b) { return saturate(s64{a} - b); });
        if (d.is("min", "relu")) return d.map([](s32 a, s32 b) { return std::max(std::min(a, b), 0); });
        if (d.is("max", "relu")) return d.map([](s32 a, s32 b) { return std::max(std::max(a, b), 0); });
    }
    if constexpr (std::is_signed_v<T>) {
        if (d.is("neg")) return d.map([](u64 a) { return 0 - a; });
        if (d.is("abs")) return d.map([](T a) { return a < 0 ? 0 - to_bits(a) : to_bits(a); });
    }
    if (d.is("add")) return d.map(add);
    if (d.is("sub")) return d.map([](u64 a, u64 b) { return a - b; });
    if (d.is("min")) return d.map([](T a, T b) { return a < b ? a : b; });
    if (d.is("max")) return d.map([](T a, T b) { return a > b ? a : b; });
    if (d.is("sad"))
        return d.map([](T a, T b, u64 c) { return c + to_bits(std::max(a, b)) - to_bits(std::min(a, b)); });
    if (d.is("div"))
        return d.map([](T a, T b) {
            return b == 0 ? to_bits(divided_by_zero(a)) : is_minus_one(b) ? 0 - to_bits(a) : to_bits(a / b);
        });
    if (d.is("rem"))
        return d.map([](T a, T b) {
            return b == 0 ? to_bits(divided_by_zero(a)) : is_minus_one(b) ? 0 : to_bits(a % b);
        });
    d.fail();
}

}  // namespace

bool decode_integer(Decoder& d) {
    if (!d.is_any({"add", "addc", "sub", "subc", "mul", "mul24", "mad", "madc", "mad24", "div", "rem", "neg", "abs",
                   "min", "max", "sad"}))
        return false;
    const Type type = d.take_type();
    if (type == "s32") return decode_typed<s32>(d);
    if (type == "u32") return decode_typed<u32>(d);
    if (type == "s64") return decode_typed<s64>(d);
    if (type == "u64") return decode_typed<u64>(d);
    if (type == "s16") return decode_typed<s16>(d);
    if (type == "u16") return decode_typed<u16>(d);
    d.fail();
}

}  // namespace heddle::simulator

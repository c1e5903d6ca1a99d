// Logic, shifts, bit fields and byte permutations.
#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <type_traits>

#include "compute/simulator/instructions/families.h"

namespace heddle::simulator {
namespace {

u64 low_bits(u32 count) {
    return count >= 64 ? ~u64{0} : (u64{1} << count) - 1;
}

u64 reverse(u64 a) {
    a = (a & 0x5555555555555555U) << 1U | (a >> 1U & 0x5555555555555555U);
    a = (a & 0x3333333333333333U) << 2U | (a >> 2U & 0x3333333333333333U);
    a = (a & 0x0f0f0f0f0f0f0f0fU) << 4U | (a >> 4U & 0x0f0f0f0f0f0f0f0fU);
    return __builtin_bswap64(a);
}

/// A shift by the width or more leaves only the fill.
template <class T>
u64 shift_right(T a, u32 count) {
    if constexpr (std::is_signed_v<T>)
        return to_bits(s64{a} >> std::min(count, 63U));
    else
        return count >= 64 ? 0 : u64{a} >> count;
}

template <class T>
u64 extract_field(T a, u32 position, u32 length) {
    const u64 field = shift_right(a, position) & low_bits(length);
    const bool is_negative = std::is_signed_v<T> && length > 0 && (shift_right(a, position + length - 1) & 1U) != 0;
    return is_negative ? field | ~low_bits(length) : field;
}

/// The place of the highest bit that differs from the sign, or all ones.
template <class T>
u32 highest_bit(T a) {
    const u64 bits = to_bits(a);
    return 63 - static_cast<u32>(std::countl_zero(std::is_signed_v<T> && bits >> 63U != 0 ? ~bits : bits));
}

/// `fns`: the place of the `offset`th set bit, counting from `base` in the direction of its sign.
u32 find_nth_set(u32 mask, u32 base, s32 offset) {
    if (offset == 0) return base < 32 && (mask >> base & 1U) != 0 ? base : UINT32_MAX;
    s64 left = std::abs(s64{offset});
    for (u32 at = base; at<32; at += offset> 0 ? 1 : UINT32_MAX) {
        if ((mask >> at & 1U) != 0 && --left == 0) return at;
    }
    return UINT32_MAX;
}

/// Each of the selector's four digits picks one of eight bytes. With its top bit, the byte's sign fills it.
u32 permute(u32 a, u32 b, u32 selector) {
    u32 result = 0;
    for (unsigned i = 0; i < 4; ++i, selector >>= 4U) {
        const auto byte = static_cast<u8>((u64{b} << 32U | a) >> (8 * (selector & 7U)));
        result |= ((selector & 8U) == 0 ? u32{byte} : byte >= 128 ? 255U : 0U) << (8 * i);
    }
    return result;
}

bool decode_prmt(Decoder& d) {
    // Each mode is a choice of four selectors.
    constexpr u64 selectors[]{0x6543'5432'4321'3210, 0x0123'7012'6701'5670, 0x3333'2222'1111'0000,
                              0x3333'3222'3211'3210, 0x3210'2210'1110'0000, 0x3232'1010'3232'1010};
    Slot selector = d.source(3);
    if (const auto mode = d.take_index({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"}))
        selector =
            d.compute([](u64 four, u32 c) { return four >> (16 * (c & 3U)); }, d.constant(selectors[*mode]), selector);
    d.compute_into(
        d.target(0), [](u32 a, u32 b, u32 c) { return permute(a, b, c); }, d.source(1), d.source(2), selector);
    return true;
}

/// `lop3`: any function of three bits, from its truth table.
u32 look_up(u32 a, u32 b, u32 c, u32 table) {
    u32 result = 0;
    for (unsigned row = 0; row < 8; ++row) {
        const u32 matches = ((row & 4U) != 0 ? a : ~a) & ((row & 2U) != 0 ? b : ~b) & ((row & 1U) != 0 ? c : ~c);
        result |= (table >> row & 1U) != 0 ? matches : 0;
    }
    return result;
}

/// For the instructions whose counts either stop at 32 or wrap around.
Slot limited_count(Decoder& d, std::size_t index, bool clamps) {
    if (clamps) return d.compute([](u32 count) { return std::min(count, 32U); }, d.source(index));
    return d.compute([](u32 count) { return count & 31U; }, d.source(index));
}

bool decode_with_limit(Decoder& d, const Type& type) {
    const std::string_view limit = d.take_any({"clamp", "wrap"});
    if (limit.empty() || type.size_bytes != 4) d.fail();
    const bool clamps = limit == "clamp";
    const Slot to = d.target(0), count = limited_count(d, d.is("shf") ? 3 : 2, clamps);
    if (d.is("shf", "l"))
        d.compute_into(
            to, [](u32 a, u32 b, u32 n) { return (u64{b} << 32U | a) << n >> 32U; }, d.source(1), d.source(2), count);
    else if (d.is("shf", "r"))
        d.compute_into(
            to, [](u32 a, u32 b, u32 n) { return (u64{b} << 32U | a) >> n; }, d.source(1), d.source(2), count);
    else if (d.is("bmsk"))
        d.compute_into(
            to, [](u32 at, u32 n) { return low_bits(n) << at; }, limited_count(d, 1, clamps), count);
    else if (d.is("szext") && type.is_signed())
        d.compute_into(
            to, [](s32 a, u32 n) { return extract_field(a, 0, n); }, d.source(1), count);
    else if (d.is("szext"))
        d.compute_into(
            to, [](u32 a, u32 n) { return a & low_bits(n); }, d.source(1), count);
    else
        d.fail();
    return true;
}

template <class T>
bool decode_typed(Decoder& d) {
    constexpr u32 width = 8 * sizeof(T);
    if (d.is("shr")) return d.map([](T a, u32 count) { return shift_right(a, count); });
    if constexpr (width >= 32) {
        // An H100 reads only the low byte of a position or a length, unless the type has 64 bits.
        using Count = std::conditional_t<width == 64, u32, u8>;
        if (d.is("bfe")) {
            return d.map([](T a, Count position, Count length) {
                return extract_field(a, std::min<u32>(position, 64), std::min<u32>(length, 64));
            });
        }
        if (d.is("bfind", "shiftamt"))
            return d.map([](T a) { return highest_bit(a) == UINT32_MAX ? UINT32_MAX : width - 1 - highest_bit(a); });
        if (d.is("bfind")) return d.map([](T a) { return highest_bit(a); });
    }
    if constexpr (width >= 32 && std::is_unsigned_v<T>) {
        if (d.is("popc")) return d.map([](T a) { return std::popcount(a); });
        if (d.is("clz")) return d.map([](T a) { return std::countl_zero(a); });
        if (d.is("brev")) return d.map([](T a) { return reverse(a) >> (64 - width); });
    }
    if (d.is("cnot")) return d.map([](T a) { return a == 0; });
    d.fail();
}

}  // namespace

bool decode_bits(Decoder& d) {
    if (!d.is_any({"and", "or", "xor", "not", "cnot", "shl", "shr", "shf", "popc", "clz", "brev", "bfind", "bfe", "bfi",
                   "bmsk", "szext", "fns", "prmt", "lop3"}))
        return false;
    const Type type = d.take_type();
    if (type.is_float() || type.count > 1) d.fail();
    if (type == "pred" && d.is_any({"and", "or"})) announce_choice(d);
    if (d.is("and")) return d.map([](u64 a, u64 b) { return a & b; });
    if (d.is("or")) return d.map([](u64 a, u64 b) { return a | b; });
    if (d.is("xor")) return d.map([](u64 a, u64 b) { return a ^ b; });
    if (d.is("not")) return d.map([](u64 a) { return ~a; });
    if (d.is("shl")) return d.map([](u64 a, u32 count) { return count >= 64 ? 0 : a << count; });
    if (d.is("bfi")) {
        return d.map([](u64 field, u64 b, u8 position, u8 length) {
            return position >= 64 ? b : (b & ~(low_bits(length) << position)) | (field & low_bits(length)) << position;
        });
    }
    if (d.is_any({"shf", "bmsk", "szext"})) return decode_with_limit(d, type);
    if (type == "b32") {
        if (d.is("prmt")) return decode_prmt(d);
        if (d.is("lop3")) return d.map([](u32 a, u32 b, u32 c, u32 table) { return look_up(a, b, c, table); });
        if (d.is("fns")) return d.map([](u32 mask, u32 base, s32 offset) { return find_nth_set(mask, base, offset); });
    }
    if (type.size_bytes == 8) return type.is_signed() ? decode_typed<s64>(d) : decode_typed<u64>(d);
    if (type.size_bytes == 4) return type.is_signed() ? decode_typed<s32>(d) : decode_typed<u32>(d);
    if (type.size_bytes == 2) return type.is_signed() ? decode_typed<s16>(d) : decode_typed<u16>(d);
    d.fail();
}

}  // namespace heddle::simulator

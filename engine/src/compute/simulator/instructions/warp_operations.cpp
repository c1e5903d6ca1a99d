// The instructions in which a warp's lanes exchange values: shuffles, votes, matches and reductions. The Rendezvous
// gathers the lanes, and these functions work out their results. Bit 32 of a result is for the predicate, if any.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "compute/simulator/instructions/families.h"
#include "compute/simulator/warp.h"

namespace heddle::simulator {
namespace {

constexpr u64 flag = u64{1} << 32U;

LaneMask lanes_with(u64 value, LaneMask group, const Lanes& values) {
    LaneMask found = 0;
    for (const unsigned lane : EachLane{group}) found |= values[lane] == value ? lane_bit(lane) : 0;
    return found;
}

/// For an operation that gives every lane the same.
template <u64 (*Result)(LaneMask group, const Lanes& values)>
constexpr WarpOperation uniform{
    [](LaneMask group, const Lanes& values, const Lanes&, Lanes& results) { results.fill(Result(group, values)); }};

u64 ballot(LaneMask group, const Lanes& values) {
    return lanes_with(1, group, values);
}
u64 vote_all(LaneMask group, const Lanes& values) {
    return to_bits(ballot(group, values) == group);
}
u64 vote_any(LaneMask group, const Lanes& values) {
    return to_bits(ballot(group, values) != 0);
}
u64 vote_same(LaneMask group, const Lanes& values) {
    return to_bits(vote_all(group, values) == vote_any(group, values));
}
u64 match_all(LaneMask group, const Lanes& values) {
    return lanes_with(values[first_lane(group)], group, values) == group ? flag | group : 0;
}

enum class Reduction { add, min, max, bit_and, bit_or, bit_xor };

template <class T, Reduction How>
u64 reduce(LaneMask group, const Lanes& values) {
    u64 total = values[first_lane(group)];
    for (const unsigned lane : EachLane{group & (group - 1)}) {
        const u64 value = values[lane];
        if (How == Reduction::add) total += value;
        if (How == Reduction::min) total = to_bits(std::min(from_bits<T>(total), from_bits<T>(value)));
        if (How == Reduction::max) total = to_bits(std::max(from_bits<T>(total), from_bits<T>(value)));
        if (How == Reduction::bit_and) total &= value;
        if (How == Reduction::bit_or) total |= value;
        if (How == Reduction::bit_xor) total ^= value;
    }
    return total;
}

constexpr WarpOperation synchronise{[](LaneMask, const Lanes&, const Lanes&, Lanes&) {}, true};

constexpr WarpOperation match_any{[](LaneMask group, const Lanes& values, const Lanes&, Lanes& results) {
    for (const unsigned lane : EachLane{group}) results[lane] = lanes_with(values[lane], group, values);
}};

/// A selector is the lane to read, with the flag if that was in range. PTX leaves the value from a lane outside the
/// group undefined, and here it is zero.
constexpr WarpOperation shuffle{[](LaneMask group, const Lanes& values, const Lanes& selectors, Lanes& results) {
    for (const unsigned lane : EachLane{group}) {
        const unsigned from = selectors[lane] % warp_size;
        results[lane] = ((group & lane_bit(from)) != 0 ? values[from] & UINT32_MAX : 0) | (selectors[lane] & flag);
    }
}};

enum class Shuffle : u32 { up, down, butterfly, index };

/// `c` holds a limit, and a mask that divides the warp into segments. A lane that would read past it reads itself.
u64 select_lane(u32 lane, u32 b, u32 c, Shuffle mode) {
    const u32 segment_mask = c >> 8U & 31U, first = lane & segment_mask, limit = first | (c & 31U & ~segment_mask);
    b &= 31U;
    if (mode == Shuffle::up) return lane >= limit + b ? flag | (lane - b) : lane;
    const u32 from = mode == Shuffle::down        ? lane + b
                     : mode == Shuffle::butterfly ? lane ^ b
                                                  : first | (b & ~segment_mask);
    return from <= limit ? flag | from : lane;
}

/// The mask of the lanes that take part is always the last operand.
bool emit(Decoder& d, const WarpOperation& operation, std::size_t mask_index, Slot value = sink_slot,
          Slot selector = sink_slot) {
    if (!d.take("sync")) d.fail();
    const Slot mask = d.source(mask_index);
    const auto targets = mask_index > 0 ? d.targets(0) : std::pair<Slot, Slot>{sink_slot, sink_slot};
    d.emit([=, &operation](Warp& warp) {
        warp.wait(warp.lanes(), targets.first, targets.second);
        warp.rendezvous.arrive(warp, operation, warp.read(mask), warp.read(value), warp.read(selector));
    });
    return true;
}

bool decode_shuffle(Decoder& d) {
    const std::optional<unsigned> mode = d.take_index({"up", "down", "bfly", "idx"});
    if (!mode || !d.take("b32")) d.fail();
    const Slot selector = d.compute([](u32 lane, u32 b, u32 c, Shuffle how) { return select_lane(lane, b, c, how); },
                                    d.lane_numbers(), d.source(2), d.source(3), d.constant(*mode));
    d.emit([selector](Warp& warp) {
        if (warp.observer != nullptr) warp.observer->on_shuffle(warp.event(), warp.read(selector));
    });
    return emit(d, shuffle, 4, d.source(1), selector);
}

bool decode_vote(Decoder& d) {
    d.take_type();
    const Slot value = d.compute([](u64 a) { return a & 1U; }, d.source(1));
    if (d.take("ballot")) return emit(d, uniform<ballot>, 2, value);
    if (d.take("all")) return emit(d, uniform<vote_all>, 2, value);
    if (d.take("any")) return emit(d, uniform<vote_any>, 2, value);
    return d.take("uni") && emit(d, uniform<vote_same>, 2, value);
}

bool decode_match(Decoder& d) {
    const Slot value = d.take_type() == "b64" ? d.source(1) : d.compute([](u32 a) { return a; }, d.source(1));
    if (d.take("any")) return emit(d, match_any, 2, value);
    return d.take("all") && emit(d, uniform<match_all>, 2, value);
}

template <class T>
bool decode_reduction(Decoder& d) {
    if (d.take("add")) return emit(d, uniform<reduce<T, Reduction::add>>, 2, d.source(1));
    if (d.take("min")) return emit(d, uniform<reduce<T, Reduction::min>>, 2, d.source(1));
    if (d.take("max")) return emit(d, uniform<reduce<T, Reduction::max>>, 2, d.source(1));
    if (d.take("and")) return emit(d, uniform<reduce<T, Reduction::bit_and>>, 2, d.source(1));
    if (d.take("or")) return emit(d, uniform<reduce<T, Reduction::bit_or>>, 2, d.source(1));
    return d.take("xor") && emit(d, uniform<reduce<T, Reduction::bit_xor>>, 2, d.source(1));
}

constexpr WarpOperation election{[](LaneMask group, const Lanes&, const Lanes&, Lanes& results) {
    results.fill(first_lane(group));
    results[first_lane(group)] |= flag;
}};

}  // namespace

bool decode_warp_operation(Decoder& d) {
    if (d.is("activemask", "b32")) {
        d.emit([to = d.target(0)](Warp& warp) {
            for (const unsigned lane : EachLane{warp.lanes()}) warp.target(to)[lane] = warp.lanes();
        });
        return true;
    }
    if (d.is("bar", "warp")) return emit(d, synchronise, 0);
    if (d.is("elect")) return emit(d, election, 1);
    if (d.is("shfl")) return decode_shuffle(d);
    if (d.is("vote")) return decode_vote(d);
    if (d.is("match")) return decode_match(d);
    if (d.is("redux", "s32")) return decode_reduction<s32>(d);
    return (d.is("redux", "u32") || d.is("redux", "b32")) && decode_reduction<u32>(d);
}

}  // namespace heddle::simulator

// `atom` and `red`. The lanes take their turns in order, each with a compare-and-swap of the host's, so that blocks on
// other cores see an atomic too.
#include <array>
#include <cstddef>

#include "compute/simulator/instructions/accesses.h"
#include "compute/simulator/instructions/families.h"
#include "compute/simulator/instructions/floats.h"
#include "compute/simulator/warp.h"

namespace heddle::simulator {
namespace {

using Update = Atomic::Update;

/// Returns whether memory changed.
template <class T>
bool exchange(std::byte* bytes, Update update, u64 b, u64 c, u64& old, u64& fresh) {
    T* word = reinterpret_cast<T*>(bytes);
    T seen = __atomic_load_n(word, __ATOMIC_SEQ_CST), wanted{};
    do {
        wanted = from_bits<T>(update(seen, b, c));
    } while (wanted != seen &&
             !__atomic_compare_exchange_n(word, &seen, wanted, true, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
    old = seen;
    fresh = wanted;
    return wanted != seen;
}

template <class T>
Update integer_update(Decoder& d) {
    if (d.take("add")) return [](u64 old, u64 b, u64) { return old + b; };
    if (d.take("and")) return [](u64 old, u64 b, u64) { return old & b; };
    if (d.take("or")) return [](u64 old, u64 b, u64) { return old | b; };
    if (d.take("xor")) return [](u64 old, u64 b, u64) { return old ^ b; };
    if (d.take("exch")) return [](u64, u64 b, u64) { return b; };
    if (d.take("cas")) return [](u64 old, u64 b, u64 c) { return from_bits<T>(old) == from_bits<T>(b) ? c : old; };
    if (d.take("min")) return [](u64 old, u64 b, u64) { return from_bits<T>(b) < from_bits<T>(old) ? b : old; };
    if (d.take("max")) return [](u64 old, u64 b, u64) { return from_bits<T>(b) > from_bits<T>(old) ? b : old; };
    if (d.take("inc")) return [](u64 old, u64 b, u64) { return from_bits<T>(old) >= from_bits<T>(b) ? 0 : old + 1; };
    if (d.take("dec"))
        return [](u64 old, u64 b, u64) { return old == 0 || from_bits<T>(old) > from_bits<T>(b) ? b : old - 1; };
    d.fail();
}

template <class T>
u64 add(u64 old, u64 b, u64 /*c*/) {
    return to_bits(from_bits<T>(old) + from_bits<T>(b));
}

/// In global memory, a GPU's atomic addition of floats flushes subnormal numbers.
u64 add_flushing(u64 old, u64 b, u64 /*c*/) {
    return flush_to_zero(add<float>(flush_to_zero(old, f32_format), flush_to_zero(b, f32_format), 0), f32_format);
}

/// Adds both halves of a pair. A single half is stored without the second.
u64 add_halves(u64 old, u64 b, u64 format_bits) {
    const auto format = from_bits<FloatFormat>(format_bits);
    const auto sum = [&](unsigned shift) {
        return narrow(widen(old >> shift, format) + widen(b >> shift, format), format) << shift;
    };
    return sum(0) | sum(16);
}

void choose_update(Decoder& d, const Type& type, Atomic& atomic) {
    if (!type.is_float()) {
        atomic.update = type == "s32"          ? integer_update<s32>(d)
                        : type == "s64"        ? integer_update<s64>(d)
                        : type.size_bytes == 2 ? integer_update<u16>(d)
                        : type.size_bytes == 4 ? integer_update<u32>(d)
                                               : integer_update<u64>(d);
        if (d.is("atom") && d.instruction().statement->has("cas")) atomic.c = d.source(3);
        return;
    }
    if (!d.take("add")) d.fail();
    if (type == "f32") {
        atomic.update = add<float>;
        atomic.update_in_global = add_flushing;
    } else if (type == "f64") {
        atomic.update = add<double>;
    } else {
        if (!d.take("noftz") || type.format->bits() != 16) d.fail();
        atomic.update = add_halves;
        atomic.c = d.constant(to_bits(*type.format));
    }
}

}  // namespace

void Atomic::perform(Warp& warp) const {
    const auto exchange_one = memory.size_bytes == 8   ? exchange<u64>
                              : memory.size_bytes == 4 ? exchange<u32>
                                                       : exchange<u16>;
    const Lanes &bs = warp.read(b), &cs = warp.read(c);
    Lanes olds{}, fresh{};
    bool has_changed = false;
    for (Request request(warp, memory); request.next_space();) {
        const Update chosen = request.space == Space::global && update_in_global != nullptr ? update_in_global : update;
        for (const unsigned lane : EachLane{request.lanes})
            has_changed |= exchange_one(request.memory[lane], chosen, bs[lane], cs[lane], olds[lane], fresh[lane]);
        request.announce(std::array<const Lanes*, 1>{&fresh}, &olds);
    }
    warp.write(old, olds);
    if (has_changed)
        warp.note_progress();
    else if (old != sink_slot)
        warp.note_poll();
}

bool decode_atomic(Decoder& d) {
    if (!d.is_any({"atom", "red"})) return false;
    const std::size_t address = d.is("atom") ? 1 : 0;
    const Type type = d.take_type();
    if (type.size_bytes < 2) d.fail();
    const std::optional<unsigned> vector = d.take_index({"v2", "v4", "v8"});
    const unsigned count = vector ? 2U << *vector : 1;

    Atomic atomic{d.memory(d.operand(address), d.take_space(), type.size_bytes, Access::Kind::atomic)};
    atomic.memory.ordering = Ordering::relaxed;
    take_ordering(d, atomic.memory.ordering, atomic.memory.scope);
    take_cache_hints(d);
    choose_update(d, type, atomic);
    if (type.is_float()) count_flops(d, type, count);
    // Each element of a vector is an atomic of its own.
    for (unsigned i = 0; i < count; ++i, atomic.memory.offset += type.size_bytes) {
        atomic.b = d.source(d.elements(d.operand(address + 1), count)[i]);
        if (d.is("atom")) atomic.old = d.target(d.elements(d.operand(0), count)[i]);
        d.emit([atomic](Warp& warp) { atomic.perform(warp); });
    }
    return true;
}

}  // namespace heddle::simulator

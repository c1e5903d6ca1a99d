// Asynchronous copies (`cp.async`), and the barriers in shared memory (`mbarrier`) that `cuda::barrier` and
// `cuda::pipeline` are made of. A copy is made at once, which is one of the things that a GPU may do.
#include <cstddef>
#include <vector>

#include "compute/simulator/instructions/accesses.h"
#include "compute/simulator/instructions/families.h"
#include "compute/simulator/warp.h"

namespace heddle::simulator {
namespace {

/// The 64 bits of an mbarrier, whose layout PTX leaves open.
struct BarrierState {
    static constexpr u64 count_mask = (1U << 20U) - 1;

    explicit BarrierState(u64 bits)
        : pending(bits & count_mask), expected(bits >> 20U & count_mask), bytes(bits >> 40U), phase(bits >> 63U) {}

    /// The phase ends when no arrival and no byte is still to come.
    [[nodiscard]] u64 settled() const {
        const u64 bytes_left = bytes & (2 * count_mask + 1);
        const bool is_over = (pending & count_mask) == 0 && bytes_left == 0;
        return ((is_over ? expected : pending) & count_mask) | (expected & count_mask) << 20U | bytes_left << 40U |
               (is_over ? phase + 1 : phase) << 63U;
    }

    u64 pending, expected, bytes, phase;
};

u64 arrive(u64 old, u64 arrivals, u64 more_bytes) {
    BarrierState state(old);
    state.pending -= arrivals;
    state.bytes += more_bytes;
    return state.settled();
}

u64 arrive_and_drop(u64 old, u64 arrivals, u64 more_bytes) {
    return arrive(old - ((arrivals & BarrierState::count_mask) << 20U), arrivals, more_bytes);
}

MemoryOperand barrier_at(Decoder& d, std::size_t index, Space space, Access::Kind kind, Ordering ordering) {
    MemoryOperand memory = d.memory(d.operand(index), space, 8, kind);
    memory.ordering = ordering;
    memory.scope = Scope::block;
    take_ordering(d, memory.ordering, memory.scope);
    return memory;
}

void emit_update(Decoder& d, std::size_t index, Space space, Atomic::Update update, Slot old, Slot arrivals,
                 Slot bytes) {
    const Atomic atomic{barrier_at(d, index, space, Access::Kind::atomic, Ordering::release), update, old, arrivals,
                        bytes};
    d.emit([atomic](Warp& warp) { atomic.perform(warp); });
}

Slot negated(Decoder& d, Slot value) {
    return d.compute([](u64 a) { return 0 - a; }, value);
}

void decode_mbarrier(Decoder& d) {
    d.instruction().category = Category::synchronisation;
    if (!d.take("b64")) d.fail();
    const Space space = d.take_space();
    const Slot none = d.constant(0), one = d.constant(1);
    const std::string_view action = d.take_any({"init", "inval", "arrive", "arrive_drop", "expect_tx", "complete_tx",
                                                "test_wait", "try_wait", "pending_count"});
    if (action == "init" || action == "inval") {
        const auto fresh = [](u64 count) { return (count & BarrierState::count_mask) * (1 + (1U << 20U)); };
        const Transfer store{barrier_at(d, 0, space, Access::Kind::store, Ordering::weak),
                             {action == "init" ? d.compute(fresh, d.source(1)) : none}};
        d.emit([store](Warp& warp) { store.store(warp); });
    } else if (action.starts_with("arrive")) {
        d.take("noComplete");
        const bool counts_bytes = d.take("expect_tx");
        const Slot amount = d.operand_count() > 2 ? d.source(2) : one;
        emit_update(d, 1, space, action == "arrive" ? arrive : arrive_and_drop, d.target(0),
                    counts_bytes ? one : amount, counts_bytes ? amount : none);
    } else if (action.ends_with("_tx")) {
        emit_update(d, 0, space, arrive, sink_slot, none,
                    action == "expect_tx" ? d.source(1) : negated(d, d.source(1)));
    } else if (action.ends_with("_wait")) {
        const Transfer load{barrier_at(d, 1, space, Access::Kind::load, Ordering::acquire), {d.temporary()}};
        d.emit([load](Warp& warp) { load.load(warp); });
        const Slot phase = d.take("parity")
                               ? d.source(2)
                               : d.compute([](u64 token) { return BarrierState(token).phase; }, d.source(2));
        d.compute_into(
            d.target(0), [](u64 now, u64 waited) { return BarrierState(now).phase ^ waited; }, load.registers[0],
            phase);
        if (d.operand_count() > 3) d.operand(3);  // How long it may sleep.
    } else if (action == "pending_count") {
        d.map([](u64 token) { return BarrierState(token).pending; });
    } else {
        d.fail();
    }
}

LaneMask lanes_with_at_least(const Warp& warp, Slot sizes, u64 size_bytes) {
    LaneMask found = 0;
    for (const unsigned lane : EachLane{warp.lanes()})
        found |= from_bits<u32>(warp.read(sizes)[lane]) >= size_bytes ? lane_bit(lane) : 0;
    return found;
}

/// A copy of one piece for each lane, through registers.
struct Copy {
    Copy(Decoder& d, std::uint32_t size_bytes) {
        const Space to = d.take_space(), from = d.take_space();
        store.memory = d.memory(d.operand(0), to, size_bytes, Access::Kind::store);
        load.memory = d.memory(d.operand(1), from, size_bytes, Access::Kind::load);
        while (load.registers.size() < size_bytes / 4) load.registers.push_back(d.temporary());
        store.registers = load.registers;
    }

    Transfer load, store;
};

/// Only the first so many bytes are read, and the rest are zero.
void decode_copy(Decoder& d, bool has_policy) {
    const s64 size = d.operand(2).value;
    if (size != 4 && size != 8 && size != 16) d.fail();
    const auto size_bytes = static_cast<std::uint32_t>(size);
    Slot wanted = d.operand_count() > (has_policy ? 4U : 3U) ? d.source(3) : d.constant(size_bytes);
    if (d.operand_count() > 3 && d.register_bytes(d.operand(3)) == 1)
        wanted =
            d.compute([](bool is_ignored, u32 all) { return is_ignored ? 0 : all; }, wanted, d.constant(size_bytes));

    d.emit([=, copy = Copy(d, size_bytes), byte = d.temporary()](Warp& warp) {
        const LaneMask whole = lanes_with_at_least(warp, wanted, size_bytes);
        for (const Slot word : copy.load.registers) warp.target(word).fill(0);
        copy.load.load(warp, whole);
        for (unsigned i = 0; i < size_bytes; ++i) {
            const LaneMask partial = lanes_with_at_least(warp, wanted, i + 1) & ~whole;
            if (partial == 0) break;
            Transfer one{copy.load.memory, {byte}};
            one.memory.offset += i;
            one.memory.size_bytes = 1;
            one.load(warp, partial);
            for (const unsigned lane : EachLane{partial})
                warp.target(copy.load.registers[i / 4])[lane] |= warp.read(byte)[lane] << (i % 4 * 8);
        }
        copy.store.store(warp);
    });
}

void decode_bulk_copy(Decoder& d) {
    constexpr u64 max_bytes = 1U << 18U;  // More than shared memory holds.
    const Slot size = d.source(2);
    d.emit([size, first = Copy(d, 16)](Warp& warp) {
        Copy copy = first;
        for (u64 end = 16; end <= max_bytes; end += 16) {
            const LaneMask lanes = lanes_with_at_least(warp, size, end);
            if (lanes == 0) break;
            copy.load.load(warp, lanes);
            copy.store.store(warp, lanes);
            copy.load.memory.offset += 16;
            copy.store.memory.offset += 16;
        }
    });
    if (d.take("mbarrier::complete_tx::bytes"))
        emit_update(d, 3, Space::shared, arrive, sink_slot, d.constant(0), negated(d, size));
    else if (!d.take("bulk_group"))
        d.fail();
}

}  // namespace

bool decode_asynchronous(Decoder& d) {
    if (d.is("mbarrier")) {
        decode_mbarrier(d);
        return true;
    }
    if (!d.is("cp", "async")) return false;
    const bool is_bulk = d.take("bulk"), has_policy = d.instruction().statement->has("L2::cache_hint");
    take_cache_hints(d);
    if (!d.take_any({"commit_group", "wait_group", "wait_all"}).empty()) {
        d.instruction().category = Category::synchronisation;
        d.take("read");
        if (d.operand_count() > 0) d.operand(0);
    } else if (d.take("mbarrier") && d.take("arrive") && d.take("b64")) {
        // Without `.noinc`, it expects one more arrival and then makes it.
        const Space space = d.take_space();
        emit_update(d, 0, space, arrive, sink_slot, d.constant(d.take("noinc") ? 1 : 0), d.constant(0));
    } else if (is_bulk) {
        decode_bulk_copy(d);
    } else {
        decode_copy(d, has_policy);
    }
    return true;
}

}  // namespace heddle::simulator

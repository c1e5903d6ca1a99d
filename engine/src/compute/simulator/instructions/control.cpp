// Branches, calls, exits and the stack.
#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "compute/simulator/instructions/families.h"
#include "compute/simulator/warp.h"

namespace heddle::simulator {
namespace {

/// Calls `visit(value, lanes)` once for each value that running lanes have, unless the launch ends.
template <class Visit>
void for_each_distinct(Warp& warp, Slot slot, u64 value_mask, const Visit& visit) {
    const Lanes values = warp.read(slot);
    for (LaneMask rest = warp.lanes(); rest != 0 && !warp.core.has_launch_ended();) {
        const u64 value = values[first_lane(rest)] & value_mask;
        LaneMask same = 0;
        for (const unsigned lane : EachLane{rest}) same |= (values[lane] & value_mask) == value ? lane_bit(lane) : 0;
        visit(value, same);
        rest &= ~same;
    }
}

void decode_indexed_branch(Decoder& d) {
    d.emit([index = d.source(0), table = d.label_table(d.operand(1).name)](Warp& warp) {
        for_each_distinct(warp, index, UINT32_MAX, [&](u64 chosen, LaneMask lanes) {
            if (chosen < table.size())
                warp.jump(lanes, table[chosen]);
            else
                warp.halt(Fault::Kind::bad_jump, lanes, "the index is past the end of the table");
        });
    });
}

/// `call (results), function, (arguments), prototype`, where all but the function may be left out.
void decode_call(Decoder& d) {
    std::size_t next = 0;
    const auto take_list = [&](std::vector<Passed>& list, bool is_result) {
        if (next == d.operand_count() || d.operand(next).kind != ptx::Operand::Kind::list) return;
        for (const ptx::Operand& each : d.operand(next++).parts) list.push_back(d.passed(each, is_result));
    };
    take_list(d.step().call.results, true);
    const ptx::Operand& callee = d.operand(next++);
    take_list(d.step().call.arguments, false);

    if (d.register_bytes(callee) > 0) {
        d.operand(next);  // The prototype. The call compares its arguments with the function's own parameters.
    } else {
        const Symbol* symbol = d.linker.find(callee.name);
        if (symbol == nullptr || symbol->space != Space::other) d.fail("there is no such function");
        const ptx::Function& function = function_at(d.linker.module.program(), symbol->address);
        if (!function.is_defined() && decode_system_call(d, callee.name)) return;
        if (!function.is_defined() || function.is_kernel)
            d.fail("the simulator lacks the function " + std::string(callee.name));
    }
    d.linker.code.has_dynamic_stack = true;
    d.emit([address = d.source(callee)](Warp& warp) {
        for_each_distinct(warp, address, ~u64{0}, [&](u64 chosen, LaneMask lanes) {
            const auto& functions = warp.core.grid.code.functions;
            if (const auto found = functions.find(chosen); found != functions.end())
                warp.call(lanes, found->second);
            else
                warp.halt(Fault::Kind::bad_jump, lanes, "the pointer is not to a function");
        });
    });
}

void decode_alloca(Decoder& d) {
    const u64 mask = d.take_type().size_bytes == 8 ? ~u64{0} : UINT32_MAX;
    const u64 alignment = d.operand_count() > 2 ? static_cast<u64>(d.operand(2).value) : 8;
    if (!std::has_single_bit(alignment) || alignment > max_frame_bytes) d.fail("its alignment is impossible");
    d.take("local");
    d.linker.code.has_dynamic_stack = true;
    d.emit([=, pointer = d.target(0), size = d.source(1)](Warp& warp) {
        for (const unsigned lane : EachLane{warp.lanes()}) {
            if (!warp.core.has_launch_ended())
                warp.target(pointer)[lane] = warp.push(lane, warp.read(size)[lane] & mask, alignment);
        }
    });
}

/// Only what `alloca` took in this function can be given back.
void decode_stackrestore(Decoder& d) {
    d.take_type();
    const auto restore = [](u32 saved, u64 now, u64 frame) { return std::clamp<u64>(saved, now, frame); };
    d.compute_into(stack_slot, restore, d.source(0), Slot{stack_slot}, Slot{frame_slot});
}

}  // namespace

bool decode_control(Decoder& d) {
    if (d.is_any({"bra", "brx", "call", "ret"})) d.take("uni");
    if (d.is("bra")) {
        d.emit([to = d.label(d.operand(0).name)](Warp& warp) { warp.jump(warp.lanes(), to); });
    } else if (d.is("brx", "idx")) {
        decode_indexed_branch(d);
    } else if (d.is("call")) {
        decode_call(d);
    } else if (d.is("ret")) {
        d.emit([](Warp& warp) { warp.return_to_caller(); });
    } else if (d.is("exit")) {
        d.emit([](Warp& warp) { warp.exit(); });
    } else if (d.is_any({"trap", "brkpt"})) {
        d.emit([](Warp& warp) { warp.halt(Fault::Kind::trap); });
    } else if (d.is("nanosleep", "u32")) {
        d.emit([duration = d.source(0)](Warp& warp) {
            warp.core.sleep(std::min(from_bits<u32>(warp.read(duration)[first_lane(warp.lanes())]), 1'000'000U));
            warp.note_poll();
        });
    } else if (d.is("alloca")) {
        decode_alloca(d);
    } else if (d.is("stacksave")) {
        d.take_type();
        d.copy(d.target(0), stack_slot);
    } else if (d.is("stackrestore")) {
        decode_stackrestore(d);
    } else {
        // Launches never overlap, so there is nothing to wait for.
        return d.is("griddepcontrol", "wait") || d.is("griddepcontrol", "launch_dependents");
    }
    return true;
}

}  // namespace heddle::simulator

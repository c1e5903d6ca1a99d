// A decoded kernel, as closure-threaded code: each PTX instruction is a Step, whose few Actions each do one thing to
// all the lanes of a warp. Names, types and modifiers are dealt with once, by the Decoder, and never while running.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "compute/simulator/instruction.h"
#include "compute/simulator/lanes.h"
#include "compute/simulator/small_floats.h"

namespace heddle::simulator {

class Warp;
using Action = std::function<void(Warp&)>;

/// Where an operand is: a register of the running function, or if it is negative, `Code::constants[~slot]`.
using Slot = std::int32_t;
/// Every function's first registers. The sink takes results that nobody wants.
enum : Slot { frame_slot, stack_slot, carry_slot, sink_slot, first_free_slot };

/// Where lanes go next. Of a warp's diverged paths, that with the lowest rank runs first: see control_flow.h.
struct Target {
    std::uint32_t step = 0, rank = 0;
    bool is_backward = false;
};

/// A register that holds a floating-point number, `shift` bits up.
struct FloatOperand {
    Slot slot = sink_slot;
    FloatFormat format = f32_format;
    unsigned shift = 0;
};

/// An argument or a result of a call: a register, or `.param` bytes in the function's stack frame.
struct Passed {
    std::optional<Slot> slot;
    std::uint32_t offset_bytes = 0, size_bytes = 0;
};

struct Signature {
    std::vector<Passed> arguments, results;
};

struct Step {
    std::vector<Action> actions;
    std::optional<Slot> guard;
    bool is_guard_negated = false;
    std::uint32_t rank = 0;
    Target next;
    std::vector<FloatOperand> float_inputs, float_results;  ///< For Observer::on_non_finite.
    Signature call;                                         ///< The caller's side, if it is a call.
};

/// A decoded function.
struct Routine {
    Target entry;
    Signature signature;
    std::uint32_t register_count = first_free_slot;
    std::uint32_t frame_bytes = 0, frame_alignment = 16;
};

struct Code {
    const ptx::Function* source = nullptr;
    std::vector<Step> steps;
    std::vector<Instruction> instructions;  ///< One for each step.
    std::vector<Lanes> constants;
    Routine kernel;
    std::map<std::uint64_t, Routine> functions;  ///< By address.
    std::deque<ptx::Statement> implicit_returns;

    std::vector<Symbol> parameters, shared_variables;
    std::uint32_t argument_bytes = 0;
    std::uint32_t static_shared_bytes = 0;     ///< Without red zones.
    std::uint32_t dynamic_shared_address = 0;  ///< After all the rest.
    bool uses_reserved_shared = false;
    bool has_dynamic_stack = false;  ///< It has calls or `alloca`.
};

}  // namespace heddle::simulator

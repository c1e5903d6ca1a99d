// Decodes one PTX function into Steps. The files in instructions/ know what each opcode does, and use a Decoder to read
// the statement's modifiers and operands and to emit its Actions. A modifier or an operand that they leave unread is an
// error, so nothing is ever guessed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "compute/ptx/names.h"
#include "compute/simulator/code.h"
#include "compute/simulator/control_flow.h"
#include "compute/simulator/lane_function.h"
#include "compute/simulator/linker.h"
#include "compute/simulator/request.h"

namespace heddle::simulator {

/// A modifier such as "s32" or "f16x2".
struct Type {
    [[nodiscard]] bool is_float() const { return format.has_value(); }
    [[nodiscard]] bool is_signed() const { return name.starts_with('s'); }
    [[nodiscard]] unsigned bits() const { return 8 * size_bytes; }
    bool operator==(std::string_view other) const { return name == other; }

    std::string_view name;
    unsigned size_bytes = 0;  ///< Of both halves, for a pair.
    unsigned count = 1;       ///< 2 for a pair, whose first half is in the low bits.
    std::optional<FloatFormat> format = {};
};

class Decoder {
public:
    Decoder(Linker& shared, const ptx::Function& function, Routine& routine);
    void decode();

    // The opcode and the modifiers. Each modifier can be taken once.
    [[nodiscard]] std::string_view opcode() const { return statement_->opcode; }
    [[nodiscard]] bool is_any(std::initializer_list<std::string_view> opcodes) const;
    /// Takes the modifier if both match.
    bool is(std::string_view name, std::string_view modifier = {});
    bool take(std::string_view modifier);
    /// The first of these that the statement has, or an empty view.
    std::string_view take_any(std::initializer_list<std::string_view> modifiers);
    /// The same, as an index.
    std::optional<unsigned> take_index(std::initializer_list<std::string_view> modifiers);
    [[nodiscard]] std::optional<Type> next_type() const;
    Type take_type();
    Space take_space();

    // Operands.
    [[nodiscard]] std::size_t operand_count() const { return statement_->operands.size(); }
    const ptx::Operand& operand(std::size_t index);
    /// The parts of a vector, which must have `count`, or the operand itself if that is 1.
    std::span<const ptx::Operand> elements(const ptx::Operand& vector, std::size_t count) const;
    /// A register, a constant, a special register, or the address of a variable or function.
    Slot source(const ptx::Operand& from);
    Slot source(std::size_t index) { return source(operand(index)); }
    std::vector<Slot> sources(std::size_t first_index, std::size_t count);
    Slot target(const ptx::Operand& to);
    Slot target(std::size_t index) { return target(operand(index)); }
    /// Both parts of `a|b`, or the one register and the sink.
    std::pair<Slot, Slot> targets(std::size_t index);
    /// Zero if it is not a register.
    [[nodiscard]] unsigned register_bytes(const ptx::Operand& named) const;
    MemoryOperand memory(const ptx::Operand& address, Space space, std::uint32_t size_bytes, Access::Kind kind);
    Passed passed(const ptx::Operand& named, bool is_result);
    [[nodiscard]] Target label(std::string_view name) const;
    /// The labels of a `.branchtargets`.
    [[nodiscard]] std::vector<Target> label_table(std::string_view name) const;

    // Emitting.
    Slot constant(std::uint64_t bits);
    /// Each lane's own number.
    Slot lane_numbers();
    /// A register that lasts until the end of this instruction.
    Slot temporary();
    void emit(Action action) { step().actions.push_back(std::move(action)); }
    void apply(LaneFunction function, Slot output, std::span<const Slot> inputs);
    void copy(Slot output, Slot input);
    template <class Function, class... Slots>
    Slot compute_into(Slot output, Function function, Slots... inputs) {
        static_assert(LaneLoop<Function>::arity == sizeof...(Slots));
        apply(for_each_lane(function), output, std::array{inputs...});
        return output;
    }
    template <class Function, class... Slots>
    Slot compute(Function function, Slots... inputs) {
        return compute_into(temporary(), function, inputs...);
    }
    /// The usual instruction: the first operand is a function of the rest. Returns true, for brevity.
    template <class Function>
    bool map(Function function) {
        return map(for_each_lane(function));
    }
    bool map(LaneFunction function);

    Step& step() { return linker.code.steps.back(); }
    Instruction& instruction() { return linker.code.instructions.back(); }
    [[nodiscard]] bool is_in_kernel() const { return function_.is_kernel; }
    /// Throws an Error with the statement's lines in the PTX and in the source.
    [[noreturn]] void fail(const std::string& cause = "the simulator lacks this instruction") const;

    Linker& linker;

private:
    void lay_out_frame();
    void find_control_flow();
    void decode_statement(ControlFlow::Node node);
    [[nodiscard]] ControlFlow::Node node_at_label(std::string_view name, std::uint32_t scope) const;
    [[nodiscard]] std::vector<ControlFlow::Node> nodes_of_table(std::string_view name) const;
    Slot register_slot(ptx::Names::Found found);
    Passed passed(ptx::Names::Found found);
    Slot literal(const ptx::Operand& number);

    /// A name's value is `base`, if there is one, plus `offset`.
    struct Named {
        std::optional<Slot> base;
        std::uint64_t offset = 0;
        Space space = Space::reg;
    };
    Named look_up(std::string_view name);

    const ptx::Function& function_;
    Routine& routine_;
    ptx::Names names_;
    std::map<std::pair<const ptx::Variable*, std::uint32_t>, Slot> registers_;
    std::map<const ptx::Variable*, std::uint32_t> frame_offsets_;
    std::vector<Slot> temporaries_;
    std::vector<const ptx::Statement*> nodes_;  ///< The instructions, in the order of the text.
    std::vector<ControlFlow::Node> node_at_;    ///< For each statement, the first instruction from there on.
    std::optional<ControlFlow> flow_;

    // The statement that is being decoded.
    const ptx::Statement* statement_ = nullptr;
    ControlFlow::Node node_ = 0;
    std::vector<std::string_view> modifiers_;
    std::size_t operands_read_ = 0, temporaries_used_ = 0;
};

}  // namespace heddle::simulator

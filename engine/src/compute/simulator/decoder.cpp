// The Decoder's work on a whole function, and on a statement's modifiers. Operands are in decoder_operands.cpp.
#include "compute/simulator/decoder.h"

#include <heddle/error.h>

#include <algorithm>

#include "compute/ptx/reader.h"
#include "compute/simulator/instructions/families.h"
#include "compute/simulator/memory.h"

namespace heddle::simulator {
namespace {

using Kind = ptx::Statement::Kind;

std::optional<Type> type_named(std::string_view name) {
    if (name == "e4m3x2") return Type{name, 2, 2, e4m3_format};
    if (name == "e5m2x2") return Type{name, 2, 2, e5m2_format};
    Type type{name, ptx::size_of_type(name), name.ends_with("x2") ? 2U : 1U};
    if (name == "f64") type.format = f64_format;
    if (name == "f32") type.format = f32_format;
    if (name == "tf32") type.format = tf32_format;
    if (name.starts_with("f16")) type.format = f16_format;
    if (name.starts_with("bf16")) type.format = bf16_format;
    return type.size_bytes > 0 && type.size_bytes <= 8 && name != "f8" ? std::optional(type) : std::nullopt;
}

}  // namespace

Decoder::Decoder(Linker& shared, const ptx::Function& function, Routine& routine)
    : linker(shared), function_(function), routine_(routine), names_(function) {}

void Decoder::decode() {
    // Running off the end of a function returns from it.
    ptx::Statement& last = linker.code.implicit_returns.emplace_back();
    last.opcode = "ret";
    last.text = function_.name;
    last.ptx_line = function_.ptx_line;
    statement_ = &last;

    lay_out_frame();
    find_control_flow();
    routine_.entry = flow_->entering(0);
    for (const ControlFlow::Node node : flow_->order()) decode_statement(node);
}

void Decoder::lay_out_frame() {
    // Variables in braces that do not nest could share bytes, but only calls' parameters are there, and those are
    // small.
    std::uint64_t end = 0;
    for (const auto* list : {&function_.results, &function_.parameters, &function_.variables}) {
        for (const ptx::Variable& variable : *list) {
            if ((variable.space != Space::local && variable.space != Space::param) || linker.find(variable) != nullptr)
                continue;
            const std::uint64_t offset = align_up(end, variable.alignment_bytes);
            end = offset + variable.size_bytes;
            if (std::max<std::uint64_t>(end, variable.alignment_bytes) > max_frame_bytes)
                fail("a thread may have at most 512 KiB of local memory");
            frame_offsets_[&variable] = static_cast<std::uint32_t>(offset);
            routine_.frame_alignment = std::max(routine_.frame_alignment, variable.alignment_bytes);
        }
    }
    routine_.frame_bytes = static_cast<std::uint32_t>(end);
    if (function_.is_kernel) return;
    for (const ptx::Variable& each : function_.parameters) routine_.signature.arguments.push_back(passed({&each}));
    for (const ptx::Variable& each : function_.results) routine_.signature.results.push_back(passed({&each}));
}

void Decoder::find_control_flow() {
    for (const ptx::Statement& statement : function_.body) {
        node_at_.push_back(static_cast<ControlFlow::Node>(nodes_.size()));
        if (statement.kind == Kind::instruction) nodes_.push_back(&statement);
    }
    nodes_.push_back(&linker.code.implicit_returns.back());

    std::vector<std::vector<ControlFlow::Node>> successors(nodes_.size());
    for (ControlFlow::Node node = 0; node < nodes_.size(); ++node) {
        statement_ = nodes_[node];
        if (opcode() == "bra") successors[node] = {node_at_label(operand(0).name, statement_->scope)};
        if (opcode() == "brx") successors[node] = nodes_of_table(operand(1).name);
        if (!statement_->guard.empty() || !is_any({"bra", "brx", "ret", "exit", "trap"}))
            successors[node].push_back(node + 1);
    }
    flow_.emplace(successors, static_cast<std::uint32_t>(linker.code.steps.size()));
}

void Decoder::decode_statement(ControlFlow::Node node) {
    node_ = node;
    statement_ = nodes_[node];
    modifiers_ = statement_->modifiers;
    operands_read_ = temporaries_used_ = 0;
    linker.code.instructions.push_back({statement_, &function_, flow_->entering(node).step});
    linker.code.steps.emplace_back().rank = flow_->entering(node).rank;
    if (node + 1 < nodes_.size()) step().next = flow_->edge(node, node + 1);
    if (!statement_->guard.empty()) {
        step().guard = register_slot(names_.find(statement_->guard, statement_->scope));
        step().is_guard_negated = statement_->is_guard_negated;
    }

    const bool is_known = std::ranges::any_of(families, [&](const Family& family) {
        instruction().category = family.category;
        return family.decode(*this);
    });
    if (!is_known) fail();
    if (!modifiers_.empty()) fail("the simulator lacks ." + std::string(modifiers_[0]) + " for this instruction");
    if (operands_read_ < operand_count()) fail("the simulator lacks this instruction with so many operands");
}

ControlFlow::Node Decoder::node_at_label(std::string_view name, std::uint32_t scope) const {
    const std::optional<std::size_t> found = names_.find_label(name, scope);
    if (!found) fail("there is no such label");
    return node_at_[*found];
}

std::vector<ControlFlow::Node> Decoder::nodes_of_table(std::string_view name) const {
    const std::size_t at = names_.find_label(name, statement_->scope).value_or(function_.body.size()) + 1;
    if (at >= function_.body.size() || function_.body[at].opcode != "branchtargets") fail("there is no such table");
    std::vector<ControlFlow::Node> nodes;
    for (const ptx::Operand& each : function_.body[at].operands)
        nodes.push_back(node_at_label(each.name, function_.body[at].scope));
    return nodes;
}

Target Decoder::label(std::string_view name) const {
    return flow_->edge(node_, node_at_label(name, statement_->scope));
}

std::vector<Target> Decoder::label_table(std::string_view name) const {
    std::vector<Target> table;
    for (const ControlFlow::Node node : nodes_of_table(name)) table.push_back(flow_->edge(node_, node));
    return table;
}

bool Decoder::is_any(std::initializer_list<std::string_view> opcodes) const {
    return std::ranges::find(opcodes, opcode()) != opcodes.end();
}

bool Decoder::is(std::string_view name, std::string_view modifier) {
    return opcode() == name && (modifier.empty() || take(modifier));
}

bool Decoder::take(std::string_view modifier) {
    const auto found = std::ranges::find(modifiers_, modifier);
    if (found == modifiers_.end()) return false;
    modifiers_.erase(found);
    return true;
}

std::optional<unsigned> Decoder::take_index(std::initializer_list<std::string_view> modifiers) {
    const auto found = std::ranges::find_first_of(modifiers_, modifiers);
    if (found == modifiers_.end()) return std::nullopt;
    const auto index = static_cast<unsigned>(std::ranges::find(modifiers, *found) - modifiers.begin());
    modifiers_.erase(found);
    return index;
}

std::string_view Decoder::take_any(std::initializer_list<std::string_view> modifiers) {
    const std::optional<unsigned> index = take_index(modifiers);
    return index ? modifiers.begin()[*index] : std::string_view();
}

std::optional<Type> Decoder::next_type() const {
    for (const std::string_view modifier : modifiers_) {
        if (const std::optional<Type> type = type_named(modifier)) return type;
    }
    return std::nullopt;
}

Type Decoder::take_type() {
    const std::optional<Type> type = next_type();
    if (!type) fail();
    take(type->name);
    return *type;
}

// Each block is a cluster of its own.
Space Decoder::take_space() {
    const std::string_view name = take_any({"global", "shared", "shared::cta", "shared::cluster", "local", "const",
                                            "param", "param::entry", "param::func"});
    if (name.starts_with("shared")) return Space::shared;
    if (name.starts_with("param")) return Space::param;
    return name == "global"  ? Space::global
           : name == "local" ? Space::local
           : name == "const" ? Space::constant
                             : Space::generic;
}

void Decoder::fail(const std::string& cause) const {
    const ptx::Program& program = linker.module.program();
    std::string place;
    for (std::uint32_t at = statement_->location; at != 0; at = program.locations[at].inlined_at) {
        const ptx::Location& each = program.locations[at];
        place += std::string(program.file_of(each)) + ":" + std::to_string(each.line) +
                 (each.inlined_at != 0 ? ", inlined at " : ", ");
    }
    std::string text(statement_->text.substr(0, 120));
    std::ranges::replace_if(
        text, [](char c) { return c == '\t' || c == '\n'; }, ' ');
    throw Error(Blame::input, "simulate " + std::string(linker.code.source->name),
                place + "PTX line " + std::to_string(statement_->ptx_line) + ": `" + text + "`: " + cause);
}

}  // namespace heddle::simulator

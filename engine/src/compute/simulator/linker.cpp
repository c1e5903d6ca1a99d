#include "compute/simulator/linker.h"

#include <heddle/error.h>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <utility>

#include "compute/simulator/decoder.h"
#include "compute/simulator/memory.h"

namespace heddle::simulator {
namespace {

constexpr std::uint64_t max_argument_bytes = 32764, max_shared_address = 1U << 28U;

/// Only such a call names a prototype or a list of targets, after its arguments.
bool is_indirect_call(const ptx::Statement& statement) {
    const auto is_name = [](const ptx::Operand& operand) { return operand.kind == ptx::Operand::Kind::name; };
    return statement.opcode == "call" && std::ranges::count_if(statement.operands, is_name) > 1;
}

}  // namespace

std::shared_ptr<const Code> link(Module& module, std::string_view kernel) {
    const ptx::Function* function = module.program().find_function(kernel);
    if (function == nullptr || !function->is_kernel || !function->is_defined())
        throw Error(Blame::input, "simulate " + std::string(kernel), "the PTX has no such kernel");
    auto code = std::make_shared<Code>();
    Linker(module, *code).link(*function);
    return code;
}

Linker::Linker(Module& loaded, Code& output) : module(loaded), code(output) {
    for (const ptx::Variable& variable : module.program().variables) unreached_variables_[variable.name] = &variable;
    for (const ptx::Function& function : module.program().functions) unreached_functions_[function.name] = &function;
    for (const Symbol& symbol : module.variables()) by_name_[symbol.name] = symbol;
}

void Linker::link(const ptx::Function& kernel) {
    code.source = &kernel;
    functions_.push_back(&kernel);
    // Both lists grow meanwhile.
    for (std::size_t f = 0, v = 0; f < functions_.size() || v < variables_.size();) {
        if (f < functions_.size()) {
            for (const ptx::Statement& statement : functions_[f++]->body) {
                for (const ptx::Operand& operand : statement.operands) reach(operand);
                if (is_indirect_call(statement)) reach_all_pointed_to();
            }
        } else {
            for (const ptx::Relocation& relocation : variables_[v++]->relocations) reach(relocation.symbol);
        }
    }
    lay_out_parameters();
    lay_out_shared();
    for (const ptx::Function* function : functions_) {
        Routine& routine =
            function == &kernel ? code.kernel : code.functions[function_address(module.program(), *function)];
        Decoder(*this, *function, routine).decode();
    }
}

void Linker::reach(const ptx::Operand& operand) {
    if (!operand.name.empty() && operand.name[0] != '%') reach(operand.name);
    for (const ptx::Operand& part : operand.parts) reach(part);
}

void Linker::reach(std::string_view name) {
    if (const auto variable = unreached_variables_.extract(name)) variables_.push_back(variable.mapped());
    if (unreached_functions_.erase(name) == 0) return;
    const std::uint64_t address = module.address_of_function(name);
    if (address == 0) return;
    by_name_[name] = {name, Space::other, address};
    const ptx::Function& function = function_at(module.program(), address);
    if (function.is_defined() && !function.is_kernel && std::ranges::count(functions_, &function) == 0)
        functions_.push_back(&function);
}

// An object that another kernel made may point to any function whose address the module takes.
void Linker::reach_all_pointed_to() {
    if (std::exchange(has_reached_all_pointed_to_, true)) return;
    for (const ptx::Variable& variable : module.program().variables) {
        for (const ptx::Relocation& relocation : variable.relocations) reach(relocation.symbol);
    }
    for (const ptx::Function& function : module.program().functions) {
        for (const ptx::Statement& statement : function.body) {
            if (statement.opcode == "mov" && statement.operands.size() == 2 &&
                unreached_functions_.contains(statement.operands[1].name))
                reach(statement.operands[1].name);
        }
    }
}

void Linker::lay_out_parameters() {
    std::uint64_t end = 0;
    for (const ptx::Variable& parameter : code.source->parameters) {
        const Symbol symbol{parameter.name, Space::param, align_up(end, parameter.alignment_bytes),
                            parameter.size_bytes};
        by_declaration_[&parameter] = code.parameters.emplace_back(symbol);
        end = symbol.address + symbol.size_bytes;
        if (end > max_argument_bytes)
            throw Error(Blame::input, "simulate " + std::string(code.source->name), "its parameters are too large");
    }
    code.argument_bytes = static_cast<std::uint32_t>(end);
}

void Linker::lay_out_shared() {
    std::vector<const ptx::Variable*> variables = variables_;
    for (const ptx::Function* function : functions_) {
        for (const ptx::Variable& variable : function->variables) variables.push_back(&variable);
    }
    std::erase_if(variables, [](const ptx::Variable* each) { return each->space != Space::shared; });
    const auto is_static = [](const ptx::Variable* each) { return !each->is_extern; };
    const std::span dynamic(std::stable_partition(variables.begin(), variables.end(), is_static), variables.end());

    const std::uint32_t red_zone_bytes = module.options().red_zone_bytes;
    std::uint64_t end = reserved_shared_bytes + red_zone_bytes, dynamic_alignment = 16;
    for (const ptx::Variable* each : dynamic)
        dynamic_alignment = std::max<std::uint64_t>(dynamic_alignment, each->alignment_bytes);
    // Every `extern __shared__` array is at the same address.
    for (const ptx::Variable* each : variables) {
        Symbol symbol{each->name, Space::shared,
                      align_up(end, is_static(each) ? each->alignment_bytes : dynamic_alignment)};
        symbol.is_dynamic = !is_static(each);
        if (is_static(each)) {
            symbol.size_bytes = each->size_bytes;
            code.static_shared_bytes += static_cast<std::uint32_t>(symbol.address + symbol.size_bytes - end);
            end = symbol.address + symbol.size_bytes + red_zone_bytes;
        }
        if (end > max_shared_address)
            throw Error(Blame::input, "simulate " + std::string(code.source->name),
                        "its shared variables are too large");
        by_declaration_[each] = code.shared_variables.emplace_back(symbol);
        if (std::ranges::count(variables_, each) > 0) by_name_[each->name] = symbol;
    }
    code.dynamic_shared_address = static_cast<std::uint32_t>(align_up(end, dynamic_alignment));
    if (!dynamic.empty()) code.static_shared_bytes += code.dynamic_shared_address - static_cast<std::uint32_t>(end);
}

const Symbol* Linker::find(std::string_view name) const {
    const auto found = by_name_.find(name);
    return found != by_name_.end() ? &found->second : nullptr;
}

const Symbol* Linker::find(const ptx::Variable& variable) const {
    const auto found = by_declaration_.find(&variable);
    return found != by_declaration_.end() ? &found->second : nullptr;
}

Slot Linker::constant(const Lanes& values) {
    const auto [found, is_new] = constants_.try_emplace(values, ~static_cast<Slot>(code.constants.size()));
    if (is_new) code.constants.push_back(values);
    return found->second;
}

}  // namespace heddle::simulator

// Loads a module: gives its global and constant variables their addresses, and their initial values.
#include <heddle/error.h>

#include <algorithm>
#include <cstring>
#include <string>
#include <utility>

#include "compute/ptx/reader.h"
#include "compute/simulator/memory.h"
#include "compute/simulator/simulator.h"

namespace heddle::simulator {
namespace {

bool has_storage(const ptx::Variable& variable) {
    return !variable.is_extern && (variable.space == Space::global || variable.space == Space::constant);
}

}  // namespace

Module::Module(std::string text, const ModuleOptions& options)
    : text_(std::move(text)),
      options_(options),
      program_(ptx::read(text_)),
      heap_(std::make_unique<Heap>(options.heap_bytes)) {
    lay_out_variables();
    auto symbol = variables_.begin();
    for (const ptx::Variable& variable : program_.variables) {
        if (has_storage(variable)) initialise(variable, *symbol++);
    }
}

Module::~Module() = default;

void Module::lay_out_variables() {
    // Globals are always apart, since nothing can tell.
    const std::uint64_t gap_bytes = std::max(options_.red_zone_bytes, 256U);
    std::uint64_t end = 0, constants_end = 0, max_alignment = 256;
    std::vector<std::uint64_t> offsets;
    for (const ptx::Variable& variable : program_.variables) {
        if (!has_storage(variable)) continue;
        const std::uint64_t alignment = std::max(variable.alignment_bytes, 256U);
        max_alignment = std::max(max_alignment, alignment);
        Symbol& symbol = variables_.emplace_back(Symbol{variable.name, variable.space, 0, variable.size_bytes});
        if (variable.space == Space::constant) {
            symbol.address = align_up(constants_end, variable.alignment_bytes);
            constants_end = symbol.address + symbol.size_bytes + options_.red_zone_bytes;
        }
        // An aligned constant address must be aligned on the host too.
        offsets.push_back(align_up(end, alignment) + symbol.address % alignment);
        end = offsets.back() + variable.size_bytes + gap_bytes;
    }
    if (constants_end > UINT32_MAX) throw Error(Blame::input, "load PTX", "its constants are too large");

    storage_ = allocate_zeroed(end + max_alignment);
    std::byte* base =
        storage_.get() + (align_up(address_of(storage_.get()), max_alignment) - address_of(storage_.get()));
    for (std::size_t i = 0; i < variables_.size(); ++i) {
        variables_[i].bytes = base + offsets[i];
        if (variables_[i].space == Space::global) variables_[i].address = address_of(variables_[i].bytes);
    }
}

void Module::initialise(const ptx::Variable& variable, const Symbol& symbol) const {
    if (!variable.initial.empty()) std::memcpy(symbol.bytes, variable.initial.data(), variable.initial.size());
    for (const ptx::Relocation& relocation : variable.relocations) {
        const Symbol* target = find_variable(relocation.symbol);
        std::uint64_t address = target != nullptr ? target->address : address_of_function(relocation.symbol);
        if (target == nullptr && address == 0) {
            throw Error(Blame::input, "load PTX",
                        "line " + std::to_string(variable.ptx_line) + ": " + std::string(relocation.symbol) +
                            " is not defined");
        }
        if (target != nullptr && relocation.is_generic) address += window_of(target->space);
        address = (address + static_cast<std::uint64_t>(relocation.addend)) >> relocation.shift_bits;
        std::memcpy(symbol.bytes + relocation.offset_bytes, &address, std::min(relocation.size_bytes, 8U));
    }
}

const Symbol* Module::find_variable(std::string_view name) const {
    const auto found = std::ranges::find(variables_, name, &Symbol::name);
    return found != variables_.end() ? &*found : nullptr;
}

std::uint64_t Module::address_of_function(std::string_view name) const {
    for (const ptx::Statement& directive : program_.directives) {
        if (directive.opcode == "alias" && directive.operands.size() == 2 && directive.operands[0].name == name)
            name = directive.operands[1].name;
    }
    const ptx::Function* function = program_.find_function(name);
    return function != nullptr ? function_address(program_, *function) : 0;
}

}  // namespace heddle::simulator

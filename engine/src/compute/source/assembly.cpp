#include "compute/source/assembly.h"

#include <cxxabi.h>
#include <heddle/error.h>

#include <algorithm>
#include <charconv>
#include <memory>

#include "compute/source/hiding.h"
#include "compute/source/symbol_graph.h"
#include "core/text.h"

namespace heddle::source {
namespace {

/// "::a::k" for the symbol of `a::k<4>(int)`, by the Itanium ABI's rules.
std::string template_named_by(std::string_view symbol) {
    std::string name;
    for (std::string_view rest = symbol.substr(std::min<std::size_t>(2, symbol.size())); !rest.empty();) {
        rest.remove_prefix(std::min(rest.find_first_not_of("NL"), rest.size()));
        std::size_t length = 0;
        const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), length);
        if (error != std::errc()) break;
        rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
        const std::string_view part = rest.substr(0, length);
        if (!part.starts_with("_GLOBAL__N") && !part.starts_with("_INTERNAL_")) name.append("::") += part;
        rest.remove_prefix(part.size());
    }
    return restore_names(name);
}

CodeFacts facts_of(std::string_view kernel, const SymbolGraph& graph, const Prelude::Words& variables) {
    CodeFacts all;
    std::set<std::string_view> reached{kernel};
    std::vector<std::string_view> open{kernel};
    if (!graph.contains(kernel)) throw Error(Blame::input, "find the kernel " + std::string(kernel), "it has no code");
    const auto reach = [&](std::string_view name) {
        if (graph.contains(name) && reached.insert(name).second) open.push_back(name);
    };
    while (!open.empty()) {
        const std::string_view name = open.back();
        const Symbol& symbol = graph.at(name);
        open.pop_back();
        for (const auto fact :
             {&CodeFacts::calls_items, &CodeFacts::reads_position, &CodeFacts::may_read_y, &CodeFacts::reads_block_size,
              &CodeFacts::uses_shared_memory, &CodeFacts::waits, &CodeFacts::syncs_grid})
            all.*fact = all.*fact || symbol.facts.*fact;
        for (const std::string_view other : symbol.references) {
            all.prints = all.prints || other == "heddle_log";
            all.uses_heap = all.uses_heap || other == "malloc" || other == "calloc" || other.starts_with("_Znwm") ||
                            other.starts_with("_Znam");
            reach(other);
        }
        for (auto other = graph.begin(); symbol.calls_through_pointers && other != graph.end(); ++other) {
            if (other->second.is_code && other->second.has_its_address_taken) reach(other->first);
        }
        if (symbol.is_writable_variable && variables.contains(variable_named_by(name)))
            all.variables.push_back(variable_named_by(name));
    }
    return all;
}

std::vector<std::string> list_variables(const SymbolGraph& graph, const Prelude::Words& variables) {
    std::vector<std::string> symbols;
    for (const auto& [name, symbol] : graph) {
        if (symbol.is_writable_variable && !name.starts_with("_ZN6heddle") &&
            variables.contains(variable_named_by(name)))
            symbols.emplace_back(name);
    }
    return symbols;
}

/// Resolves a kernel that the compiler looked up, to the plain kernel with the same symbol or else to its template.
void find_declaration(KernelEntry& kernel, const Unit& unit, const std::vector<KernelEntry>& all) {
    std::vector<const KernelEntry*> found;
    for (const KernelEntry& other : all) {
        if (found.empty() && other.symbol == kernel.symbol && other.kind == KernelEntry::Kind::definition)
            found.push_back(&other);
    }
    const bool is_plain = !found.empty();
    for (const KernelEntry& other : unit.templates) {
        if (!is_plain && other.qualified_name == template_named_by(kernel.symbol)) found.push_back(&other);
    }
    if (found.empty())
        throw Error(Blame::input, "launch " + kernel.name, "it is not a __global__ function of this file");
    kernel.place = found[0]->place;
    kernel.cost = found[0]->cost;
    kernel.compare = found[0]->compare;
    // Overloaded templates have one name. Unless their parameters' names agree, those are left unknown.
    const auto agrees = [&](const KernelEntry* other) {
        return std::ranges::equal(other->parameters, found[0]->parameters, {}, &Parameter::name, &Parameter::name);
    };
    if (std::ranges::all_of(found, agrees)) kernel.parameters = found[0]->parameters;
}

}  // namespace

std::string variable_named_by(std::string_view symbol) {
    const std::string mangled(symbol);
    const std::unique_ptr<char, void (*)(void*)> plain(
        mangled.starts_with("_Z") ? abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr) : nullptr,
        std::free);
    std::string name = plain ? plain.get() : mangled;
    if (name.ends_with('>')) name = template_of(name);
    return restore_names(name.substr(name.rfind(':') + 1));
}

Manifest complete_manifest(const Unit& unit, std::string_view assembly, Target target,
                           const std::vector<std::string>& symbols) {
    Manifest manifest = unit.manifest;
    const SymbolGraph graph = target == Target::cpu ? read_host_assembly(assembly) : read_ptx(assembly);
    std::size_t number = 0;
    const auto next_symbol = [&]() -> std::string_view {
        if (number < symbols.size()) return symbols[number++];
        const auto address = graph.find("heddle_address_" + std::to_string(number++));
        if (address == graph.end() || address->second.references.empty())
            throw Error(Blame::system, "read the compiler's output", "it does not list the file's kernels");
        return address->second.references.back();
    };
    for (KernelEntry& kernel : manifest.kernels) {
        kernel.symbol = next_symbol();
        kernel.facts = facts_of(kernel.symbol, graph, unit.variables);
    }
    for (TunableEntry& tunable : manifest.tunables) tunable.symbol = target == Target::cpu ? "" : next_symbol();
    if (target != Target::cpu) manifest.gpu_variables = list_variables(graph, unit.variables);
    if (target != Target::cpu && unit.has_steps) manifest.steps_ptx = assembly;
    for (KernelEntry& kernel : manifest.kernels) {
        if (kernel.kind == KernelEntry::Kind::reference) find_declaration(kernel, unit, manifest.kernels);
    }
    return manifest;
}

}  // namespace heddle::source

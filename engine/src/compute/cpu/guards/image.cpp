#include "compute/cpu/guards/image.h"

#include <heddle/error.h>

#include <algorithm>
#include <utility>

#include "compute/cpu/guards/data_layout.h"

namespace heddle::compute::cpu_guards {
namespace {

bool is_writable(const os::Symbol& symbol) {
    return symbol.section == ".data" || symbol.section == ".bss";
}

}  // namespace

LoadedSymbols::LoadedSymbols(const os::Path& file, const void* heddle_module) {
    for (os::Symbol& symbol : os::read_symbols(file)) {
        std::string name = symbol.name;
        all.emplace(std::move(name), std::move(symbol));
    }
    base = address_of(heddle_module) - address("heddle_module");
}

std::uintptr_t LoadedSymbols::address(const std::string& name) const {
    const auto found = all.find(name);
    if (found == all.end()) throw Error(Blame::system, "load the build", "it has no symbol " + name);
    return found->second.offset + (found->second.is_thread_local ? 0 : base);
}

std::map<std::string, MemoryRange> LoadedSymbols::variables() const {
    std::map<std::string, MemoryRange> found;
    for (const auto& [name, symbol] : all) {
        // A static variable is only as good as the flag that says it has been initialised.
        if (symbol.is_variable && is_writable(symbol) &&
            (name.starts_with("_ZGV") || !describe_variable(name, false).empty()) && name != "_ZStL8__ioinit")
            found[name] = {base + symbol.offset, symbol.size_bytes};
    }
    return found;
}

Image::Image(const LoadedSymbols& symbols)
    : locate(pointer_to<State*()>(symbols.address("heddle_locate"))),
      enter(pointer_to<std::remove_pointer_t<decltype(enter)>>(symbols.address("heddle_enter"))),
      frames(pointer_to<const std::uint32_t>(symbols.address("heddle_frames"))) {
    const auto range = [&](const std::string& name) {
        return MemoryRange{symbols.address(name), symbols.address(name + "_end") - symbols.address(name)};
    };
    code = range("heddle_code");
    constants = range("heddle_constants");
    whole = {symbols.base, 0};
    const MemoryRange table = range("heddle_probes");
    probes = {pointer_to<const Probe>(table.start), table.size_bytes / sizeof(Probe)};
    for (auto* next = pointer_to<void (*const)()>(symbols.address("heddle_initialisers")); *next != nullptr; ++next)
        initialisers.push_back(*next);

    const std::uintptr_t state = symbols.address("heddle_state");
    for (const auto& [name, symbol] : symbols.all) {
        if (!symbol.is_thread_local)
            whole.size_bytes = std::max(whole.size_bytes, symbol.offset + symbol.size_bytes + redzone_bytes);
        if (!symbol.is_variable) continue;
        Variable variable{{symbol.offset, symbol.size_bytes}, describe_variable(name, symbol.is_thread_local)};
        if (!symbol.is_thread_local) {
            variable.range.start += symbols.base;
            variable.is_writable = is_writable(symbol);
            variables.push_back(variable);
            continue;
        }
        variable.range.start -= state;
        variable.is_dynamic_shared = name == "heddle_dynamic_shared";
        if (const std::string slot = std::string(distance_prefix) + name; symbols.all.contains(slot))
            variable.distance = symbols.address(slot) - state;
        // A debugger looks for an array where the compiler put it. What is as small as a pointer may be the reference
        // to dynamic shared memory, which is set only once.
        variable.is_movable = variable.distance && symbol.section == ".tbss" && !variable.description.empty() &&
                              symbol.size_bytes > sizeof(void*) && symbol.size_bytes <= detail::max_shared_bytes &&
                              !symbols.all.contains("heddle_is_debug");
        thread_variables.push_back(variable);
    }
}

const Probe* Image::probe_near(std::uintptr_t instruction) const {
    const auto after = std::ranges::upper_bound(probes, instruction - code.start, {},
                                                [](const Probe& probe) { return std::uintptr_t{probe.code_offset}; });
    return instruction - code.start < code.size_bytes && after != probes.begin() ? &after[-1] : nullptr;
}

}  // namespace heddle::compute::cpu_guards

// Where everything is in a live build that has been loaded, from its symbol table.
#pragma once

#include <heddle/detail/cpu_guard_abi.h>

#include <map>
#include <optional>
#include <span>

#include "compute/cpu/guards/abi.h"
#include "compute/guard_context.h"
#include "core/os/symbols.h"

namespace heddle::compute::cpu_guards {

inline std::uintptr_t address_of(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
}

template <class T>
T* pointer_to(std::uintptr_t address) {
    return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// A build's symbols, with the address at which it is loaded.
struct LoadedSymbols {
    /// `heddle_module` is the address of that symbol.
    LoadedSymbols(const os::Path& file, const void* heddle_module);

    /// For a thread-local symbol, its offset. Throws if there is none.
    [[nodiscard]] std::uintptr_t address(const std::string& name) const;
    /// As `Module::variables`.
    [[nodiscard]] std::map<std::string, MemoryRange> variables() const;

    std::map<std::string, os::Symbol> all;
    std::uintptr_t base = 0;
};

/// The tables and routines that `instrument` has added to a build.
struct Image {
    struct Variable {
        MemoryRange range;  ///< For a thread-local one, from the State.
        std::string description;
        bool is_writable = true;
        std::optional<std::uintptr_t> distance = {};  ///< Where the code reads a thread-local one's place.
        bool is_movable = false;
        bool is_dynamic_shared = false;
    };

    explicit Image(const LoadedSymbols& symbols);

    /// The last probe at or before that instruction, if it is in the guarded code.
    [[nodiscard]] const Probe* probe_near(std::uintptr_t instruction) const;

    State* (*locate)();
    unsigned (*enter)(const detail::CpuWork&, void (*kernel)(), unsigned first_x, unsigned end_x,
                      decltype(detail::CpuGuardedKernel::run));
    std::span<const Probe> probes;
    const std::uint32_t* frames;  ///< Each is a count, and then the offset and size of each local array.
    std::vector<void (*)()> initialisers;
    MemoryRange code, constants, whole;
    std::vector<Variable> variables, thread_variables;
};

}  // namespace heddle::compute::cpu_guards

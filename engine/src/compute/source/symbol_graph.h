// Builds a call graph from PTX or the host's assembly: what each symbol refers to, and what its own code does.
#pragma once

#include <map>

#include "compute/source/manifest.h"

namespace heddle::source {

struct Symbol {
    std::vector<std::string_view> references;  ///< In order. Registers and the like are among them.
    CodeFacts facts;
    bool is_writable_variable = false;
    bool is_code = false;
    bool has_its_address_taken = false;
    bool calls_through_pointers = false;
};

/// The names are views of the text.
using SymbolGraph = std::map<std::string_view, Symbol>;

SymbolGraph read_ptx(std::string_view text);
/// As GCC and Clang write it for ELF.
SymbolGraph read_host_assembly(std::string_view text);

}  // namespace heddle::source

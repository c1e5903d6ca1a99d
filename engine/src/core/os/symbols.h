// Reads the symbol table of a 64-bit ELF file, which lists local symbols too.
#pragma once

#include <cstdint>
#include <vector>

#include "core/os/files.h"

namespace heddle::os {

struct Symbol {
    std::string name, section;
    std::uintptr_t offset;  ///< From where the file is loaded, or if it is thread-local, from a thread's block.
    std::size_t size_bytes;
    bool is_variable, is_thread_local;
};

/// Those that the file defines. Throws if it is not such a file.
std::vector<Symbol> read_symbols(const Path& file);

}  // namespace heddle::os

// The register budget of a guarded kernel: the assembler's statistics for the plain kernel in, a `.maxnreg` out.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace heddle::ptx {

/// With this many for each thread, a block can have 1,024.
constexpr unsigned registers_for_any_block = 64;

using RegisterCounts = std::map<std::string, unsigned>;  ///< By kernel.

/// These two read the log of `ptxas -v`.
RegisterCounts count_registers(std::string_view log);
std::string without_statistics(std::string_view log);

/// A limit that allows every block that `plain_count` does.
unsigned guarded_register_limit(unsigned plain_count);

}  // namespace heddle::ptx

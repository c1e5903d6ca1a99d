#include "compute/ptx/guard_registers.h"

#include <algorithm>

#include "core/text.h"

namespace heddle::ptx {

RegisterCounts count_registers(std::string_view log) {
    RegisterCounts counts;
    std::string kernel;
    for (const std::string_view line : core::split(log, '\n')) {
        if (!line.starts_with("ptxas info")) continue;
        if (core::contains(line, "Compiling entry function '")) kernel = core::split(line, '\'').at(1);
        if (const std::size_t used = line.find(": Used "); used != std::string_view::npos)
            counts[kernel] = core::to_number<unsigned>(core::split(line.substr(used), ' ').at(2)).value_or(0);
    }
    return counts;
}

std::string without_statistics(std::string_view log) {
    std::string rest;
    for (const std::string_view line : core::split(log, '\n')) {
        if (!line.starts_with("ptxas info") && !core::contains(line, "bytes stack frame")) rest.append(line) += '\n';
    }
    return core::trim(rest).empty() ? "" : rest;
}

unsigned guarded_register_limit(unsigned plain_count) {
    // A small kernel mostly waits for memory, and so needs all the warps that it can have. What it then spills is
    // nearly all on the cold paths.
    if (plain_count <= 22) return 32;
    if (plain_count <= 28) return 48;
    // Each quarter of a multiprocessor has 512 for each lane, and a warp takes them in eights.
    const unsigned warps = 512 / ((std::max(plain_count, registers_for_any_block) + 7) / 8 * 8);
    return std::min(512 / warps / 8 * 8, 255U);
}

}  // namespace heddle::ptx

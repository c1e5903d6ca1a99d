// What the simulator tells of a kernel's instructions and variables.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "compute/ptx/program.h"

namespace heddle::simulator {

using ptx::Space;

enum class Category : std::uint8_t {
    move,  ///< `mov`, `cvta`, and reads and writes of parameters. A GPU needs no instruction for most of these.
    integer,
    floating,
    conversion,
    memory,
    control,
    synchronisation,  ///< Barriers, fences and warp operations.
};

/// One PTX instruction of a Kernel, or of a function that it may call.
struct Instruction {
    /// Its text, and its `location`, which leads through Program::locations to each line that it was inlined at.
    const ptx::Statement* statement = nullptr;
    const ptx::Function* function = nullptr;
    std::uint32_t index = 0;  ///< In Kernel::instructions(), so counts can be kept in an array.
    Category category = Category::integer;
    std::uint16_t flops = 0;       ///< For each lane: 1 for an add or a sine, 2 for an FMA, 0 for a comparison.
    std::uint8_t float_bytes = 0;  ///< The precision of those: 2, 4 or 8.
};

/// A variable or a parameter, and where it is.
struct Symbol {
    std::string_view name;  ///< As in the PTX, and so mangled.
    Space space = Space::global;
    std::uint64_t address = 0;  ///< In its own space.
    std::uint64_t size_bytes = 0;
    std::byte* bytes = nullptr;  ///< The contents of a global or constant variable, which the caller may change.
    bool is_dynamic = false;     ///< `extern __shared__`, whose size is Launch::shared_bytes.
};

}  // namespace heddle::simulator

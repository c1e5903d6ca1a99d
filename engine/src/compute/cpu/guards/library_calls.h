// What guards do about a call of a function that the kernel file does not define.
#pragma once

#include <optional>
#include <vector>

#include "compute/cpu/guards/abi.h"

namespace heddle::compute::cpu_guards {

struct LibraryCall {
    /// A pointer argument through which the function writes.
    struct Output {
        const char* in_register;
        unsigned size_bytes;
    };

    std::optional<Probe::Kind> replacement = {};  ///< The engine does its work instead.
    bool is_dropped = false;
    bool is_known = true;  ///< It ends, and uses no memory of the kernel's but its outputs.
    std::vector<Output> outputs = {};
};

LibraryCall classify_call(std::string_view symbol);

}  // namespace heddle::compute::cpu_guards

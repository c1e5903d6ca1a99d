#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compute/module.h"
#include "core/type_fields.h"

namespace heddle::compute {

/// One of the engine's buffers, at the address that kernels see in this phase of the frame.
struct MappedBuffer {
    [[nodiscard]] bool is_variable() const { return !symbol.empty(); }

    std::string name;
    detail::ElementType host_type;
    core::TypePtr type;  ///< Null unless a scene declared it.
    char* address;
    std::size_t size_bytes, used_bytes, element_bytes;
    bool writable;
    unsigned id = 0;
    std::vector<Field> fields = {};
    std::string symbol = {};  ///< Only for a `__device__` variable, which a replay treats like a buffer.
};

/// As `Module::variables`.
std::map<std::string, MemoryRange> variables_among(const std::vector<MappedBuffer>& buffers);

/// Finds the buffer that `pointer` is in. Just past the end counts too, since an empty Span may point there.
std::optional<std::size_t> find_buffer(const std::vector<MappedBuffer>& buffers, const void* pointer);

/// A pointer or Span among a launch's arguments.
struct PointerArgument : core::PointerPlace {
    std::size_t argument;
    char* address;
    std::size_t span_bytes;  ///< Zero unless it is a Span.
};

/// Lists those that are not null. `arguments` has the address of each argument's value.
std::vector<PointerArgument> pointers_among(const Function& function, std::span<const void* const> arguments);

}  // namespace heddle::compute

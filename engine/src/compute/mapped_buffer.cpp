#include "compute/mapped_buffer.h"

#include <cstdint>

#include "core/fields.h"

namespace heddle::compute {

std::map<std::string, MemoryRange> variables_among(const std::vector<MappedBuffer>& buffers) {
    std::map<std::string, MemoryRange> variables;
    for (const MappedBuffer& each : buffers) {
        if (each.is_variable())
            variables[each.symbol] = {reinterpret_cast<std::uintptr_t>(each.address), each.size_bytes};
    }
    return variables;
}

std::optional<std::size_t> find_buffer(const std::vector<MappedBuffer>& buffers, const void* pointer) {
    for (const std::size_t slack : {0U, 1U}) {
        for (std::size_t i = 0; i < buffers.size(); ++i) {
            const auto offset =
                reinterpret_cast<std::uintptr_t>(pointer) - reinterpret_cast<std::uintptr_t>(buffers[i].address);
            if (offset < buffers[i].size_bytes + slack) return i;
        }
    }
    return std::nullopt;
}

std::vector<PointerArgument> pointers_among(const Function& function, std::span<const void* const> arguments) {
    std::vector<PointerArgument> found;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        for (const core::PointerPlace& place : core::pointers_in(*function.parameters()[i])) {
            const char* bytes = static_cast<const char*>(arguments[i]) + place.offset_bytes;
            const std::size_t span_bytes =
                place.is_span && place.element ? core::load<Span<char>>(bytes).size * place.element->size_bytes : 0;
            if (char* address = core::load<char*>(bytes)) found.push_back({place, i, address, span_bytes});
        }
    }
    return found;
}

}  // namespace heddle::compute

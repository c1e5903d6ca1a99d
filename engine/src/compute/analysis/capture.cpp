#include "compute/analysis/capture.h"

#include <fmt/core.h>
#include <heddle/error.h>

#include <algorithm>

#include "compute/embedded.h"
#include "compute/launch_checks.h"
#include "core/type_fields.h"

namespace heddle::compute {
namespace {

Error refusal(const std::string& cause, const char* remedy) {
    return {Blame::input, "replay it", cause, remedy};
}

}  // namespace

Capture::Capture(const KernelState& launched, const Work& asked, Arguments given,
                 const std::vector<MappedBuffer>& mapped)
    : kernel(launched), work(asked), arguments(given) {
    for (const KernelVariant& variant : kernel.variants) {
        const std::vector<std::string>& variables = variant.function->facts().variables;
        if (!variables.empty())
            throw refusal("a replay could change the __device__ or static variable " + variables[0],
                          "Make that a buffer, or const.");
    }
    find_pointers(mapped);
    // Trials may zero a writable buffer, and an index that was read from one could then be out of range.
    for (std::size_t i = 0; i < buffers.size(); ++i)
        buffers[i].writable &=
            std::ranges::any_of(pointers, [&](const Pointer& p) { return p.buffer == i && !p.is_read_only; });
    for (MappedBuffer& buffer : buffers) {
        if (!buffer.type) buffer.type = find_layout(buffer.host_type, {kernel.file.running.module.get()});
        buffer.fields = core::fields_of(*buffer.type);
        if (std::ranges::count(buffer.fields, Scalar::pointer, &Field::scalar) > 0)
            throw refusal("the buffer " + buffer.name + " holds pointers, which would lead out of the copy",
                          "Store indices instead.");
    }
}

void Capture::find_pointers(const std::vector<MappedBuffer>& mapped) {
    for (const PointerArgument& place : pointers_among(*kernel.variants[0].function, arguments)) {
        const std::size_t argument = place.argument;
        const char* pointer = place.address;
        const std::optional<std::size_t> holder = find_buffer(mapped, pointer);
        if (holder && !place.is_certain)
            throw refusal(
                fmt::format("byte {} of argument {} may be a pointer or a number", place.offset_bytes, argument + 1),
                "Keep pointers out of unions, and out of a library's classes.");
        if (!holder && place.is_certain)
            throw refusal(
                fmt::format("argument {} points to memory that is not one of the engine's buffers", argument + 1),
                "Use Engine::make_buffer.");
        if (!holder) continue;
        const MappedBuffer& buffer = mapped[*holder];
        const auto known = std::ranges::find(buffers, buffer.address, &MappedBuffer::address);
        pointers.push_back({argument, place.offset_bytes, static_cast<std::size_t>(known - buffers.begin()),
                            static_cast<std::size_t>(pointer - buffer.address), place.is_read_only});
        if (known != buffers.end()) continue;
        buffers.push_back(buffer);
        if (!buffer.type && holds_the_same(*place.element, buffer.element_bytes, buffer.host_type.scalars))
            buffers.back().type = place.element;
    }
}

}  // namespace heddle::compute

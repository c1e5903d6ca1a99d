#include "compute/study/capture.h"

#include <fmt/core.h>
#include <heddle/error.h>

#include "compute/study/element_fields.h"
#include "core/fields.h"

namespace heddle::compute {
namespace {

Error refusal(const std::string& cause, const char* remedy) {
    return {Blame::input, "replay it", cause, remedy};
}

void require_no_variables(const KernelState& kernel) {
    const source::SourceSet& sources = kernel.file.sources;
    for (const Form& form : kernel.forms) {
        const std::set<std::string> words = sources.reach(source::template_of(form.function->name()));
        for (const source::SourceFile& file : sources.files) {
            for (const std::string& variable : file.outline.variables) {
                if (words.contains(variable))
                    throw refusal(
                        fmt::format("a replay could change the __device__ or static variable of {}", variable),
                        "Make that a buffer, or const.");
            }
        }
    }
}

/// Any place could, in a struct whose fields are unknown. Moving a number that only looks like one would change it.
bool may_hold_address(const std::vector<Field>& fields, std::size_t offset_bytes) {
    return fields.empty() || std::any_of(fields.begin(), fields.end(), [&](const Field& field) {
               return field.offset_bytes == offset_bytes && core::size_of(field.scalar) == sizeof(void*) &&
                      field.scalar != Scalar::float64;
           });
}

}  // namespace

std::optional<std::size_t> find_holder(const std::vector<MappedBuffer>& buffers, const void* pointer) {
    for (const std::size_t slack : {0U, 1U}) {
        for (std::size_t i = 0; i < buffers.size(); ++i) {
            const auto offset =
                reinterpret_cast<std::uintptr_t>(pointer) - reinterpret_cast<std::uintptr_t>(buffers[i].address);
            if (offset < buffers[i].size_bytes + slack) return i;
        }
    }
    return std::nullopt;
}

Capture::Capture(const KernelState& launched, const Work& asked, std::span<const detail::Argument> given,
                 const std::vector<MappedBuffer>& mapped)
    : kernel(launched), work(asked), arguments(given) {
    require_no_variables(kernel);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const std::vector<Field> fields = parameter_fields(kernel, i);
        find_pointers(i, fields, mapped);
        examine_pointers(i, fields);
    }
    // Trials may blank a writable buffer, and an index that was read from one could then be out of range.
    for (std::size_t i = 0; i < buffers.size(); ++i)
        buffers[i].writable &= std::any_of(pointers.begin(), pointers.end(),
                                           [&](const Pointer& p) { return p.buffer == i && !p.is_read_only; });
    for (MappedBuffer& buffer : buffers) {
        const auto fields = find_fields(buffer.type, buffer.element_bytes, kernel.file.sources);
        buffer.fields = fields ? *fields : source::opaque_fields(buffer.element_bytes);
        if (std::any_of(buffer.fields.begin(), buffer.fields.end(),
                        [](const Field& field) { return field.scalar == Scalar::pointer; }))
            throw refusal("the buffer " + buffer.name + " holds pointers, which would lead out of the copy",
                          "Store indices instead.");
    }
}

void Capture::find_pointers(std::size_t argument, const std::vector<Field>& fields,
                            const std::vector<MappedBuffer>& mapped) {
    const detail::Argument& given = arguments[argument];
    if (given.info.kind == detail::ValueKind::integer || given.info.kind == detail::ValueKind::floating) return;
    const std::size_t end = given.info.kind == detail::ValueKind::structure ? given.info.size_bytes : sizeof(void*);
    for (std::size_t offset = 0; offset + sizeof(void*) <= end; offset += sizeof(void*)) {
        if (!may_hold_address(fields, offset)) continue;
        const auto* pointer = core::load<const char*>(static_cast<const char*>(given.data) + offset);
        const std::optional<std::size_t> holder = find_holder(mapped, pointer);
        if (!holder) continue;
        const MappedBuffer& buffer = mapped[*holder];
        const auto known = std::find_if(buffers.begin(), buffers.end(),
                                        [&](const MappedBuffer& b) { return b.address == buffer.address; });
        pointers.push_back({argument, offset, static_cast<std::size_t>(known - buffers.begin()),
                            static_cast<std::size_t>(pointer - buffer.address)});
        if (known == buffers.end()) buffers.push_back(buffer);
    }
}

void Capture::examine_pointers(std::size_t argument, const std::vector<Field>& fields) {
    const detail::Argument& given = arguments[argument];
    for (const Field& field : fields) {
        if (field.scalar != Scalar::pointer) continue;
        const auto found = std::find_if(pointers.begin(), pointers.end(), [&](const Pointer& p) {
            return p.argument == argument && p.offset_bytes == field.offset_bytes;
        });
        if (found != pointers.end())
            found->is_read_only = field.is_read_only;
        else if (core::value_of(static_cast<const char*>(given.data), field) != 0)
            throw refusal(
                fmt::format("argument {} points to memory that is not one of the engine's buffers", argument + 1),
                "Use Engine::make_buffer.");
    }
}

}  // namespace heddle::compute

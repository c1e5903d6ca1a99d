#include "compute/analysis/capture.h"

#include <fmt/core.h>
#include <heddle/error.h>

#include <algorithm>
#include <set>

#include "compute/embedded.h"
#include "compute/launch_checks.h"
#include "compute/source/assembly.h"
#include "core/type_fields.h"

namespace heddle::compute {
namespace {

Error refusal(const std::string& cause, const char* remedy) {
    return {Blame::input, "replay it", cause, remedy};
}

}  // namespace

Capture::Capture(const KernelState& launched, const Work& asked, Arguments given,
                 const std::vector<MappedBuffer>& mapped, Device& device)
    : kernel(launched), work(asked), arguments(given) {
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
    add_variables(mapped, device);
}

// The simulator runs the GPU's build, which may use other variables than the CPU's does. So all are captured, and those
// that the running kernel does not use count as read-only.
void Capture::add_variables(const std::vector<MappedBuffer>& mapped, Device& device) {
    std::set<std::string> used;
    for (const KernelVariant& variant : kernel.variants)
        used.insert(variant.function->facts().variables.begin(), variant.function->facts().variables.end());
    const Module& module = *kernel.file.running.module;
    const std::map<std::string, MemoryRange> variables = module.variables();
    if (!used.empty() && variables.empty() && !kernel.file.running.mode)
        throw refusal("the program's own CPU build does not tell where its variable " + *used.begin() + " is",
                      "Load the file with a define of its own, so that Heddle builds it.");

    // A variable's type is unknown, so its contents have to tell whether it holds pointers.
    const auto is_pointer = [&](const char* word) {
        const auto holds_it = [&](const auto& other) {
            return reinterpret_cast<std::uintptr_t>(word) - other.second.start < other.second.size_bytes;
        };
        return word != nullptr && (find_buffer(mapped, word) || std::ranges::any_of(variables, holds_it));
    };
    for (const auto& [symbol, range] : variables) {
        const std::string name = source::variable_named_by(symbol);
        const bool is_used = used.contains(name);
        if (is_used && range.size_bytes % sizeof(char*) == 0) {
            std::vector<char*> words(range.size_bytes / sizeof(char*));
            if (!words.empty()) device.download(words.data(), range.address(), range.size_bytes);
            if (module.manifest.uses_heap() || std::ranges::any_of(words, is_pointer))
                throw refusal("the variable " + name + " may hold a pointer" +
                                  (module.manifest.uses_heap() ? " to the heap" : "") +
                                  ", which would lead out of the copy",
                              "Pass a buffer as an argument instead.");
        }
        if (range.size_bytes > 0)
            buffers.push_back({name,
                               {},
                               {},
                               static_cast<char*>(range.address()),
                               range.size_bytes,
                               range.size_bytes,
                               1,
                               is_used,
                               0,
                               {},
                               symbol});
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

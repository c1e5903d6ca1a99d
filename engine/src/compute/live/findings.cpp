#include "compute/live/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

namespace heddle::compute {
namespace {

using detail::FindingKind, detail::GuardFinding, source::GuardSite;

constexpr std::int64_t near_null_bytes = std::int64_t{1} << 32U;

std::string name_access(const GuardSite& site) {
    using Action = GuardSite::Action;
    const char* action = site.action == Action::read     ? "a read"
                         : site.action == Action::write  ? "a write"
                         : site.action == Action::atomic ? "an atomic operation"
                                                         : "an access";
    if (site.size_bytes == 0) return action;
    return fmt::format("{} of {} byte{}", action, site.size_bytes, site.size_bytes == 1 ? "" : "s");
}

/// Where a bad access went.
struct Target {
    Target(const GuardFinding& finding, const std::vector<MappedBuffer>& buffers) {
        // A Span's mark moves the address far beyond any that an index could reach.
        is_outside_span = finding.address - detail::outside_span / 2 < detail::outside_span;
        address = finding.address - (is_outside_span ? detail::outside_span : 0);
        const std::uint64_t inside = finding.start != 0 ? finding.start : address;
        for (const MappedBuffer& each : buffers) {
            if (inside - reinterpret_cast<std::uintptr_t>(each.address) < std::max<std::size_t>(each.size_bytes, 1))
                buffer = &each;
        }
        offset = static_cast<std::int64_t>(
            address - (buffer != nullptr ? reinterpret_cast<std::uintptr_t>(buffer->address) : finding.start));
    }

    bool is_outside_span;
    std::uint64_t address;
    const MappedBuffer* buffer = nullptr;
    std::int64_t offset;  ///< From the start of the buffer or variable.
};

std::string describe_in_buffer(const Target& target, const GuardSite& site) {
    const MappedBuffer& buffer = *target.buffer;
    const auto each = static_cast<std::int64_t>(buffer.element_bytes);
    const auto size = static_cast<std::int64_t>(buffer.size_bytes);
    const std::int64_t index = target.offset / each - (target.offset % each < 0 ? 1 : 0);
    const std::string access = fmt::format("{} at offset {}", name_access(site), target.offset);
    if (target.offset >= 0 && target.offset < size && target.is_outside_span)
        return fmt::format("element {} of the buffer '{}' is outside the Span that was indexed: {}", index, buffer.name,
                           access);
    if (target.offset >= 0 && target.offset < size)
        return fmt::format("{} runs past the end of the buffer '{}', which has {} bytes", access, buffer.name, size);
    return fmt::format("index {} is outside the buffer '{}', which has {} element{}: {}", index, buffer.name,
                       size / each, size == each ? "" : "s", access);
}

std::string describe_access(const GuardFinding& finding, const GuardSite& site,
                            const std::vector<MappedBuffer>& buffers) {
    const Target target(finding, buffers);
    const std::string access = name_access(site);
    const bool has_object = target.buffer != nullptr || finding.size_bytes != 0 || !site.object.empty();
    const std::string object = target.buffer != nullptr ? "the buffer '" + target.buffer->name + "'"
                               : !site.object.empty()   ? site.object
                                                        : "the memory that its pointer came from";
    if (finding.kind == FindingKind::misaligned)
        return has_object ? fmt::format("{} at offset {} of {} is misaligned", access, target.offset, object)
                          : fmt::format("{} at address {:#x} is misaligned", access, target.address);
    if (target.buffer != nullptr) return describe_in_buffer(target, site);
    if (target.is_outside_span) return fmt::format("{} is outside the Span that was indexed", access);
    if (has_object)
        return fmt::format("{} at offset {} is outside {}, which has {} bytes", access, target.offset, object,
                           finding.size_bytes);
    if (target.offset > -near_null_bytes && target.offset < near_null_bytes)
        return fmt::format("{} is at offset {} from a null pointer", access, target.offset);
    return fmt::format("{} at address {:#x} is in no buffer or variable", access, target.address);
}

std::string describe_mistake(const GuardFinding& finding, const GuardSite& site,
                             const std::vector<MappedBuffer>& buffers, float deadline_seconds) {
    const std::string thread = fmt::format("thread {},{},{} of block {},{},{}", finding.thread.x, finding.thread.y,
                                           finding.thread.z, finding.block.x, finding.block.y, finding.block.z);
    switch (finding.kind) {
        case FindingKind::stack_overflow:
            return fmt::format("the stack overflowed, so {} was ended. Does this recursion end?", thread);
        case FindingKind::trap:
            return fmt::format("{} reached a trap, and was ended", thread);
        case FindingKind::assertion:
            return fmt::format("an assertion failed in {}", thread);
        case FindingKind::deadline:
            return fmt::format(
                "{} was still running here after {:g} s, so the launch was stopped. If this loop does end, raise the "
                "deadline with --deadline or in the editor",
                thread, deadline_seconds);
        case FindingKind::interrupted:
            return fmt::format("{} was still running here when its launch was interrupted", thread);
        case FindingKind::unknown_memory:
            return fmt::format(
                "{} here is not guarded, since it follows a pointer to memory of the program's whose extent Heddle "
                "cannot learn",
                name_access(site));
        default:
            return fmt::format("{} ({}). It was skipped", describe_access(finding, site, buffers), thread);
    }
}

}  // namespace

Diagnostic describe(const GuardFinding& finding, const Module& module, source::Place kernel,
                    const std::vector<MappedBuffer>& buffers, float deadline_seconds) {
    const source::Manifest& manifest = module.manifest;
    const GuardSite site = module.site(finding.site);
    const source::Place place = site.place.line > 0 && site.place.file < manifest.files.size() ? site.place : kernel;
    return {manifest.files[place.file], place.line, false, describe_mistake(finding, site, buffers, deadline_seconds)};
}

std::string with_place(const Diagnostic& finding) {
    return fmt::format("{}:{}: {}", finding.file.filename().string(), finding.line, finding.message);
}

}  // namespace heddle::compute

#include "compute/ptx/guard_launch.h"

#include <algorithm>
#include <cstring>

namespace heddle::ptx {
namespace {

using compute::MemoryRange, detail::GuardRange;

class ArgumentReader {
public:
    ArgumentReader(const void* const* arguments, const compute::GuardContext& context, const AllocationFinder& finder)
        : arguments_(arguments), context_(context), find_allocation_(finder) {}

    [[nodiscard]] std::uintptr_t word_at(std::size_t parameter, std::size_t offset_bytes) const {
        std::uintptr_t word = 0;
        std::memcpy(&word, static_cast<const char*>(arguments_[parameter]) + offset_bytes, sizeof(word));
        return word;
    }

    /// The memory that a word points into, or just past.
    [[nodiscard]] MemoryRange range_of(std::uintptr_t word) const {
        constexpr std::uintptr_t min_address = 1U << 20U, max_address = std::uintptr_t{1} << 57U;
        if (word < min_address || word >= max_address) return {};
        const MemoryRange* buffer = context_.find(word);
        if (buffer != nullptr && word - buffer->start < buffer->size_bytes) return *buffer;
        // The program's allocation may begin where a buffer ends.
        const std::optional<MemoryRange> allocation = find_allocation_(word);
        if (buffer != nullptr && (!allocation || allocation->start != word)) return *buffer;
        if (allocation) return *allocation;
        return find_allocation_(word - 1).value_or(MemoryRange{detail::unknown_start, 0});
    }

private:
    const void* const* arguments_;
    const compute::GuardContext& context_;
    const AllocationFinder& find_allocation_;
};

std::uint64_t count_places(const source::GuardNeeds::Bound& bound, std::uintptr_t pointer, const MemoryRange& range) {
    const bool is_indexed = bound.stride_bytes != 0;
    if (range.size_bytes == 0 || pointer % bound.alignment_bytes != 0) return 0;
    const std::uint64_t room_bytes = range.size_bytes - (is_indexed ? pointer - range.start : 0);
    return room_bytes >= bound.span_bytes ? (room_bytes - bound.span_bytes) / std::max(bound.stride_bytes, 1U) + 1 : 0;
}

std::vector<GuardRange> list_memory(const source::GuardNeeds& needs, const ArgumentReader& reader,
                                    const compute::GuardContext& context) {
    std::vector<GuardRange> all, table;
    for (std::size_t parameter = 0; parameter < needs.parameter_bytes.size(); ++parameter) {
        for (std::size_t offset = 0; offset + 8 <= needs.parameter_bytes[parameter]; offset += 8) {
            const MemoryRange range = reader.range_of(reader.word_at(parameter, offset));
            all.push_back({range.start, range.size_bytes, GuardRange::Kind::own});
        }
    }
    for (const MemoryRange& buffer : context.buffers)
        all.push_back({buffer.start, buffer.size_bytes, GuardRange::Kind::other});
    std::ranges::stable_sort(all, [](const GuardRange& a, const GuardRange& b) {
        return a.start != b.start ? a.start < b.start : a.size_bytes > b.size_bytes;
    });
    for (const GuardRange& range : all) {
        if (range.size_bytes > 0 && (table.empty() || range.start - table.back().start >= table.back().size_bytes))
            table.push_back(range);
    }
    return table;
}

}  // namespace

GuardedLaunch pack_launch(const source::GuardNeeds& needs, unsigned serial, const void* const* arguments,
                          const compute::GuardContext& context, const AllocationFinder& find_allocation) {
    const ArgumentReader reader(arguments, context, find_allocation);
    GuardedLaunch launch{};
    launch.argument.push_back((serial % 0xFFFFU + 1) << detail::ticket_serial_shift | needs.number);
    for (const source::GuardNeeds::Bound& bound : needs.bounds) {
        const std::uintptr_t pointer = reader.word_at(bound.parameter, bound.offset_bytes);
        const MemoryRange range = reader.range_of(pointer);
        const std::uint64_t limit = count_places(bound, pointer, range);
        // A kernel may count from an index of up to 2^28.
        const std::uint64_t narrow_limit = std::min<std::uint64_t>(limit, (1U << 31U) - (1U << 28U));
        launch.argument.insert(launch.argument.end(), {range.start, range.size_bytes, limit, narrow_limit});
    }
    if (needs.looks_up) launch.ranges = list_memory(needs, reader, context);
    launch.settings.range_count = static_cast<unsigned>(launch.ranges.size());
    launch.settings.knows_all_memory = context.knows_all_memory ? 1 : 0;
    launch.settings.deadline_ns = static_cast<std::uint64_t>(std::clamp(1e9 * context.deadline_seconds, 0.0, 1e18));
    return launch;
}

}  // namespace heddle::ptx

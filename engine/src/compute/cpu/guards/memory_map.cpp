#include "compute/cpu/guards/memory_map.h"

#include <heddle/span.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/handle.h"
#include "core/os/machine.h"

namespace heddle::compute::cpu_guards {
namespace {

using ObjectKind = Object::Kind;

/// For each thread. The odd part keeps fibers' arrays from all landing in one set of the cache.
constexpr std::size_t local_bytes = 1280 * std::size_t{1024} + 1088;
constexpr std::size_t shared_page_bytes = 256 * std::size_t{1024};
/// As far as a 32-bit index of 16-byte elements reaches.
constexpr std::uintptr_t index_reach = std::uintptr_t{1} << 36U;

}  // namespace

/// A worker keeps these from launch to launch, whatever the module.
struct MemoryMap::Pages : core::NonCopyable {
    /// One call's local arrays.
    struct Frame {
        std::uintptr_t stack_pointer;
        MemoryRange range;
        const std::uint32_t* layout;
    };

    static Pages& of_this_worker() {
        thread_local Pages pages;
        return pages;
    }

    ~Pages() {
        for (void* array : shared) os::free_pages(array, shared_page_bytes);
        if (local.size_bytes != 0) os::free_pages(local.address(), local.size_bytes);
    }

    std::vector<void*> shared;
    MemoryRange local;
    std::vector<std::vector<Frame>> frames;  ///< For each fiber.
    alignas(64) std::array<char, 64> scratch{};
};

/// Keeps the nearest of the objects that it is shown.
class MemoryMap::Search {
public:
    Search(std::uintptr_t first, std::size_t size) : address(first), size_bytes(size) {}

    void show(const Object& object) {
        if (object.range.start == 0) return;
        const std::uintptr_t start = object.range.start, end = start + object.range.size_bytes;
        const std::uintptr_t gap = object.holds(address, size_bytes) ? 0
                                   : address < start                 ? 1 + start - address
                                                                     : 1 + std::max(address, end) - end;
        if (gap >= distance) return;
        distance = gap;
        nearest = object;
    }

    const std::uintptr_t address;
    const std::size_t size_bytes;
    Object nearest;
    std::uintptr_t distance = ~std::uintptr_t{0};  ///< Zero if it holds the access.
};

MemoryMap::MemoryMap(const Launch& launch, State& state, const detail::CpuScheduler& scheduler)
    : launch_(launch), state_(state), pages_(Pages::of_this_worker()) {
    for (std::vector<Pages::Frame>& frames : pages_.frames) frames.clear();
    objects_.reserve(launch.given.size() + launch.kernel.image.thread_variables.size() + 4);
    for (const MemoryRange& range : launch.given) objects_.push_back({ObjectKind::own, range});
    std::size_t moved = 0;
    for (const Image::Variable& variable : launch.kernel.image.thread_variables) {
        MemoryRange range{state.self + variable.range.start,
                          variable.is_dynamic_shared ? launch.shared_bytes : variable.range.size_bytes};
        if (variable.is_movable && moved == pages_.shared.size()) {
            if (void* array = os::reserve_pages(shared_page_bytes)) pages_.shared.push_back(array);
        }
        if (variable.is_movable && moved < pages_.shared.size()) {
            range.start = address_of(pages_.shared[moved]) + moved % 16 * 256;
            ++moved;
        }
        if (variable.distance) *pointer_to<std::uintptr_t>(state.self + *variable.distance) = range.start - state.self;
        objects_.push_back({ObjectKind::own, range, variable.description});
    }
    objects_.insert(objects_.end(), {{ObjectKind::own, {state.self, offsetof(State, self)}},
                                     {ObjectKind::constant, {address_of(&scheduler), sizeof(scheduler)}},
                                     {ObjectKind::own, {address_of(launch.work.log), sizeof(detail::KernelLog)}},
                                     {ObjectKind::own, {scratch(), 1}}});
}

std::uintptr_t MemoryMap::scratch() const {
    pages_.scratch = {};
    return address_of(pages_.scratch.data());
}

std::uintptr_t MemoryMap::push_frame(std::uintptr_t stack_pointer, std::size_t size_bytes,
                                     const std::uint32_t* layout) {
    const uint3 block = launch_.work.block;
    const std::size_t threads = launch_.kernel.waits ? std::size_t{block.x} * block.y * block.z : 1;
    if (pages_.frames.size() < threads) {
        void* larger = os::reserve_pages(threads * local_bytes);
        if (larger == nullptr) return 0;
        if (pages_.local.size_bytes != 0) os::free_pages(pages_.local.address(), pages_.local.size_bytes);
        pages_.local = {address_of(larger), threads * local_bytes};
        pages_.frames.resize(threads);
    }
    std::vector<Pages::Frame>& frames = pages_.frames[fiber];
    while (!frames.empty() && frames.back().stack_pointer <= stack_pointer) frames.pop_back();
    const std::uintptr_t first = pages_.local.start + fiber * local_bytes;
    // The compiler counts on the size being rounded up to a power of two, and clears a flag that the last word names.
    const std::size_t rounded = std::max<std::size_t>(std::bit_ceil(size_bytes), 64),
                      alignment = std::min<std::size_t>(rounded, 256);
    const std::uintptr_t free = frames.empty() ? first : frames.back().range.start + frames.back().range.size_bytes;
    const MemoryRange range{(free + alignment - 1) & ~(alignment - 1), rounded};
    if (range.start + rounded > first + local_bytes) return 0;
    *pointer_to<char*>(range.start + rounded - sizeof(char*)) = pages_.scratch.data();
    frames.push_back({stack_pointer, range, layout});
    return range.start;
}

void MemoryMap::search_frames(Search& search, const Probe& probe) const {
    if (fiber >= pages_.frames.size() || pages_.frames[fiber].empty()) return;
    const std::vector<Pages::Frame>& frames = pages_.frames[fiber];
    const auto after =
        std::ranges::upper_bound(frames, search.address, {}, [](const auto& frame) { return frame.range.start; });
    const Pages::Frame& frame = after == frames.begin() ? *after : after[-1];
    if (frame.layout[0] == 0) search.show({ObjectKind::own, frame.range, local_array});
    for (std::size_t i = 0; i < frame.layout[0]; ++i)
        search.show(
            {ObjectKind::own, {frame.range.start + frame.layout[1 + 2 * i], frame.layout[2 + 2 * i]}, local_array});
    // The compiler writes three words at the start of a frame, and reads the last.
    const std::uintptr_t last = frame.range.start + frame.range.size_bytes - 8;
    const Object words{ObjectKind::own,
                       probe.kind == Probe::Kind::write ? MemoryRange{frame.range.start, 24} : MemoryRange{last, 8}};
    if (probe.may_keep_frame && search.size_bytes >= 8 && words.holds(search.address, search.size_bytes))
        search.show(words);
}

Object MemoryMap::find(std::uintptr_t address, std::size_t size_bytes, const Probe& probe) const {
    // With a negative index, the mark is borrowed from like any other bit.
    const bool is_marked = address - detail::outside_span / 2 < detail::outside_span;
    Search search(address - (is_marked ? detail::outside_span : 0), size_bytes);
    const Image& image = launch_.kernel.image;
    search_frames(search, probe);
    if (search.distance == 0 && !is_marked) return search.nearest;
    // What the compiler keeps on the real stack has no bounds that it tells.
    const Object stack{ObjectKind::own, {state_.own.stack_limit, state_.own.stack_top - state_.own.stack_limit}};
    if (stack.holds(address, size_bytes)) return stack;
    for (const Object& object : objects_) search.show(object);
    if (search.distance == 0 && !is_marked) return search.nearest;

    const std::vector<MemoryRange>& buffers = launch_.memory.guards.buffers;
    const auto after = std::ranges::upper_bound(buffers, search.address, {}, &MemoryRange::start);
    if (after != buffers.begin()) search.show({ObjectKind::elsewhere, after[-1]});
    if (after != buffers.end()) search.show({ObjectKind::elsewhere, *after});
    for (const Image::Variable& variable : image.variables) {
        const Object object{variable.is_writable ? ObjectKind::own : ObjectKind::constant, variable.range,
                            variable.description};
        if (!variable.description.empty() || object.holds(address, size_bytes)) search.show(object);
    }
    if (search.distance != 0) {
        for (const MemoryRange& block : launch_.memory.heap.neighbours(search.address))
            search.show({ObjectKind::elsewhere, block});
    }
    if (search.distance == 0) return search.nearest;
    if (!is_marked) {
        if (const Object other = find_unknown(address, search); other.kind != ObjectKind::none) return other;
    }
    return search.distance <= index_reach && search.address >= lowest_address ? search.nearest : Object{};
}

Object MemoryMap::find_unknown(std::uintptr_t address, const Search& search) const {
    const Image& image = launch_.kernel.image;
    const std::uintptr_t shadowed = (address - shadow_offset) << 3U;
    if (address < end_of_addresses && (shadowed - pages_.local.start < pages_.local.size_bytes ||
                                       shadowed - state_.own.stack_limit < thread_stack_bytes))
        return {ObjectKind::ignored};

    // String literals and the compiler's own constants have no names. They are between the variables' redzones.
    if (Object{ObjectKind::constant, image.constants}.holds(address, search.size_bytes) &&
        (search.nearest.description.empty() || search.distance > redzone_bytes))
        return {ObjectKind::constant, {address, search.size_bytes}};

    if ((launch_.memory.guards.knows_all_memory && !launch_.kernel.calls_unguarded_code) || address < lowest_address ||
        address >= end_of_addresses || address - image.whole.start < image.whole.size_bytes ||
        address - pages_.local.start < pages_.local.size_bytes)
        return {};
    std::uintptr_t from_argument = index_reach;
    for (const std::uintptr_t pointer : launch_.unknown_pointers)
        from_argument = std::min(from_argument, address >= pointer ? address - pointer : (pointer - address) * 256);
    // Just outside an object is an overrun, unless an argument points nearer. The heap has the closest neighbours.
    const bool has_room = search.nearest.range.start % 4096 == 0 || !search.nearest.description.empty();
    const bool is_overrun =
        search.distance <= (has_room ? redzone_bytes : Heap::redzone_bytes) && from_argument >= search.distance;
    if (is_overrun || !os::is_readable(pointer_to<void>(address))) return {};
    const std::uintptr_t reach = std::min({search.distance / 2, address - lowest_address, std::uintptr_t{1} << 30U});
    return {from_argument < index_reach / 4 ? ObjectKind::lent : ObjectKind::unknown,
            {address - reach, 2 * reach + search.size_bytes}};
}

}  // namespace heddle::compute::cpu_guards

#include "compute/simulator/memory.h"

#include <heddle/error.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <iterator>

#include "core/text.h"

namespace heddle::simulator {

std::shared_ptr<std::byte> allocate_zeroed(std::uint64_t size_bytes) {
    constexpr std::uint64_t alignment = 256, max_bytes = std::uint64_t{1} << 35U;
    void* bytes = size_bytes <= max_bytes ? std::calloc(size_bytes + alignment, 1) : nullptr;
    if (bytes == nullptr) {
        throw Error(Blame::input, "simulate a kernel",
                    "there is no room for " + core::format_bytes(static_cast<double>(size_bytes)));
    }
    const std::uint64_t padding = align_up(address_of(bytes), alignment) - address_of(bytes);
    return {static_cast<std::byte*>(bytes) + padding, [bytes](std::byte*) { std::free(bytes); }};
}

AddressSpace::AddressSpace(std::vector<Region> regions) {
    std::ranges::sort(regions, {}, &Region::start);
    for (const Region& region : regions) {
        if (region.size_bytes == 0) continue;
        if (regions_.empty() || !regions_.back().holds(region.start, 1)) {
            regions_.push_back(region);
        } else {
            Region& last = regions_.back();
            last.size_bytes = std::max(last.size_bytes, region.start - last.start + region.size_bytes);
        }
    }
}

Region AddressSpace::find(std::uint64_t address) const {
    const auto after = std::ranges::upper_bound(regions_, address, {}, &Region::start);
    return after != regions_.begin() ? after[-1] : Region{};
}

void AddressSpace::fill_with_zeros() const {
    for (const Region& region : regions_) std::memset(region.bytes, 0, region.size_bytes);
}

std::uint64_t Heap::allocate(std::uint64_t size_bytes) {
    constexpr std::uint64_t gap_bytes = 16;  // It catches small overruns.
    if (size_bytes > size_bytes_) return 0;
    const std::lock_guard lock(mutex_);
    if (!storage_) storage_ = allocate_zeroed(size_bytes_);
    const auto room_for = [](std::uint64_t size) { return align_up(size, 16) + gap_bytes; };
    for (std::uint64_t offset : {next_, std::uint64_t{0}}) {
        auto after = sizes_.lower_bound(offset);
        for (; after != sizes_.end() && after->first < offset + room_for(size_bytes); ++after)
            offset = after->first + room_for(after->second);
        if (offset + room_for(size_bytes) > size_bytes_) continue;
        sizes_.emplace_hint(after, offset, size_bytes);
        next_ = offset + room_for(size_bytes);
        return address_of(storage_.get()) + offset;
    }
    return 0;
}

bool Heap::release(std::uint64_t address) {
    const std::lock_guard lock(mutex_);
    return sizes_.erase(address - address_of(storage_.get())) > 0;
}

Region Heap::find(std::uint64_t address) const {
    const std::lock_guard lock(mutex_);
    const auto after = sizes_.upper_bound(address - address_of(storage_.get()));
    if (after == sizes_.begin()) return {};
    const auto [offset, size_bytes] = *std::prev(after);
    return {address_of(storage_.get()) + offset, size_bytes, storage_.get() + offset};
}

}  // namespace heddle::simulator

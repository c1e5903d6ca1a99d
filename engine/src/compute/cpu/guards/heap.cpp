#include "compute/cpu/guards/heap.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <iterator>
#include <mutex>

#include "compute/cpu/guards/image.h"

namespace heddle::compute::cpu_guards {
namespace {

/// With the redzone, in one of eight sizes for each power of two, so that a released block is likely to fit again.
std::size_t real_size(std::size_t size_bytes) {
    const std::size_t step = std::max<std::size_t>(std::bit_floor(size_bytes) / 8, 64);
    return (size_bytes + Heap::redzone_bytes + step - 1) / step * step;
}

}  // namespace

Heap::~Heap() {
    end_launch();
    for (const auto& block : live_) std::free(pointer_to<void>(block.first));
}

std::uintptr_t Heap::allocate(std::size_t size_bytes, std::size_t alignment) {
    if (size_bytes > capacity_bytes) return 0;
    const std::size_t real_bytes = real_size(size_bytes);
    const std::scoped_lock lock(mutex_);
    std::uintptr_t address = 0;
    if (const auto spare = released_.find(real_bytes); spare != released_.end() && spare->second % alignment == 0) {
        address = spare->second;
        released_.erase(spare);
    } else {
        void* block = nullptr;
        if (used_bytes_ + real_bytes > capacity_bytes || ::posix_memalign(&block, alignment, real_bytes) != 0) return 0;
        used_bytes_ += real_bytes;
        address = address_of(block);
    }
    live_[address] = size_bytes;
    return address;
}

bool Heap::release(std::uintptr_t address) {
    const std::scoped_lock lock(mutex_);
    const auto block = live_.extract(address);
    if (block) released_.emplace(real_size(block.mapped()), address);
    return !block.empty();
}

void Heap::end_launch() {
    for (const auto& [real_bytes, address] : released_) {
        std::free(pointer_to<void>(address));
        used_bytes_ -= real_bytes;
    }
    released_.clear();
}

std::array<MemoryRange, 2> Heap::neighbours(std::uintptr_t address) const {
    const std::shared_lock lock(mutex_);
    std::array<MemoryRange, 2> found{};
    const auto next = live_.upper_bound(address);
    if (next != live_.end()) found[1] = {next->first, next->second};
    if (next != live_.begin()) found[0] = {std::prev(next)->first, std::prev(next)->second};
    return found;
}

}  // namespace heddle::compute::cpu_guards

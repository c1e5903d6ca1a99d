// Buffers that are too large for GL to read as one. See Storage::page_bytes.
#include "interop/buffer_manager.h"

namespace heddle::interop {

// The GL buffer that it has becomes its first page.
void BufferManager::start_pages(Storage& storage) {
    const profile::MemoryTracker::Owner owner(device_.memory_tracker, storage.owner);
    const std::size_t size_bytes = storage.allocation->size_bytes;
    std::unique_ptr<Allocation> made = allocate(storage.name, size_bytes, Role::compute);
    phase([&] { device_.copy(made->memory.get().address, address(storage, {0, size_bytes}, false), size_bytes); });
    storage.pages = {
        adopt(storage.name + " for GL", std::exchange(storage.allocation, std::move(made)), Role::to_gl, {})};
    storage.role = Role::compute;
    storage.address = static_cast<char*>(storage.allocation->memory.get().address);
}

void BufferManager::fit_pages(Storage& storage, std::size_t size_bytes) {
    const profile::MemoryTracker::Owner owner(device_.memory_tracker, storage.owner);
    const std::size_t count = (std::max<std::size_t>(size_bytes, 1) - 1) / storage.page_bytes + 1;
    for (std::size_t i = 0; i < count; ++i) {
        const std::size_t own_bytes = std::min(size_bytes - i * storage.page_bytes, storage.page_bytes);
        if (i == storage.pages.size())
            storage.pages.push_back(create(storage.name + " for GL", own_bytes, Role::to_gl));
        Storage& page = *storage.pages[i];
        reserve(page, own_bytes, storage.page_bytes);
        page.used_bytes = own_bytes;
        trim(page);
    }
    storage.pages.resize(count);
}

void BufferManager::update_pages(const Storage& storage) {
    for (std::size_t i = 0; i < storage.pages.size(); ++i) {
        const std::size_t first = i * storage.page_bytes,
                          last = std::min(first + storage.pages[i]->used_bytes, storage.allocation->size_bytes);
        for (const Range range : storage.touched) {
            const std::size_t begin = std::max(range.begin, first), end = std::min(range.end, last);
            if (begin < end)
                device_.copy(address(*storage.pages[i], {begin - first, end - first}, true), storage.address + begin,
                             end - begin);
        }
    }
}

}  // namespace heddle::interop

#include "compute/live/checkpoint.h"

#include <algorithm>

namespace heddle::compute {

void Checkpoint::restart(const KernelFile& file) {
    clear();
    file_ = &file;
}

void Checkpoint::clear() {
    if (!copies_.empty()) device_.finish();
    file_ = nullptr;
    copies_.clear();
    total_bytes_ = 0;
}

void Checkpoint::forget(unsigned buffer) {
    const auto is_its = [&](const Copy& copy) { return copy.buffer == buffer; };
    if (std::ranges::none_of(copies_, is_its)) return;
    device_.finish();
    for (const Copy& copy : copies_) total_bytes_ -= is_its(copy) ? copy.memory.get().size_bytes : 0;
    std::erase_if(copies_, is_its);
}

void Checkpoint::save(const Function& function, Arguments arguments, const std::vector<MappedBuffer>& buffers) {
    for (const PointerArgument& pointer : pointers_among(function, arguments)) {
        const std::optional<std::size_t> holder = find_buffer(buffers, pointer.address);
        if (!holder || pointer.is_read_only || !pointer.is_certain) continue;
        // A Span may be a part of a pool, the rest of which is not this kernel's to undo.
        const MappedBuffer& buffer = buffers[*holder];
        const auto offset_bytes = static_cast<std::size_t>(pointer.is_span ? pointer.address - buffer.address : 0);
        save(buffer, offset_bytes,
             std::min(pointer.is_span ? pointer.span_bytes : buffer.used_bytes, buffer.size_bytes - offset_bytes));
    }
}

void Checkpoint::save(const MappedBuffer& buffer, std::size_t offset_bytes, std::size_t size_bytes) try {
    const profile::MemoryTracker::Owner owner(device_.memory_tracker, "live editing");
    const auto covers = [&](const Copy& copy) {
        return copy.buffer == buffer.id && copy.offset_bytes <= offset_bytes &&
               copy.offset_bytes + copy.memory.get().size_bytes >= offset_bytes + size_bytes;
    };
    if (file_ == nullptr || size_bytes == 0 || std::ranges::any_of(copies_, covers)) return;
    // The copies stay until the next edit, so they leave most of the free memory to the program.
    if (total_bytes_ + size_bytes > (device_.free_bytes() + total_bytes_) / 4) return clear();
    Device::Memory memory = device_.allocate(size_bytes, buffer.name + " before an edit");
    device_.copy(memory.get().address, buffer.address + offset_bytes, size_bytes);
    copies_.push_back({buffer.id, buffer.used_bytes, offset_bytes, std::move(memory)});
    total_bytes_ += size_bytes;
} catch (const Error& error) {
    if (error.blame() != Blame::input) throw;
    clear();
}

}  // namespace heddle::compute

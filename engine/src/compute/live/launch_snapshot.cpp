#include "compute/live/launch_snapshot.h"

#include <algorithm>
#include <cstring>

namespace heddle::compute {
namespace {

constexpr std::size_t max_spare_bytes = 64U << 20U, alignment = 512;

std::size_t aligned(std::size_t size_bytes) {
    return (size_bytes + alignment - 1) / alignment * alignment;
}

Error refusal(const char* cause) {
    return {Blame::input, "run a launch twice", cause};
}

}  // namespace

LaunchSnapshot::LaunchSnapshot(Device& device, const Module& module, const Function& function, Arguments arguments)
    : device_(device), arguments_(arguments.begin(), arguments.end()) {
    const std::vector<PointerArgument> pointers = pointers_among(function, arguments);
    list_memory(module, function, pointers);
    std::size_t total_bytes = 0;
    for (const Copy& copy : copies_) {
        total_bytes += aligned(copy.original.size_bytes);
        spare_bytes_ = std::clamp(aligned(copy.original.size_bytes), spare_bytes_, max_spare_bytes);
    }
    if (total_bytes == 0) return;
    if (total_bytes + spare_bytes_ > device.free_bytes() / 4 * 3)
        throw refusal("there is no room for a copy of its buffers");

    memory_ = device.allocate(spare_bytes_ + total_bytes, "a copy of a launch's input");
    char* next = static_cast<char*>(memory_.get().address) + spare_bytes_;
    for (Copy& copy : copies_) {
        copy.address = std::exchange(next, next + aligned(copy.original.size_bytes));
        device.copy(copy.address, copy.original.address(), copy.original.size_bytes);
    }
    redirect(function, pointers);
}

// Buffers behind const pointers are copied too, since const can be cast away.
void LaunchSnapshot::list_memory(const Module& module, const Function& function,
                                 const std::vector<PointerArgument>& pointers) {
    const auto add = [&](MemoryRange range, bool is_programs) {
        if (range.size_bytes > 0 && std::ranges::count(copies_, range, &Copy::original) == 0)
            copies_.push_back({range, is_programs});
    };
    bool may_hold_pointers = !function.facts().variables.empty();
    for (const PointerArgument& pointer : pointers) {
        may_hold_pointers = may_hold_pointers || !pointer.is_certain ||
                            std::ranges::count(core::fields_of(*pointer.element), Scalar::pointer, &Field::scalar) > 0;
        if (const MemoryRange* buffer = device_.guards.find(reinterpret_cast<std::uintptr_t>(pointer.address)))
            add(*buffer, false);
        else if (const std::optional<MemoryRange> allocation = device_.allocation_of(pointer.address))
            add(*allocation, true);
        else if (pointer.is_certain)
            throw refusal("it is given memory of the program's, whose extent Heddle cannot learn");
    }
    if (may_hold_pointers && std::ranges::any_of(copies_, &Copy::is_programs))
        throw refusal("its pointers could lead from a copy of the program's memory back into that memory");
    for (const auto& variable : module.variables()) add(variable.second, false);
}

void LaunchSnapshot::redirect(const Function& function, const std::vector<PointerArgument>& pointers) {
    for (const PointerArgument& pointer : pointers) {
        const auto address = reinterpret_cast<std::uintptr_t>(pointer.address);
        const auto copy = std::ranges::find_if(copies_, [&](const Copy& each) {
            return each.is_programs && address - each.original.start < each.original.size_bytes;
        });
        if (copy == copies_.end()) continue;
        std::vector<Chunk>& bytes = redirected_[pointer.argument];
        if (bytes.empty()) {
            const std::size_t size_bytes = function.parameters()[pointer.argument]->size_bytes;
            bytes.resize(size_bytes / sizeof(Chunk) + 1);
            std::memcpy(bytes.data(), arguments_[pointer.argument], size_bytes);
            arguments_[pointer.argument] = bytes.data();
        }
        const char* moved = copy->address + (address - copy->original.start);
        std::memcpy(reinterpret_cast<char*>(bytes.data()) + pointer.offset_bytes, &moved, sizeof(moved));
    }
}

void LaunchSnapshot::rewind() {
    for (const Copy& copy : copies_) {
        for (std::size_t at = 0; !copy.is_programs && at < copy.original.size_bytes; at += spare_bytes_) {
            char* original = static_cast<char*>(copy.original.address()) + at;
            const std::size_t size_bytes = std::min(spare_bytes_, copy.original.size_bytes - at);
            device_.copy(memory_.get().address, original, size_bytes);
            device_.copy(original, copy.address + at, size_bytes);
            device_.copy(copy.address + at, memory_.get().address, size_bytes);
        }
    }
}

void LaunchSnapshot::put_back() {
    for (const Copy& copy : copies_) {
        if (!copy.is_programs) device_.copy(copy.original.address(), copy.address, copy.original.size_bytes);
    }
    device_.finish();
}

}  // namespace heddle::compute

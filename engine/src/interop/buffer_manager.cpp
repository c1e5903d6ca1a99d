// Allocation of buffers, and the host's access to them. phases.cpp and pages.cpp have the rest of BufferManager.
#include "interop/buffer_manager.h"

#include <fmt/core.h>
#include <heddle/error.h>

#include "core/os/machine.h"
#include "core/text.h"

namespace heddle::interop {
namespace {

/// NVIDIA's GL makes its own buffers compressible, and on an H100 kernels then write them at half to two thirds of the
/// speed. So a large one is put in memory from CUDA. No document promises that such a buffer can be shared, so this is
/// null if any step is refused.
std::unique_ptr<Allocation> allocate_in_cuda_memory(compute::GlBridge& bridge, gl::Api& gl, const std::string& name,
                                                    std::size_t size_bytes) try {
    auto made = std::make_unique<Allocation>();
    if (const auto exported = bridge.export_memory(size_bytes))
        made->imported = gl::import_memory(gl, exported->first, exported->second);
    if (!made->imported) return nullptr;
    made->gl_buffer = gl::make_buffer_in(gl, made->imported, name, size_bytes);
    gl.memory_tracker->expect("sharing " + name);
    made->registration = bridge.add(made->gl_buffer.get(), name);
    return made;
} catch (const Error&) {
    return nullptr;
}

/// The host writes a GL buffer of this size only through the ring, so that the driver keeps no copy of its own.
constexpr std::size_t min_staged_bytes = 4U << 20U;

bool is_written_through_ring(const Storage& storage) {
    return storage.is_borrowed || (storage.allocation->gl_buffer && storage.allocation->size_bytes >= min_staged_bytes);
}

}  // namespace

BufferManager::BufferManager(compute::Device& device, gl::Api* gl, Mode mode, profile::Profiler& profiler)
    : device_(device), gl_(gl), mode_(mode), profiler_(profiler) {
    if (gl == nullptr) return;
    map_timing_ = &profiler.timing("map", TimingKind::map);
    if (mode == Mode::shared) map_timer_.emplace(*gl, device, profiler, *map_timing_);
    ring_.emplace(*gl, mode == Mode::shared ? 1U << 20U : 8U << 20U);  // The others send every frame through it.
}

BufferManager::~BufferManager() {
    for (const auto& storage : all_) {
        storage->allocation.reset();
        storage->manager = nullptr;
    }
}

void BufferManager::require_no_phase(const std::string& attempt) const {
    if (in_phase_)
        throw Error(Blame::input, attempt, "a frame's callback is running",
                    "Do it in an update callback, which takes `float dt`, or between calls of `step`.");
}

void BufferManager::require_room(double compute_bytes, double drawn_bytes, const std::string& what) const {
    // Outside shared mode GL has a second copy. Where GL keeps it is unknown, and the host is the likeliest place.
    const double second_copy = gl_ != nullptr && mode_ != Mode::shared ? drawn_bytes : 0;
    if (device_.backend() == Backend::cpu) {
        compute::require_memory(compute_bytes + drawn_bytes + second_copy, device_.free_bytes(), what, "this machine");
    } else {
        compute::require_memory(compute_bytes + drawn_bytes, device_.free_bytes(), what, device_.name());
        if (second_copy > 0) compute::require_memory(second_copy, os::available_memory_bytes(), what, "this machine");
    }
}

std::unique_ptr<Allocation> BufferManager::allocate(const std::string& name, std::size_t size_bytes, Role role) {
    if (role != Role::compute) require_no_phase("make " + name);
    auto made = std::make_unique<Allocation>();
    made->size_bytes = size_bytes;
    const std::size_t padded = std::max<std::size_t>((size_bytes + 15) / 16 * 16, 16);
    if (role != Role::compute) {
        require_room(0, static_cast<double>(size_bytes), name);
        if (size_bytes > max_drawn_bytes) {
            throw Error(Blame::input, "make room for " + name,
                        fmt::format("it needs {}, and a buffer that GL draws must stay under 2 GiB",
                                    core::format_bytes(static_cast<double>(size_bytes))),
                        "Ask for a smaller count.");
        }
        if (role != Role::graphics && mode_ == Mode::shared && padded >= min_imported_bytes) {
            if (auto imported = allocate_in_cuda_memory(*device_.gl_bridge(), *gl_, name, padded)) {
                imported->size_bytes = size_bytes;
                return imported;
            }
        }
        made->gl_buffer =
            gl::make_buffer(*gl_, name, padded, nullptr, size_bytes < min_staged_bytes ? GL_DYNAMIC_STORAGE_BIT : 0);
    }
    if (role == Role::graphics) return made;
    if (role != Role::compute && mode_ == Mode::shared) {
        device_.memory_tracker.expect("sharing " + name);
        made->registration = device_.gl_bridge()->add(made->gl_buffer.get(), name);
    } else {
        made->memory = device_.allocate(padded, name);
    }
    return made;
}

std::shared_ptr<Storage> BufferManager::adopt(const std::string& name, std::unique_ptr<Allocation> allocation,
                                              Role role, detail::ElementType type) {
    auto storage = std::make_shared<Storage>();
    storage->manager = this;
    storage->name = name;
    storage->owner = device_.memory_tracker.owner();
    storage->type = type.name;
    storage->scalars = type.scalars;
    storage->holds_numbers = type.is_number;
    storage->element_bytes = type.size_bytes;
    storage->used_bytes = allocation->size_bytes;
    storage->role = role;
    storage->allocation = std::move(allocation);
    storage->address = static_cast<char*>(storage->allocation->memory.get().address);
    storage->id = next_id_++;
    return all_.emplace_back(std::move(storage));
}

std::shared_ptr<Storage> BufferManager::create(const std::string& name, std::size_t size_bytes, Role role,
                                               detail::ElementType type) {
    if (gl_ == nullptr) role = Role::compute;
    return adopt(name, allocate(name, size_bytes, role), role, type);
}

std::shared_ptr<Storage> BufferManager::borrow(const std::string& name, GLuint gl_name, detail::ElementType type) {
    collect();
    const auto refuse = [&](const std::string& cause, const std::string& remedy) {
        return Error(Blame::input, fmt::format("borrow GL buffer {}", gl_name), cause, remedy);
    };
    const std::size_t size_bytes = gl::size_of_buffer(*gl_, gl_name);
    if (size_bytes < type.size_bytes)
        throw refuse("there is no such buffer, or it has no room for an element", "Give it storage first.");
    if (size_bytes > max_drawn_bytes) throw refuse("it is not under 2 GiB", "Split it.");
    if (std::ranges::any_of(all_, [&](const auto& held) { return held->gl_name() == gl_name; }))
        throw refuse("the engine already has it", "Use the Buffer that it gave.");

    auto made = std::make_unique<Allocation>();
    made->size_bytes = size_bytes;
    made->gl_buffer = {*gl_, gl_name, [](gl::Api& /*gl*/, GLuint /*borrowed*/) {}};
    if (mode_ == Mode::shared)
        made->registration = device_.gl_bridge()->add(gl_name, name);
    else
        made->memory = device_.allocate(size_bytes, name);
    std::shared_ptr<Storage> storage = adopt(name, std::move(made), Role::to_gl, type);
    storage->is_borrowed = true;
    storage->address = nullptr;
    return storage;
}

std::shared_ptr<Storage> BufferManager::borrow(const std::string& name, compute::Device::Block memory,
                                               detail::ElementType type) {
    auto made = std::make_unique<Allocation>();
    made->size_bytes = memory.size_bytes;
    made->memory = {device_, memory, [](compute::Device& /*device*/, compute::Device::Block /*borrowed*/) {}};
    return adopt(name, std::move(made), Role::compute, type);
}

void BufferManager::reserve(Storage& storage, std::size_t size_bytes, std::size_t limit_bytes) {
    const std::size_t held = storage.allocation->size_bytes;
    if (size_bytes <= held) return;
    // Small buffers double. Large ones take a quarter more, and only what the device can easily spare.
    const std::size_t spare = held < (64U << 20U) ? held : std::min(held / 4, device_.free_bytes() / 16);
    if (storage.role == Role::to_gl && storage.page_bytes > 0 && size_bytes > storage.page_bytes) start_pages(storage);
    if (!storage.pages.empty()) limit_bytes = std::min(limit_bytes, max_pages * storage.page_bytes);
    const std::size_t drawn_limit = storage.page_bytes > 0 ? storage.page_bytes : max_drawn_bytes;
    const std::size_t roomy =
        std::min({held + spare, limit_bytes, storage.role == Role::compute ? limit_bytes : drawn_limit});
    const std::size_t grown = std::max(size_bytes, roomy / storage.element_bytes * storage.element_bytes);
    if (!storage.pages.empty()) fit_pages(storage, grown);
    reallocate(storage, grown);
}

void BufferManager::trim(Storage& storage) {
    constexpr std::size_t min_saving_bytes = 64U << 10U;
    if (4 * storage.used_bytes + min_saving_bytes >= storage.allocation->size_bytes) return;
    try {
        reallocate(storage, 2 * storage.used_bytes);
        if (!storage.pages.empty()) fit_pages(storage, 2 * storage.used_bytes);
    } catch (const Error& error) {
        if (error.blame() != Blame::input) throw;
    }
}

void BufferManager::reallocate(Storage& storage, std::size_t size_bytes) {
    const profile::MemoryTracker::Owner owner(device_.memory_tracker, storage.owner);
    std::unique_ptr<Allocation> made = allocate(storage.name, size_bytes, storage.role);
    const Allocation& old = *storage.allocation;
    const std::size_t kept_bytes = std::min(old.size_bytes, size_bytes);
    if (old.gl_buffer) {
        gl_->CopyNamedBufferSubData(old.gl_buffer.get(), made->gl_buffer.get(), 0, 0,
                                    static_cast<GLsizeiptr>(kept_bytes));
        gl_->Finish();  // As in make_buffer.
        has_deleted_gl_buffer_ = true;
    }
    if (old.memory) {
        device_.copy(made->memory.get().address, old.memory.get().address, kept_bytes);
        device_.finish();
    }
    storage.allocation = std::move(made);
    storage.address = static_cast<char*>(storage.allocation->memory.get().address);
}

void BufferManager::show_to_gl(Storage& storage) {
    if (storage.role != Role::compute || gl_ == nullptr) return;
    const profile::MemoryTracker::Owner owner(device_.memory_tracker, storage.owner);
    const std::size_t size_bytes = storage.allocation->size_bytes;
    const std::unique_ptr<Allocation> old =
        std::exchange(storage.allocation, allocate(storage.name, size_bytes, Role::to_gl));
    storage.role = Role::to_gl;
    storage.address = static_cast<char*>(storage.allocation->memory.get().address);
    phase([&] { device_.copy(address(storage, {0, size_bytes}, true), old->memory.get().address, size_bytes); });
    device_.finish();
}

void BufferManager::exchange(Storage& a, Storage& b) {
    std::swap(a.allocation, b.allocation);
    std::swap(a.address, b.address);
}

void BufferManager::write(Storage& storage, Range range, const void* data) {
    if (range.size() == 0) return;
    if (storage.address != nullptr)
        device_.upload(storage.address + range.begin, data, range.size());
    else if (is_written_through_ring(storage))
        ring_->upload(storage.gl_name(), range.begin, data, range.size());
    else
        gl_->NamedBufferSubData(storage.gl_name(), static_cast<GLintptr>(range.begin),
                                static_cast<GLsizeiptr>(range.size()), data);
    storage.note_write(range);
    host_bytes_ += range.size();
}

void BufferManager::read(Storage& storage, Range range, void* data) {
    if (range.size() == 0) return;
    if (storage.address != nullptr)
        device_.download(data, storage.address + range.begin, range.size());
    else
        gl_->GetNamedBufferSubData(storage.gl_name(), static_cast<GLintptr>(range.begin),
                                   static_cast<GLsizeiptr>(range.size()), data);
    host_bytes_ += range.size();
}

char* BufferManager::address(Storage& storage, Range range, bool writes) {
    if (storage.manager != this) throw Error(Blame::input, "use " + storage.name, "it belongs to another engine");
    if (!in_phase_)
        throw Error(Blame::input, "use " + storage.name, "its frame is over",
                    "Take a new span in each frame's callback.");
    if (storage.address == nullptr && storage.allocation->registration) map(&storage);
    if (storage.address == nullptr && storage.is_borrowed) fetch_from_gl(storage);
    if (writes) storage.note_write(range);
    return storage.address + range.begin;
}

void BufferManager::collect() {
    if (map_timer_) map_timer_->collect();
    const auto is_staged = [](const auto& storage) { return is_written_through_ring(*storage); };
    if (ring_ && mode_ == Mode::shared && std::ranges::none_of(all_, is_staged)) ring_->release();
    const auto unused = [](const std::shared_ptr<Storage>& storage) { return storage.use_count() == 1; };
    if (std::ranges::none_of(all_, unused)) return;
    device_.finish();
    has_deleted_gl_buffer_ |=
        std::ranges::any_of(all_, [&](const auto& storage) { return unused(storage) && storage->gl_name() != 0; });
    std::erase_if(all_, unused);
}

}  // namespace heddle::interop

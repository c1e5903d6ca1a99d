// How a phase starts and ends: by mapping and unmapping in shared mode, and by staged copies in the others.
#include <heddle/error.h>

#include "interop/buffer_manager.h"

namespace heddle::interop {

void BufferManager::check_borrowed_buffers() const {
    for (const auto& storage : all_) {
        if (storage->is_borrowed && gl::size_of_buffer(*gl_, storage->gl_name()) != storage->allocation->size_bytes)
            throw Error(Blame::input, "use " + storage->name, "its GL buffer has been deleted or resized",
                        "Let go of the Buffer first, and borrow it again afterwards.");
    }
}

void BufferManager::begin_phase(Phase kind) {
    require_no_phase("start a frame");
    check_borrowed_buffers();
    in_phase_ = kind == Phase::lazy;
    if (in_phase_) return;
    if (mode_ == Mode::shared) {
        map();
    } else {
        for (const auto& storage : all_) {
            if (storage->role == Role::from_gl) fetch_from_gl(*storage);
        }
    }
    in_phase_ = true;
}

void BufferManager::end_phase(Phase kind) {
    in_phase_ = false;
    const auto is_due = [&](const auto& storage) {
        return storage->role == Role::to_gl && storage->address != nullptr &&
               (kind != Phase::lazy || storage->is_borrowed);
    };
    if (mode_ == Mode::shared) {
        unmap();
    } else if (gl_ != nullptr && (kind != Phase::lazy || std::ranges::any_of(all_, is_due))) {
        device_.finish();
        const core::Clock::time_point start = core::Clock::now();
        const auto send = [&] {
            for (const auto& storage : all_) {
                if (is_due(storage)) send_to_gl(*storage);
            }
        };
        profile::trace(profiler_, "map", send, Track::map);
        if (profiler_.enabled) map_timing_->add(profiler_.frame, core::elapsed_ms(start));
    }
    for (const auto& storage : all_) {
        if (kind != Phase::lazy || storage->is_borrowed) storage->touched.clear();
        if (storage->is_borrowed) storage->address = nullptr;
    }
}

void BufferManager::abandon_phase() noexcept {
    in_phase_ = false;
    for (const auto& storage : all_) {
        if (storage->is_borrowed) storage->address = nullptr;
    }
    try {
        unmap();
    } catch (const Error&) {
        // The exception that is already on its way says what went wrong first.
    }
}

void BufferManager::map(const Storage* wanted) {
    const auto is_due = [&](const Storage& storage) {
        return storage.allocation->registration && storage.address == nullptr &&
               (!storage.is_dormant || &storage == wanted);
    };
    const std::size_t before = mapped_.size();
    for (const auto& storage : all_) {
        if (is_due(*storage)) mapped_.push_back(storage->allocation->registration.get());
    }
    if (mapped_.size() == before) return;
    compute::GlBridge& bridge = *device_.gl_bridge();
    const profile::Range range(profiler_, "map");
    if (before == 0) map_timer_->before_map();
    try {
        bridge.map(std::span(mapped_).subspan(before));
        if (before == 0) map_timer_->after_map();
        for (const auto& storage : all_) {
            const Allocation& allocation = *storage->allocation;
            if (is_due(*storage))
                storage->address =
                    static_cast<char*>(bridge.address(allocation.registration.get(), allocation.size_bytes));
        }
    } catch (...) {
        abandon_phase();
        throw;
    }
}

void BufferManager::unmap() {
    if (mapped_.empty()) return;
    for (const auto& storage : all_) {
        if (storage->allocation->registration) storage->address = nullptr;
    }
    const profile::Range range(profiler_, "unmap");
    map_timer_->before_unmap();
    try {
        device_.gl_bridge()->unmap(mapped_);
    } catch (...) {
        mapped_.clear();  // The buffers may be freed before the next phase.
        throw;
    }
    mapped_.clear();
    map_timer_->after_unmap();
}

char* BufferManager::staging() {
    if (!staging_) staging_ = device_.allocate_staging(staging_bytes);
    return static_cast<char*>(staging_.get().address);
}

void BufferManager::send_to_gl(Storage& storage) {
    const auto& live = storage.live_count;
    if (live.buffer == nullptr)
        return send_to_gl(storage, {0, std::min(storage.allocation->size_bytes, storage.copy_limit_bytes)});
    unsigned count = 0;
    device_.download(&count, live.buffer->address + live.offset_bytes, sizeof(count));
    send_to_gl(storage, {0, count * live.element_bytes});
}

void BufferManager::send_to_gl(Storage& storage, Range drawn) {
    for (const Range range : storage.touched) {
        const std::size_t end = std::min(range.end, drawn.end);
        for (std::size_t at = std::max(range.begin, drawn.begin); at < end; at += staging_bytes) {
            const std::size_t piece = std::min(end - at, staging_bytes);
            if (mode_ == Mode::copy) device_.download(staging(), storage.address + at, piece);
            ring_->upload(storage.gl_name(), at, mode_ == Mode::copy ? staging() : storage.address + at, piece);
            host_bytes_ += piece;
        }
    }
}

void BufferManager::fetch_from_gl(Storage& storage) {
    storage.address = static_cast<char*>(storage.allocation->memory.get().address);
    const std::size_t end = std::min(storage.allocation->size_bytes, storage.copy_limit_bytes);
    for (std::size_t at = 0; at < end; at += staging_bytes) {
        const std::size_t piece = std::min(end - at, staging_bytes);
        gl_->GetNamedBufferSubData(storage.gl_name(), static_cast<GLintptr>(at), static_cast<GLsizeiptr>(piece),
                                   staging());
        device_.upload(storage.address + at, staging(), piece);
        host_bytes_ += piece;
    }
}

}  // namespace heddle::interop

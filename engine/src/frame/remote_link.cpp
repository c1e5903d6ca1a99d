#include "frame/remote_link.h"

#include <thread>

namespace heddle::frame {

void RemoteLink::start_reading(const render::Output& display, const Margins& margins, std::uint64_t frame) {
    const auto is_free = [](const Slot& slot) { return !slot.fence && !slot.is_lent; };
    slots_.remove_if([&](const Slot& slot) { return is_free(slot) && slot.pixels.size != display.size; });
    const int size_bytes = display.size.width * display.size.height * 4;
    if (const auto found = std::ranges::find_if(slots_, is_free); found != slots_.end()) {
        slots_.splice(slots_.end(), slots_, found);
    } else {
        if (slots_.size() >= 12) return;
        constexpr GLbitfield access = GL_MAP_READ_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
        gl::Object buffer = gl::make_buffer(gl_, "a frame for the remote window", static_cast<std::size_t>(size_bytes),
                                            nullptr, access | GL_CLIENT_STORAGE_BIT);
        const auto* memory = static_cast<const uchar4*>(gl_.MapNamedBufferRange(buffer.get(), 0, size_bytes, access));
        if (memory == nullptr) throw Error(Blame::system, "read a frame back", "GL cannot map a buffer for it");
        slots_.emplace_back().buffer = std::move(buffer);
        slots_.back().pixels.bottom_up = memory;
    }
    Slot& slot = slots_.back();
    slot.pixels = {display.size, margins, frame, slot.pixels.bottom_up};
    gl_.BindBuffer(GL_PIXEL_PACK_BUFFER, slot.buffer.get());
    display.read_into(gl_, nullptr);
    gl_.BindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    slot.fence = gl::make_fence(gl_);
    gl_.Flush();
}

bool RemoteLink::is_reading() const {
    return std::ranges::any_of(slots_, [](const Slot& slot) { return static_cast<bool>(slot.fence); });
}

void RemoteLink::collect() {
    for (Slot& slot : slots_) {
        if (!slot.fence) continue;
        if (gl_.ClientWaitSync(slot.fence.get(), 0, 0) == GL_TIMEOUT_EXPIRED) return;
        slot.fence = {};
        slot.is_lent = true;
        window_->show({&slot.pixels, [&slot](const FramePixels* /*pixels*/) { slot.is_lent = false; }});
    }
}

void RemoteLink::present(const render::Output& display, const Margins& margins, std::uint64_t frame) {
    using std::chrono::microseconds;
    if (window_->wants_frame()) start_reading(display, margins, frame);
    collect();
    if (!waits_for_refresh) return;
    refresh_ = std::max(refresh_ + microseconds(16'600), core::Clock::now());
    while (is_reading() && core::Clock::now() < refresh_) {
        std::this_thread::sleep_for(microseconds(300));
        collect();
    }
    std::this_thread::sleep_until(refresh_);
}

}  // namespace heddle::frame

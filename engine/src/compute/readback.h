#pragma once

#include <cstring>

#include "compute/device.h"
#include "core/profiler.h"

namespace heddle::compute {

/// Brings one small value back from the device each frame, a few frames late and without waiting.
template <class T>
class Readback {
public:
    explicit Readback(Device& device)
        : device_(device), staging_(device.allocate_staging(sizeof(T) * core::ring_frames)) {
        for (auto& marker : markers_) marker = device.make_marker();
    }

    /// Does nothing if the ring is full.
    void request(const T* source) {
        latest();
        if (requested_ - received_ == core::ring_frames) return;
        device_.download_later(slot(requested_), source, sizeof(T));
        markers_[requested_++ % core::ring_frames]->record();
    }

    /// Zeros until the first value arrives.
    const T& latest() {
        for (; received_ < requested_ && markers_[received_ % core::ring_frames]->reached(); ++received_) {
            std::memcpy(&value_, slot(received_), sizeof(T));
        }
        return value_;
    }

private:
    T* slot(std::size_t index) { return static_cast<T*>(staging_.get().address) + index % core::ring_frames; }

    Device& device_;
    Device::Memory staging_;
    std::array<std::unique_ptr<Marker>, core::ring_frames> markers_;
    std::size_t requested_ = 0;
    std::size_t received_ = 0;
    T value_{};
};

}  // namespace heddle::compute

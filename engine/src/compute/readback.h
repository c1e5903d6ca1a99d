#pragma once

#include "compute/device.h"

namespace heddle::compute {

/// Asynchronous readback through a ring of staging buffers: `count` small values a frame, a few frames late.
template <class T>
class Readback {
public:
    explicit Readback(Device& device, std::size_t count = 1)
        : device_(device), staging_(device.allocate_staging(sizeof(T) * count * profile::ring_frames)), values_(count) {
        for (auto& marker : markers_) marker = device.make_marker();
    }

    /// Returns false, having done nothing, if the ring is full of values that nobody has taken.
    bool request(const T* source) {
        if (requested_ - received_ == profile::ring_frames) return false;
        device_.download_later(slot(requested_), source, size_bytes());
        markers_[requested_++ % profile::ring_frames]->record();
        return true;
    }

    /// The oldest value that has arrived and not been taken, or null. It is good until the next request.
    const T* next() {
        if (received_ == requested_ || !markers_[received_ % profile::ring_frames]->reached()) return nullptr;
        return slot(received_++);
    }

    /// Takes all that have arrived, and returns the newest. They are zero until the first arrive.
    const std::vector<T>& all_latest() {
        while (const T* values = next()) std::copy_n(values, values_.size(), values_.begin());
        return values_;
    }
    const T& latest() { return all_latest()[0]; }
    /// Waits for the last value that was requested.
    const T& await_newest() {
        if (received_ < requested_) markers_[(requested_ - 1) % profile::ring_frames]->wait();
        return latest();
    }

    /// Drains the ring and requests again, for when only the newest value matters. Returns the bytes requested.
    std::size_t refresh(const T* source) {
        latest();
        return request(source) ? size_bytes() : 0;
    }

private:
    [[nodiscard]] std::size_t size_bytes() const { return values_.size() * sizeof(T); }
    T* slot(std::size_t index) {
        return static_cast<T*>(staging_.get().address) + index % profile::ring_frames * values_.size();
    }

    Device& device_;
    Device::Memory staging_;
    std::array<std::unique_ptr<Marker>, profile::ring_frames> markers_;
    std::size_t requested_ = 0;
    std::size_t received_ = 0;
    std::vector<T> values_;
};

}  // namespace heddle::compute

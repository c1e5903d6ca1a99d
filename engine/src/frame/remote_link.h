#pragma once

#include <heddle/remote_window.h>

#include <atomic>
#include <list>

#include "core/clock.h"
#include "render/targets.h"

namespace heddle::frame {

/// Hands frames to a RemoteWindow without waiting for the GPU. GL reads each into a persistently mapped pixel buffer,
/// and the window gets that memory once a fence has signalled.
class RemoteLink : core::NonCopyable {
public:
    RemoteLink(gl::Api& gl, std::unique_ptr<RemoteWindow> window, bool is_paced)
        : waits_for_refresh(is_paced), gl_(gl), window_(std::move(window)) {}

    [[nodiscard]] RemoteWindow& window() const { return *window_; }

    /// Starts to read the frame back if the window wants it. Then waits as a swap would for a 60 Hz screen.
    void present(const render::Output& display, const Margins& margins, std::uint64_t frame);
    [[nodiscard]] bool is_reading() const;
    /// Shows the frames that have arrived.
    void collect();

    bool waits_for_refresh;

private:
    struct Slot {
        gl::Object buffer;
        FramePixels pixels;
        gl::Fence fence;
        std::atomic<bool> is_lent = false;
    };

    void start_reading(const render::Output& display, const Margins& margins, std::uint64_t frame);

    gl::Api& gl_;
    std::list<Slot> slots_;  ///< In the order of their frames.
    core::Clock::time_point refresh_;
    std::unique_ptr<RemoteWindow> window_;  ///< It gives the slots back as it goes, so it goes first.
};

}  // namespace heddle::frame

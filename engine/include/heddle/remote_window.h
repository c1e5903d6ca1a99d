// How a display that is somewhere else attaches to the engine. The browser view (serve.h) is one.
#pragma once

#include <heddle/layer.h>

#include <cstdint>
#include <optional>
#include <string>

namespace heddle {

/// A finished frame, layers included, in the memory that GL read it back to. Any thread may read it.
struct FramePixels {
    Size size;
    Margins margins;
    std::uint64_t frame = 0;            ///< `Engine::frames_drawn` when it began.
    const uchar4* bottom_up = nullptr;  ///< 8-bit sRGB.

    [[nodiscard]] const uchar4* row(int y) const {
        return bottom_up + std::ptrdiff_t{size.height - 1 - y} * size.width;
    }
};

/// Takes an engine's frames and gives it input, as a window does. The engine owns it, and calls it on its thread.
class RemoteWindow {
public:
    struct Shape {
        Size size;
        float interface_scale = 1;
    };

    RemoteWindow() = default;
    RemoteWindow(const RemoteWindow&) = delete;
    RemoteWindow& operator=(const RemoteWindow&) = delete;
    /// It must let go of every frame that it was shown.
    virtual ~RemoteWindow() = default;

    /// Called at the start of each frame, to append to `input.events` and `input.dropped`. A headless engine takes the
    /// shape that it returns.
    virtual std::optional<Shape> poll(Engine& engine, Input& input) = 0;
    /// Asked at the end of each frame. One that is not wanted is not read back.
    virtual bool wants_frame() = 0;
    /// Called once the GPU has finished a wanted frame. While it holds a dozen, it is shown no more.
    virtual void show(std::shared_ptr<const FramePixels> frame) = 0;

    virtual void set_title(const std::string& title) = 0;
    virtual void set_clipboard(const std::string& text) = 0;
    /// See `Engine::offer_download`.
    virtual void offer_download(const std::filesystem::path& file) = 0;
};

}  // namespace heddle

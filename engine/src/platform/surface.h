#pragma once

#include <heddle/input.h>
#include <heddle/system_info.h>

#include <memory>

#include "core/handle.h"
#include "core/text.h"

namespace heddle::platform {

/// A GL 4.5 core context, with or without a window.
class Surface : core::NonCopyable {
public:
    using GlFunction = void (*)();

    virtual ~Surface();

    /// Makes it current on this thread.
    void enter();
    /// Leaves this thread with none of Heddle's own contexts.
    static void leave();
    [[nodiscard]] virtual GlFunction find_function(const char* name) const = 0;
    /// In pixels; never zero.
    [[nodiscard]] virtual Size size() const = 0;

    /// Appends what the user did. Returns false once the window is closed.
    virtual bool poll(Input& /*input*/) { return true; }
    /// Handles the window system's events, and keeps the user's input for the next `poll`.
    virtual bool is_closed() { return false; }
    virtual void swap() {}
    virtual void set_title(const std::string& /*title*/) {}
    virtual void stop_waiting_for_vsync() {}
    /// Without a window of Heddle's own, these two are only remembered.
    virtual void set_cursor_captured(bool captured) { is_cursor_captured_ = captured; }
    virtual void set_fullscreen(bool fullscreen) { is_fullscreen_ = fullscreen; }
    [[nodiscard]] bool is_cursor_captured() const { return is_cursor_captured_; }
    [[nodiscard]] bool is_fullscreen() const { return is_fullscreen_; }
    [[nodiscard]] virtual float interface_scale() const { return 1; }
    [[nodiscard]] virtual std::string clipboard() const { return clipboard_; }
    virtual void set_clipboard(const std::string& text) { clipboard_ = core::normalise_text(text); }

private:
    virtual void make_current() = 0;
    virtual void release() = 0;

    std::string clipboard_;
    bool is_cursor_captured_ = false, is_fullscreen_ = false;
};

/// Both make the context current, prefer the GPU that `info` says CUDA uses, and add advice if they fall back to
/// software. They throw if there is no GL 4.5 at all.
std::unique_ptr<Surface> open_window(const EngineOptions& options, SystemInfo& info);
std::unique_ptr<Surface> open_headless(const EngineOptions& options, SystemInfo& info);

/// Wraps the context that the program has made current. Its size is the last that was asked for.
std::unique_ptr<Surface> adopt_host_context(const EngineOptions& options);

inline Advice advise_on_refused_gl(const std::string& cause) {
    return {"The driver refused OpenGL 4.5 (" + cause + "), so Heddle draws in software",
            "Update the graphics driver for full speed."};
}

}  // namespace heddle::platform

#pragma once

#include <heddle/overlay.h>
#include <imgui.h>

#include <deque>

namespace heddle::overlay {

/// Heddle's platform and renderer backend for Dear ImGui. It owns a context, feeds it Heddle's input and turns its draw
/// lists into a Canvas, so it works with no window.
class ImGuiBridge {
public:
    /// Throws if a font cannot be used.
    ImGuiBridge(float scale, const std::vector<OverlayFont>& fonts);
    ~ImGuiBridge();

    /// Makes the context current until `end_frame`, which restores any that the host program had.
    void begin_frame(const Input& input, Size size, float elapsed_seconds, bool has_mouse);
    void end_frame(Input& input);
    /// Adds the last frame to `canvas`, and marks the mouse and keyboard as taken if that frame captured them.
    void show(Input& input, Canvas& canvas) const;

private:
    void feed_events();

    std::unique_ptr<ImGuiContext, void (*)(ImGuiContext*)> context_;
    ImGuiContext* host_context_ = nullptr;
    std::shared_ptr<const Image> font_;
    std::deque<InputEvent> waiting_;
    std::shared_ptr<const Canvas> canvas_;
    bool mouse_taken_ = false, keyboard_taken_ = false;
};

}  // namespace heddle::overlay

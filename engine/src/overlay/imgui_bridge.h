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

    /// Keeps the events for the next frame.
    void queue(const Input& input);
    /// Makes the context current until `end_frame`, which restores any that the host program had.
    /// Returns the events that this frame has taken. Keys thus keep their order among the clicks.
    std::vector<InputEvent> begin_frame(Size size, float elapsed_seconds, bool has_mouse);
    void end_frame(Input& input);
    /// Adds the last frame to `canvas`, and marks the mouse and keyboard as taken if that frame captured them.
    void show(Input& input, Canvas& canvas) const;
    /// Whether a key or a click is still waiting for its frame.
    [[nodiscard]] bool is_behind() const {
        return std::ranges::count(waiting_, InputEvent::Type::mouse_move, &InputEvent::type) < std::ssize(waiting_);
    }
    [[nodiscard]] bool is_dragging() const { return is_dragging_; }

private:
    std::vector<InputEvent> feed_events();

    std::unique_ptr<ImGuiContext, void (*)(ImGuiContext*)> context_;
    ImGuiContext* host_context_ = nullptr;
    std::shared_ptr<const Image> font_;
    std::deque<InputEvent> waiting_;
    std::shared_ptr<const Canvas> canvas_;
    bool mouse_taken_ = false, keyboard_taken_ = false, is_dragging_ = false;
};

}  // namespace heddle::overlay

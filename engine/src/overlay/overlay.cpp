#include <heddle/overlay.h>

#include <chrono>
#include <utility>

#include "imgui_bridge.h"
#include "workbench/workbench.h"

namespace heddle {
namespace {

using Clock = std::chrono::steady_clock;

std::string imgui_clipboard() {
    const char* text = ImGui::GetClipboardText();
    return text != nullptr ? text : "";
}

class Overlay final : public Layer {
public:
    Overlay(float scale, const OverlayOptions& options)
        : scale_(scale), options_(options), imgui_(std::in_place, scale, options.fonts) {
        if (options.profiler) panels_.show_profiler(*options.profiler, options.subject);
        panels_.set().controls = options.controls;
        panels_.set().has_shortcuts = options.has_shortcuts;
        if (options.workbench && options.shows_own_panels) workbench_.emplace(*options.workbench, panels_);
    }

    void update(Engine& engine, Input& input, Canvas& canvas) override {
        if (workbench_) workbench_->capture.follow(engine);
        const Clock::time_point now = Clock::now();
        if (const float before = std::exchange(scale_, engine.interface_scale()); before != scale_) {
            imgui_.emplace(scale_, options_.fonts);  // It has moved to another screen.
            last_input_ = now;
        }
        imgui_->queue(input);
        if (is_layout_due(engine, input, now)) lay_out(engine, now);
        imgui_->show(input, canvas);
    }

private:
    // Laying the panels out costs more than drawing them, and nobody reads numbers faster than 12 times a second. So
    // most frames show the last layout again. A mouse that only hovers gets 25 a second.
    bool is_layout_due(Engine& engine, const Input& input, Clock::time_point now) {
        using std::chrono::milliseconds;
        const auto moves = std::ranges::count(input.events, InputEvent::Type::mouse_move, &InputEvent::type);
        const Size size = engine.display_size();
        if (std::exchange(size_, size) != size || imgui_->is_behind()) last_input_ = now;
        if (moves > 0) last_move_ = now;
        // The gizmo and the markers must keep up with the camera.
        const float3 eye = engine.camera().eye;
        const bool has_view_moved = length(std::exchange(eye_, eye) - eye) > 0 && panels_.set().scene.is_shown;
        return now - last_input_ < milliseconds(500) || (moves > 0 && imgui_->is_dragging()) || has_view_moved ||
               now - last_update_ > milliseconds(now - last_move_ < milliseconds(100) ? 40 : 80);
    }

    void lay_out(Engine& engine, Clock::time_point now) {
        Input input;
        input.events = imgui_->begin_frame(engine.display_size(),
                                           std::chrono::duration<float>(now - std::exchange(last_update_, now)).count(),
                                           !engine.is_cursor_captured());
        if (options_.has_shortcuts && input.pressed(Key::f1)) shown_ = !shown_;
        // ImGui's text fields use a clipboard of its own.
        if (ImGui::GetIO().WantTextInput && ImGui::GetIO().KeyCtrl && input.pressed(Key{'V'}))
            ImGui::SetClipboardText(engine.clipboard().c_str());
        const std::string copied = imgui_clipboard();
        try {
            if (workbench_) shown_ ? workbench_->draw(engine, input) : engine.set_margins({});
            if (!workbench_ && shown_ && options_.shows_own_panels) panels_.draw(engine, input);
            if (shown_ && options_.panels) options_.panels(engine);
        } catch (...) {
            imgui_.emplace(scale_, options_.fonts);  // The old one may be in the middle of any window.
            throw;
        }
        if (imgui_clipboard() != copied) engine.set_clipboard(imgui_clipboard());
        imgui_->end_frame(input);

        if (input.keyboard_taken || !options_.has_shortcuts) return;
        if (input.pressed(Key::space)) engine.set_paused(!engine.paused());
        if (input.pressed(Key{'.'})) engine.single_step();
        if (input.pressed(Key{'R'})) engine.restart();
    }

    float scale_;
    OverlayOptions options_;
    std::optional<overlay::ImGuiBridge> imgui_;
    Panels panels_;
    std::optional<overlay::Workbench> workbench_;
    Clock::time_point last_update_ = Clock::now(), last_input_, last_move_;
    Size size_;
    float3 eye_{};
    bool shown_ = !options_.starts_hidden;
};

}  // namespace

void add_overlay(Engine& engine, const OverlayOptions& options) {
    if (options.workbench) engine.set_margins({});  // It throws if there can be none.
    engine.add_layer(std::make_shared<Overlay>(engine.interface_scale(), options));
}

}  // namespace heddle

#include <heddle/overlay.h>

#include <chrono>
#include <utility>

#include "imgui_bridge.h"

namespace heddle {
namespace {

class Overlay final : public Layer {
public:
    Overlay(float scale, const OverlayOptions& options)
        : scale_(scale), options_(options), imgui_(std::in_place, scale, options.fonts) {
        if (options.profiler) panels_.show_profiler(*options.profiler, options.subject);
    }

    // Laying the panels out costs more than drawing them, and nobody reads numbers faster than 12 times a second. So
    // unless the user is doing something, most frames show the last layout again.
    void update(Engine& engine, Input& input, Canvas& canvas) override {
        using std::chrono::milliseconds;
        const auto now = std::chrono::steady_clock::now();
        if (!input.events.empty() || engine.size() != size_) last_input_ = now;
        if (now - last_input_ < milliseconds(500) || now - last_update_ > milliseconds(80)) lay_out(engine, input, now);
        imgui_->show(input, canvas);
    }

private:
    void lay_out(Engine& engine, Input& input, std::chrono::steady_clock::time_point now) {
        size_ = engine.size();
        if (const float before = std::exchange(scale_, engine.interface_scale()); before != scale_)
            imgui_.emplace(scale_, options_.fonts);  // It has moved to another screen.
        imgui_->begin_frame(input, engine.size(),
                            std::chrono::duration<float>(now - std::exchange(last_update_, now)).count(),
                            !engine.is_cursor_captured());
        if (options_.has_shortcuts && input.pressed(Key::f1)) shown_ = !shown_;
        try {
            if (shown_ && options_.shows_own_panels) draw_own_panels(engine, input);
            if (shown_ && options_.panels) options_.panels(engine);
        } catch (...) {
            imgui_.emplace(scale_, options_.fonts);  // The old one may be in the middle of any window.
            throw;
        }
        imgui_->end_frame(input);

        if (input.keyboard_taken || !options_.has_shortcuts) return;
        if (input.pressed(Key::space)) engine.set_paused(!engine.paused());
        if (input.pressed(Key{'.'})) engine.single_step();
        if (input.pressed(Key{'R'})) engine.restart();
    }

    void draw_own_panels(Engine& engine, Input& input) {
        if (options_.has_shortcuts) return panels_.draw(engine, input);
        Input filtered = input;
        std::erase_if(filtered.events, [](const InputEvent& event) {
            return event.type == InputEvent::Type::key && (Key{event.code} == Key::f2 || Key{event.code} == Key::f3);
        });
        panels_.draw(engine, filtered);
        input.keyboard_taken = filtered.keyboard_taken;
    }

    float scale_;
    OverlayOptions options_;
    std::optional<overlay::ImGuiBridge> imgui_;
    Panels panels_;
    std::chrono::steady_clock::time_point last_update_ = std::chrono::steady_clock::now();
    std::chrono::steady_clock::time_point last_input_;
    Size size_;
    bool shown_ = !options_.starts_hidden;
};

}  // namespace

void add_overlay(Engine& engine, const OverlayOptions& options) {
    engine.add_layer(std::make_shared<Overlay>(engine.interface_scale(), options));
}

}  // namespace heddle

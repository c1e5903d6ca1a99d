#pragma once

#include <heddle/input.h>
#include <heddle/vector_math.h>

#include <optional>

namespace heddle::platform {

/// A gamepad as GLFW reports it: sticks with y down, and then triggers, all from -1 to 1.
struct RawGamepad {
    std::array<unsigned char, static_cast<std::size_t>(GamepadButton::count)> buttons;
    std::array<float, 6> axes;
};

/// Turns a gamepad's polled state into events, with a radial dead zone on each stick.
class GamepadEvents {
public:
    /// Appends what has changed since the last call. Unplugging lets go of everything.
    void poll(const std::optional<RawGamepad>& raw, std::vector<InputEvent>& events) {
        using Type = InputEvent::Type;
        if (raw.has_value() != is_connected_) events.push_back({Type::gamepad_connection, 0, raw.has_value()});
        is_connected_ = raw.has_value();
        const RawGamepad now = raw.value_or(RawGamepad{{}, {0, 0, 0, 0, -1, -1}});
        for (std::size_t i = 0; i < buttons_.size(); ++i) {
            const bool down = now.buttons[i] != 0;
            if (down != buttons_[i]) events.push_back({Type::gamepad_button, static_cast<int>(i), down});
            buttons_[i] = down;
        }
        const std::array values{stick(now.axes[0], now.axes[1]), stick(now.axes[2], now.axes[3]),
                                (float2{now.axes[4], now.axes[5]} + 1.0F) / 2};
        for (std::size_t i = 0; i < values.size(); ++i) {
            if (length(values[i] - axes_[i]) > 0)
                events.push_back({Type::gamepad_axes, static_cast<int>(i), false, values[i]});
        }
        axes_ = values;
    }

private:
    static float2 stick(float x, float y) {
        constexpr float dead_zone = 0.15F;
        const float2 raw{x, -y};
        return normalize(raw) * clamp((length(raw) - dead_zone) / (1 - dead_zone), 0.0F, 1.0F);
    }

    bool is_connected_ = false;
    decltype(Gamepad::buttons) buttons_ = {};
    std::array<float2, 3> axes_ = {};
};

}  // namespace heddle::platform

// Plain data, in pixels. The engine rewrites its own Input in each `step`: read that on its thread.
#pragma once

#include <heddle/vector_types.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <vector>

namespace heddle {

/// Keys by their position on a US keyboard. Letters and digits are their capital ASCII codes, as in `Key{'W'}`.
enum class Key : int {
    space = ' ',
    escape = 128,
    enter,
    tab,
    backspace,
    insert,
    del,
    right,
    left,
    down,
    up,
    page_up,
    page_down,
    home,
    end,
    shift,
    control,
    alt,
    super,
    f1,
    f2,
    f3,
    f4,
    f5,
    f6,
    f7,
    f8,
    f9,
    f10,
    f11,
    f12,
    count
};

enum class MouseButton { left, right, middle };

/// Buttons by their place on an Xbox controller.
enum class GamepadButton {
    a,
    b,
    x,
    y,
    left_bumper,
    right_bumper,
    back,
    start,
    guide,
    left_stick,
    right_stick,
    up,
    right,
    down,
    left,
    count
};

/// For InputEvent. The two triggers are one value, as x and y.
enum class GamepadAxes { left_stick, right_stick, triggers, count };

/// The first gamepad that is plugged in. Without one, everything is zero.
struct Gamepad {
    bool is_connected = false;
    float2 left_stick = {}, right_stick = {};   ///< Within the unit circle, with y up, and a dead zone taken out.
    float left_trigger = 0, right_trigger = 0;  ///< From 0 to 1.
    std::array<bool, static_cast<std::size_t>(GamepadButton::count)> buttons = {};
};

struct InputEvent {
    enum class Type {
        key,
        character,
        mouse_button,
        mouse_move,
        wheel,
        gamepad_button,
        gamepad_axes,
        gamepad_connection
    };

    Type type = Type::key;
    int code = 0;         ///< A Key, a Unicode code point, a MouseButton, a GamepadButton or a GamepadAxes.
    bool down = false;    ///< For keys and buttons, and for a gamepad that is plugged in.
    float2 value = {};    ///< Pixels from the top left, wheel steps, or the axes' values.
    bool repeat = false;  ///< The key was already down.
    char letter = 0;      ///< The key's lower-case letter in the user's layout, for shortcuts; or 0.
};

/// The mouse, keyboard and gamepad at the start of a frame.
struct Input {
    std::vector<InputEvent> events;              ///< Since the last frame, in order.
    std::vector<std::filesystem::path> dropped;  ///< Files dropped on the window since the last frame.
    float2 mouse = {-1, -1};                     ///< Pixels from the top left.
    float2 mouse_moved = {};
    float wheel = 0;
    std::array<bool, 3> buttons = {};
    std::array<bool, static_cast<std::size_t>(Key::count)> keys = {};
    /// A Layer sets these while it uses the mouse or keyboard, so that the camera ignores the input.
    bool mouse_taken = false;
    bool keyboard_taken = false;
    Gamepad gamepad = {};

    [[nodiscard]] bool held(Key key) const { return keys.at(static_cast<std::size_t>(key)); }
    [[nodiscard]] bool held(MouseButton button) const { return buttons.at(static_cast<std::size_t>(button)); }
    [[nodiscard]] bool held(GamepadButton button) const { return gamepad.buttons.at(static_cast<std::size_t>(button)); }

    /// Whether it went down, or came up, since the last frame. After a quick tap, both are true.
    [[nodiscard]] bool pressed(Key key) const { return has_event(InputEvent::Type::key, key, true); }
    [[nodiscard]] bool pressed(MouseButton button) const {
        return has_event(InputEvent::Type::mouse_button, button, true);
    }
    [[nodiscard]] bool pressed(GamepadButton button) const {
        return has_event(InputEvent::Type::gamepad_button, button, true);
    }
    [[nodiscard]] bool released(Key key) const { return has_event(InputEvent::Type::key, key, false); }
    [[nodiscard]] bool released(MouseButton button) const {
        return has_event(InputEvent::Type::mouse_button, button, false);
    }
    [[nodiscard]] bool released(GamepadButton button) const {
        return has_event(InputEvent::Type::gamepad_button, button, false);
    }

private:
    template <class Code>
    [[nodiscard]] bool has_event(InputEvent::Type type, Code code, bool down) const {
        return std::ranges::any_of(events, [&](const InputEvent& event) {
            return event.type == type && event.code == static_cast<int>(code) && event.down == down && !event.repeat;
        });
    }
};

}  // namespace heddle

#pragma once

#include <heddle/input.h>
#include <heddle/vector_math.h>

#include <tuple>
#include <utility>

namespace heddle::platform {

/// Brings the state in `input` up to date with its events.
inline void apply_events(Input& input) {
    input.mouse_moved = {};
    input.wheel = 0;
    input.mouse_taken = input.keyboard_taken = false;
    for (const InputEvent& event : input.events) {
        const auto code = static_cast<std::size_t>(event.code);
        if (event.type == InputEvent::Type::key) input.keys.at(code) = event.down;
        if (event.type == InputEvent::Type::wheel) input.wheel += event.value.y;
        if (event.type == InputEvent::Type::mouse_button) {
            input.buttons.at(code) = event.down;
            if (event.down) input.mouse_moved = {};  // A drag starts where the button went down.
        }
        if (event.type == InputEvent::Type::mouse_move) {
            input.mouse_moved += event.value - input.mouse;
            input.mouse = event.value;
        }
        Gamepad& pad = input.gamepad;
        if (event.type == InputEvent::Type::gamepad_connection) pad.is_connected = event.down;
        if (event.type == InputEvent::Type::gamepad_button) pad.buttons.at(code) = event.down;
        if (event.type != InputEvent::Type::gamepad_axes) continue;
        const auto axes = static_cast<GamepadAxes>(event.code);
        if (axes == GamepadAxes::left_stick) pad.left_stick = event.value;
        if (axes == GamepadAxes::right_stick) pad.right_stick = event.value;
        if (axes == GamepadAxes::triggers)
            std::tie(pad.left_trigger, pad.right_trigger) = std::pair(event.value.x, event.value.y);
    }
}

}  // namespace heddle::platform

#pragma once

#include <heddle/engine.h>

#include "text_buffer.h"

namespace heddle::overlay {

/// A key or a character, with the modifiers that were held at that moment.
struct Keystroke {
    [[nodiscard]] bool is(Key key) const {
        return event.type == InputEvent::Type::key && event.down && Key{event.code} == key;
    }
    [[nodiscard]] bool is_shortcut(char letter) const { return control && event.down && event.letter == letter; }

    InputEvent event;
    bool control = false, shift = false;
};

/// Does what a keystroke asks within a line: typing, moving, deleting, undo and the clipboard.
void edit_line(TextBuffer& buffer, const Keystroke& key, Engine& engine);

}  // namespace heddle::overlay

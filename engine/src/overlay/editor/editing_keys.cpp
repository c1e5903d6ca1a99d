#include "editing_keys.h"

namespace heddle::overlay {
namespace {

/// Through a path, since the standard library's other conversions depend on the locale or are deprecated.
std::string to_utf8(char32_t code) {
    const bool is_character = code < 0xD800 || (code > 0xDFFF && code <= 0x10FFFF);
    const std::u8string bytes = std::filesystem::path(std::u32string{is_character ? code : U'\uFFFD'}).u8string();
    return {bytes.begin(), bytes.end()};
}

}  // namespace

void edit_line(TextBuffer& buffer, const Keystroke& key, Engine& engine) {
    using Move = TextBuffer::Move;
    const Move back = key.control ? Move::word_left : Move::left, on = key.control ? Move::word_right : Move::right;
    if (key.event.type == InputEvent::Type::character) buffer.type(to_utf8(static_cast<char32_t>(key.event.code)));
    if (key.is(Key::left)) buffer.move(back, key.shift);
    if (key.is(Key::right)) buffer.move(on, key.shift);
    if (key.is(Key::home)) buffer.move(key.control ? Move::text_start : Move::line_start, key.shift);
    if (key.is(Key::end)) buffer.move(key.control ? Move::text_end : Move::line_end, key.shift);
    if (key.is(Key::backspace)) buffer.erase(back);
    if (key.is(Key::del)) buffer.erase(on);
    if ((key.is_shortcut('c') || key.is_shortcut('x')) && !buffer.selected_text().empty())
        engine.set_clipboard(buffer.selected_text());
    if (key.is_shortcut('x')) buffer.type("");
    if (key.is_shortcut('v')) buffer.type(engine.clipboard());
    if (key.is_shortcut('z')) key.shift ? buffer.redo() : buffer.undo();
    if (key.is_shortcut('y')) buffer.redo();
    if (key.is_shortcut('a')) buffer.select(0, buffer.text().size());
}

}  // namespace heddle::overlay

#include "messages.h"

#include <heddle/error.h>
#include <utf8.h>

#include <charconv>
#include <system_error>
#include <utility>

#include "bounds.h"

namespace heddle::serving {
namespace {

using Type = InputEvent::Type;

void require(bool holds, const char* otherwise) {
    if (!holds) throw Error(Blame::input, "read a message", otherwise);
}

class Words {
public:
    explicit Words(std::string_view text) : rest_(text) {}

    std::string_view word() {
        const std::string_view first = rest_.substr(0, rest_.find(' '));
        rest_.remove_prefix(std::min(first.size() + 1, rest_.size()));
        return first;
    }
    template <class Number>
    Number number(Number low, Number high) {
        const std::string_view text = word();
        Number value{};
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
        require(error == std::errc() && end == text.data() + text.size() && value >= low && value <= high,
                "a number is missing or out of range");
        return value;
    }
    bool flag() { return number(0, 1) == 1; }
    template <class Enum>
    int code() {
        return number(0, static_cast<int>(Enum::count) - 1);
    }
    float2 pair(float limit) { return {number(-limit, limit), number(-limit, limit)}; }
    std::string_view rest() { return std::exchange(rest_, {}); }

private:
    std::string_view rest_;
};

message::Events read_typing(std::string_view text) {
    require(text.size() <= 1024, "typed text is over 1,024 bytes");
    message::Events events;
    for (const auto* at = text.begin(); at != text.end();) {
        const auto code = static_cast<int>(utf8::unchecked::next(at));
        if (code >= ' ' && code != 127) events.push_back({Type::character, code});
    }
    return events;
}

std::string read_file_name(std::string_view name) {
    require(name.size() <= 1024, "a file's name is over 1,024 bytes");
    require(std::ranges::none_of(name, [](unsigned char c) { return c < ' ' || c == 127 || c == '\\'; }),
            "a file's name has a control character or a backslash");
    const std::string bounded = '/' + std::string(name) + '/';
    for (const char* part : {"//", "/./", "/../"})
        require(bounded.find(part) == std::string::npos, "a file's name is empty or leads out of its folder");
    return std::string(name);
}

std::optional<InputEvent> read_event(std::string_view verb, Words& words) {
    if (verb == "key")
        return InputEvent{Type::key, words.code<Key>(), words.flag(),
                          {},        words.flag(),      static_cast<char>(words.number(0, int{'z'}))};
    if (verb == "move") return InputEvent{Type::mouse_move, 0, false, words.pair(1e7F)};
    if (verb == "button") return InputEvent{Type::mouse_button, words.number(0, 2), words.flag()};
    if (verb == "wheel") return InputEvent{Type::wheel, 0, false, words.pair(100)};
    if (verb == "pad") return InputEvent{Type::gamepad_connection, 0, words.flag()};
    if (verb == "pad-button") return InputEvent{Type::gamepad_button, words.code<GamepadButton>(), words.flag()};
    if (verb == "pad-axes") return InputEvent{Type::gamepad_axes, words.code<GamepadAxes>(), false, words.pair(1)};
    return std::nullopt;
}

Message read_arguments(std::string_view verb, Words& words) {
    using namespace message;
    if (const std::optional<InputEvent> event = read_event(verb, words)) return Events{*event};
    if (verb == "text") return read_typing(words.rest());
    if (verb == "clipboard") return Clipboard{std::string(words.rest())};
    if (verb == "size") return Shape{{words.number(1, max_side), words.number(1, max_side)}, words.number(1.0F, 4.0F)};
    if (verb == "drawn") return Drawn{words.number<std::uint32_t>(0, UINT32_MAX), words.number(0.0F, 1e9F)};
    if (verb == "file") return File{words.number<std::uint64_t>(0, UINT64_MAX), read_file_name(words.rest())};
    if (verb == "hello") {
        const std::string_view page = words.word();
        require(!page.empty() && page.size() <= 64, "a page's name is from 1 to 64 bytes");
        return Hello{std::string(page)};
    }
    for (const auto& [name, signal] :
         {std::pair("pong", Signal::pong), std::pair("release", Signal::release), std::pair("control", Signal::control),
          std::pair("save", Signal::save), std::pair("drop", Signal::drop), std::pair("more", Signal::more)}) {
        if (verb == name) return signal;
    }
    throw Error(Blame::input, "read a message", "its verb is unknown");
}

}  // namespace

Message read_message(std::string_view text) {
    require(utf8::is_valid(text.begin(), text.end()), "it is not UTF-8");
    Words words(text);
    const std::string_view verb = words.word();
    Message read = read_arguments(verb, words);
    require(words.rest().empty(), "it has too many arguments");
    return read;
}

}  // namespace heddle::serving

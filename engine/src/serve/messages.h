// The text messages that the page sends: a verb, and its arguments after single spaces.
#pragma once

#include <heddle/remote_window.h>

#include <string_view>
#include <variant>

namespace heddle::serving {

namespace message {

/// `hello PAGE`, which comes first. A page keeps its name when it reconnects.
struct Hello {
    std::string page;
};
/// `size WIDTH HEIGHT SCALE`
using Shape = RemoteWindow::Shape;
/// `key CODE DOWN REPEAT LETTER`, `text TEXT`, `move X Y`, `button N DOWN`, `wheel X Y`, `pad CONNECTED`,
/// `pad-button N DOWN` or `pad-axes N X Y`.
using Events = std::vector<InputEvent>;
/// `clipboard TEXT`
struct Clipboard {
    std::string text;
};
/// `drawn ID MS`: the page has drawn that update, so long after it arrived.
struct Drawn {
    std::uint32_t id;
    float held_ms;
};
/// `file BYTES NAME`. Binary messages then carry its contents.
struct File {
    std::uint64_t size_bytes;
    std::string name;
};
/// Verbs with no arguments.
enum class Signal {
    pong,
    release,  ///< Lets go of every key and button.
    control,  ///< Takes it.
    save,     ///< Asks for one whole frame without loss.
    drop,     ///< The files since the last one are complete.
    more,     ///< A piece of a download has arrived.
};

}  // namespace message

using Message = std::variant<message::Hello, message::Shape, message::Events, message::Clipboard, message::Drawn,
                             message::File, message::Signal>;

/// Throws an input Error for anything else, or for a value out of range. Every event is safe to give to an engine, and
/// every file's name stays below the folder that it is joined to.
Message read_message(std::string_view text);

}  // namespace heddle::serving

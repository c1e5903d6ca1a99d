#pragma once

#include <heddle/error.h>

#include <map>
#include <mutex>
#include <utility>

#include "bounds.h"
#include "messages.h"

namespace heddle::serving {

/// What the network's thread leaves for the engine's, which takes it once a frame.
class Inbox {
public:
    struct Contents {
        message::Events events;
        std::vector<std::filesystem::path> dropped;
        std::optional<std::string> clipboard;
        std::vector<std::string> warnings;
        // These two stay after `take`.
        std::optional<message::Shape> shape;
        std::uint32_t inputs = 0;
    };

    template <class Change>
    void change(const Change& apply) {
        const std::lock_guard lock(mutex_);
        apply(contents_);
    }

    /// Moves of the mouse are joined, so only typing and clicking can fill it. Then it throws.
    void add(const message::Events& events) {
        const std::lock_guard lock(mutex_);
        message::Events& waiting = contents_.events;
        if (waiting.size() + events.size() > max_waiting_events)
            throw Error(Blame::input, "take more input", "over 8,192 events are waiting for a frame");
        for (const InputEvent& event : events) {
            if (event.type == Type::mouse_move && !waiting.empty() && waiting.back().type == event.type)
                waiting.pop_back();
            waiting.push_back(event);
            if (event.down || event.type == Type::gamepad_axes)
                held_[{event.type, event.code}] = event.letter;
            else
                held_.erase({event.type, event.code});
        }
    }

    /// Lets go of every key, button and stick.
    void release() {
        const std::lock_guard lock(mutex_);
        for (const auto& [what, letter] : std::exchange(held_, {}))
            contents_.events.push_back({what.first, what.second, false, {}, false, letter});
    }

    Contents take() {
        const std::lock_guard lock(mutex_);
        return std::exchange(contents_, {{}, {}, {}, {}, contents_.shape, contents_.inputs});
    }

private:
    using Type = InputEvent::Type;

    std::mutex mutex_;
    Contents contents_;
    std::map<std::pair<Type, int>, char> held_;
};

}  // namespace heddle::serving

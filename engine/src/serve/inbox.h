#pragma once

#include <heddle/error.h>

#include <algorithm>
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

    /// A link delivers in bursts, and a drag counts only in a frame that ends with its button down. So the release that
    /// ends one is kept for the next frame.
    Contents take() {
        const std::lock_guard lock(mutex_);
        Contents taken = std::exchange(contents_, {{}, {}, {}, {}, contents_.shape, contents_.inputs});
        message::Events& events = taken.events;
        const auto release =
            std::adjacent_find(events.rbegin(), events.rend(), [](const auto& later, const auto& earlier) {
                return later.type == Type::mouse_button && !later.down && earlier.type == Type::mouse_move;
            });
        if (release == events.rend()) return taken;
        contents_.events.assign(release.base() - 1, events.end());
        events.erase(release.base() - 1, events.end());
        return taken;
    }

private:
    using Type = InputEvent::Type;

    std::mutex mutex_;
    Contents contents_;
    std::map<std::pair<Type, int>, char> held_;
};

}  // namespace heddle::serving

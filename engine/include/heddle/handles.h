// Small handles to things that an engine owns until they are removed. Use them on the engine's thread.
#pragma once

#include <memory>

namespace heddle {

/// From `Engine::add_effect`, for `Engine::remove`.
struct Effect {
    std::weak_ptr<const void> state;
};

/// From `Engine::add_scene_file`, for `Engine::remove`.
struct SceneFile {
    std::weak_ptr<const void> state;
};

}  // namespace heddle

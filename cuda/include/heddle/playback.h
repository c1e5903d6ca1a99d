#pragma once

namespace heddle {

/// What one character is playing. Host code or a kernel may write it at any time.
struct Playback {
    int clip;       ///< An index into the model's clips. Any other value gives the rest pose.
    float time;     ///< Seconds into the clip; the engine advances it after each frame.
    float speed;    ///< 1 as authored, 0 held, negative backwards.
    unsigned loop;  ///< Zero stops at either end.
};

}  // namespace heddle

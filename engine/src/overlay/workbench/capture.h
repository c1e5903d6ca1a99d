#pragma once

#include <heddle/video.h>

#include "../widgets.h"

namespace heddle::overlay {

/// The buttons for a screenshot and a video. Each writes the picture, without the panels, to a new file in the current
/// folder.
class Capture {
public:
    /// `tell` gets what was saved, or why it was not.
    explicit Capture(std::function<void(Icon, const std::string&)> tell) : tell_(std::move(tell)) {}
    ~Capture();
    Capture(const Capture&) = delete;
    Capture& operator=(const Capture&) = delete;

    void draw_buttons(Engine& engine);
    /// Call it in every frame, before the margins change.
    void follow(Engine& engine);

private:
    using Clock = std::chrono::steady_clock;

    void attempt(const std::function<void()>& work);

    std::function<void(Icon, const std::string&)> tell_;
    std::optional<VideoWriter> video_;
    std::filesystem::path video_path_;
    Clock::time_point start_;
    int frames_ = 0;
};

}  // namespace heddle::overlay

#pragma once

#include <heddle/overlay.h>

#include "../panel_set.h"
#include "capture.h"
#include "layout.h"

namespace heddle::overlay {

/// Puts the panels around the picture, and gives the engine the margins that they take.
///
///     +--------------------- top bar ---------------------+
///     | controls, scene |     picture      |  editor, or  |
///     +-----------------+------------------+  profiler    |
///     | timings         | console, or tips |              |
///     +-----------------+------------------+--------------+
class Workbench {
public:
    Workbench(WorkbenchOptions options, Panels& panels);

    void draw(Engine& engine, Input& input);

private:
    void draw_top_bar(Engine& engine);
    void draw_view_menu();
    void draw_timings(Engine& engine);
    /// Returns its height.
    float draw_bottom(Engine& engine, float left, float right, float top);
    void draw_tips(Engine& engine);
    void keep_layout();
    void tell(Icon icon, const std::string& text);

    WorkbenchOptions options_;
    Panels& panels_;
    PanelSet& set_ = panels_.set();
    Layout layout_, saved_;
    bool may_save_ = true;
    std::optional<std::string> problem_;
    std::string news_;  ///< What was last saved. It shows in the top bar until `news_end_`.
    std::chrono::steady_clock::time_point news_end_;
    float notes_height_ = 0;  ///< What the tips and the problem took in the last layout.
    RefreshTimer refresh_{250};
    float frame_ms_ = 0;

public:
    Capture capture{[this](Icon icon, const std::string& text) { tell(icon, text); }};
};

}  // namespace heddle::overlay

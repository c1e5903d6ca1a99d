#pragma once

#include <heddle/panels.h>

#include "editor/editor.h"
#include "panels.h"
#include "profiler/pages.h"
#include "scene/scene_panel.h"
#include "timing_panel.h"

namespace heddle::overlay {

/// The pages of the pane that holds the editor and the profiler. After the editor they are in ProfilerPage's order.
enum class Tool { none, editor, kernels, timeline, buffers, memory, comparisons };

/// All the panels, and how one leads to another. It draws the contents of each pane. Where the panes go is up to an
/// arrangement: `draw_floating` here, or the Workbench.
class PanelSet {
public:
    /// Call these two first and last in each ImGui frame. `selects` is whether a click in the picture selects
    /// something even while the Scene page is closed.
    void begin(Engine& engine, Input& input);
    void end(Engine& engine, Input& input, bool selects);

    void draw_tool_buttons(Engine& engine);
    void draw_side(Engine& engine, bool scrolls);
    void draw_timings(Engine& engine);
    void draw_tools(Engine& engine);
    /// Small windows over the picture.
    void draw_floating(Engine& engine);

    void edit(Engine& engine, const std::filesystem::path& file, int line = 0);
    void toggle_editor(Engine& engine);
    void show_profiler(ProfilerPage page, const std::string& subject);
    void start_afresh();

    Tool tool = Tool::none;
    bool shows_keys = false, has_shortcuts = true;
    std::function<void(Engine&)> controls;  ///< The program's own.
    LongWork work;
    ScenePanel scene;

private:
    void toggle_profiler();
    void draw_controls(Engine& engine);

    Editor editor_;
    TimingPanel timings_;
    PresetPanel presets_;
    ComparisonsPanel comparisons_;
    KernelsPage kernels_{work};
    TimelinePage timeline_;
    BuffersPage buffers_;
    Tool last_page_ = Tool::kernels;
    bool shows_scene_ = false, had_comparisons_ = false;
};

}  // namespace heddle::overlay

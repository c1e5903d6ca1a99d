// The smaller sections of the overlay. Each draws into the current ImGui window, through the public API only.
#pragma once

#include <map>

#include "widgets.h"

namespace heddle::overlay {

/// The device and the mode, on one line of that width, with the rest in a tooltip.
void draw_device(Engine& engine, float width);
void draw_counts(Engine& engine);
/// Pause, step and restart.
void draw_run_buttons(Engine& engine);
/// The window that lists every key.
void draw_keys(bool& is_open);

/// The scene's own tunables.
void draw_scene_tunables(Engine& engine);
/// The engine's, in sections that start folded.
void draw_settings(Engine& engine);
/// Edits a field's colour map, range, slice, level and transfer function.
void edit_field(const FieldView& field);
/// Shows what each culling stage removed, and which rasteriser draws the rest.
void draw_culling(Engine& engine);

/// Those that have errors or warnings, but for the kernel files that only an earlier scene used.
std::vector<const LiveUnit*> troubled_units(Engine& engine);
/// Shows the first error of each. Returns the error clicked, if any.
const Diagnostic* draw_failures(Engine& engine);
/// Draws nothing unless there are buffers to restore.
void draw_restore_button(Live& live);
/// Kernels' printf output and problems.
void draw_console(Live& live);

/// The program's Comparisons.
class ComparisonsPanel {
public:
    /// Returns the side that was clicked, if any.
    const Comparison::Side* draw(Engine& engine);

private:
    void read_lessons(Engine& engine);

    struct Lesson {
        std::string text;
        bool is_warning;
    };
    RefreshTimer refresh_{200};
    std::map<std::string, Lesson> lessons_;  ///< What the simulator says of each kernel that is a side by itself.
};

class PresetPanel {
public:
    void draw(Engine& engine);

private:
    std::array<char, 1024> path_{"preset.json"};
    std::string message_;
};

}  // namespace heddle::overlay

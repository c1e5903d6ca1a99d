// The sections of the overlay. Each draws into the current ImGui window, through the public API only.
#pragma once

#include <heddle/engine.h>
#include <imgui.h>

#include <map>

#include "profiler/explanations.h"

namespace heddle::overlay {

inline const ImVec4 warning_color{1, 0.75F, 0.3F, 1};
inline const ImVec4 good_color{0.45F, 0.85F, 0.55F, 1};
inline const ImVec4 error_color{1, 0.45F, 0.42F, 1};

void draw_status(Engine& engine);
void draw_controls(Engine& engine);
/// Returns the kernel whose name was clicked, if any.
const Timing* draw_timings(const Engine& engine);
/// Draws the tunables whose names start with `section`, which is "picture." or "culling.". With "", draws the others.
void draw_tunables(Tunables& tunables, std::string_view section);
/// Edits each field's colour map, range, slice, level and transfer function.
void draw_fields(const std::vector<FieldView>& fields);
/// Shows what each culling stage removed, which rasteriser draws the rest, and the tunables of culling.
void draw_culling(Engine& engine);

/// Shows what is building, and the first error of each file that failed. Returns the error clicked, if any.
const Diagnostic* draw_failures(const Live& live);
/// Draws nothing unless there are buffers to restore.
void draw_restore_button(Live& live);
/// The window of kernels' printf output and problems. It is hidden while empty.
void draw_console(Live& live);

/// The window of the program's Comparisons, if there are any.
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

/// A path field and a save button, which asks before it replaces a file, and never replaces one that is in use.
class SaveField {
public:
    explicit SaveField(std::string_view name) { name.copy(path_.data(), path_.size() - 1); }
    void draw(Engine& engine, const char* button, const std::function<void(const std::filesystem::path&)>& save);

private:
    std::array<char, 1024> path_{};
    std::string message_;
    bool may_replace_ = false;
};

class PresetPanel {
public:
    void draw(Engine& engine);

private:
    std::array<char, 1024> path_{"preset.json"};
    std::string message_;
};

/// These return whether they were clicked. A `##` in the text is shown, where ImGui's own widgets would hide it.
bool draw_diagnostic(const Diagnostic& diagnostic);
bool selectable_text(const std::string& text, const void* id, bool selected);

/// Formats a count, as in "1.2M".
std::array<char, 16> abbreviate(std::uint64_t count);
void wrapped_text(const ImVec4& color, const std::string& text);
/// Where the next window first appears. The sizes are in lines of text, and shrink to fit.
void place_at_right(float width_in_lines, float height_in_lines);

/// Shows `text` while the mouse is over the last item.
inline void tooltip(const char* text) {
    if (text[0] == '\0' || !ImGui::IsItemHovered() || ImGui::IsItemActive()) return;
    ImGui::BeginTooltip();
    ImGui::PushTextWrapPos(ImGui::GetFontSize() * 30);
    ImGui::TextUnformatted(text);
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
}

}  // namespace heddle::overlay

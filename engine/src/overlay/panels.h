// The sections of the overlay. Each draws into the current ImGui window, through the public API only.
#pragma once

#include <heddle/engine.h>
#include <imgui.h>

namespace heddle::overlay {

inline const ImVec4 warning_color{1, 0.75F, 0.3F, 1};
inline const ImVec4 good_color{0.45F, 0.85F, 0.55F, 1};

inline const ImVec4 error_color{1, 0.45F, 0.42F, 1};

void draw_status(Engine& engine);
void draw_controls(Engine& engine);
/// Returns the kernel whose name was clicked, if any.
const Timing* draw_timings(const Engine& engine);
void draw_tunables(Tunables& tunables);

/// What is building, and the first error of each file that was refused. Returns the one clicked, if any.
const Diagnostic* draw_failures(const Live& live);
/// A window of its own, while there is anything in it.
void draw_console(Live& live);

class PresetPanel {
public:
    void draw(Tunables& tunables);

private:
    std::array<char, 1024> path_{"preset.json"};
    std::string message_;
};

/// These return whether they were clicked. A `##` in the text is shown, where ImGui's own widgets would hide it.
bool draw_diagnostic(const Diagnostic& diagnostic);
bool selectable_text(const std::string& text, const void* id, bool selected);

/// Explains the last item when the mouse rests on it.
inline void explain(const char* text) {
    if (text[0] == '\0' || !ImGui::IsItemHovered() || ImGui::IsItemActive()) return;
    ImGui::BeginTooltip();
    ImGui::PushTextWrapPos(ImGui::GetFontSize() * 30);
    ImGui::TextUnformatted(text);
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
}

}  // namespace heddle::overlay

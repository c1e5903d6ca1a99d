// The sections of the overlay. Each draws into the current ImGui window, through the public API only.
#pragma once

#include <heddle/engine.h>
#include <imgui.h>

namespace heddle::overlay {

inline const ImVec4 warning_color{1, 0.75F, 0.3F, 1};
inline const ImVec4 good_color{0.45F, 0.85F, 0.55F, 1};

void draw_status(Engine& engine);
void draw_controls(Engine& engine);
void draw_timings(const Engine& engine);
void draw_tunables(Tunables& tunables);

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

#include "panels.h"

namespace heddle::overlay {

void draw_device(Engine& engine, float width) {
    const SystemInfo& info = engine.info();
    const std::string mode = std::string(to_string(info.mode)) + " mode";
    clipped_text(mode + ", " + info.device, width, faint_color());
    if (!ImGui::IsItemHovered()) return;
    std::string text =
        "Kernels: " + info.device + "\nOpenGL: " + info.gl_renderer + "\n\n" + mode + ": " + info.mode_reason;
    for (const Advice& advice : info.advice) text += '\n' + advice.remedy;
    tooltip(text.c_str());
}

void draw_counts(Engine& engine) {
    const Counts counts = engine.counts();
    ImGui::PushTextWrapPos();
    ImGui::TextDisabled(
        "Points %s, characters %s, objects %s of %s, triangles %s. %s bytes a frame pass through the host.",
        abbreviate(counts.particles).data(), abbreviate(counts.characters).data(),
        abbreviate(counts.objects_drawn).data(), abbreviate(counts.objects).data(),
        abbreviate(counts.triangles_drawn).data(), abbreviate(counts.host_bytes_per_frame).data());
    if (counts.stand_ins > 0)
        status_text(Icon::warning, std::string("The skinned pool is full: ") + abbreviate(counts.stand_ins).data() +
                                       " characters have less detail");
    if (counts.points_splatted > 0)
        ImGui::TextDisabled("%s points drawn by kernels, not GL", abbreviate(counts.points_splatted).data());
    if (counts.points_by_kernels_ms > 0)
        ImGui::TextDisabled("Points would take %.2f ms by GL, %.2f by kernels", counts.points_by_gl_ms,
                            counts.points_by_kernels_ms);
    ImGui::PopTextWrapPos();
}

void draw_run_buttons(Engine& engine) {
    const bool is_paused = engine.paused();
    if (icon_button(is_paused ? Icon::play : Icon::pause, is_paused ? "Play (Space)" : "Pause (Space)"))
        engine.set_paused(!is_paused);
    ImGui::SameLine(0, em(0.15F));
    if (icon_button(Icon::step, "Advance one frame (full stop)")) engine.single_step();
    ImGui::SameLine(0, em(0.15F));
    if (icon_button(Icon::restart, "Restart (R)")) engine.restart();
}

void draw_keys(bool& is_open) {
    using Row = std::pair<const char*, const char*>;
    constexpr Row general[] = {{"F1", "Hide or show the panels"},
                               {"F2", "Editor"},
                               {"F3", "Profiler"},
                               {"F4 or ?", "This list"},
                               {"Space", "Pause or play"},
                               {"Full stop", "Advance one frame"},
                               {"R", "Restart"},
                               {"Drag", "Orbit"},
                               {"Right-drag", "Pan"},
                               {"Wheel", "Zoom"},
                               {"Click", "Select"},
                               {"F", "Fly with W, A, S, D, Q, E"},
                               {"Ctrl+click", "Type a slider's value"}};
    constexpr Row editing[] = {{"Ctrl+Enter", "Apply, without saving"},
                               {"Ctrl+S", "Save and apply"},
                               {"Ctrl+F", "Find"},
                               {"Ctrl+H", "Replace"},
                               {"Ctrl+G", "Go to a line"},
                               {"Ctrl+/", "Comment or uncomment"},
                               {"Ctrl+B", "Go to the matching bracket"},
                               {"F8", "Go to the next problem"},
                               {"Ctrl+Z, Y", "Undo, redo"},
                               {"Ctrl+X, C, V", "Cut, copy, paste"},
                               {"Ctrl+A", "Select all"},
                               {"Tab, Shift+Tab", "Indent, unindent"},
                               {"Escape", "Leave the editor"}};
    static_assert(std::size(general) == std::size(editing));
    const ImVec2 display = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({display.x / 2, display.y / 2}, ImGuiCond_Appearing, {0.5F, 0.5F});
    ImGui::SetNextWindowBgAlpha(1);
    if (ImGui::Begin("Keys", &is_open, ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoCollapse) &&
        ImGui::BeginTable("keys", 4, ImGuiTableFlags_SizingFixedFit)) {
        for (const char* heading : {"Scene", "##action", "Editor", "##edit"}) ImGui::TableSetupColumn(heading);
        ImGui::TableHeadersRow();
        for (std::size_t i = 0; i < std::size(general); ++i) {
            for (const auto& [keys, action] : {general[i], editing[i]}) {
                ImGui::TableNextColumn();
                ImGui::TextColored(accent_color, "%s", keys);
                ImGui::TableNextColumn();
                ImGui::Text("%s  ", action);
            }
        }
        ImGui::EndTable();
    }
    ImGui::End();
}

}  // namespace heddle::overlay

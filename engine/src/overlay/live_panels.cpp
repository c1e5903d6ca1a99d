#include <heddle/presets.h>

#include <algorithm>
#include <set>

#include "panels.h"

namespace heddle::overlay {

bool draw_diagnostic(const Diagnostic& diagnostic) {
    const std::string text =
        to_string(Diagnostic{diagnostic.file.filename(), diagnostic.line, diagnostic.is_error, diagnostic.message});
    wrapped_text(diagnostic.is_error ? error_color : warning_color, text);
    return ImGui::IsItemClicked();
}

const Diagnostic* draw_failures(const Live& live) {
    const Diagnostic* clicked = nullptr;
    std::set<std::pair<std::filesystem::path, int>> shown;  // Several shaders may fail on one included line.
    for (const LiveUnit* unit : live.units()) {
        if (unit->state == LiveUnit::State::building)
            ImGui::TextColored(warning_color, "Building %s...", unit->files[0].filename().c_str());
        const auto error = std::ranges::find_if(unit->diagnostics, &Diagnostic::is_error);
        if (error == unit->diagnostics.end() || !shown.emplace(error->file, error->line).second) continue;
        if (draw_diagnostic(*error)) clicked = &*error;
        tooltip("Click to edit that line");
    }
    return clicked;
}

void draw_restore_button(Live& live) {
    if (!live.can_restore_buffers()) return;
    if (ImGui::Button("Restore buffers")) live.restore_buffers();
    tooltip("Puts the buffers back as they were before the last edit first ran, or the first of several bad edits");
}

void draw_console(Live& live) {
    const std::deque<ConsoleLine>& lines = live.console();
    if (lines.empty()) return;
    const ImVec2 display = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({display.x - 10, display.y - 10}, ImGuiCond_Once, {1, 1});
    ImGui::SetNextWindowSize(
        {std::max(display.x - ImGui::GetFontSize() * 31 - 30, 250.0F), std::max(display.y * 0.28F - 30, 90.0F)},
        ImGuiCond_Once);
    bool is_open = true;
    if (ImGui::Begin("Console", &is_open, ImGuiWindowFlags_NoFocusOnAppearing)) {
        ImGui::PushTextWrapPos();
        for (const ConsoleLine& line : lines)
            ImGui::TextColored(line.is_problem ? error_color : ImGui::GetStyleColorVec4(ImGuiCol_Text), "%s: %s",
                               line.kernel.c_str(), line.text.c_str());
        ImGui::PopTextWrapPos();
        if (ImGui::GetScrollY() >= ImGui::GetScrollMaxY()) ImGui::SetScrollHereY(1);
    }
    ImGui::End();
    if (!is_open) live.clear_console();
}

void PresetPanel::draw(Engine& engine) {
    ImGui::SetNextItemWidth(ImGui::GetFontSize() * 18);
    ImGui::InputText("##preset", path_.data(), path_.size());
    tooltip("A file of these values, which --preset also loads");
    try {
        ImGui::SameLine();
        if (ImGui::Button("Save")) {
            engine.files_in_use().check_output(path_.data(), preset_role);
            save_preset(engine.tunables(), path_.data());
            engine.files_in_use().add_input(path_.data(), preset_role);
            message_ = "Saved " + std::filesystem::absolute(path_.data()).string();
        }
        ImGui::SameLine();
        if (ImGui::Button("Load")) {
            message_ = "Loaded.";
            for (const std::string& name : load_preset(engine.tunables(), path_.data()))
                message_ += " Nothing is named " + name + '.';
            engine.files_in_use().add_input(path_.data(), preset_role);
        }
    } catch (const std::exception& error) {
        message_ = error.what();
    }
    if (!message_.empty()) ImGui::TextWrapped("%s", message_.c_str());
}

}  // namespace heddle::overlay

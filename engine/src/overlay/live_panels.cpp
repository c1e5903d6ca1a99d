#include <heddle/presets.h>

#include <algorithm>
#include <set>

#include "panels.h"

namespace heddle::overlay {

std::vector<const LiveUnit*> troubled_units(Engine& engine) {
    std::vector<const LiveUnit*> units = engine.live().units();
    std::erase_if(units, [](const LiveUnit* unit) { return unit->diagnostics.empty(); });
    if (units.empty()) return units;
    const std::vector<KernelProfile> kernels = engine.profiler().kernels();
    std::erase_if(units, [&](const LiveUnit* unit) {
        bool has_run = false;
        for (const KernelProfile& kernel : kernels) {
            if (std::ranges::count(unit->files, kernel.place.file) == 0) continue;
            if (!kernel.timing->is_cleared()) return false;
            has_run = true;
        }
        return has_run;
    });
    return units;
}

const Diagnostic* draw_failures(Engine& engine) {
    const Diagnostic* clicked = nullptr;
    std::set<std::pair<std::filesystem::path, int>> shown;  // Several shaders may fail on one included line.
    for (const LiveUnit* unit : troubled_units(engine)) {
        const auto error = std::ranges::find_if(unit->diagnostics, &Diagnostic::is_error);
        if (error == unit->diagnostics.end() || !shown.emplace(error->file, error->line).second) continue;
        if (draw_diagnostic(*error)) clicked = &*error;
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
    ImGui::BeginChild("lines");
    {
        const CodeFont font;
        for (const ConsoleLine& line : lines) {
            const std::string text = line.kernel + ": " + line.text;
            line.is_problem ? status_text(Icon::error, text)
                            : wrapped_text(ImGui::GetStyleColorVec4(ImGuiCol_Text), text);
        }
    }
    if (ImGui::GetScrollY() >= ImGui::GetScrollMaxY()) ImGui::SetScrollHereY(1);
    ImGui::EndChild();
}

void PresetPanel::draw(Engine& engine) {
    ImGui::SetNextItemWidth(std::max(ImGui::GetContentRegionAvail().x - em(7), em(4)));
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

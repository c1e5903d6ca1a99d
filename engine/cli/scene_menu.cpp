#include "scene_menu.h"

#include <imgui.h>

#include <algorithm>
#include <system_error>
#include <utility>

namespace cli {
namespace {

using namespace heddle;
using Path = std::filesystem::path;

constexpr const char* chooser_name = "###chooser";

void draw_problem(const Engine& engine, std::string& problem) {
    if (!problem.empty() && !ImGui::IsPopupOpen("Not opened")) ImGui::OpenPopup("Not opened");
    if (!ImGui::BeginPopupModal("Not opened", nullptr, ImGuiWindowFlags_AlwaysAutoResize)) return;
    ImGui::PushTextWrapPos(std::min(30 * ImGui::GetFontSize(), 0.8F * ImGui::GetIO().DisplaySize.x));
    ImGui::TextUnformatted(problem.c_str());
    ImGui::PopTextWrapPos();
    if (ImGui::Button("OK") || engine.input().pressed(Key::escape) ||
        (engine.input().pressed(Key::enter) && !ImGui::IsWindowAppearing()))
        problem.clear();
    if (problem.empty()) ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
}

}  // namespace

void SceneMenu::enter(const Path& folder) {
    std::error_code error;
    const Path whole = std::filesystem::canonical(folder, error);
    std::filesystem::directory_iterator entry;
    if (!error) entry = std::filesystem::directory_iterator(whole, error);
    error_ = error ? "Cannot list " + folder.string() + ": " + error.message() : "";
    if (error) return;
    folder_ = whole;
    entries_ = {"../"};
    for (; entry != std::filesystem::directory_iterator(); entry.increment(error)) {
        const std::string name = entry->path().filename().string();
        const bool is_folder = entry->is_directory(error);
        if (!name.starts_with('.') && (is_folder || can_open(name))) entries_.push_back(name + (is_folder ? "/" : ""));
    }
    std::ranges::sort(entries_, {},
                      [](const std::string& name) { return std::pair(!name.ends_with('/'), std::string_view(name)); });
}

std::optional<Path> SceneMenu::draw_chooser(bool escapes) {
    const float em = ImGui::GetFontSize(), width = std::min(30 * em, ImGui::GetIO().DisplaySize.x - 2 * em);
    std::optional<Path> chosen;
    ImGui::PushTextWrapPos(width);
    ImGui::TextDisabled("%s", folder_.c_str());
    ImGui::BeginChild("entries", {width, std::min(15 * em, ImGui::GetIO().DisplaySize.y / 2)}, true);
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(entries_.size()));
    while (clipper.Step()) {
        for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) {
            const std::string& name = entries_[static_cast<std::size_t>(row)];
            const ImVec2 corner = ImGui::GetCursorScreenPos();
            const bool is_offered = !creates_ || name.ends_with('/');
            ImGui::PushID(row);
            if (ImGui::Selectable("##entry") && is_offered) chosen = folder_ / name;
            ImGui::PopID();
            // As plain text, since a label would hide what follows a `##`.
            ImGui::GetWindowDrawList()->AddText(
                corner, ImGui::GetColorU32(is_offered ? ImGuiCol_Text : ImGuiCol_TextDisabled), name.c_str());
        }
    }
    ImGui::EndChild();
    if (std::exchange(wants_keyboard_, false)) ImGui::SetKeyboardFocusHere();
    ImGui::SetNextItemWidth(width - 8 * em);
    bool is_entered =
        ImGui::InputTextWithHint("##name", creates_ ? "Its name" : "Or type a path", typed_.data(), typed_.size(),
                                 ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
    ImGui::SameLine();
    is_entered = ImGui::Button(creates_ ? "Create" : "Open") || is_entered;
    if (is_entered && typed_[0] != 0) chosen = folder_ / typed_.data();
    ImGui::SameLine();
    if (ImGui::Button("Cancel") || escapes) ImGui::CloseCurrentPopup();
    if (!error_.empty()) ImGui::TextColored({1, 0.47F, 0.44F, 1}, "%s", error_.c_str());
    ImGui::PopTextWrapPos();
    return chosen;
}

void SceneMenu::take(Engine& engine, Panels& panels, Stage& stage, Path path) try {
    std::error_code ignored;
    wants_keyboard_ = true;
    if (std::filesystem::is_directory(path, ignored)) return enter(path);
    if (creates_ && path.extension() != ".cu") path += ".cu";
    path = path.lexically_normal();
    if (creates_) create_file(path, samples::starter_text());
    if (!std::filesystem::exists(path, ignored))
        throw Error(Blame::input, "open " + path.string(), "there is no such file");
    const bool is_taken = stage.offer(engine, path);
    error_ = std::exchange(stage.problem, {});
    if (!is_taken) return;
    ImGui::CloseCurrentPopup();
    stage.show_progress(panels);
    if (creates_) panels.show_editor(engine, path);
} catch (const Error& error) {
    if (error.blame() == Blame::system) throw;
    error_ = error.what();
}

void SceneMenu::draw(Engine& engine, Panels& panels, Stage& stage) {
    const float em = ImGui::GetFontSize();
    const ImVec2 corner = ImGui::GetCursorScreenPos(), padding = ImGui::GetStyle().FramePadding;
    bool opens_chooser = false;
    ImGui::SetNextItemWidth(9 * em);
    ImDrawList& bar = *ImGui::GetWindowDrawList();
    if (ImGui::BeginCombo("##scene", "", ImGuiComboFlags_HeightLargest)) {
        for (const bool creates : {true, false}) {
            if (!ImGui::MenuItem(creates ? "New scene..." : "Open a scene or a model...")) continue;
            creates_ = creates;
            opens_chooser = true;
        }
        ImGui::Separator();
        for (const samples::Sample& sample : samples::all()) {
            if (ImGui::Selectable(sample.name, stage.name == sample.name)) stage.offer(sample);
            ImGui::SameLine(6 * em);
            ImGui::TextDisabled("%s", sample.summary);
        }
        ImGui::EndCombo();
    }
    const ImVec4 clip{corner.x, corner.y, corner.x + 9 * em - ImGui::GetFrameHeight(),
                      corner.y + ImGui::GetFrameHeight()};
    bar.AddText(nullptr, 0, {corner.x + padding.x, corner.y + padding.y}, ImGui::GetColorU32(ImGuiCol_Text),
                stage.name.c_str(), nullptr, 0, &clip);
    if (opens_chooser) {
        enter(folder_.empty() ? "." : folder_);
        typed_ = {};
        if (creates_) std::string_view("scene.cu").copy(typed_.data(), typed_.size() - 1);
        wants_keyboard_ = true;
        ImGui::OpenPopup(chooser_name);
    }
    draw_problem(engine, stage.problem);
    const std::string title = std::string(creates_ ? "New scene" : "Open a scene or a model") + chooser_name;
    if (!ImGui::BeginPopupModal(title.c_str(), nullptr, ImGuiWindowFlags_AlwaysAutoResize)) return;
    if (const std::optional<Path> path = draw_chooser(engine.input().pressed(Key::escape)))
        take(engine, panels, stage, *path);
    ImGui::EndPopup();
}

}  // namespace cli

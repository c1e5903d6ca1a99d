// How the editor looks.
#include <tuple>

#include "../panels.h"
#include "editor.h"

namespace heddle::overlay {
namespace {

using Path = std::filesystem::path;

/// The unit whose state matters most among those that read `file`.
const LiveUnit* unit_of(const Live& live, const Path& file) {
    const LiveUnit* found = nullptr;
    for (const LiveUnit* unit : live.units()) {
        if (std::ranges::count(unit->files, file) > 0 && (found == nullptr || unit->state > found->state)) found = unit;
    }
    return found;
}

void draw_mode_switch(Live& live, float& typed_seconds) {
    constexpr std::pair<BuildMode, const char*> modes[] = {
        {BuildMode::checked, "Guards skip bad accesses and stop endless loops. The times shown are without them"},
        {BuildMode::fast, "No guards: frames are at full speed, and a bad access can end the run"},
        {BuildMode::debug, "Builds all kernels unoptimised, so that gdb or cuda-gdb can stop in them"},
    };
    ImGui::TextDisabled("Build mode");
    for (const auto& [mode, meaning] : modes) {
        if (ImGui::RadioButton(to_string(mode), live.mode() == mode)) live.set_mode(mode);
        tooltip(meaning);
    }
    if (live.mode() != BuildMode::checked) return;
    float seconds = live.deadline_seconds();
    ImGui::SetNextItemWidth(em(4));
    // A number that is half typed must not stop a launch.
    if (ImGui::InputFloat("Deadline", &seconds, 0, 0, "%g s")) typed_seconds = seconds;
    if (ImGui::IsItemDeactivatedAfterEdit()) live.set_deadline(typed_seconds > 0 ? std::min(typed_seconds, 1e6F) : 0);
    tooltip("A launch that takes longer is stopped. 0 is no limit");
}

}  // namespace

void Editor::draw_menu(Engine& engine) {
    if (ImGui::Button("More")) ImGui::OpenPopup("more");
    if (!ImGui::BeginPopup("more")) return;
    CodeView& view = current().view;
    if (ImGui::MenuItem("Find", "Ctrl+F")) search_.open(SearchBar::Mode::find, view);
    if (ImGui::MenuItem("Replace", "Ctrl+H")) search_.open(SearchBar::Mode::replace, view);
    if (ImGui::MenuItem("Go to a line", "Ctrl+G")) search_.open(SearchBar::Mode::line, view);
    if (ImGui::MenuItem("Comment or uncomment", "Ctrl+/")) view.buffer.toggle_comment();
    if (ImGui::MenuItem("Matching bracket", "Ctrl+B")) view.go_to_bracket();
    ImGui::Separator();
    draw_mode_switch(engine.live(), typed_deadline_);
    ImGui::EndPopup();
}

void Editor::draw_toolbar(Engine& engine) {
    const auto label_of = [&](const Path& file) {
        const bool unsaved =
            files_.contains(file) && engine.live().open(file).text != engine.live().open(file).saved_text;
        return file.filename().string() + (unsaved ? " *" : "");
    };
    ImGui::SetNextItemWidth(clamp(ImGui::GetContentRegionAvail().x - em(15.5F), em(5), em(16)));
    if (ImGui::BeginCombo("##file", label_of(path_).c_str(), ImGuiComboFlags_HeightLargest)) {
        std::set<Path> listed;
        Path chosen;
        for (const LiveUnit* unit : engine.live().units()) {
            for (const Path& file : unit->files) {
                if (listed.insert(file).second && selectable_text(label_of(file), &file, file == path_)) chosen = file;
            }
        }
        ImGui::EndCombo();
        if (!chosen.empty()) show(engine, chosen);
    }
    tooltip(path_.c_str());

    const auto button = [&](const char* name, const char* help, const std::function<void(Live&)>& action) {
        ImGui::SameLine();
        if (ImGui::Button(name)) with_text(engine, action);
        tooltip(help);
    };
    button("Apply", "Run this text without saving it. Ctrl+Enter", [&](Live& live) { live.apply(path_); });
    button("Save", "Write the file, and run it. Ctrl+S", [&](Live& /*live*/) { save(engine); });
    button("Revert", "Go back to the saved file. Ctrl+Z brings your text back",
           [&](Live& live) { live.revert(path_); });
    ImGui::SameLine();
    draw_menu(engine);
}

void Editor::draw_notices(Engine& engine, const LiveUnit* unit) {
    const Document& document = engine.live().open(path_);
    if (!error_.empty()) status_text(Icon::error, error_);
    if (document.recovered)
        status_text(Icon::warning, "This is your text from an earlier run. Apply it, or Revert to the file.");
    if (document.changed_outside) {
        status_text(Icon::warning, "The file has changed on disk, and you have changes here too.");
        if (ImGui::Button("Overwrite it with mine")) with_text(engine, [&](Live& live) { live.save(path_, true); });
        ImGui::SameLine();
        if (ImGui::Button("Take the file's")) with_text(engine, [&](Live& live) { live.revert(path_); });
    }
    if (!engine.live().is_applied(path_))
        status_text(Icon::warning, "Not applied yet: Ctrl+Enter runs this text");
    else if (unit == nullptr)
        ImGui::TextDisabled("The scene does not use this file");
    else if (unit->state == LiveUnit::State::building)
        ImGui::TextDisabled("Building...");
    else if (unit->state == LiveUnit::State::failed && std::ranges::none_of(unit->diagnostics, &Diagnostic::is_error))
        status_text(Icon::warning, "The build was cancelled: Ctrl+Enter starts it again");
    else if (unit->state == LiveUnit::State::failed)
        status_text(Icon::error,
                    unit->is_running ? "Not applied: the last good version is running" : "Nothing is running");
    else if (!history_.draw_summary())
        ImGui::TextDisabled("Running. Change it, and press Ctrl+Enter");
}

void Editor::list_problems(Engine& engine, const std::map<int, LineNote>& notes) {
    problems_.clear();
    std::set<std::tuple<Path, int, std::string>> listed;  // Several shaders may fail on one included line.
    std::vector<const LiveUnit*> units = troubled_units(engine);
    if (const LiveUnit* own = unit_of(engine.live(), path_)) units.insert(units.begin(), own);
    for (const LiveUnit* unit : units) {
        for (const Diagnostic& each : unit->diagnostics) {
            if (listed.emplace(each.file, each.line, each.message).second) problems_.push_back(each);
        }
    }
    for (const auto& [line, note] : notes) {
        if (note.level != LineNote::Level::fact)
            problems_.push_back({path_, line, note.level == LineNote::Level::error, note.label});
    }
    std::ranges::stable_sort(problems_, std::greater(), &Diagnostic::is_error);
    const bool has_errors = !problems_.empty() && problems_[0].is_error;
    if (std::exchange(had_errors_, has_errors) == has_errors) return;
    shows_problems_ = has_errors;
    next_problem_ = 0;
}

void Editor::draw_lists(Engine& engine) {
    if (tab_button("History (" + std::to_string(history_.size()) + ")###history", !shows_problems_))
        shows_problems_ = false;
    ImGui::SameLine(0, 0);
    if (tab_button("Problems (" + std::to_string(problems_.size()) + ")###problems", shows_problems_))
        shows_problems_ = true;
    if (!shows_problems_) {
        if (const Version* wanted = history_.draw()) restore(engine, *wanted);
        return;
    }
    if (engine.live().can_restore_buffers()) ImGui::SameLine();
    draw_restore_button(engine.live());
    ImGui::BeginChild("problems");
    if (problems_.empty()) status_text(Icon::good, "None has been found. The profiler's Check looks for races.");
    for (const Diagnostic& problem : problems_) {
        if (draw_diagnostic(problem)) show(engine, problem.file, problem.line);
    }
    ImGui::EndChild();
}

void Editor::draw(Engine& engine) {
    if (layouts_until_choice_ == 1) choose_file(engine);
    if (layouts_until_choice_ > 1) --layouts_until_choice_;
    const bool takes_focus = std::exchange(wants_focus_, false);
    if (takes_focus) ImGui::SetWindowFocus();
    has_focus_ =
        takes_focus || (ImGui::IsWindowFocused(ImGuiFocusedFlags_RootAndChildWindows) && !ImGui::GetIO().WantTextInput);
    if (path_.empty())
        return ImGui::TextWrapped("%s", error_.empty() ? "Looking for the slowest kernel..." : error_.c_str());

    draw_toolbar(engine);
    const LiveUnit* unit = unit_of(engine.live(), path_);
    if (unit == nullptr) history_ = {};
    if (unit != nullptr && history_.refresh(engine, *unit) && !had_errors_) shows_problems_ = false;
    draw_notices(engine, unit);
    CodeView& view = current().view;
    search_.draw(view, has_focus_);

    // The notes are by the lines of the text that is running.
    const bool is_running = unit != nullptr && !unit->kernels.empty() && engine.live().is_applied(path_) &&
                            (unit->state == LiveUnit::State::live || unit->state == LiveUnit::State::built_in);
    const std::map<int, LineNote> none;
    const std::map<int, LineNote>& notes = is_running ? notes_.of(engine, *unit, path_) : none;
    list_problems(engine, notes);
    std::vector<const Diagnostic*> marks;
    for (std::size_t i = 0; unit != nullptr && i < unit->diagnostics.size(); ++i) {
        if (unit->diagnostics[i].file == path_) marks.push_back(&unit->diagnostics[i]);
    }
    // A note takes room, and the text must not move under a pressed button.
    if (!ImGui::IsMouseDown(ImGuiMouseButton_Left)) noted_line_ = view.buffer.line_of(view.buffer.cursor()) + 1;
    const auto chosen = notes.find(noted_line_);
    const float lists_height = clamp(ImGui::GetWindowHeight() * 0.2F, em(6.6F), em(13));
    const bool has_note = chosen != notes.end() && !chosen->second.label.empty() &&
                          ImGui::GetContentRegionAvail().y - lists_height - note_height(chosen->second) > em(8);
    ImGui::PushID(&current());
    view.draw(marks, notes, search_.matches(view.buffer), has_focus_ && !search_.has_focus(),
              lists_height + (has_note ? note_height(chosen->second) : 0));
    ImGui::PopID();
    if (has_note) draw_note(chosen->second);
    draw_lists(engine);
}

}  // namespace heddle::overlay

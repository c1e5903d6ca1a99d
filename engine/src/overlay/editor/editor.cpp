#include "editor.h"

#include <set>

#include "../panels.h"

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

/// The program's own kernels come before the engine's, and those before shaders. Among equals, the last loaded.
Path first_choice(const Live& live) {
    Path best;
    int best_rank = 0;
    for (const LiveUnit* unit : live.units()) {
        const Path& file = unit->files[0];
        const bool is_engines = file.parent_path().parent_path().string().ends_with("/cuda/kernels");
        const int rank = file.extension() == ".glsl" ? 0 : is_engines ? 1 : 2;
        if (rank < best_rank) continue;
        best = file;
        best_rank = rank;
    }
    return best;
}

void draw_state(const LiveUnit& unit) {
    switch (unit.state) {
        case LiveUnit::State::built_in:
            return ImGui::TextDisabled("Running the built-in version");
        case LiveUnit::State::building:
            return ImGui::TextColored(warning_color, "Building...");
        case LiveUnit::State::live:
            return ImGui::TextColored(good_color, "Running your version, built in %.0f ms", unit.build_ms);
        case LiveUnit::State::failed:
            return ImGui::TextColored(
                error_color, "%s",
                unit.is_running ? "Not applied: the last good version is running" : "Nothing is running");
    }
}

void draw_mode_switch(Live& live) {
    constexpr std::pair<BuildMode, const char*> modes[] = {
        {BuildMode::checked, "Guards skip bad accesses and stop endless loops. The times shown are without them"},
        {BuildMode::fast, "No guards: frames are at full speed, and a bad access can end the run"},
        {BuildMode::debug, "Builds all kernels unoptimised, so that gdb or cuda-gdb can stop in them"},
    };
    for (const auto& [mode, meaning] : modes) {
        ImGui::SameLine();
        if (ImGui::RadioButton(to_string(mode), live.mode() == mode)) live.set_mode(mode);
        tooltip(meaning);
    }
    if (live.mode() != BuildMode::checked) return;
    float seconds = live.deadline_seconds();
    ImGui::SameLine();
    ImGui::SetNextItemWidth(ImGui::GetFontSize() * 4);
    if (ImGui::InputFloat("##deadline", &seconds, 0, 0, "%g s", ImGuiInputTextFlags_EnterReturnsTrue))
        live.set_deadline(seconds > 0 ? std::min(seconds, 1e6F) : 0);
    tooltip("The deadline: a launch that takes longer is stopped. 0 is no limit");
}

}  // namespace

void Editor::show(Engine& engine, const Path& file, int line) {
    if (!path_.empty()) with_text(engine, [](Live& /*live*/) {});
    try {
        const Document& document = engine.live().open(file);
        OpenFile& opened =
            files_.try_emplace(file, OpenFile{CodeView(document.text), document.revision, 1}).first->second;
        if (line > 0) opened.view.go_to_line(line);
        path_ = file;
        is_open_ = wants_focus_ = has_focus_ = true;
    } catch (const Error& error) {
        error_ = error.what();
    }
}

void Editor::toggle(Engine& engine) {
    if (is_open_) {
        is_open_ = false;
        return;
    }
    const Path file = path_.empty() ? first_choice(engine.live()) : path_;
    if (!file.empty()) show(engine, file);
}

void Editor::with_text(Engine& engine, const std::function<void(Live&)>& action) try {
    OpenFile& file = current();
    error_.clear();
    if (std::exchange(file.kept_revision, file.view.buffer.revision()) != file.view.buffer.revision())
        engine.live().edit(path_, file.view.buffer.text());
    action(engine.live());
} catch (const Error& error) {
    error_ = error.what();
}

void Editor::save(Engine& engine) {
    with_text(engine, [&](Live& live) {
        if (!live.save(path_)) error_ = "Not saved: first choose which text to keep.";
    });
}

void Editor::read_keys(Engine& engine, const Input& input) {
    for (const InputEvent& event : input.events) {
        const bool is_key = event.type == InputEvent::Type::key;
        const auto key = static_cast<Key>(is_key ? event.code : 0);
        if (key == Key::control) control_ = event.down;
        if (key == Key::shift) shift_ = event.down;
        if (key == Key::f2 && event.down && !event.repeat) toggle(engine);
        if (!is_open_ || !has_focus_) continue;

        if (key == Key::escape && event.down) {
            has_focus_ = false;
            ImGui::SetWindowFocus(nullptr);
        } else if (control_ && event.down && key == Key::enter) {
            with_text(engine, [&](Live& live) { live.apply(path_); });
        } else if (control_ && event.down && event.letter == 's') {
            save(engine);
        } else {
            current().view.handle(event, control_, shift_, engine);
        }
    }
}

void Editor::update(Engine& engine, Input& input) {
    // If a file failed to build at the start, there is no scene to show, so the editor opens at the error.
    if (!std::exchange(opened_on_failure_, true)) {
        for (const LiveUnit* unit : engine.live().units()) {
            const auto error = std::ranges::find_if(unit->diagnostics, &Diagnostic::is_error);
            if (!unit->is_running && error != unit->diagnostics.end()) show(engine, error->file, error->line);
        }
    }
    for (auto& [path, file] : files_) {
        const Document& document = engine.live().open(path);
        if (std::exchange(file.document_revision, document.revision) == document.revision) continue;
        file.view.buffer.replace_all(document.text);
        file.kept_revision = file.view.buffer.revision();
    }
    read_keys(engine, input);
    if (path_.empty()) return;
    // Each change goes to the engine at once, so that it can detect a conflict with the disk and no text is lost.
    if (current().kept_revision != current().view.buffer.revision()) with_text(engine, [](Live& /*live*/) {});
    if (is_open_) draw_window(engine);
    input.keyboard_taken = input.keyboard_taken || (is_open_ && has_focus_);
}

void Editor::draw_toolbar(Engine& engine) {
    const auto label_of = [&](const Path& file) {
        const bool unsaved =
            files_.contains(file) && engine.live().open(file).text != engine.live().open(file).saved_text;
        return file.filename().string() + (unsaved ? " *" : "");
    };
    ImGui::SetNextItemWidth(ImGui::GetFontSize() * 12);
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
    draw_mode_switch(engine.live());
}

void Editor::draw_notices(Engine& engine, const Document& document) {
    ImGui::PushTextWrapPos();
    if (!error_.empty()) ImGui::TextColored(error_color, "%s", error_.c_str());
    if (document.recovered)
        ImGui::TextColored(warning_color, "This is your text from an earlier run. Apply it, or Revert to the file.");
    if (document.changed_outside) {
        ImGui::TextColored(warning_color, "The file has changed on disk, and you have changes here too.");
        if (ImGui::Button("Overwrite it with mine")) with_text(engine, [&](Live& live) { live.save(path_, true); });
        ImGui::SameLine();
        if (ImGui::Button("Take the file's")) with_text(engine, [&](Live& live) { live.revert(path_); });
    }
    ImGui::PopTextWrapPos();
}

void Editor::draw_window(Engine& engine) {
    const ImVec2 display = ImGui::GetIO().DisplaySize;
    const float width = std::clamp(display.x * 0.5F, ImGui::GetFontSize() * 41, ImGui::GetFontSize() * 66);
    ImGui::SetNextWindowPos({std::max(display.x - width - 10, 0.0F), 10}, ImGuiCond_Once);
    ImGui::SetNextWindowSize({width, std::max(display.y * 0.72F, 200.0F)}, ImGuiCond_Once);
    const bool takes_focus = std::exchange(wants_focus_, false);
    if (takes_focus) ImGui::SetNextWindowFocus();
    const bool visible = ImGui::Begin("Editor", &is_open_);
    has_focus_ = visible && (takes_focus || ImGui::IsWindowFocused(ImGuiFocusedFlags_RootAndChildWindows));
    if (!visible) return ImGui::End();

    draw_toolbar(engine);
    draw_notices(engine, engine.live().open(path_));
    const LiveUnit* unit = unit_of(engine.live(), path_);
    const std::vector<Diagnostic> diagnostics = unit != nullptr ? unit->diagnostics : std::vector<Diagnostic>{};
    if (!engine.live().is_applied(path_))
        ImGui::TextColored(warning_color, "Not applied yet: Ctrl+Enter runs this text");
    else if (unit != nullptr)
        draw_state(*unit);

    std::vector<const Diagnostic*> marks;
    for (const Diagnostic& diagnostic : diagnostics) {
        if (diagnostic.file == path_) marks.push_back(&diagnostic);
    }
    const float list_height = diagnostics.empty() ? 0 : ImGui::GetTextLineHeightWithSpacing() * 5;
    // The notes are by the lines of the text that is running.
    const bool is_running = unit != nullptr && !unit->kernels.empty() && engine.live().is_applied(path_) &&
                            (unit->state == LiveUnit::State::live || unit->state == LiveUnit::State::built_in);
    const std::map<int, LineNote> none;
    const std::map<int, LineNote>& notes = is_running ? notes_.of(engine, *unit, path_) : none;
    CodeView& view = current().view;
    // A note takes room, and the text must not move under a pressed button.
    if (!ImGui::IsMouseDown(ImGuiMouseButton_Left)) noted_line_ = view.buffer.line_of(view.buffer.cursor()) + 1;
    const auto chosen = notes.find(noted_line_);
    const bool has_note = chosen != notes.end() && !chosen->second.label.empty();
    ImGui::PushID(&current());
    view.draw(marks, notes, has_focus_, list_height + (has_note ? note_height(chosen->second) : 0));
    ImGui::PopID();
    if (has_note) draw_note(chosen->second);
    if (!diagnostics.empty()) {
        ImGui::BeginChild("diagnostics");
        for (const Diagnostic& diagnostic : diagnostics) {
            if (draw_diagnostic(diagnostic)) show(engine, diagnostic.file, diagnostic.line);
        }
        ImGui::EndChild();
    }
    ImGui::End();
}

}  // namespace heddle::overlay

#include "panel_set.h"

#include <algorithm>

namespace heddle::overlay {

void PanelSet::edit(Engine& engine, const std::filesystem::path& file, int line) {
    editor_.show(engine, file, line);
    tool = Tool::editor;
}

void PanelSet::toggle_editor(Engine& engine) {
    tool = tool == Tool::editor ? Tool::none : Tool::editor;
    if (tool == Tool::editor) editor_.take_focus(engine);
}

void PanelSet::toggle_profiler() {
    tool = tool > Tool::editor && tool < Tool::comparisons ? Tool::none : last_page_;
}

void PanelSet::show_profiler(ProfilerPage page, const std::string& subject) {
    tool = static_cast<Tool>(static_cast<int>(Tool::kernels) + static_cast<int>(page));
    if (!subject.empty()) (page == ProfilerPage::buffers ? buffers_.selected : kernels_.selected) = subject;
}

void PanelSet::start_afresh() {
    editor_.start_afresh();
    scene = {};
    kernels_.selected.clear();
    shows_scene_ = had_comparisons_ = false;
}

void PanelSet::begin(Engine& engine, Input& input) {
    const bool has_comparisons = !engine.profiler().comparisons().empty();
    if (!std::exchange(had_comparisons_, has_comparisons) && has_comparisons && tool <= Tool::editor)
        tool = Tool::comparisons;
    if (!has_comparisons && tool == Tool::comparisons) tool = Tool::none;
    // If a file has never built, there is no scene to show, so the editor opens at the error.
    if (const std::optional<SourceLine> error = editor_.follow_engine(engine)) edit(engine, error->file, error->line);
    // In order, since what is typed straight after F2 is for the editor.
    for (const InputEvent& event : input.events) {
        const bool is_pressed = event.type == InputEvent::Type::key && event.down && !event.repeat;
        const auto is = [&](Key key) { return has_shortcuts && is_pressed && Key{event.code} == key; };
        const bool is_typing = (tool == Tool::editor && editor_.has_focus()) || ImGui::GetIO().WantTextInput;
        if (is(Key::f2)) toggle_editor(engine);
        if (is(Key::f3)) toggle_profiler();
        if (is(Key::f4) ||
            (has_shortcuts && !is_typing && event.type == InputEvent::Type::character && event.code == '?'))
            shows_keys = !shows_keys;
        if (is(Key::escape)) shows_keys = false;
        editor_.handle(engine, event, tool == Tool::editor);
    }
    editor_.keep_text(engine);
    work.update(engine);
    if (tool == Tool::editor) engine.live().set_compares_versions(true);
    scene.is_shown = false;
}

void PanelSet::end(Engine& engine, Input& input, bool selects) {
    if (scene.follow_picture(engine, selects)) shows_scene_ = true;
    if (shows_keys) draw_keys(shows_keys);
    if (tool > Tool::editor && tool < Tool::comparisons) last_page_ = tool;
    if (tool != Tool::timeline) timeline_.leave(engine.profiler());
    input.keyboard_taken = input.keyboard_taken || (tool == Tool::editor && editor_.has_focus());
}

void PanelSet::draw_tool_buttons(Engine& engine) {
    if (ImGui::Button("Editor")) toggle_editor(engine);
    tooltip("Change a kernel or shader as it runs (F2)");
    ImGui::SameLine(0, em(0.15F));
    if (ImGui::Button("Profiler")) toggle_profiler();
    tooltip("Why each kernel takes as long as it does, and whether it is right (F3)");
}

void PanelSet::draw_controls(Engine& engine) {
    const Diagnostic* error = tool == Tool::editor ? nullptr : draw_failures(engine);
    if (error != nullptr) edit(engine, std::filesystem::path(error->file), error->line);
    if (tool != Tool::editor) draw_restore_button(engine.live());
    draw_scene_tunables(engine);
    if (controls) controls(engine);
    for (const FieldView& field : engine.fields()) {
        if (!ImGui::TreeNodeEx(&field.look(), 0, "%s: %s", field.name().c_str(), to_string(field.kind()))) continue;
        edit_field(field);
        ImGui::TreePop();
    }
    ImGui::Spacing();
    if (!ImGui::CollapsingHeader("Engine settings")) return;
    ImGui::Indent(em(0.4F));
    draw_settings(engine);
    if (ImGui::CollapsingHeader("Presets")) presets_.draw(engine);
    if (Camera::Control& control = engine.camera().control; control != Camera::Control::none) {
        if (bool flies = control == Camera::Control::fly; ImGui::Checkbox("Fly camera (F)", &flies))
            control = flies ? Camera::Control::fly : Camera::Control::orbit;
        tooltip("Drag to look. W, A, S, D, Q and E move, and Shift hurries");
    }
    draw_counts(engine);
    ImGui::Unindent(em(0.4F));
}

void PanelSet::draw_side(Engine& engine, bool scrolls) {
    if (tab_button("Controls", !shows_scene_)) shows_scene_ = false;
    ImGui::SameLine(0, 0);
    if (tab_button("Scene", shows_scene_)) shows_scene_ = true;
    if (scrolls) ImGui::BeginChild(shows_scene_ ? "scene" : "controls");
    shows_scene_ ? scene.draw(engine) : draw_controls(engine);
    if (scrolls) ImGui::EndChild();
}

void PanelSet::draw_timings(Engine& engine) {
    const TimingPanel::Request request = timings_.draw(engine);
    if (request.to_edit) {
        edit(engine, request.to_edit->place.file, request.to_edit->place.line);
        editor_.follow_kernel(request.to_edit->timing->name());
    }
    if (const Timing* timing = request.to_profile) {
        const bool is_kernel = timing->kind() == TimingKind::kernel;
        show_profiler(is_kernel ? ProfilerPage::kernels : ProfilerPage::timeline, is_kernel ? timing->name() : "");
    }
}

void PanelSet::draw_tools(Engine& engine) {
    constexpr const char* titles[] = {"Editor", "Kernels", "Timeline", "Buffers", "Memory", "Side by side"};
    for (int i = 0; i < (had_comparisons_ ? 6 : 5); ++i) {
        const auto page = static_cast<Tool>(i + 1);
        if (tab_button(titles[i], tool == page)) {
            tool = page;
            if (page == Tool::editor) editor_.take_focus(engine);
        }
        ImGui::SameLine(0, 0);
    }
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - ImGui::GetFrameHeight());
    if (icon_button(Icon::close, "Close")) tool = Tool::none;
    if (tool == Tool::editor) return editor_.draw(engine);

    ImGui::BeginChild(static_cast<ImGuiID>(tool) + 1);
    if (tool == Tool::kernels) {
        if (const std::optional<SourceLine> place = kernels_.draw(engine)) edit(engine, place->file, place->line);
    } else if (tool == Tool::comparisons) {
        const Comparison::Side* side = comparisons_.draw(engine);
        if (side != nullptr && !side->timings.empty()) show_profiler(ProfilerPage::kernels, side->timings[0]);
    }
    if (tool == Tool::timeline) timeline_.draw(engine);
    if (tool == Tool::buffers) buffers_.draw(engine);
    if (tool == Tool::memory) draw_memory(engine);
    ImGui::EndChild();
}

void PanelSet::draw_floating(Engine& engine) {
    const ImVec2 display = ImGui::GetIO().DisplaySize;
    const float margin = 10, width = em(21), height = std::max(display.y - 2 * margin, 40.0F);
    ImGui::SetNextWindowPos({margin, margin}, ImGuiCond_FirstUseEver);
    ImGui::SetNextWindowSizeConstraints({width, 0}, {width, height});
    // A window that fits itself to its contents is hidden for its first frame, which may be the only one.
    const bool first = engine.frames_drawn() == 0;
    if (first) ImGui::SetNextWindowSize({width, std::min(height, width)});
    const std::string title = "Heddle: " + ms_text(TimingPanel::frame_ms(engine)) + " a frame###Heddle";
    if (ImGui::Begin(title.c_str(), nullptr, first ? 0 : ImGuiWindowFlags_AlwaysAutoResize)) {
        draw_run_buttons(engine);
        ImGui::SameLine();
        draw_tool_buttons(engine);
        ImGui::SameLine();
        if (ImGui::Button("Keys")) shows_keys = !shows_keys;
        if (!work.draw(engine, ImGui::GetContentRegionAvail().x)) draw_device(engine, ImGui::GetContentRegionAvail().x);
        draw_timings(engine);
        draw_side(engine, false);
    }
    ImGui::End();

    const bool has_console = !engine.live().console().empty();
    const float tools_width = std::min(clamp(display.x - width - 3 * margin, em(28), em(44)), display.x - 2 * margin);
    const auto draw_window = [&](const char* name, float top, float bottom, bool* is_open, const auto& draw) {
        ImGui::SetNextWindowPos({display.x - margin - tools_width, margin + top * height}, ImGuiCond_FirstUseEver);
        ImGui::SetNextWindowSize({tools_width, (bottom - top) * height}, ImGuiCond_FirstUseEver);
        if (ImGui::Begin(name, is_open, ImGuiWindowFlags_NoFocusOnAppearing | ImGuiWindowFlags_NoCollapse)) draw();
        ImGui::End();
    };
    bool keeps_console = true;
    if (tool != Tool::none) draw_window("Heddle's tools", 0, 0.8F, nullptr, [&] { draw_tools(engine); });
    if (has_console) draw_window("Console", 0.81F, 1, &keeps_console, [&] { draw_console(engine.live()); });
    if (!keeps_console) engine.live().clear_console();
}

}  // namespace heddle::overlay

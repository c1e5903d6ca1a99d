#include "workbench.h"

#include <cmath>

namespace heddle::overlay {
namespace {

/// The window that fills a rectangle: left, top, right and bottom.
template <class Draw>
void draw_pane(const char* name, float4 area, ImVec2 padding, ImGuiWindowFlags flags, const Draw& draw) {
    if (area.z - area.x < 1 || area.w - area.y < 1) return;
    ImGui::SetNextWindowPos({area.x, area.y});
    ImGui::SetNextWindowSize({area.z - area.x, area.w - area.y});
    ImGui::SetNextWindowBgAlpha(1);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowMinSize, {1, 1});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, padding);
    const bool is_shown =
        ImGui::Begin(name, nullptr,
                     flags | ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove |
                         ImGuiWindowFlags_NoBringToFrontOnFocus | ImGuiWindowFlags_NoFocusOnAppearing);
    ImGui::PopStyleVar(3);
    if (is_shown) draw();
    ImGui::End();
}

/// Its contents fit, or scroll by themselves.
template <class Draw>
void draw_pane(const char* name, float4 area, const Draw& draw) {
    draw_pane(name, area, ImGui::GetStyle().WindowPadding,
              ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse, draw);
}

/// Returns the mouse's place while it is being dragged.
std::optional<ImVec2> draw_splitter(const char* name, float4 area) {
    std::optional<ImVec2> dragged;
    draw_pane(name, area, {0, 0}, ImGuiWindowFlags_NoScrollbar, [&] {
        ImGui::InvisibleButton("grip", {area.z - area.x, area.w - area.y});
        const bool is_lit = ImGui::IsItemHovered() || ImGui::IsItemActive();
        ImGui::GetWindowDrawList()->AddRectFilled(
            {area.x, area.y}, {area.z, area.w},
            is_lit ? ImGui::GetColorU32(ImGuiCol_SliderGrabActive) : IM_COL32(11, 12, 16, 255));
        if (ImGui::IsItemActive() && ImGui::IsMouseDragging(ImGuiMouseButton_Left, 1)) dragged = ImGui::GetMousePos();
    });
    return dragged;
}

/// In whole pixels. If there is no room for `low`, it is `high`.
float fit(float wanted, float low, float high) {
    return std::round(std::max(std::min(std::max(wanted, low), high), 0.0F));
}

float grip() {
    return std::round(em(0.3F));
}

}  // namespace

Workbench::Workbench(WorkbenchOptions options, Panels& panels) : options_(std::move(options)), panels_(panels) {
    try {
        if (!options_.layout_file.empty()) layout_ = saved_ = load_layout(options_.layout_file);
    } catch (const Error& error) {
        may_save_ = false;
        problem_ = error.what();
    }
    if (layout_.shows_editor && set_.tool == Tool::none) set_.tool = Tool::editor;
}

void Workbench::keep_layout() try {
    layout_.shows_editor = set_.tool == Tool::editor;
    if (layout_ == saved_ || ImGui::IsAnyMouseDown() || !may_save_ || options_.layout_file.empty()) return;
    save_layout(saved_ = layout_, options_.layout_file);
} catch (const Error& error) {
    may_save_ = false;
    problem_ = error.what();
}

void Workbench::tell(Icon icon, const std::string& text) {
    if (icon != Icon::good) problem_ = text;
    news_ = icon == Icon::good ? text : "";
    news_end_ = std::chrono::steady_clock::now() + std::chrono::seconds(8);
}

void Workbench::draw_view_menu() {
    if (ImGui::Button("View")) ImGui::OpenPopup("view");
    if (!ImGui::BeginPopup("view")) return;
    ImGui::MenuItem("Controls and timings", nullptr, &layout_.shows_side);
    if (ImGui::MenuItem("Three things to try")) {
        options_.shows_tips = true;
        set_.tool = Tool::none;
    }
    ImGui::MenuItem("Keys", "F4", &set_.shows_keys);
    if (ImGui::MenuItem("Reset the layout")) {
        layout_ = {};
        saved_.side_ems = 0;
        may_save_ = true;
        set_.tool = Tool::none;
        problem_.reset();
    }
    ImGui::EndPopup();
}

void Workbench::draw_top_bar(Engine& engine) {
    const auto next = [] { ImGui::SameLine(0, em(0.7F)); };
    if (options_.toolbar) {
        options_.toolbar(engine, panels_);
        next();
    }
    draw_run_buttons(engine);
    next();
    set_.draw_tool_buttons(engine);
    next();
    capture.draw_buttons(engine);
    next();
    draw_view_menu();
    ImGui::SameLine(0, em(0.15F));
    if (ImGui::Button("Keys")) set_.shows_keys = !set_.shows_keys;
    tooltip("F4");
    next();
    clipped_text(ms_text(frame_ms_), em(4.4F), ImGui::GetStyleColorVec4(ImGuiCol_Text));
    tooltip("From one frame to the next by the clock, with any wait for the display");
    ImGui::SameLine();
    const float room = ImGui::GetContentRegionAvail().x;
    if (set_.work.draw(engine, std::min(room, em(24)))) return;
    if (news_.empty() || std::chrono::steady_clock::now() > news_end_) return draw_device(engine, room);
    clipped_text(news_, room, good_color);
    tooltip(news_.c_str());
}

void Workbench::draw_timings(Engine& engine) {
    ImGui::TextUnformatted("Where the frame goes");
    ImGui::SameLine();
    right_text(ms_text(frame_ms_));
    ImGui::Separator();
    ImGui::BeginChild("rows");
    set_.draw_timings(engine);
    ImGui::EndChild();
}

void Workbench::draw_tips(Engine& engine) {
    ImGui::AlignTextToFramePadding();
    ImGui::TextColored(accent_color, "Three things to try");
    ImGui::SameLine();
    if (ImGui::SmallButton("Hide")) options_.shows_tips = false;
    ImGui::TextWrapped("1. Drag in the picture to look around, and click something to change it.");
    ImGui::TextWrapped(
        "2. Press F2 for the scene's slowest kernel. Change it, press Ctrl+Enter, and see whether it got faster.");
    if (ImGui::IsItemClicked()) set_.toggle_editor(engine);
    ImGui::TextWrapped("3. From the menu at the top left, choose another sample, or start a scene of your own.");
}

float Workbench::draw_bottom(Engine& engine, float left, float right, float top) {
    const float bottom = ImGui::GetIO().DisplaySize.y, room = (bottom - top) * 0.6F;
    const bool has_console = !engine.live().console().empty();
    const bool has_tips = options_.shows_tips && set_.tool == Tool::none;
    const float notes = has_tips || problem_ ? fit(notes_height_, em(2), room) : 0;
    const float console = has_console ? fit(layout_.console_share * bottom, em(4), room - notes) : 0;
    draw_pane("Notes", {left, bottom - notes, right, bottom}, [&] {
        if (problem_) {
            status_text(Icon::warning, *problem_);
            same_line_if_room(em(4.5F));
            if (ImGui::SmallButton("Dismiss")) problem_.reset();
        }
        if (has_tips) draw_tips(engine);
        notes_height_ = ImGui::GetCursorPosY() + em(0.2F);
    });
    if (console < 1) return notes;
    const float console_top = bottom - notes - console;
    if (const auto mouse = draw_splitter("Above the console", {left, console_top - grip(), right, console_top}))
        layout_.console_share = (bottom - notes - mouse->y) / bottom;
    draw_pane("Console", {left, console_top, right, bottom - notes}, [&] {
        ImGui::TextUnformatted("Console");
        ImGui::SameLine();
        if (ImGui::SmallButton("Clear")) engine.live().clear_console();
        draw_console(engine.live());
    });
    return notes + console + grip();
}

void Workbench::draw(Engine& engine, Input& input) {
    engine.live().set_compares_versions(true);
    if (refresh_.is_due()) frame_ms_ = TimingPanel::frame_ms(engine);
    set_.begin(engine, input);
    const auto [width, height] = ImGui::GetIO().DisplaySize;
    const float top = fit(ImGui::GetFrameHeight() + 2 * ImGui::GetStyle().WindowPadding.y, 0, height / 2);
    draw_pane("Top bar", {0, 0, width, top - grip() / 2}, {em(0.5F), em(0.3F)},
              ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse, [&] { draw_top_bar(engine); });
    ImGui::GetBackgroundDrawList()->AddRectFilled({0, 0}, {width, top}, IM_COL32(11, 12, 16, 255));

    // In a narrow window, the picture keeps some room, and then the side gives way to the tools.
    const float min_picture = em(12), min_side = em(15), min_tools = em(27);
    const bool has_tools = set_.tool != Tool::none;
    const bool has_side = layout_.shows_side && width >= min_picture + min_side + (has_tools ? min_tools : 0);
    const float side =
        has_side ? fit(em(layout_.side_ems), min_side, width - min_picture - (has_tools ? min_tools : 0)) : 0;
    const float tools =
        has_tools ? fit(layout_.tools_share * width, min_tools, width - side - std::min(min_picture, width / 5)) : 0;
    const float left = has_side ? side + grip() : 0, right = width - (has_tools ? tools + grip() : 0);
    if (has_side) {
        const float split = height - fit(layout_.timings_share * (height - top), em(4), height - top - em(4));
        draw_pane("Side", {0, top, side, split - grip()}, [&] { set_.draw_side(engine, true); });
        draw_pane("Timings", {0, split, side, height}, [&] { draw_timings(engine); });
        if (const auto mouse = draw_splitter("Above the timings", {0, split - grip(), side, split}))
            layout_.timings_share = (height - mouse->y) / (height - top);
        if (const auto mouse = draw_splitter("Beside the side", {side, top, left, height}))
            layout_.side_ems = mouse->x / em();
    }
    if (has_tools) {
        draw_pane("Tools", {width - tools, top, width, height}, [&] { set_.draw_tools(engine); });
        if (const auto mouse = draw_splitter("Beside the tools", {right, top, width - tools, height}))
            layout_.tools_share = (width - mouse->x) / width;
    }
    const float bottom = draw_bottom(engine, left, right, top);
    engine.set_margins(
        {static_cast<int>(left), static_cast<int>(top), static_cast<int>(width - right), static_cast<int>(bottom)});
    set_.end(engine, input, true);
    keep_layout();
}

}  // namespace heddle::overlay

#include "code_view.h"

#include <array>
#include <cmath>
#include <cstdio>

#include "../widgets.h"

namespace heddle::overlay {
namespace {

constexpr std::array<ImU32, 8> ink_colors{IM_COL32(222, 224, 228, 255), IM_COL32(205, 145, 240, 255),
                                          IM_COL32(105, 200, 215, 255), IM_COL32(150, 220, 110, 255),
                                          IM_COL32(245, 185, 115, 255), IM_COL32(230, 210, 130, 255),
                                          IM_COL32(135, 145, 155, 255), IM_COL32(125, 170, 255, 255)};
constexpr ImU32 paper_color = IM_COL32(15, 17, 22, 255);
constexpr int gutter_columns = 5;

float line_height() {
    return std::round(em(1.22F));
}

}  // namespace

void CodeView::handle(const Keystroke& key, Engine& engine) {
    const std::pair before{buffer.cursor(), buffer.revision()};
    edit_line(buffer, key, engine);
    if (key.is(Key::up) || key.is(Key::page_up)) buffer.move_lines(key.is(Key::up) ? -1 : -page_lines_, key.shift);
    if (key.is(Key::down) || key.is(Key::page_down)) buffer.move_lines(key.is(Key::down) ? 1 : page_lines_, key.shift);
    if (key.is(Key::enter)) buffer.new_line();
    if (key.is(Key::tab)) buffer.indent(!key.shift);
    if (key.control && key.is(Key{'/'})) buffer.toggle_comment();
    if (key.is_shortcut('b')) go_to_bracket();
    if (before != std::pair{buffer.cursor(), buffer.revision()}) show_cursor();
}

void CodeView::go_to_line(int number) {
    buffer.place(buffer.offset_at(number - 1, 0));
    scroll_frames_ = 3;
    is_jumping_ = true;
}

void CodeView::go_to_bracket() {
    refresh_inks();
    if (const auto pair = match_bracket(buffer.text(), inks_, buffer.cursor())) buffer.place(pair->second);
    show_cursor();
}

void CodeView::refresh_inks() {
    if (std::exchange(inked_revision_, buffer.revision()) == buffer.revision()) return;
    inks_ = color_syntax(buffer.text());
    widest_columns_ = 0;
    for (int line = 0; line < buffer.line_count(); ++line)
        widest_columns_ = std::max(widest_columns_, buffer.column_of(buffer.offset_at(line, 1 << 30)));
}

void CodeView::follow_mouse(float x, float y, float2 cell) {
    const bool clicked = ImGui::IsItemActivated();
    dragging_ = ImGui::IsItemActive() && (clicked || dragging_);
    if (!dragging_) return;
    const ImVec2 mouse = ImGui::GetMousePos();
    const auto cells = [](float value) { return static_cast<int>(clamp(value, 0.0F, 1e8F)); };
    buffer.place(buffer.offset_at(cells((mouse.y - y) / cell.y), cells((mouse.x - x) / cell.x + 0.5F)),
                 !clicked || ImGui::GetIO().KeyShift);
    if (!ImGui::IsWindowHovered(ImGuiHoveredFlags_AllowWhenBlockedByActiveItem)) scroll_frames_ = 1;
    if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) {
        buffer.select_word();
        dragging_ = false;
    }
}

void CodeView::draw_line(int line, float x, float y, float cell_width) const {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const std::string& text = buffer.text();
    const auto [first_selected, end_selected] = buffer.selection();
    const float left = ImGui::GetWindowPos().x + (gutter_columns - 0.5F) * cell_width,
                right = ImGui::GetWindowPos().x + ImGui::GetWindowWidth();
    int column = 0;
    for (std::size_t at = buffer.offset_at(line, 0); at < text.size(); at = buffer.next(at)) {
        const float from = x + static_cast<float>(column) * cell_width;
        column = buffer.advance(column, at);
        if (from > right) return;
        if (at >= first_selected && at < end_selected)
            list.AddRectFilled({from, y}, {x + static_cast<float>(column) * cell_width, y + line_height()},
                               IM_COL32(60, 100, 170, 170));
        if (text[at] == '\n') return;
        if (from > left && text[at] != ' ')
            list.AddText({from, y + 1}, ink_colors[static_cast<std::size_t>(inks_[at])], &text[at],
                         text.data() + buffer.next(at));
    }
}

void CodeView::draw_label(const LineNote& note, int line, float x, float y, float2 cell) const {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const float left = ImGui::GetWindowPos().x,
                right = left + ImGui::GetWindowWidth() - ImGui::GetStyle().ScrollbarSize;
    // Behind the line's number, a bar for its share of the time.
    list.AddRectFilled({left, y + 1}, {left + note.share * (gutter_columns - 0.5F) * cell.x, y + cell.y - 1},
                       IM_COL32(90, 140, 220, 120));
    const float width = ImGui::CalcTextSize(note.label.c_str()).x;
    const float after_text = x + static_cast<float>(buffer.column_of(buffer.offset_at(line, 1 << 30)) + 2) * cell.x;
    const ImU32 color =
        note.level == LineNote::Level::fact
            ? IM_COL32(110, 135, 170, 255)
            : ImGui::ColorConvertFloat4ToU32(note.level == LineNote::Level::error ? error_color : warning_color);
    if (note.level != LineNote::Level::fact) list.AddRectFilled({left, y}, {left + 3, y + cell.y}, color);
    // Where the text leaves no room, only a warning covers it, and never on the line that is being edited.
    const bool fits = after_text + width <= right;
    if (!fits && (note.level == LineNote::Level::fact || buffer.line_of(buffer.cursor()) == line)) return;
    const float start = fits ? after_text : right - width - cell.x;
    if (!fits) list.AddRectFilled({start - cell.x, y}, {right, y + cell.y}, paper_color);
    list.AddText({start, y + 1}, color, note.label.c_str());
}

// Frames a run of text that is within one line.
void CodeView::outline(std::size_t begin, std::size_t end, float2 origin, float2 cell, ImU32 color) const {
    const float2 from = origin + to_float2(int2{buffer.column_of(begin), buffer.line_of(begin)}) * cell;
    const float right = origin.x + static_cast<float>(buffer.column_of(end)) * cell.x;
    if (from.x >= ImGui::GetWindowPos().x + (gutter_columns - 0.5F) * cell.x)
        ImGui::GetWindowDrawList()->AddRect({from.x - 1, from.y}, {right + 1, from.y + cell.y}, color, em(0.15F), 0,
                                            em(0.07F));
}

void CodeView::draw(const std::vector<const Diagnostic*>& marks, const std::map<int, LineNote>& notes,
                    std::span<const Match> matches, bool has_focus, float reserved_height) {
    refresh_inks();
    const CodeFont font;
    ImGui::PushStyleColor(ImGuiCol_ChildBg, paper_color);
    ImGui::BeginChild("code", {0, -reserved_height}, false,
                      ImGuiWindowFlags_HorizontalScrollbar | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoNav);
    ImGui::PopStyleColor();
    const float2 cell{ImGui::CalcTextSize("0").x, line_height()}, window = to_float2(ImGui::GetWindowSize());
    const ImVec2 corner = ImGui::GetCursorScreenPos(), room = ImGui::GetContentRegionAvail();
    const float x = corner.x + gutter_columns * cell.x, left = ImGui::GetWindowPos().x;
    ImGui::InvisibleButton("text", {std::max(static_cast<float>(widest_columns_ + gutter_columns + 2) * cell.x, room.x),
                                    std::max(static_cast<float>(buffer.line_count() + 1) * cell.y, room.y)});
    was_clicked = ImGui::IsItemActivated();
    follow_mouse(x, corner.y, cell);
    // A notice or a list of errors that takes room must not push the cursor out of view.
    const int lines = std::max(static_cast<int>(window.y / cell.y) - 2, 1);
    if (lines < std::exchange(page_lines_, lines)) scroll_frames_ = std::max(scroll_frames_, 1);

    ImDrawList& list = *ImGui::GetWindowDrawList();
    const auto first = static_cast<int>(ImGui::GetScrollY() / cell.y);
    for (int line = first; line < std::min(first + page_lines_ + 4, buffer.line_count()); ++line) {
        const float y = corner.y + static_cast<float>(line) * cell.y;
        const bool is_current = line == buffer.line_of(buffer.cursor());
        ImU32 number_color = is_current ? ink_colors[0] : IM_COL32(112, 120, 132, 255);
        if (is_current) list.AddRectFilled({left, y}, {left + window.x, y + cell.y}, IM_COL32(255, 255, 255, 10));
        for (const Diagnostic* mark : marks) {
            if (mark->line != line + 1) continue;
            number_color = ImGui::ColorConvertFloat4ToU32(mark->is_error ? error_color : warning_color);
            list.AddRectFilled({left, y}, {left + window.x, y + cell.y},
                               mark->is_error ? IM_COL32(150, 30, 30, 110) : IM_COL32(150, 110, 20, 70));
            draw_icon(mark->is_error ? Icon::error : Icon::warning, {left, y + 1}, number_color);
            if (ImGui::IsMouseHoveringRect({left, y}, {left + window.x, y + cell.y})) tooltip(mark->message.c_str());
            break;
        }
        std::array<char, 16> number{};
        std::snprintf(number.data(), number.size(), "%4d", line + 1);
        list.AddText({left, y + 1}, number_color, number.data());
        draw_line(line, x, y, cell.x);
        if (const auto note = notes.find(line + 1); note != notes.end()) draw_label(note->second, line, x, y, cell);
    }

    const std::size_t first_shown = buffer.offset_at(first, 0),
                      end_shown = buffer.offset_at(first + page_lines_ + 4, 1 << 30);
    for (auto match = std::ranges::lower_bound(matches, first_shown, {}, &Match::first);
         match != matches.end() && match->first < end_shown; ++match)
        outline(match->first, match->second, {x, corner.y}, cell, ImGui::GetColorU32(warning_color));
    if (const auto pair = has_focus ? match_bracket(buffer.text(), inks_, buffer.cursor()) : std::nullopt) {
        for (const std::size_t at : {pair->first, pair->second})
            outline(at, at + 1, {x, corner.y}, cell, IM_COL32(190, 198, 210, 255));
    }

    const float2 cursor = float2{static_cast<float>(buffer.column_of(buffer.cursor()) + gutter_columns),
                                 static_cast<float>(buffer.line_of(buffer.cursor()))} *
                          cell;
    if (has_focus)
        list.AddRectFilled({corner.x + cursor.x, corner.y + cursor.y},
                           {corner.x + cursor.x + em(0.12F), corner.y + cursor.y + cell.y}, IM_COL32_WHITE);
    if (scroll_frames_ > 0) {
        --scroll_frames_;
        const auto keep_in_view = [](float scroll, float at, float before, float after, float size) {
            return std::max(std::min(std::max(scroll, at + after - size), at - before), 0.0F);
        };
        ImGui::SetScrollX(keep_in_view(ImGui::GetScrollX(), cursor.x, 12 * cell.x, 6 * cell.x, window.x));
        ImGui::SetScrollY(is_jumping_ ? std::max(cursor.y - window.y / 4, 0.0F)
                                      : keep_in_view(ImGui::GetScrollY(), cursor.y, 2 * cell.y, 5 * cell.y, window.y));
        is_jumping_ = is_jumping_ && scroll_frames_ > 0;
    }
    ImGui::EndChild();
}

}  // namespace heddle::overlay

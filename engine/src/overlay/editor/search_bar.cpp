#include "search_bar.h"

#include <charconv>
#include <tuple>

namespace heddle::overlay {

void SearchBar::open(Mode mode, const CodeView& view) {
    mode_ = mode;
    focus_ = Focus::query;
    const std::string selected = view.buffer.selected_text();
    if (mode != Mode::line && !selected.empty() && selected.find('\n') == std::string::npos)
        query_.replace_all(selected);
    field(focus_).select(0, field(focus_).text().size());
}

std::span<const Match> SearchBar::matches(const TextBuffer& text) {
    if (mode_ != Mode::find && mode_ != Mode::replace) return {};
    const std::tuple key(&text, text.revision(), query_.revision(), whole_words_);
    if (std::exchange(matched_, key) != key) matches_ = find_all(text.text(), query_.text(), whole_words_);
    return matches_;
}

void SearchBar::find(CodeView& view, int step) {
    const std::span<const Match> all = matches(view.buffer);
    if (all.empty()) return;
    const auto [begin, end] = view.buffer.selection();
    const auto next = static_cast<std::size_t>(
        std::ranges::lower_bound(all, step > 0 ? end : begin, {}, &Match::first) - all.begin());
    const Match& found = all[(next + (step < 0 ? all.size() - 1 : 0)) % all.size()];
    view.buffer.select(found.first, found.second);
    view.show_cursor();
}

void SearchBar::replace_one(CodeView& view) {
    if (std::ranges::binary_search(matches(view.buffer), view.buffer.selection()))
        view.buffer.type(replacement_.text());
    find(view, 1);
}

void SearchBar::replace_all(CodeView& view) {
    const std::string& text = view.buffer.text();
    std::string result;
    std::size_t copied = 0;
    for (const auto& [begin, end] : matches(view.buffer)) {
        result.append(text, copied, begin - copied) += replacement_.text();
        copied = end;
    }
    view.buffer.replace_all(result.append(text, copied));
}

bool SearchBar::handle(const Keystroke& key, CodeView& view, Engine& engine) {
    for (const auto& [letter, mode] : {std::pair('f', Mode::find), {'h', Mode::replace}, {'g', Mode::line}}) {
        if (!key.is_shortcut(letter)) continue;
        open(mode, view);
        return true;
    }
    if (mode_ != Mode::closed && key.is(Key::escape)) {
        mode_ = Mode::closed;
        return true;
    }
    if (!has_focus()) return false;
    TextBuffer& own = field(focus_);
    const unsigned before = own.revision();
    edit_line(own, key, engine);
    if (const std::size_t end = own.text().find('\n'); end != std::string::npos)
        own.replace_all(own.text().substr(0, end));
    if (&own == &query_ && own.revision() != before) find(view, 0);
    if (key.is(Key::tab) && mode_ == Mode::replace) {
        focus_ = focus_ == Focus::query ? Focus::replacement : Focus::query;
        field(focus_).select(0, field(focus_).text().size());
    }
    if (!key.is(Key::enter)) return true;
    if (mode_ == Mode::line) {
        int number = 0;
        std::from_chars(own.text().data(), own.text().data() + own.text().size(), number);
        if (number > 0) view.go_to_line(number);
        mode_ = Mode::closed;
    } else if (focus_ == Focus::replacement) {
        key.shift ? replace_all(view) : replace_one(view);
    } else {
        find(view, key.shift ? -1 : 1);
    }
    return true;
}

void SearchBar::draw_field(Focus which, const char* hint, float width, bool editor_has_focus) {
    TextBuffer& own = field(which);
    const ImVec2 low = ImGui::GetCursorScreenPos(), padding = ImGui::GetStyle().FramePadding;
    const ImVec2 high{low.x + width, low.y + ImGui::GetFrameHeight()};
    if (ImGui::InvisibleButton(hint, {width, high.y - low.y})) {
        focus_ = which;
        own.select(0, own.text().size());
    }
    const bool is_active = editor_has_focus && focus_ == which;
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(low, high, ImGui::GetColorU32(ImGuiCol_FrameBg), ImGui::GetStyle().FrameRounding);
    if (is_active) list.AddRect(low, high, ImGui::GetColorU32(accent_color), ImGui::GetStyle().FrameRounding);
    const char* text = own.text().c_str();
    const auto width_to = [&](std::size_t end) { return ImGui::CalcTextSize(text, text + end).x; };
    const float x = low.x + padding.x - std::max(width_to(own.cursor()) - width + 3 * padding.x, 0.0F),
                y = low.y + padding.y;
    list.PushClipRect(low, high, true);
    const auto [begin, end] = own.selection();
    if (is_active)
        list.AddRectFilled({x + width_to(begin), y}, {x + width_to(end) + 1, y + em()},
                           ImGui::GetColorU32(begin == end ? ImGuiCol_Text : ImGuiCol_TextSelectedBg));
    list.AddText({x + 1, y}, ImGui::GetColorU32(*text != 0 ? ImGuiCol_Text : ImGuiCol_TextDisabled),
                 *text != 0 ? text : hint);
    list.PopClipRect();
    ImGui::SameLine();
}

void SearchBar::draw(CodeView& view, bool editor_has_focus) {
    if (mode_ == Mode::closed) return;
    if (std::exchange(view.was_clicked, false)) focus_ = Focus::code;
    const float width = std::max(ImGui::GetContentRegionAvail().x - em(18.5F), em(5));
    draw_field(Focus::query, mode_ == Mode::line ? "Go to line" : "Find", width, editor_has_focus);
    if (mode_ == Mode::line) {
        ImGui::AlignTextToFramePadding();
        ImGui::TextDisabled("1 to %d, then Enter", view.buffer.line_count());
    } else {
        if (ImGui::ArrowButton("previous", ImGuiDir_Up)) find(view, -1);
        tooltip("Previous (Shift+Enter)");
        ImGui::SameLine(0, em(0.15F));
        if (ImGui::ArrowButton("next", ImGuiDir_Down)) find(view, 1);
        tooltip("Next (Enter)");
        ImGui::SameLine();
        ImGui::Checkbox("Word", &whole_words_);
        tooltip("Whole words only. Case counts if you type a capital");
        ImGui::SameLine(0, em());
        const std::span<const Match> all = matches(view.buffer);
        const auto index = std::ranges::lower_bound(all, view.buffer.selection()) - all.begin();
        all.empty() ? ImGui::TextDisabled("0 found")
                    : ImGui::Text("%zu of %zu", std::min(static_cast<std::size_t>(index) + 1, all.size()), all.size());
    }
    ImGui::SameLine();
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - ImGui::GetFrameHeight());
    ImGui::PushID(this);
    if (icon_button(Icon::close, "Close (Escape)")) mode_ = Mode::closed;
    ImGui::PopID();
    if (mode_ != Mode::replace) return;
    draw_field(Focus::replacement, "Replace with", width, editor_has_focus);
    if (ImGui::Button("Replace")) replace_one(view);
    tooltip("Enter");
    ImGui::SameLine();
    if (ImGui::Button("Replace all")) replace_all(view);
    tooltip("Shift+Enter");
}

}  // namespace heddle::overlay

#include "widgets.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace heddle::overlay {

CodeFont::CodeFont() {
    for (ImFont* font : ImGui::GetIO().Fonts->Fonts) {
        if (std::string_view(font->GetDebugName()) != code_font_name) continue;
        ImGui::PushFont(font);
        is_pushed_ = true;
        return;
    }
}

CodeFont::~CodeFont() {
    if (is_pushed_) ImGui::PopFont();
}

void draw_icon(Icon icon, ImVec2 corner, ImU32 color) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const auto at = [&](float x, float y) { return ImVec2{corner.x + em(x), corner.y + em(y)}; };
    const auto line = [&](float x, float y, float to_x, float to_y, ImU32 ink) {
        list.AddLine(at(x, y), at(to_x, to_y), ink, em(0.12F));
    };
    switch (icon) {
        case Icon::good:
            line(0.12F, 0.5F, 0.38F, 0.76F, color);
            return line(0.34F, 0.76F, 0.82F, 0.2F, color);
        case Icon::warning:
            list.AddTriangleFilled(at(0.5F, 0.1F), at(0.96F, 0.88F), at(0.04F, 0.88F), color);
            list.AddRectFilled(at(0.44F, 0.36F), at(0.56F, 0.62F), IM_COL32_BLACK);
            return list.AddRectFilled(at(0.44F, 0.69F), at(0.56F, 0.8F), IM_COL32_BLACK);
        case Icon::error:
        case Icon::close:
            line(0.2F, 0.2F, 0.74F, 0.74F, color);
            return line(0.74F, 0.2F, 0.2F, 0.74F, color);
        case Icon::pause:
            list.AddRectFilled(at(0.2F, 0.15F), at(0.42F, 0.85F), color);
            return list.AddRectFilled(at(0.6F, 0.15F), at(0.82F, 0.85F), color);
        case Icon::step:
            list.AddRectFilled(at(0.72F, 0.15F), at(0.86F, 0.85F), color);
            return list.AddTriangleFilled(at(0.15F, 0.15F), at(0.68F, 0.5F), at(0.15F, 0.85F), color);
        case Icon::play:
            return list.AddTriangleFilled(at(0.25F, 0.12F), at(0.88F, 0.5F), at(0.25F, 0.88F), color);
        case Icon::restart:
        case Icon::reset:
            list.PathArcTo(at(0.5F, 0.52F), em(0.32F), -2.3F, 2.7F, 12);
            list.PathStroke(color, 0, em(0.12F));
            return list.AddTriangleFilled(at(0.12F, 0.1F), at(0.46F, 0.44F), at(0.1F, 0.46F), color);
    }
}

bool icon_button(Icon icon, const char* help) {
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const float side = ImGui::GetFrameHeight(), inset = (side - em()) / 2;
    ImGui::PushID(static_cast<int>(icon == Icon::play ? Icon::pause : icon));
    const bool clicked = ImGui::Button("##icon", {side, side});
    ImGui::PopID();
    draw_icon(icon, {corner.x + inset, corner.y + inset}, ImGui::GetColorU32(ImGuiCol_Text));
    tooltip(help);
    return clicked;
}

void status_text(Icon icon, const std::string& text) {
    const ImVec4& color = icon == Icon::good ? good_color : icon == Icon::warning ? warning_color : error_color;
    ImGui::BeginGroup();
    draw_icon(icon, ImGui::GetCursorScreenPos(), ImGui::GetColorU32(color));
    ImGui::Dummy({em(), em()});
    ImGui::SameLine(0, em(0.25F));
    wrapped_text(color, text);
    ImGui::EndGroup();
}

bool tab_button(const std::string& label, bool is_selected) {
    ImGui::PushStyleColor(ImGuiCol_Button, IM_COL32(0, 0, 0, 0));
    ImGui::PushStyleColor(ImGuiCol_Text, is_selected ? ImGui::GetStyleColorVec4(ImGuiCol_Text) : faint_color());
    const bool clicked = ImGui::Button(label.c_str());
    ImGui::PopStyleColor(2);
    const ImVec2 low = ImGui::GetItemRectMin(), high = ImGui::GetItemRectMax();
    if (is_selected)
        ImGui::GetWindowDrawList()->AddRectFilled({low.x, high.y - std::round(em(0.14F))}, high,
                                                  ImGui::GetColorU32(accent_color));
    return clicked;
}

bool draw_diagnostic(const Diagnostic& diagnostic) {
    status_text(
        diagnostic.is_error ? Icon::error : Icon::warning,
        to_string(Diagnostic{diagnostic.file.filename(), diagnostic.line, diagnostic.is_error, diagnostic.message}));
    tooltip("Click to see that line");
    return ImGui::IsItemClicked();
}

bool selectable_text(const std::string& text, const void* id, bool selected) {
    ImGui::PushID(id);
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const float width = std::max(ImGui::GetContentRegionAvail().x, ImGui::CalcTextSize(text.c_str()).x);
    const bool clicked = ImGui::Selectable("##row", selected, 0, {width, 0});
    ImGui::GetWindowDrawList()->AddText(corner, ImGui::GetColorU32(ImGuiCol_Text), text.c_str());
    ImGui::PopID();
    return clicked;
}

std::array<char, 16> abbreviate(std::uint64_t count) {
    std::array<char, 16> text{};
    const auto value = static_cast<double>(count);
    if (count >= 1'000'000)
        std::snprintf(text.data(), text.size(), "%.1fM", value / 1e6);
    else if (count >= 10'000)
        std::snprintf(text.data(), text.size(), "%.0fk", value / 1e3);
    else
        std::snprintf(text.data(), text.size(), "%.0f", value);
    return text;
}

void wrapped_text(const ImVec4& color, const std::string& text) {
    ImGui::PushStyleColor(ImGuiCol_Text, color);
    ImGui::PushTextWrapPos();
    ImGui::TextUnformatted(text.c_str());
    ImGui::PopTextWrapPos();
    ImGui::PopStyleColor();
}

bool clipped_text(const std::string& text, float width, const ImVec4& color) {
    const bool fits = ImGui::CalcTextSize(text.c_str()).x <= width;
    const char* end = text.data() + text.size();
    if (!fits) ImGui::GetFont()->CalcTextSizeA(em(), width - ImGui::CalcTextSize("...").x, 0, text.c_str(), end, &end);
    const std::string shown = std::string(text.c_str(), end) + (fits ? "" : "...");
    ImGui::BeginGroup();
    ImGui::TextColored(color, "%s", shown.c_str());
    ImGui::SameLine(0, 0);
    ImGui::Dummy({std::max(width - ImGui::GetItemRectSize().x, 0.0F), 0});
    ImGui::EndGroup();
    return fits;
}

void right_text(const std::string& text, const ImVec4& color) {
    const float spare = ImGui::GetContentRegionAvail().x - ImGui::CalcTextSize(text.c_str()).x;
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + std::max(spare, 0.0F));
    ImGui::TextColored(color, "%s", text.c_str());
}

void share_bar(float share, ImU32 color) {
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const float width = std::max(ImGui::GetContentRegionAvail().x, 1.0F), top = std::round(corner.y + em(0.25F)),
                bottom = std::round(corner.y + em(0.8F));
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled({corner.x, top}, {corner.x + width, bottom}, IM_COL32(255, 255, 255, 16));
    list.AddRectFilled({corner.x, top}, {corner.x + clamp(width * share, 1.0F, width), bottom}, color);
    ImGui::Dummy({width, em()});
}

void form_label(const std::string& label, const std::string& help, float spare_width, bool is_changed) {
    const float width = std::min(ImGui::GetContentRegionAvail().x * 0.4F, em(10));
    ImGui::AlignTextToFramePadding();
    const bool fits = clipped_text(label, width, is_changed ? accent_color : ImGui::GetStyleColorVec4(ImGuiCol_Text));
    if (ImGui::IsItemHovered()) tooltip((fits ? help : label + '\n' + help).c_str());
    ImGui::SameLine();
    ImGui::SetNextItemWidth(-std::max(spare_width, 0.01F));
}

void same_line_if_room(float width) {
    ImGui::SameLine();
    if (ImGui::GetContentRegionAvail().x < width) ImGui::NewLine();
}

std::string ms_text(float ms) {
    std::array<char, 32> text{};
    std::snprintf(text.data(), text.size(), "%.*f ms", ms < 1 ? 3 : ms < 10 ? 2 : ms < 100 ? 1 : 0, ms);
    return text.data();
}

void tooltip(const char* text) {
    if (text[0] == '\0' || !ImGui::IsItemHovered() || ImGui::IsItemActive()) return;
    ImGui::BeginTooltip();
    ImGui::PushTextWrapPos(em(28));
    ImGui::TextUnformatted(text);
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
}

void SaveField::draw(Engine& engine, const char* button,
                     const std::function<void(const std::filesystem::path&)>& save) {
    ImGui::PushID(this);
    ImGui::SetNextItemWidth(
        clamp(ImGui::GetContentRegionAvail().x - ImGui::CalcTextSize(button).x - em(2), em(4), em(16)));
    if (ImGui::InputText("##path", path_.data(), path_.size())) may_replace_ = false;
    ImGui::SameLine();
    try {
        if (ImGui::Button(button)) {
            const std::filesystem::path path = std::filesystem::absolute(path_.data());
            engine.files_in_use().check_output(path);
            may_replace_ = !may_replace_ && std::filesystem::exists(path);
            if (!may_replace_) save(path);
            message_ = may_replace_ ? "That file exists. Press again to replace it." : "Saved " + path.string();
        }
    } catch (const std::exception& error) {
        message_ = error.what();
    }
    if (!message_.empty()) ImGui::TextWrapped("%s", message_.c_str());
    ImGui::PopID();
}

}  // namespace heddle::overlay

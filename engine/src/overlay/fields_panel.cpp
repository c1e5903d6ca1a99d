#include <algorithm>
#include <cmath>

#include "panels.h"

namespace heddle::overlay {
namespace {

void edit_map(FieldLook& look) {
    if (!ImGui::BeginCombo("colour map", to_string(look.map))) return;
    for (int i = 0; i <= static_cast<int>(ColorMap::automatic); ++i) {
        const auto map = static_cast<ColorMap>(i);
        if (ImGui::Selectable(to_string(map), map == look.map)) look.map = map;
    }
    ImGui::EndCombo();
}

void edit_range(FieldLook& look, std::pair<double, double> shown) {
    std::array range{shown.first, shown.second};
    if (look.low.is_given && look.high.is_given) range = {look.low.value, look.high.value};
    const auto speed = static_cast<float>(std::abs(range[1] - range[0]) / 200);
    bool is_given = ImGui::DragScalarN("range", ImGuiDataType_Double, range.data(), 2, speed, nullptr, nullptr, "%.4g");
    bool follows = !look.low.is_given && !look.high.is_given;
    if (ImGui::Checkbox("follow the data", &follows)) {
        look.low = look.high = {};
        is_given = !follows;
    }
    if (!is_given || !std::isfinite(range[0]) || !std::isfinite(range[1]) || range[0] == range[1]) return;
    look.low = range[0];
    look.high = range[1];
}

/// A curve over the colour map. Dragging sets the nearest of its points.
void edit_opacity(FieldLook& look) {
    constexpr int last = FieldLook::opacity_points - 1;
    const ImVec2 corner = ImGui::GetCursorScreenPos(),
                 size{std::max(ImGui::CalcItemWidth(), 1.0F), ImGui::GetFontSize() * 5};
    ImGui::InvisibleButton("opacity", size);
    tooltip("The transfer function: how opaque each value is. Draw on it");
    if (ImGui::IsItemActive()) {
        const ImVec2 mouse = ImGui::GetIO().MousePos;
        look.opacity[std::lround(clamp((mouse.x - corner.x) / size.x, 0.0F, 1.0F) * last)] =
            clamp(1 - (mouse.y - corner.y) / size.y, 0.0F, 1.0F);
    }
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const auto at = [&](float x, float y) { return ImVec2{corner.x + x * size.x, corner.y + (1 - y) * size.y}; };
    const std::vector<uchar4> colors = color_table(look.map);
    for (std::size_t i = 0; i < colors.size(); i += 4) {
        const float x = static_cast<float>(i) / 256;
        list.AddRectFilled(at(x, 1), at(x + 1.0F / 64, 0), IM_COL32(colors[i].x, colors[i].y, colors[i].z, 170));
    }
    const auto point = [&](int i) { return at(static_cast<float>(i) / last, clamp(look.opacity[i], 0.0F, 1.0F)); };
    for (int i = 0; i <= last; ++i) {
        if (i > 0) list.AddLine(point(i - 1), point(i), IM_COL32_WHITE, 2);
        list.AddCircleFilled(point(i), 4, IM_COL32_WHITE);
    }
    ImGui::SameLine();
    ImGui::TextUnformatted("opacity");
}

}  // namespace

void edit_field(const FieldView& field) {
    FieldLook& look = field.look();
    const FieldKind kind = field.kind();
    if (kind == FieldKind::isosurface) {
        double level = look.level;
        const auto speed = static_cast<float>(std::max(std::abs(level) / 200, 1e-5));
        if (ImGui::DragScalar("level", ImGuiDataType_Double, &level, speed, nullptr, nullptr, "%.4g") &&
            std::isfinite(level))
            look.level = level;
        ImGui::ColorEdit3("colour", &look.color.x, ImGuiColorEditFlags_Float);
        return;
    }
    if (kind != FieldKind::plot) edit_map(look);
    edit_range(look, field.range());
    if (kind == FieldKind::slice) {
        ImGui::Combo("across", &look.axis, "x\0y\0z\0");
        ImGui::SliderFloat("at", &look.at, 0, 1);
    } else if (kind == FieldKind::volume) {
        ImGui::SliderFloat("density", &look.density, 0, 100, "%.3g", ImGuiSliderFlags_Logarithmic);
        edit_opacity(look);
    } else if (kind == FieldKind::arrows || kind == FieldKind::streamlines) {
        const unsigned none = 0, most = 4000;
        ImGui::SliderScalar("count", ImGuiDataType_U32, &look.count, &none, &most, nullptr,
                            ImGuiSliderFlags_AlwaysClamp);
    }
}

}  // namespace heddle::overlay

#include <algorithm>
#include <array>
#include <cmath>

#include "panels.h"

namespace heddle::overlay {
namespace {

bool edit_numbers(const Tunable& tunable, TunableValue& value) {
    const char* format = tunable.type == TunableType::integer ? "%.0f" : "%.4g";
    if (tunable.low < tunable.high)
        return ImGui::SliderScalarN("##value", ImGuiDataType_Double, value.data(), tunable.lanes, &tunable.low,
                                    &tunable.high, format);
    const double step =
        std::max(std::abs(tunable.initial[0]) / 100, tunable.type == TunableType::integer ? 0.2 : 0.001);
    return ImGui::DragScalarN("##value", ImGuiDataType_Double, value.data(), tunable.lanes, static_cast<float>(step),
                              nullptr, nullptr, format);
}

bool edit_choice(const Tunable& tunable, TunableValue& value) {
    if (!ImGui::BeginCombo("##value", to_text(tunable, value).c_str())) return false;
    for (std::size_t i = 0; i < tunable.choices.size(); ++i) {
        if (selectable_text(tunable.choices[i], &tunable.choices[i], false)) value[0] = static_cast<double>(i);
    }
    ImGui::EndCombo();
    return value != tunable.value;
}

bool edit(const Tunable& tunable, TunableValue& value) {
    if (!tunable.choices.empty()) return edit_choice(tunable, value);
    if (tunable.type == TunableType::boolean) {
        bool on = value[0] != 0;
        const bool changed = ImGui::Checkbox("##value", &on);
        value[0] = on ? 1 : 0;
        return changed;
    }
    if (tunable.type == TunableType::color) {
        std::array<float, 3> rgb{static_cast<float>(value[0]), static_cast<float>(value[1]),
                                 static_cast<float>(value[2])};
        const bool changed =
            ImGui::ColorEdit3("##value", rgb.data(), ImGuiColorEditFlags_Float | ImGuiColorEditFlags_HDR);
        value = {rgb[0], rgb[1], rgb[2]};
        return changed;
    }
    const bool changed = edit_numbers(tunable, value);
    // Ctrl+click lets the user type anything.
    const double limit = tunable.type == TunableType::integer ? 2e9 : 3e38;
    for (double& lane : value)
        lane = clamp(tunable.type == TunableType::integer ? std::round(lane) : lane, -limit, limit);
    return changed;
}

std::string_view section_of(const Tunable& tunable) {
    for (const std::string_view section : {"picture.", "culling.", "fields."}) {
        if (tunable.name.starts_with(section)) return section;
    }
    return "";
}

}  // namespace

void draw_tunables(Tunables& tunables, std::string_view section) {
    const float label_width = ImGui::CalcTextSize("0").x * 25;
    for (const Tunable& tunable : tunables.all()) {
        if (tunable.retired || section_of(tunable) != section) continue;
        ImGui::PushID(&tunable);
        ImGui::AlignTextToFramePadding();
        ImGui::TextUnformatted(tunable.name.c_str());
        tooltip(tunable.help.c_str());
        ImGui::SameLine(std::max(label_width, ImGui::GetItemRectSize().x + ImGui::GetFontSize()));
        ImGui::SetNextItemWidth(-ImGui::GetFontSize() * 1.7F);
        if (TunableValue value = tunable.value; edit(tunable, value)) tunables.set(tunable.name, value);
        if (tunable.value != tunable.initial) {
            ImGui::SameLine();
            if (ImGui::Button("x")) tunables.set(tunable.name, tunable.initial);
            tooltip("Back to the default");
        }
        ImGui::PopID();
    }
}

}  // namespace heddle::overlay

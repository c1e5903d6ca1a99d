#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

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

using List = std::vector<const Tunable*>;

bool is_changed(const Tunable* tunable) {
    return tunable->value != tunable->initial;
}

std::string owner_of(const Tunable& tunable) {
    const std::size_t dot = tunable.name.rfind('.');
    return dot == std::string::npos ? "" : tunable.name.substr(0, dot);
}

/// A value that is not the default has a coloured name, and a button that puts the default back.
void draw_row(Tunables& tunables, const Tunable& tunable) {
    std::string label = tunable.name.substr(tunable.name.rfind('.') + 1);
    std::ranges::replace(label, '_', ' ');
    ImGui::PushID(&tunable);
    const float gap = em(0.2F);
    form_label(label, tunable.help + (tunable.help.empty() ? "" : "\n") + "--set " + tunable.name,
               ImGui::GetFrameHeight() + gap, is_changed(&tunable));
    if (TunableValue value = tunable.value; edit(tunable, value)) tunables.set(tunable.name, value);
    if (is_changed(&tunable)) {
        ImGui::SameLine(0, gap);
        if (icon_button(Icon::reset, ("Back to " + to_text(tunable, tunable.initial)).c_str()))
            tunables.set(tunable.name, tunable.initial);
    }
    ImGui::PopID();
}

/// With `names_owners`, the tunables of each of several files come under its name.
void draw_list(Tunables& tunables, List list, bool names_owners) {
    if (names_owners) std::ranges::stable_sort(list, {}, [](const Tunable* each) { return owner_of(*each); });
    std::string owner =
        list.empty() || owner_of(*list.front()) != owner_of(*list.back()) ? "" : owner_of(*list.front());
    for (const Tunable* tunable : list) {
        if (std::exchange(owner, owner_of(*tunable)) != owner_of(*tunable) && names_owners)
            ImGui::TextDisabled("%s", owner.c_str());
        draw_row(tunables, *tunable);
    }
    if (std::ranges::count_if(list, is_changed) < 2) return;
    ImGui::PushID(list[0]);
    if (ImGui::SmallButton("Reset these")) {
        for (const Tunable* tunable : list) tunables.set(tunable->name, tunable->initial);
    }
    ImGui::PopID();
}

bool begin_section(const char* title, const List& list) {
    const auto changed = std::ranges::count_if(list, is_changed);
    const std::string note = changed > 0 ? " (" + std::to_string(changed) + " changed)" : "";
    return !list.empty() && ImGui::CollapsingHeader((title + note + "###" + title).c_str());
}

}  // namespace

void draw_scene_tunables(Engine& engine) {
    List own;
    for (const Tunable& tunable : engine.tunables().all()) {
        if (!tunable.retired && !engine.is_setting(tunable)) own.push_back(&tunable);
    }
    draw_list(engine.tunables(), own, true);
}

void draw_settings(Engine& engine) {
    List picture, culling, kernels;
    for (const Tunable& tunable : engine.tunables().all()) {
        const std::string owner = owner_of(tunable);
        if (tunable.retired || owner == "fields" || !engine.is_setting(tunable)) continue;
        (owner == "picture" || owner == "render" ? picture
         : owner == "culling"                    ? culling
                                                 : kernels)
            .push_back(&tunable);
    }
    if (begin_section("Picture", picture)) draw_list(engine.tunables(), picture, false);
    if (engine.counts().objects > 0 && begin_section("Culling", culling)) {
        draw_culling(engine);
        draw_list(engine.tunables(), culling, false);
    }
    if (begin_section("Heddle's kernels", kernels)) draw_list(engine.tunables(), kernels, true);
}

}  // namespace heddle::overlay

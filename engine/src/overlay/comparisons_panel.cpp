#include <algorithm>

#include "panels.h"
#include "plot.h"
#include "profiler/explanations.h"

namespace heddle::overlay {
namespace {

/// Returns whether it was clicked.
bool draw_side(const Comparison::Side& side, float ms, float fastest_ms, float slowest_ms) {
    if (!ImGui::BeginTable("side", 4)) return false;
    ImGui::TableSetupColumn("label", ImGuiTableColumnFlags_WidthStretch, 3);
    ImGui::TableSetupColumn("time", ImGuiTableColumnFlags_WidthFixed, em(4.4F));
    ImGui::TableSetupColumn("ratio", ImGuiTableColumnFlags_WidthFixed, em(2.6F));
    ImGui::TableSetupColumn("bar", ImGuiTableColumnFlags_WidthStretch, 1);
    ImGui::TableNextColumn();
    const bool clicked = selectable_text(side.label, &side, false);
    tooltip("Click to see it in the profiler");
    ImGui::TableNextColumn();
    right_text(ms_text(ms));
    ImGui::TableNextColumn();
    ImGui::Text("%.*fx", ms < 100 * fastest_ms ? 1 : 0, ms / fastest_ms);
    ImGui::TableNextColumn();
    share_bar(ms / slowest_ms, series_color(ms <= fastest_ms ? 0 : 2));
    ImGui::EndTable();
    return clicked;
}

}  // namespace

void ComparisonsPanel::read_lessons(Engine& engine) {
    const auto is_a_side = [&](const KernelProfile& kernel) {
        const std::vector alone{kernel.timing->name()};
        return std::ranges::any_of(engine.profiler().comparisons(), [&](const Comparison& each) {
            return std::ranges::count(each.sides, alone, &Comparison::Side::timings) > 0;
        });
    };
    const std::vector<KernelProfile> kernels = engine.profiler().kernels();
    keep_explained(engine, kernels, is_a_side);
    lessons_.clear();
    for (const KernelProfile& kernel : kernels) {
        if (const std::optional<Explanation>& found = kernel.explanation.result)
            lessons_[kernel.timing->name()] = {"  on a GPU: " + summarise(*found), !found->hot_spots.empty()};
    }
}

const Comparison::Side* ComparisonsPanel::draw(Engine& engine) {
    const Profiler& profiler = engine.profiler();
    const Comparison::Side* clicked = nullptr;
    if (refresh_.is_due()) read_lessons(engine);
    for (const Comparison& comparison : profiler.comparisons()) {
        std::vector<std::pair<const Comparison::Side*, float>> measured;
        float fastest_ms = 1e30F, slowest_ms = 0;
        for (const Comparison::Side& side : comparison.sides) {
            const std::optional<float> ms = profiler.median_ms(side);
            if (!ms) continue;
            measured.emplace_back(&side, std::max(*ms, 1e-5F));
            fastest_ms = std::min(fastest_ms, measured.back().second);
            slowest_ms = std::max(slowest_ms, measured.back().second);
        }
        if (measured.empty()) continue;
        if (!ImGui::TreeNodeEx(&comparison, ImGuiTreeNodeFlags_CollapsingHeader | ImGuiTreeNodeFlags_DefaultOpen, "%s",
                               comparison.title.c_str()))
            continue;
        for (const auto& [side, ms] : measured) {
            ImGui::PushID(side);
            if (draw_side(*side, ms, fastest_ms, slowest_ms)) clicked = side;
            ImGui::PopID();
            const auto lesson = side->timings.size() == 1 ? lessons_.find(side->timings[0]) : lessons_.end();
            if (lesson != lessons_.end())
                wrapped_text(
                    lesson->second.is_warning ? warning_color : ImGui::GetStyleColorVec4(ImGuiCol_TextDisabled),
                    lesson->second.text);
        }
        wrapped_text({0.72F, 0.72F, 0.72F, 1}, comparison.text);
        ImGui::Spacing();
    }
    return clicked;
}

}  // namespace heddle::overlay

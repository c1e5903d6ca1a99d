#include "pages.h"

namespace heddle::overlay {

void draw_memory(const Engine& engine) {
    const std::vector<MemoryUse> uses = engine.inspector().memory();
    const auto text_of = [](std::size_t size_bytes) { return size_text(static_cast<double>(size_bytes)); };
    std::array<std::size_t, 3> by_place{};
    for (const MemoryUse& use : uses) by_place.at(static_cast<std::size_t>(use.place)) += use.size_bytes;
    ImGui::TextWrapped(
        "Heddle holds %s in CUDA, %s in GL and %s on the host. The device has %s free of %s: drivers, the display and "
        "other programs have the rest.",
        text_of(by_place[0]).c_str(), text_of(by_place[1]).c_str(), text_of(by_place[2]).c_str(),
        text_of(engine.free_memory_bytes()).c_str(), text_of(engine.info().memory_bytes).c_str());

    for (std::size_t first = 0, end = 0; first < uses.size(); first = end) {
        std::size_t total = 0;
        for (; end < uses.size() && uses[end].owner == uses[first].owner; ++end) total += uses[end].size_bytes;
        ImGui::PushID(uses[first].owner.c_str());
        const bool is_open = ImGui::TreeNodeEx("owner", end - first <= 8 ? ImGuiTreeNodeFlags_DefaultOpen : 0, "%s",
                                               uses[first].owner.c_str());
        ImGui::SameLine();
        right_text(text_of(total));
        for (std::size_t i = first; is_open && i < end; ++i) {
            clipped_text(uses[i].name, ImGui::GetContentRegionAvail().x - em(9), faint_color());
            ImGui::SameLine();
            ImGui::TextDisabled("%s", to_string(uses[i].place));
            ImGui::SameLine();
            right_text(text_of(uses[i].size_bytes), faint_color());
        }
        if (is_open) ImGui::TreePop();
        ImGui::PopID();
    }
}

}  // namespace heddle::overlay

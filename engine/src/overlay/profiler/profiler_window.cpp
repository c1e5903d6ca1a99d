#include "profiler_window.h"

namespace heddle::overlay {

void ProfilerWindow::show(ProfilerPage page, const std::string& subject) {
    is_open_ = true;
    wanted_ = page;
    if (!subject.empty()) (page == ProfilerPage::buffers ? buffers_.selected : kernels_.selected) = subject;
}

std::optional<SourceLine> ProfilerWindow::draw(Engine& engine) {
    std::optional<SourceLine> to_edit;
    bool shows_timeline = false;
    const auto tab = [&](const char* name, ProfilerPage page, const auto& draw_page) {
        if (!ImGui::BeginTabItem(name, nullptr, wanted_ == page ? ImGuiTabItemFlags_SetSelected : 0)) return false;
        draw_page();
        ImGui::EndTabItem();
        return true;
    };
    if (is_open_) {
        place_at_right(46, 50);
        if (wanted_) ImGui::SetNextWindowFocus();
        if (ImGui::Begin("Profiler", &is_open_) && ImGui::BeginTabBar("pages")) {
            tab("Kernels", ProfilerPage::kernels, [&] { to_edit = kernels_.draw(engine); });
            shows_timeline = tab("Timeline", ProfilerPage::timeline, [&] { timeline_.draw(engine); });
            tab("Buffers", ProfilerPage::buffers, [&] { buffers_.draw(engine); });
            tab("Memory", ProfilerPage::memory, [&] { draw_memory(engine); });
            ImGui::EndTabBar();
        }
        ImGui::End();
        wanted_.reset();
    }
    if (!shows_timeline) timeline_.leave(engine.profiler());
    return to_edit;
}

}  // namespace heddle::overlay

#include "imgui_keys.h"
#include "panel_set.h"

namespace heddle {

Panels::Panels() : set_(std::make_unique<overlay::PanelSet>()) {}
Panels::~Panels() = default;

void Panels::draw(Engine& engine) {
    Input input{overlay::read_key_events(), {}};
    draw(engine, input);
    if (input.keyboard_taken) overlay::claim_keyboard();
}

void Panels::draw(Engine& engine, Input& input) {
    if (ImGui::GetCurrentContext() == nullptr)
        throw Error(Blame::input, "draw Heddle's panels", "there is no ImGui context",
                    "Call this between ImGui::NewFrame and ImGui::Render.");
    set_->begin(engine, input);
    set_->draw_floating(engine);
    set_->end(engine, input, false);
}

void Panels::show_profiler(ProfilerPage page, const std::string& subject) {
    set_->show_profiler(page, subject);
}

void Panels::show_editor(Engine& engine, const std::filesystem::path& file, int line) {
    set_->edit(engine, file, line);
}

bool Panels::show_progress(const std::string& label, float progress) {
    return set_->work.show_task(label, progress);
}

void Panels::start_afresh() {
    set_->start_afresh();
}

}  // namespace heddle

#include <heddle/panels.h>

#include "editor/editor.h"
#include "imgui_keys.h"
#include "profiler/profiler_window.h"

namespace heddle {

struct Panels::Windows {
    void draw_profiler(Engine& engine) {
        if (const std::optional<SourceLine> place = profiler.draw(engine))
            editor.show(engine, place->file, place->line);
        if (profiler.is_open()) return;
        const Comparison::Side* side = comparisons.draw(engine);
        if (side != nullptr && !side->timings.empty()) profiler.show(ProfilerPage::kernels, side->timings[0]);
    }

    void draw_main_window(Engine& engine) {
        const float margin = 10, width = ImGui::GetFontSize() * 31,
                    height = std::max(ImGui::GetIO().DisplaySize.y - 2 * margin, 40.0F);
        ImGui::SetNextWindowPos({margin, margin}, ImGuiCond_FirstUseEver);
        ImGui::SetNextWindowSizeConstraints({width, 0}, {width, height});
        // A window that fits itself to its contents is hidden for its first frame, which may be the only one.
        const bool first = engine.frames_drawn() == 0;
        if (first) ImGui::SetNextWindowSize({width, std::min(height, width)});
        if (ImGui::Begin("Heddle", nullptr, first ? 0 : ImGuiWindowFlags_AlwaysAutoResize)) {
            if (ImGui::Button("Edit")) editor.toggle(engine);
            overlay::tooltip("Change a kernel or shader as it runs. F2");
            ImGui::SameLine();
            if (ImGui::Button("Profile")) profiler.toggle();
            overlay::tooltip("Why each kernel takes as long as it does, and whether it is right. F3");
            ImGui::SameLine();
            overlay::draw_controls(engine);
            overlay::draw_status(engine);
            if (const Diagnostic* error = overlay::draw_failures(engine.live()))
                editor.show(engine, error->file, error->line);
            overlay::draw_restore_button(engine.live());
            if (ImGui::CollapsingHeader("Tunables", ImGuiTreeNodeFlags_DefaultOpen)) {
                overlay::draw_tunables(engine.tunables(), "");
                presets.draw(engine);
            }
            if (const std::vector<FieldView> fields = engine.fields();
                !fields.empty() && ImGui::CollapsingHeader("Fields"))
                overlay::draw_fields(fields);
            if (ImGui::CollapsingHeader("Picture")) overlay::draw_tunables(engine.tunables(), "picture.");
            if (engine.counts().objects > 0 && ImGui::CollapsingHeader("Culling")) overlay::draw_culling(engine);
            if (ImGui::CollapsingHeader("Timings", ImGuiTreeNodeFlags_DefaultOpen)) {
                if (const Timing* clicked = overlay::draw_timings(engine)) {
                    const bool is_kernel = clicked->kind() == TimingKind::kernel;
                    profiler.show(is_kernel ? ProfilerPage::kernels : ProfilerPage::timeline,
                                  is_kernel ? clicked->name() : "");
                }
            }
        }
        ImGui::End();
    }

    overlay::Editor editor;
    overlay::ComparisonsPanel comparisons;
    overlay::PresetPanel presets;
    overlay::ProfilerWindow profiler;
};

Panels::Panels() : windows_(std::make_unique<Windows>()) {}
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
    if (input.pressed(Key::f3)) windows_->profiler.toggle();
    windows_->draw_main_window(engine);
    windows_->draw_profiler(engine);
    windows_->editor.update(engine, input);
    overlay::draw_console(engine.live());
}

void Panels::show_profiler(ProfilerPage page, const std::string& subject) {
    windows_->profiler.show(page, subject);
}

}  // namespace heddle

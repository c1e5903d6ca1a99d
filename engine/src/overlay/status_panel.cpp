#include "panels.h"

namespace heddle::overlay {

void draw_status(Engine& engine) {
    const SystemInfo& info = engine.info();
    ImGui::PushTextWrapPos();
    ImGui::TextUnformatted(info.device.c_str());
    ImGui::TextColored(info.mode == Mode::shared ? good_color : warning_color, "%s mode: %s", to_string(info.mode),
                       info.mode_reason.c_str());
    for (const Advice& advice : info.advice) tooltip(advice.remedy.c_str());
    ImGui::TextDisabled("GL: %s", info.gl_renderer.c_str());

    const Counts counts = engine.counts();
    ImGui::TextDisabled("Points %s, characters %s, objects %s of %s", abbreviate(counts.particles).data(),
                        abbreviate(counts.characters).data(), abbreviate(counts.objects_drawn).data(),
                        abbreviate(counts.objects).data());
    ImGui::TextDisabled("Triangles %s, bytes through the host %s a frame", abbreviate(counts.triangles_drawn).data(),
                        abbreviate(counts.host_bytes_per_frame).data());
    if (counts.stand_ins > 0)
        ImGui::TextColored(warning_color, "The skinned pool is full: %s characters have less detail",
                           abbreviate(counts.stand_ins).data());
    if (counts.points_splatted > 0)
        ImGui::TextDisabled("%s points drawn by kernels, not GL", abbreviate(counts.points_splatted).data());
    if (counts.points_by_kernels_ms > 0)
        ImGui::TextDisabled("Points would take %.2f ms by GL, %.2f by kernels", counts.points_by_gl_ms,
                            counts.points_by_kernels_ms);
    ImGui::PopTextWrapPos();
}

void draw_controls(Engine& engine) {
    if (ImGui::Button(engine.paused() ? "Play ###pause" : "Pause###pause")) engine.set_paused(!engine.paused());
    tooltip("Space");
    ImGui::SameLine();
    if (ImGui::Button("Step")) engine.single_step();
    tooltip("One frame. Full stop");
    ImGui::SameLine();
    if (ImGui::Button("Restart")) engine.restart();
    tooltip("R");

    Camera::Control& control = engine.camera().control;
    if (control == Camera::Control::none) return;
    ImGui::SameLine();
    if (bool flies = control == Camera::Control::fly; ImGui::Checkbox("Fly", &flies))
        control = flies ? Camera::Control::fly : Camera::Control::orbit;
    tooltip(
        "Off: drag to turn, right-drag to pan, scroll to zoom. On: drag to look; W, A, S, D, Q and E move; Shift "
        "hurries. F switches");
}

}  // namespace heddle::overlay

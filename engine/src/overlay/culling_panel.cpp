#include <algorithm>

#include "panels.h"

namespace heddle::overlay {
namespace {

void draw_stages(const Counts& counts) {
    const auto stage = [&](const char* name, std::uint64_t count, const char* meaning) {
        form_label(name, meaning);
        ImGui::ProgressBar(static_cast<float>(count) / static_cast<float>(counts.objects), {-1, 0},
                           abbreviate(count).data());
    };
    const Counts::Culled& culled = counts.culled;
    stage("District out of view", culled.in_outside_districts, "One test removed up to 256 neighbours");
    stage("District hidden", culled.in_hidden_districts,
          "One test against the depth pyramid removed up to 256 neighbours");
    stage("Out of view", culled.outside, "Its sphere is outside the frustum");
    stage("Too small", culled.too_small, "It covers no pixel's centre");
    stage("Hidden", culled.hidden, "Its sphere is behind what was drawn first");
    stage("Drawn first", counts.objects_drawn - counts.objects_drawn_late, "The last frame's depth did not hide it");
    stage("Drawn late", counts.objects_drawn_late, "It has just come into sight");
}

void draw_paths(const Counts& counts) {
    ImGui::PushTextWrapPos();
    ImGui::TextDisabled("%s triangles for the camera, %s for shadows", abbreviate(counts.triangles_drawn).data(),
                        abbreviate(counts.shadow_triangles).data());
    if (counts.clusters_rasterised > 0)
        ImGui::TextDisabled("Kernels drew %s clusters, with %s large triangles",
                            abbreviate(counts.clusters_rasterised).data(), abbreviate(counts.large_triangles).data());
    else
        ImGui::TextDisabled("GL drew them all");
    if (counts.triangles_by_kernels_ms > 0)
        ImGui::TextDisabled("They would take %.2f ms by GL, %.2f by kernels", counts.triangles_by_gl_ms,
                            counts.triangles_by_kernels_ms);
    if (counts.lists_grown > 0)
        ImGui::TextColored(warning_color, "Lists that were full, and have grown: %s",
                           abbreviate(counts.lists_grown).data());
    ImGui::PopTextWrapPos();
}

/// A checkbox for one of the debug views of `picture.show`.
void draw_view_switch(Tunables& tunables, const char* label, std::string_view choice) {
    const Tunable& show = tunables.get("picture.show");
    const auto index = static_cast<double>(std::ranges::find(show.choices, choice) - show.choices.begin());
    if (bool on = show.value[0] == index; ImGui::Checkbox(label, &on)) tunables.set(show.name, on ? index : 0);
    tooltip(show.help.c_str());
}

}  // namespace

void draw_culling(Engine& engine) {
    const Counts counts = engine.counts();
    draw_stages(counts);
    draw_paths(counts);
    draw_view_switch(engine.tunables(), "Colour by level", "levels");
    same_line_if_room(em(11));
    draw_view_switch(engine.tunables(), "Colour by who drew", "rasteriser");
}

}  // namespace heddle::overlay

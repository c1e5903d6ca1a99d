#include <algorithm>
#include <array>

#include "panels.h"

namespace heddle::overlay {
namespace {

struct Section {
    TimingKind kind;
    ImU32 color;
    const char* meaning;
};

constexpr std::array<Section, 5> sections{{
    {TimingKind::kernel, IM_COL32(130, 215, 120, 255),
     "A kernel, timed by CUDA events, or by the clock on the CPU. Click to see why it takes that long."},
    {TimingKind::map, IM_COL32(240, 190, 90, 255),
     "Handing the buffers from GL to the kernels and back. In shared mode it is the GPU's switch between the two; "
     "otherwise it is the copy."},
    {TimingKind::pass, IM_COL32(120, 180, 255, 255), "A GL pass, timed by GL timestamps."},
    {TimingKind::program, IM_COL32(225, 140, 220, 255), "Timed by the program itself."},
    {TimingKind::frame, IM_COL32(235, 235, 235, 255),
     "From one frame to the next by the clock, with any wait for the display."},
}};

/// Draws a sparkline of the latest samples, from zero at the bottom to a little above the p99.
void plot_history(const Timing& timing, float p99_ms, ImU32 color) {
    constexpr std::size_t max_points = 60;
    const ImVec2 corner = ImGui::GetCursorScreenPos(),
                 size{ImGui::GetContentRegionAvail().x, ImGui::GetTextLineHeight()};
    const std::size_t count = std::min(timing.size(), max_points);
    std::array<ImVec2, max_points> points;
    for (std::size_t i = 0; i < count; ++i) {
        const float height =
            std::min(timing.sample_ms(timing.size() - count + i) / std::max(p99_ms * 1.25F, 1e-6F), 1.0F);
        points[i] = {corner.x + size.x * static_cast<float>(max_points - count + i) / (max_points - 1),
                     corner.y + (size.y - 1) * (1 - height)};
    }
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(corner, {corner.x + size.x, corner.y + size.y}, IM_COL32(255, 255, 255, 14));
    list.AddPolyline(points.data(), static_cast<int>(count), color, ImDrawFlags_None, 1.0F);
    ImGui::Dummy(size);
}

/// Adds a row under an edited kernel, with its time before the edit and whether that build was checked.
void draw_change(const Timing& timing) {
    const Timing::Earlier& before = *timing.before_edit();
    ImGui::TableNextColumn();
    ImGui::TextDisabled(" before a change");
    ImGui::TableNextColumn();
    ImGui::TableNextColumn();
    ImGui::TextDisabled("%7.*f", before.median_ms < 100 ? 3 : 1, before.median_ms);
    ImGui::TableNextColumn();
    ImGui::TableNextColumn();
    if (before.checked) ImGui::TextDisabled("checked");
}

/// Returns whether its name was clicked.
bool draw_row(const Timing& timing, const Section& section) {
    ImGui::TableNextColumn();
    ImGui::TextColored(ImGui::ColorConvertU32ToFloat4(section.color), "%s", timing.name().c_str());
    tooltip(section.meaning);
    const bool clicked = ImGui::IsItemClicked();
    if (!ImGui::IsItemVisible() && !timing.before_edit()) {
        ImGui::TableSetColumnIndex(ImGui::TableGetColumnCount() - 1);
        return false;
    }
    const float p99_ms = timing.p99_ms();
    for (const float ms : {timing.now_ms(), timing.median_ms(), p99_ms}) {
        ImGui::TableNextColumn();
        ImGui::Text("%7.*f", ms < 100 ? 3 : 1, ms);
    }
    ImGui::TableNextColumn();
    if (timing.checked()) {
        ImGui::TextColored(warning_color, timing.basis() == Timing::Basis::provisional ? "provisional" : "checked");
        tooltip(("This time includes the guards, and so is too long: " + timing.why_checked()).c_str());
        ImGui::SameLine(0, 3);
    } else if (timing.emulation != Timing::Emulation::none) {
        const bool is_simulated = timing.emulation == Timing::Emulation::simulator;
        ImGui::TextDisabled(is_simulated ? "simulated" : "emulated");
        tooltip(is_simulated ? "The warp simulator interprets this kernel, so its time says nothing of a GPU's"
                             : "The CPU switches threads at each barrier, so this time says nothing of a GPU's");
        ImGui::SameLine(0, 3);
    }
    plot_history(timing, p99_ms, section.color);
    if (timing.before_edit()) draw_change(timing);
    return clicked;
}

}  // namespace

const Timing* draw_timings(const Engine& engine) {
    if (!engine.profiler().enabled()) ImGui::TextDisabled("Only whole frames are being timed.");
    if (!ImGui::BeginTable("timings", 5, ImGuiTableFlags_SizingFixedFit)) return nullptr;
    const Timing* clicked = nullptr;
    const float letter = ImGui::CalcTextSize("0").x;
    ImGui::TableSetupColumn("ms", ImGuiTableColumnFlags_WidthFixed, 16 * letter);
    for (const char* heading : {"    now", " median", "    p99"})
        ImGui::TableSetupColumn(heading, ImGuiTableColumnFlags_WidthFixed, 7 * letter);
    ImGui::TableSetupColumn("history", ImGuiTableColumnFlags_WidthStretch);
    ImGui::TableHeadersRow();
    for (const Section& section : sections) {
        for (const Timing& timing : engine.timings()) {
            // Work that has stopped leaves the table after a while, and sooner if it only set the scene up.
            const std::uint64_t lingers = std::min<std::uint64_t>(timing.size() < 5 ? 0 : 100, engine.frames_drawn());
            const bool is_shown =
                engine.paused() ? timing.size() > 0 : timing.is_current(engine.frames_drawn() - lingers);
            if (timing.kind() == section.kind && is_shown && draw_row(timing, section)) clicked = &timing;
        }
    }
    ImGui::EndTable();
    return clicked;
}

}  // namespace heddle::overlay

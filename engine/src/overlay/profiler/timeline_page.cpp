#include <heddle/files.h>

#include <algorithm>

#include "../plot.h"
#include "pages.h"

namespace heddle::overlay {
namespace {

using Event = TimelineFrame::Event;

constexpr std::size_t kept_frames = 120;
constexpr std::array tracks{Track::cpu, Track::kernels, Track::map, Track::gl};

/// The colours match those of the table of timings.
ImU32 color_of(Track track) {
    if (track == Track::cpu) return IM_COL32(200, 200, 200, 255);
    return series_color(track == Track::kernels ? 0 : track == Track::map ? 2 : 1);
}

/// Returns whether the mouse is on it.
bool draw_bar(const Plot& plot, const Event& event, double origin_ms) {
    const double row = static_cast<double>(tracks.size()) - static_cast<double>(event.track);
    const ImVec2 corner = plot.at(event.start_ms - origin_ms, row - 0.4);
    ImVec2 far = plot.at(event.start_ms + event.elapsed_ms - origin_ms, row - 0.95);
    far.x = std::max(far.x - 1, corner.x + 1);
    plot.list.AddRectFilled(corner, far, color_of(event.track));
    if (far.x - corner.x > ImGui::GetFontSize() * 1.5F) {
        const ImVec4 clip{corner.x, corner.y, far.x, far.y};
        plot.list.AddText(nullptr, 0, {corner.x + 2, (corner.y + far.y - ImGui::GetFontSize()) / 2}, IM_COL32_BLACK,
                          event.name, nullptr, 0, &clip);
    }
    return ImGui::IsWindowHovered() && ImGui::IsMouseHoveringRect(corner, {far.x + 1, far.y});
}

}  // namespace

void TimelinePage::draw_tracks() {
    std::vector<Event> events = frame_.events;
    // An event comes before those within it, which are then drawn over it.
    std::ranges::sort(events, {}, &Event::start_ms);
    const double origin_ms = events[0].start_ms;
    double length_ms = 1e-3;
    for (const Event& event : events) length_ms = std::max(length_ms, event.start_ms + event.elapsed_ms - origin_ms);
    const Event* hovered = nullptr;
    {
        const double shown_ms = length_ms / zoom_,
                     from_ms = std::clamp(centre_ms_ - shown_ms / 2, 0.0, length_ms - shown_ms);
        const Plot plot({"ms", from_ms, from_ms + shown_ms}, {nullptr, 0, tracks.size()}, 15);
        for (const Track track : tracks)
            plot.label(from_ms, static_cast<double>(tracks.size()) - static_cast<double>(track), color_of(track),
                       to_string(track));
        for (const Event& event : events) {
            const bool is_shown = event.start_ms - origin_ms < from_ms + shown_ms &&
                                  event.start_ms + event.elapsed_ms - origin_ms > from_ms;
            if (is_shown && draw_bar(plot, event, origin_ms)) hovered = &event;
        }
    }
    if (hovered != nullptr) ImGui::SetTooltip("%s: %.4f ms", hovered->name, hovered->elapsed_ms);

    const CodeFont font;
    ImGui::TextDisabled("    start       ms  Click one to zoom to it");
    ImGui::BeginChild("events");
    for (const Event& event : events) {
        std::array<char, 160> row{};
        std::snprintf(row.data(), row.size(), "%9.3f%9.3f  %-8s %s", event.start_ms - origin_ms, event.elapsed_ms,
                      to_string(event.track), event.name);
        ImGui::PushStyleColor(ImGuiCol_Text, color_of(event.track));
        ImGui::PushID(static_cast<int>(&event - events.data()));
        if (selectable_text(row.data(), nullptr, &event == hovered)) {
            is_held_ = true;
            centre_ms_ = event.start_ms + event.elapsed_ms / 2 - origin_ms;
            zoom_ = static_cast<float>(std::clamp(length_ms / (6 * event.elapsed_ms + 1e-6), 1.0, 1000.0));
        }
        ImGui::PopID();
        ImGui::PopStyleColor();
    }
    ImGui::EndChild();
}

void TimelinePage::draw(Engine& engine) {
    Profiler& profiler = engine.profiler();
    if (profiler.timeline_capacity() == 0) {
        profiler.record_timeline(kept_frames);
        is_recording_ = true;
    }
    if (!is_held_ && !profiler.timeline().empty() && (refresh_.is_due() || frame_.events.empty()))
        frame_ = profiler.timeline().back();

    ImGui::Checkbox("Hold", &is_held_);
    ImGui::SameLine();
    ImGui::SetNextItemWidth(ImGui::GetFontSize() * 8);
    ImGui::SliderFloat("##zoom", &zoom_, 1, 1000, "zoom %.1f",
                       ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp);
    same_line_if_room(em(17));
    save_.draw(engine, "Save for Perfetto",
               [&](const std::filesystem::path& path) { save_file(path, trace_json(profiler.timeline())); });
    ImGui::TextWrapped(
        "Frame %llu. Work for a GPU is only queued by the CPU, and is done later. Gaps on a track are time spent on "
        "other frames, or idle.",
        static_cast<unsigned long long>(frame_.frame));
    if (!frame_.events.empty()) draw_tracks();
}

void TimelinePage::leave(Profiler& profiler) {
    if (std::exchange(is_recording_, false)) profiler.record_timeline(0);
}

}  // namespace heddle::overlay

#include "timing_panel.h"

#include <algorithm>
#include <utility>

#include "plot.h"
#include "profiler/explanations.h"

namespace heddle::overlay {
namespace {

struct Kind {
    const char *title, *topic, *meaning;
};

constexpr Kind kinds[] = {
    {"Your kernels", "", "Timed by CUDA events, or by the clock on the CPU. Click one to see why it takes that long"},
    {"Particles", "particles", "Emitting, moving and splatting particles, and neighbour search"},
    {"Skinning", "animation", "Posing characters, and skinning their vertices"},
    {"Culling", "visibility", "Deciding which objects are drawn, and at what detail"},
    {"Fields", "fields", "Turning arrays into colours, surfaces and lines"},
    {"Sorts and scans", "common", "Sorting, scanning and reducing"},
    {"Drawing", "raster", "OpenGL's passes, and the compute rasteriser"},
    {"Hand-over", "",
     "Passing buffers between OpenGL and the kernels: the GPU's switch in shared mode, or else the copy"},
};
constexpr std::size_t programs = 0, drawing = 6, hand_over = 7;

std::size_t kind_of(const Timing& timing) {
    if (timing.kind() == TimingKind::map) return hand_over;
    if (timing.kind() == TimingKind::pass) return drawing;
    return static_cast<std::size_t>(std::ranges::find(kinds, timing.topic, &Kind::topic) - kinds) % std::size(kinds);
}

/// A sparkline of the latest samples, from zero at the bottom to a little above the p99.
void plot_history(const Timing& timing, ImU32 color) {
    constexpr std::size_t max_points = 100;
    const ImVec2 corner = ImGui::GetCursorScreenPos(), size{std::max(ImGui::GetContentRegionAvail().x, 1.0F), em(1.4F)};
    const std::size_t count = std::min(timing.size(), max_points);
    const float top_ms = std::max(timing.p99_ms() * 1.25F, 1e-6F);
    std::array<ImVec2, max_points> points;
    for (std::size_t i = 0; i < count; ++i) {
        const float height = std::min(timing.sample_ms(timing.size() - count + i) / top_ms, 1.0F);
        points[i] = {corner.x + size.x * static_cast<float>(max_points - count + i) / (max_points - 1),
                     corner.y + (size.y - 1) * (1 - height)};
    }
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(corner, {corner.x + size.x, corner.y + size.y}, IM_COL32(255, 255, 255, 14));
    list.AddPolyline(points.data(), static_cast<int>(count), color, ImDrawFlags_None, em(0.08F));
    ImGui::Dummy(size);
}

/// Why a time is not what it seems: a word, and a sentence. Both are empty for most.
std::pair<std::string, std::string> caveat_of(const Timing& timing) {
    if (timing.checked())
        return {timing.basis() == Timing::Basis::provisional ? "provisional" : "checked",
                "This time includes the guards, and so is too long: " + timing.why_checked()};
    if (timing.emulation == Timing::Emulation::simulator)
        return {"simulated", "The warp simulator interprets this kernel, so its time says nothing of a GPU's"};
    if (timing.emulation == Timing::Emulation::fibers)
        return {"emulated", "The CPU switches threads at each barrier, so this time says nothing of a GPU's"};
    return {};
}

/// Each row is a table of its own, so that details can take the whole width between two.
bool begin_row() {
    if (!ImGui::BeginTable("row", 3)) return false;
    ImGui::TableSetupColumn("name", ImGuiTableColumnFlags_WidthStretch);
    ImGui::TableSetupColumn("share", ImGuiTableColumnFlags_WidthFixed,
                            std::max(em(2), ImGui::GetWindowWidth() - em(14.8F)));
    ImGui::TableSetupColumn("time", ImGuiTableColumnFlags_WidthFixed, em(4.1F));
    ImGui::TableNextColumn();
    return true;
}

}  // namespace

float TimingPanel::frame_ms(const Engine& engine) {
    return std::ranges::find(engine.timings(), TimingKind::frame, &Timing::kind)->recent_ms();
}

void TimingPanel::read(const Engine& engine, bool keeps_order) {
    const std::vector<Group> before = std::exchange(groups_, {});
    for (std::size_t kind = 0; kind < std::size(kinds); ++kind) groups_.push_back({kind, {}, 0});
    float sum_ms = 0;
    for (const Timing& timing : engine.timings()) {
        // Work that has stopped leaves after a while, and sooner if it only set the scene up.
        const std::uint64_t lingers = std::min<std::uint64_t>(timing.size() < 5 ? 0 : 40, engine.frames_drawn());
        const bool is_shown = engine.paused() && timing.kind() == TimingKind::kernel
                                  ? timing.size() > 1
                                  : timing.is_current(engine.frames_drawn() - lingers);
        const bool ran_once =
            timing.size() == 1 && timing.last_frame() + 3 < engine.frames_drawn() && !timing.before_edit();
        if (timing.kind() == TimingKind::frame || !is_shown || ran_once) continue;
        Group& group = groups_[kind_of(timing)];
        group.ms += group.rows.emplace_back(Row{&timing, timing.recent_ms()}).ms;
        sum_ms += group.rows.back().ms;
    }
    // Rows must not move from under the mouse.
    for (Group& group : groups_) {
        std::ranges::stable_sort(group.rows, std::greater(), &Row::ms);
        if (!keeps_order || before.empty()) continue;
        const std::vector<Row>& old = before[group.kind].rows;
        std::ranges::stable_sort(group.rows, {},
                                 [&](const Row& row) { return std::ranges::find(old, row.timing, &Row::timing); });
    }
    frame_ms_ = frame_ms(engine);
    whole_ms_ = std::max({frame_ms_, sum_ms, 1e-6F});
}

void TimingPanel::draw_cells(float ms, std::size_t kind, const ImVec4& color) const {
    ImGui::TableNextColumn();
    share_bar(ms / whole_ms_, kind == programs    ? series_color(0)
                              : kind == hand_over ? series_color(2)
                              : kind > hand_over  ? IM_COL32(130, 135, 145, 255)
                                                  : series_color(1));
    if (ImGui::IsItemHovered()) ImGui::SetTooltip("%.0f%% of the frame", 100 * ms / whole_ms_);
    ImGui::TableNextColumn();
    right_text(ms_text(ms), color);
    ImGui::EndTable();
}

void TimingPanel::draw_row(const Row& row, std::size_t kind) {
    const Timing& timing = *row.timing;
    if (!begin_row()) return;
    const float x = ImGui::GetCursorPosX() + ImGui::GetTreeNodeToLabelSpacing() + em(0.4F);
    if (ImGui::Selectable("##row", chosen_ == &timing, ImGuiSelectableFlags_SpanAllColumns)) {
        chosen_ = chosen_ == &timing ? nullptr : &timing;
        profile_.reset();
        refresh_.at_once();
    }
    ImGui::SameLine();
    ImGui::SetCursorPosX(x);
    clipped_text(timing.name(), ImGui::GetContentRegionAvail().x, ImGui::GetStyleColorVec4(ImGuiCol_Text));
    const auto [word, meaning] = caveat_of(timing);
    draw_cells(row.ms, kind, timing.checked() ? faint_color() : ImGui::GetStyleColorVec4(ImGuiCol_Text));
    if (word.empty() && !timing.before_edit()) return;
    std::string note = word;
    if (const std::optional<Timing::Earlier>& before = timing.before_edit())
        note +=
            (note.empty() ? "was " : "; was ") + ms_text(before->median_ms) + (before->checked ? " with guards" : "");
    right_text(note, timing.checked() ? warning_color : faint_color());
    tooltip(meaning.c_str());
}

void TimingPanel::draw_details(Engine& engine, const Timing& timing, Request& request) {
    ImGui::Indent(em(1.2F));
    if (profile_) {
        ImGui::TextWrapped("%s", profile_->verdict.c_str());
        if (profile_->explanation.result && !profile_->explanation.result->hot_spots.empty())
            status_text(Icon::warning, summarise(*profile_->explanation.result));
        if (ImGui::Button("Edit source")) request.to_edit = profile_;
        ImGui::SameLine();
    }
    if (ImGui::Button(profile_ ? "Why so long?" : "Timeline")) request.to_profile = &timing;
    wrapped_text(faint_color(), "Median " + ms_text(timing.median_ms()) + ", p99 " + ms_text(timing.p99_ms()) +
                                    (engine.profiler().enabled() ? "" : ", before timing stopped"));
    plot_history(timing, series_color(0));
    ImGui::Unindent(em(1.2F));
}

TimingPanel::Request TimingPanel::draw(Engine& engine) {
    if (refresh_.is_due() || engine.frames_drawn() < 20) {
        read(engine, ImGui::IsWindowHovered());
        try {
            if (chosen_ != nullptr && chosen_->kind() == TimingKind::kernel) {
                profile_ = engine.profiler().kernel(chosen_->name());
                keep_explained(engine, engine.profiler().kernels(),
                               [&](const KernelProfile& k) { return k.timing == chosen_; });
                if (!std::exchange(tried_ceilings_, true) && !engine.profiler().ceilings())
                    engine.profiler().measure_ceilings();
            }
        } catch (const Error& error) {
            // A copy is timed as a kernel, and has no profile.
            if (error.blame() == Blame::system) throw;
        }
    }
    Request request;
    if (!engine.profiler().enabled()) ImGui::TextDisabled("Only whole frames are being timed.");
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {ImGui::GetStyle().ItemSpacing.x, em(0.13F)});
    float rest_ms = frame_ms_;
    for (const Group& group : groups_) {
        rest_ms -= group.ms;
        if (group.rows.empty()) continue;
        const Kind& kind = kinds[group.kind];
        // Whether it is open is kept here, since a table that is out of sight draws nothing.
        bool* is_open = &open_groups_.at(group.kind);
        ImGui::PushID(kind.title);
        if (begin_row()) {
            ImGui::SetNextItemOpen(*is_open);
            *is_open =
                ImGui::TreeNodeEx(kind.title, ImGuiTreeNodeFlags_NoTreePushOnOpen | ImGuiTreeNodeFlags_SpanFullWidth);
            tooltip(kind.meaning);
            draw_cells(group.ms, group.kind, ImGui::GetStyleColorVec4(ImGuiCol_Text));
        }
        for (std::size_t i = 0; *is_open && i < group.rows.size(); ++i) {
            ImGui::PushID(group.rows[i].timing);
            draw_row(group.rows[i], group.kind);
            if (chosen_ == group.rows[i].timing) draw_details(engine, *chosen_, request);
            ImGui::PopID();
        }
        ImGui::PopID();
    }
    if (rest_ms > 0 && begin_row()) {
        ImGui::SetCursorPosX(ImGui::GetCursorPosX() + ImGui::GetTreeNodeToLabelSpacing());
        ImGui::TextDisabled("Host and waiting");
        tooltip("The rest of the frame: the program's own work, these panels, and any wait for the display");
        draw_cells(rest_ms, std::size(kinds), faint_color());
    }
    ImGui::PopStyleVar();
    return request;
}

}  // namespace heddle::overlay

#include "history_view.h"

#include <algorithm>
#include <cstdio>
#include <set>
#include <utility>

#include "../plot.h"

namespace heddle::overlay {
namespace {

using Answer = Version::Answer;

/// The first line that differs, as in "12: x *= 2;".
std::string first_change(const Version& version, const Version* before) {
    if (before == nullptr) return "The first version";
    for (const auto& [path, text] : version.texts) {
        const auto old = before->texts.find(path);
        if (old == before->texts.end()) return "Includes " + path.filename().string();
        if (old->second == text) continue;
        const auto differs = std::ranges::mismatch(text, old->second).in1;
        const std::string_view same(text.begin(), differs);
        const std::size_t start = std::min(text.find_first_not_of(" \t", same.rfind('\n') + 1), text.size());
        return std::to_string(std::ranges::count(same, '\n') + 1) + ": " +
               text.substr(start, std::min<std::size_t>(text.find('\n', start) - start, 200));
    }
    return {};
}

std::string details_of(const Version& version) {
    std::string text;
    for (const Version::Kernel& kernel : version.kernels) {
        text += (text.empty() ? "" : "\n") + kernel.name + (kernel.median_ms ? ": " + ms_text(*kernel.median_ms) : "");
        if (kernel.answer == Answer::not_run)
            text += " has not run in this version. Restart runs a kernel that sets the scene up";
        if (!kernel.detail.empty()) text += "\n    " + kernel.detail;
    }
    return text;
}

}  // namespace

bool HistoryView::refresh(Engine& engine, const LiveUnit& unit) {
    const bool is_other = std::exchange(unit_, &unit) != &unit,
               has_changed = std::exchange(state_, unit.state) != unit.state;
    if (!refresh_.is_due() && !is_other && !has_changed) return false;
    versions_ = engine.live().history(unit);
    const auto running = std::ranges::find(versions_, true, &Version::is_running);
    const auto has_kernel = [&](const Version& each) {
        return std::ranges::count(each.kernels, kernel, &Version::Kernel::name) > 0;
    };
    if (std::ranges::none_of(versions_, has_kernel)) kernel.clear();
    const int number = running != versions_.end() ? running->number : 0;
    return std::exchange(running_, number) != number;
}

std::optional<float> HistoryView::time_of(const Version& version) const {
    std::optional<float> sum;
    for (const Version::Kernel& each : version.kernels) {
        if (each.median_ms && (kernel.empty() || each.name == kernel)) sum = sum.value_or(0) + *each.median_ms;
    }
    return sum;
}

const Version* HistoryView::before(const Version& version) const {
    const auto found = std::ranges::find(versions_, version.compared_with, &Version::number);
    return found != versions_.end() ? &*found : nullptr;
}

std::string HistoryView::speed_of(const Version& version) const {
    const std::optional<float> now = time_of(version),
                               then = before(version) != nullptr ? time_of(*before(version)) : std::nullopt;
    if (!now || !then || !(*now > 0 && *then > 0)) return {};
    const float ratio = std::max(*now / *then, *then / *now);
    std::array<char, 32> text{};
    std::snprintf(text.data(), text.size(), "%.*f\u00D7 %s",
                  ratio < 2    ? 2
                  : ratio < 20 ? 1
                               : 0,
                  ratio, *now < *then ? "faster" : "slower");
    return ratio < 1.05F ? "as fast" : text.data();
}

// It is the same only if no kernel that ran is in doubt.
void HistoryView::draw_answer(const Version& version) const {
    const auto has = [&](Answer answer) {
        return std::ranges::count(version.kernels, answer, &Version::Kernel::answer) > 0;
    };
    if (version.has_findings)
        status_text(Icon::error, "has faults");
    else if (has(Answer::changed))
        status_text(Icon::warning, "new answer");
    else if (has(Answer::pending))
        ImGui::TextDisabled("comparing...");
    else if (has(Answer::same) && !has(Answer::unknown))
        status_text(Icon::good, has(Answer::not_run) ? "same so far" : "same answer");
    else
        ImGui::TextDisabled("%s", version.compared_with == 0 ? ""
                                  : has(Answer::same)        ? "part compared"
                                                             : "not compared");
    if (ImGui::IsItemHovered() && version.compared_with != 0)
        tooltip(("Against version " + std::to_string(version.compared_with) + ", on the same input.\n" +
                 details_of(version))
                    .c_str());
}

bool HistoryView::draw_summary() const {
    const auto running = std::ranges::find(versions_, true, &Version::is_running);
    if (versions_.size() < 2 || running == versions_.end()) return false;
    const std::optional<float> ms = time_of(*running);
    const std::string speed = speed_of(*running);
    std::string text = 'v' + std::to_string(running->number) + (kernel.empty() ? "" : ", " + kernel) + ": " +
                       (ms ? ms_text(*ms) : "timing...");
    if (!speed.empty())
        text += ", " + speed + (speed == "as fast" ? " as v" : " than v") + std::to_string(running->compared_with);
    clipped_text(text, std::min(ImGui::CalcTextSize(text.c_str()).x, ImGui::GetContentRegionAvail().x - em(8.5F)),
                 ImGui::GetStyleColorVec4(ImGuiCol_Text));
    ImGui::SameLine(0, em());
    draw_answer(*running);
    const auto idle = std::ranges::find(running->kernels, Answer::not_run, &Version::Kernel::answer);
    if (idle != running->kernels.end())
        wrapped_text(faint_color(), idle->name + " has not run since the edit. Restart compares it too.");
    return true;
}

void HistoryView::draw_choice() {
    std::set<std::string> names;
    for (const Version& version : versions_) {
        for (const Version::Kernel& each : version.kernels) {
            if (each.median_ms) names.insert(each.name);
        }
    }
    if (names.size() < 2) return;
    const float width = std::min(ImGui::GetContentRegionAvail().x, em(11));
    ImGui::SameLine();
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + std::max(ImGui::GetContentRegionAvail().x - width, 0.0F));
    ImGui::SetNextItemWidth(-0.01F);
    if (!ImGui::BeginCombo("##kernel", kernel.empty() ? "All its kernels" : kernel.c_str())) return;
    if (ImGui::Selectable("All its kernels", kernel.empty())) kernel.clear();
    for (const std::string& name : names) {
        if (selectable_text(name, &name, name == kernel)) kernel = name;
    }
    ImGui::EndCombo();
}

const Version* HistoryView::draw() {
    draw_choice();
    if (versions_.empty()) ImGui::TextDisabled("Kernel files have a history, once they have run.");
    if (versions_.empty() || !ImGui::BeginTable("versions", 7, ImGuiTableFlags_ScrollY)) return nullptr;
    const bool is_wide = ImGui::GetWindowWidth() > em(40);
    for (const float width : {1.6F, 0.0F, is_wide ? 4 : 0.1F, 3.9F, 5.4F, 7.2F, 3.8F})
        ImGui::TableSetupColumn("", width > 0 ? ImGuiTableColumnFlags_WidthFixed : ImGuiTableColumnFlags_WidthStretch,
                                em(width));
    float longest_ms = 1e-9F;
    for (const Version& version : versions_) longest_ms = std::max(longest_ms, time_of(version).value_or(0));
    const Version* wanted = nullptr;
    for (std::size_t i = versions_.size(); i-- > 0;) {
        const Version* version = &versions_[i];
        const std::optional<float> ms = time_of(*version);
        ImGui::PushID(version->number);
        ImGui::TableNextColumn();
        ImGui::TextColored(version->is_running ? accent_color : faint_color(), "v%d", version->number);
        const bool is_in_sight = ImGui::IsItemVisible();
        ImGui::TableNextColumn();
        const std::string change = is_in_sight ? first_change(*version, before(*version)) : "";
        clipped_text(change, ImGui::GetContentRegionAvail().x, faint_color());
        tooltip(change.c_str());
        ImGui::TableNextColumn();
        if (ms && is_wide) share_bar(*ms / longest_ms, series_color(0));
        ImGui::TableNextColumn();
        right_text(ms ? ms_text(*ms) : "-");
        if (ImGui::IsItemHovered()) tooltip(details_of(*version).c_str());
        ImGui::TableNextColumn();
        ImGui::TextUnformatted(speed_of(*version).c_str());
        ImGui::TableNextColumn();
        draw_answer(*version);
        ImGui::TableNextColumn();
        if (version->is_running) ImGui::TextColored(accent_color, "running");
        if (!version->is_running && ImGui::SmallButton("Restore")) wanted = version;
        ImGui::PopID();
    }
    ImGui::EndTable();
    return wanted;
}

}  // namespace heddle::overlay

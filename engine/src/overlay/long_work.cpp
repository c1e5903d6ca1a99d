#include "long_work.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "profiler/explanations.h"

namespace heddle::overlay {
namespace {

bool is_pending(Engine& engine, const std::string& kernel) {
    return std::ranges::any_of(engine.profiler().kernels(), [&](const KernelProfile& k) {
        return k.timing->name() == kernel && (k.check.pending || k.sweep.pending || k.counters.pending);
    });
}

}  // namespace

void LongWork::study(Engine& engine, Study study, const std::string& kernel) {
    if (!kernel.empty()) return studies_.push_back({study, kernel});
    for (const KernelProfile& each : list_kernels(engine)) studies_.push_back({study, each.timing->name()});
}

bool LongWork::show_task(const std::string& label, float progress) {
    task_.emplace(label, progress);
    return std::exchange(is_task_cancelled_, false);
}

void LongWork::update(Engine& engine) {
    const std::vector<const LiveUnit*> units = engine.live().units();
    const auto unit = std::ranges::find(units, LiveUnit::State::building, &LiveUnit::state);
    const LiveUnit* found = unit != units.end() ? *unit : nullptr;
    if (std::exchange(building_, found) != found) build_start_ = ImGui::GetTime();

    // One whose kernel was not launched in that frame stays pending in the engine, and the queue goes on.
    if (!studies_.empty() && studies_[0].frame && engine.frames_drawn() > *studies_[0].frame &&
        (!engine.paused() || !is_pending(engine, studies_[0].kernel))) {
        studies_.pop_front();
        ++studies_done_;
    }
    if (studies_.empty()) studies_done_ = 0;
    // Its name is on the screen before it starts.
    if (studies_.empty() || !std::exchange(studies_[0].is_shown, true) || studies_[0].frame) return;
    studies_[0].frame = engine.frames_drawn();
    try {
        engine.profiler().request(studies_[0].study, studies_[0].kernel);
    } catch (const Error& error) {
        // Its scene has gone.
        if (error.blame() == Blame::system) throw;
    }
}

bool LongWork::draw(Engine& engine, float width) {
    const auto task = std::exchange(task_, std::nullopt);
    std::string label;
    float progress = 0;
    if (task) {
        std::tie(label, progress) = *task;
    } else if (building_ != nullptr) {
        // A compiler does not say how far it has got, so this goes by what the last build took.
        const double usual_seconds = building_->build_ms > 0 ? building_->build_ms / 1000.0 : 2;
        label = "Building " + building_->files[0].filename().string();
        progress = static_cast<float>(1 - std::exp(-2 * (ImGui::GetTime() - build_start_) / usual_seconds));
    } else if (!studies_.empty()) {
        constexpr const char* verbs[] = {"Counting ", "Tuning ", "Checking ", "Explaining "};
        label = engine.paused() ? "Waits for Play or Step"
                                : verbs[static_cast<int>(studies_[0].study)] + studies_[0].kernel;
        progress = (static_cast<float>(studies_done_) + 0.5F) / static_cast<float>(studies_done_ + studies_.size());
    } else {
        return false;
    }
    const ImGuiStyle& style = ImGui::GetStyle();
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const float bar_width =
        std::max(width - ImGui::CalcTextSize("Cancel").x - 2 * style.FramePadding.x - style.ItemSpacing.x, 1.0F);
    ImGui::ProgressBar(progress, {bar_width, 0}, "");
    const ImVec4 clip{corner.x, corner.y, corner.x + bar_width, corner.y + ImGui::GetFrameHeight()};
    ImGui::GetWindowDrawList()->AddText(nullptr, 0, {corner.x + style.FramePadding.x, corner.y + style.FramePadding.y},
                                        ImGui::GetColorU32(ImGuiCol_Text), label.c_str(), nullptr, 0, &clip);
    ImGui::SameLine();
    if (!ImGui::Button("Cancel")) return true;
    if (task) {
        is_task_cancelled_ = true;
    } else if (building_ != nullptr) {
        engine.live().cancel_builds();
    } else {
        studies_.clear();
        engine.profiler().cancel_studies();
    }
    return true;
}

}  // namespace heddle::overlay

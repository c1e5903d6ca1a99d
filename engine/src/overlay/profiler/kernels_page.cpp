#include <algorithm>
#include <tuple>

#include "pages.h"

namespace heddle::overlay {
namespace {

void draw_facts(const std::vector<Fact>& all) {
    for (const Fact& fact : all) {
        ImGui::TextDisabled("%s", fact.label);
        tooltip(fact.meaning);
        ImGui::SameLine(em(11.5F));
        ImGui::TextWrapped("%s", fact.value.c_str());
        tooltip(fact.meaning);
    }
}

void draw_outcome(KernelProfile::CheckOutcome outcome) {
    using Outcome = KernelProfile::CheckOutcome;
    if (outcome == Outcome::none) return;
    if (outcome == Outcome::passed) ImGui::TextColored(good_color, "ok");
    if (outcome == Outcome::incomplete) ImGui::TextColored(warning_color, "unchecked");
    if (outcome == Outcome::failed) ImGui::TextColored(error_color, "FAILED");
    ImGui::SameLine();
}

ImVec4 verdict_color(const KernelProfile& kernel) {
    using Bound = Prediction::Bound;
    if (!kernel.prediction) return ImGui::GetStyleColorVec4(ImGuiCol_TextDisabled);
    const Bound bound = kernel.prediction->bound;
    if (bound == Bound::launch) return ImGui::GetStyleColorVec4(ImGuiCol_Text);
    return bound == Bound::memory || bound == Bound::arithmetic || bound == Bound::cache ? good_color : warning_color;
}

/// Draws nothing for a study that was never asked for. Returns whether there is a result to show.
template <class Result>
bool begin_finding(const char* title, const Finding<Result>& finding, bool paused) {
    if (!finding.pending && !finding.result && finding.left_out.empty()) return false;
    if (!ImGui::CollapsingHeader(title, ImGuiTreeNodeFlags_DefaultOpen)) return false;
    if (finding.pending)
        wrapped_text(warning_color,
                     paused ? "Waiting for its next launch: press Step or Play."
                            : "Waiting for its next launch. Restart launches a kernel that runs only at the start.");
    for (const std::string& what : finding.left_out) wrapped_text(warning_color, "Left out " + what);
    return finding.result.has_value();
}

void draw_trials(const std::vector<Trial>& trials) {
    for (const Trial& trial : trials) {
        status_text(trial.passed() ? Icon::good : Icon::error,
                    trial.subject + (trial.passed() ? " agrees with " : " differs from ") + trial.reference);
        ImGui::Indent();
        if (!trial.problem.empty()) wrapped_text(error_color, trial.problem);
        for (const Difference& difference : trial.buffers) ImGui::TextWrapped("%s", to_string(difference).c_str());
        ImGui::Unindent();
    }
}

}  // namespace

void KernelsPage::draw_list() {
    // A long list scrolls by itself, so that the chosen kernel's details stay in sight.
    constexpr std::size_t max_rows = 8;
    const bool scrolls = kernels_.size() > max_rows;
    const float row = ImGui::GetTextLineHeight() + 2 * ImGui::GetStyle().CellPadding.y;
    if (!ImGui::BeginTable("kernels", 4, ImGuiTableFlags_SizingFixedFit | (scrolls ? ImGuiTableFlags_ScrollY : 0),
                           {0, scrolls ? (max_rows + 1) * row : 0}))
        return;
    ImGui::TableSetupScrollFreeze(0, 1);
    ImGui::TableSetupColumn("kernel", ImGuiTableColumnFlags_WidthFixed, em(8.5F));
    ImGui::TableSetupColumn("measured", ImGuiTableColumnFlags_WidthFixed, em(4.6F));
    ImGui::TableSetupColumn("predicted", ImGuiTableColumnFlags_WidthFixed, em(4.6F));
    ImGui::TableSetupColumn("verdict", ImGuiTableColumnFlags_WidthStretch);
    ImGui::TableHeadersRow();
    for (const KernelProfile& kernel : kernels_) {
        ImGui::TableNextColumn();
        if (ImGui::Selectable(kernel.timing->name().c_str(), kernel.timing->name() == selected,
                              ImGuiSelectableFlags_SpanAllColumns))
            selected = in_sight_ = kernel.timing->name();
        if (scrolls && kernel.timing->name() == selected && std::exchange(in_sight_, selected) != selected)
            ImGui::SetScrollHereY();
        ImGui::TableNextColumn();
        if (kernel.timing->size() > 0) right_text(ms_text(kernel.timing->median_ms()));
        ImGui::TableNextColumn();
        if (kernel.prediction) right_text(ms_text(static_cast<float>(kernel.prediction->predicted_ms)));
        ImGui::TableNextColumn();
        draw_outcome(kernel.check_outcome());
        ImGui::TextColored(verdict_color(kernel), "%s", kernel.verdict.c_str());
        if (ImGui::IsMouseHoveringRect(ImGui::GetItemRectMin(), ImGui::GetItemRectMax()) && ImGui::IsWindowHovered())
            ImGui::SetTooltip("%s", kernel.verdict.c_str());
    }
    ImGui::EndTable();
}

void KernelsPage::draw_buttons(Engine& engine, const std::string& kernel) {
    struct Button {
        const char *one, *all;
        Study study;
        const char* meaning;
    };
    constexpr Button buttons[] = {
        {"Counters", "Count all", Study::counters,
         "Read the GPU's hardware counters, by replaying a launch on copies of its buffers"},
        {"Tune", "Tune all", Study::tune,
         "Time every variant and block size on copies of the buffers, and keep the fastest"},
        {"Check", "Check all", Study::check,
         "Look for races and bad accesses in the warp simulator, and compare each variant and the CPU"}};
    for (const Button& button : buttons) {
        if (ImGui::Button(kernel.empty() ? button.all : button.one)) {
            work_.study(engine, button.study, kernel);
            refresh_.at_once();
        }
        tooltip(button.meaning);
        ImGui::SameLine();
    }
}

void KernelsPage::draw_choice(Profiler& profiler, const KernelProfile& kernel) {
    std::optional<Choice> choice;
    if (kernel.forms.size() > 1) {
        ImGui::SetNextItemWidth(em(11));
        if (ImGui::BeginCombo("variant", kernel.running.c_str())) {
            for (const std::string& form : kernel.forms) {
                if (ImGui::Selectable(form.c_str(), form == kernel.running)) choice = {form};
            }
            ImGui::EndCombo();
        }
        ImGui::SameLine();
    }
    if (!kernel.block_sizes.empty()) {
        ImGui::SetNextItemWidth(em(4));
        if (ImGui::BeginCombo("block", std::to_string(kernel.shape.block.x * kernel.shape.block.y).c_str())) {
            for (const unsigned block : kernel.block_sizes) {
                if (ImGui::Selectable(std::to_string(block).c_str())) choice = {kernel.running, block};
            }
            ImGui::EndCombo();
        }
        same_line_if_room(em(8));
    }
    if (kernel.chosen_by == KernelProfile::Chooser::user && ImGui::Button("Undo my choice")) choice = Choice{};
    if (kernel.chosen_by == KernelProfile::Chooser::tuning && ImGui::Button("Forget the tuning")) {
        profiler.forget_tuning(kernel.timing->name());
        refresh_.at_once();
    }
    if (kernel.chosen_by == KernelProfile::Chooser::engine && (kernel.forms.size() > 1 || !kernel.block_sizes.empty()))
        ImGui::TextDisabled("not tuned");
    if (!choice) return;
    profiler.choose(kernel.timing->name(), *choice);
    refresh_.at_once();
}

void KernelsPage::draw_link(const SourceLine& place, Icon icon, const std::string& text, const std::string& advice) {
    status_text(icon, to_string(place) + ": " + text);
    tooltip("Click to see the line");
    if (ImGui::IsItemClicked()) to_edit_ = place;
    ImGui::Indent();
    ImGui::TextWrapped("%s", advice.c_str());
    ImGui::Unindent();
}

void KernelsPage::draw_check(const KernelProfile& kernel, bool is_paused) {
    // The two halves of the check share a heading.
    Finding<std::vector<Trial>> check = kernel.check;
    check.left_out.insert(check.left_out.end(), kernel.examinations.left_out.begin(),
                          kernel.examinations.left_out.end());
    if (kernel.examinations.result && !check.result) check.result.emplace();
    if (!begin_finding("Check##finding", check, is_paused)) return;
    for (const Examination& each : kernel.examinations.result.value_or(std::vector<Examination>())) {
        const bool is_clean = each.defects.empty() && each.passed();
        wrapped_text(is_clean ? good_color : ImGui::GetStyleColorVec4(ImGuiCol_Text),
                     each.subject + ": " + to_string(each) + (is_clean ? ", and found nothing" : ""));
        for (const Defect& defect : each.defects)
            draw_link(defect.place, defect.is_error() ? Icon::error : Icon::warning, defect.message, defect.advice);
    }
    draw_trials(*check.result);
}

void KernelsPage::draw_explanation(const KernelProfile& kernel, bool is_paused) {
    Finding<Explanation> finding = kernel.explanation;
    const bool is_under_way = std::exchange(finding.pending, finding.pending && is_paused && !finding.result);
    if (is_under_way && !is_paused && !finding.result) ImGui::TextDisabled("Counting what each line costs a GPU...");
    if (!begin_finding("On a GPU, by line", finding, is_paused)) return;
    for (const HotSpot& spot : finding.result->hot_spots)
        draw_link(spot.place, Icon::warning, spot.label + ". " + spot.cause, spot.cure);
    if (finding.result->hot_spots.empty() && finding.result->is_complete)
        status_text(Icon::good, "No line wastes much.");
    draw_facts(facts(*finding.result));
}

void KernelsPage::draw_details(Engine& engine, const KernelProfile& kernel) {
    draw_choice(engine.profiler(), kernel);
    for (const std::string& advice : kernel.advice) ImGui::TextWrapped("%s", advice.c_str());
    draw_check(kernel, engine.paused());
    draw_explanation(kernel, engine.paused() || !kernel.timing->is_current(engine.frames_drawn()));
    if (begin_finding("Tuning", kernel.sweep, engine.paused())) draw_sweep(*kernel.sweep.result);
    if (begin_finding("Hardware counters", kernel.counters, engine.paused()))
        draw_facts(facts(*kernel.counters.result));

    const std::optional<Ceilings>& ceilings = engine.profiler().ceilings();
    if (kernel.prediction && ImGui::CollapsingHeader("Model", ImGuiTreeNodeFlags_DefaultOpen)) {
        draw_facts(facts(*kernel.prediction));
        if (const KernelProfile* clicked = draw_roofline(kernels_, kernel, *ceilings))
            selected = clicked->timing->name();
    }
    if (ImGui::CollapsingHeader("Launch", ImGuiTreeNodeFlags_DefaultOpen)) draw_facts(launch_facts(kernel));
    if (!ImGui::CollapsingHeader("This device's ceilings")) return;
    if (ceilings) draw_facts(facts(*ceilings));
    if (ImGui::Button("Measure again")) engine.profiler().measure_ceilings();
}

std::optional<SourceLine> KernelsPage::draw(Engine& engine) {
    const auto guarded = [&](const auto& work) {
        try {
            work();
        } catch (const Error& error) {
            if (error.blame() == Blame::system) throw;
            error_ = error.what();
        }
    };
    if (!std::exchange(tried_ceilings_, true) && !engine.profiler().ceilings())
        guarded([&] { engine.profiler().measure_ceilings(); });
    const auto is_pending = [](const KernelProfile& k) {
        return k.check.pending || k.sweep.pending || k.counters.pending;
    };
    if (refresh_.is_due() || engine.frames_drawn() < 20 || std::ranges::any_of(kernels_, is_pending)) {
        kernels_ = list_kernels(engine);
        keep_explained(engine, kernels_,
                       [&](const KernelProfile& k) { return !k.has_cost || k.timing->name() == selected; });
    }

    draw_buttons(engine, "");
    if (bool enabled = engine.profiler().enabled(); ImGui::Checkbox("Timing", &enabled))
        engine.profiler().set_enabled(enabled);
    tooltip("Whether kernels and passes are timed, or only whole frames");
    if (!error_.empty()) wrapped_text(error_color, error_);
    if (kernels_.empty()) return std::nullopt;

    auto kernel = std::ranges::find_if(kernels_, [&](const KernelProfile& k) { return k.timing->name() == selected; });
    if (kernel == kernels_.end()) {
        // The slowest of the program's own that still run is the likeliest question.
        const auto rank = [&](const KernelProfile& k) {
            return std::tuple(k.timing->is_current(engine.frames_drawn()), k.timing->size() > 1, !k.is_engines,
                              k.timing->median_ms());
        };
        kernel = std::ranges::max_element(kernels_, {}, rank);
        if (kernel->timing->size() > 1) selected = kernel->timing->name();
    }
    draw_list();
    ImGui::Separator();
    ImGui::TextColored(accent_color, "%s", kernel->timing->name().c_str());
    same_line_if_room(ImGui::CalcTextSize(kernel->verdict.c_str()).x);
    wrapped_text(verdict_color(*kernel), kernel->verdict);
    guarded([&] { draw_buttons(engine, kernel->timing->name()); });
    if (ImGui::Button("Edit source")) to_edit_ = kernel->place;
    guarded([&] { draw_details(engine, *kernel); });
    return std::exchange(to_edit_, std::nullopt);
}

}  // namespace heddle::overlay

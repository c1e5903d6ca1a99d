#include "line_notes.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace heddle::overlay {

void LineNotes::add(const Explanation& explanation) {
    for (const LineCounts& line : explanation.lines) {
        if (line.place.file != file_) continue;
        // Several kernels may inline one line. The one to which it matters most is shown.
        LineNote& note = notes_[line.place.line];
        if (note.level != LineNote::Level::fact || note.share > line.share) continue;
        note = {LineNote::Level::fact, summarise(line.counts),
                "About " + std::to_string(std::lround(100 * line.share)) + "% of the time of " + explanation.subject +
                    " on a GPU.",
                static_cast<float>(line.share), line.example};
        for (const Fact& fact : facts(line.counts)) note.detail += std::string(" | ") + fact.label + ": " + fact.value;
    }
    for (const HotSpot& spot : explanation.hot_spots) {
        if (spot.place.file != file_) continue;
        LineNote& note = notes_[spot.place.line];
        if (std::exchange(note.level, std::max(note.level, LineNote::Level::warning)) != LineNote::Level::fact)
            continue;
        note.label = spot.label;
        note.detail = spot.cause + ' ' + spot.cure;
    }
}

void LineNotes::add(const Examination& examination) {
    constexpr const char* labels[] = {"race", "bad access", "unset shared memory", "stuck", "fault", "makes NaN"};
    for (const Defect& defect : examination.defects) {
        for (const SourceLine& place : {defect.other_place, defect.place}) {
            if (place.file != file_ || place.line == 0) continue;
            notes_[place.line] = {defect.is_error() ? LineNote::Level::error : LineNote::Level::warning,
                                  labels[static_cast<int>(defect.kind)],
                                  to_string(defect.place) + ": " + defect.message + '\n' + defect.advice};
        }
    }
}

const std::map<int, LineNote>& LineNotes::of(Engine& engine, const LiveUnit& unit, const std::filesystem::path& file) {
    if (std::exchange(file_, file) == file && !refresh_.is_due()) return notes_;
    const std::vector<KernelProfile> kernels = engine.profiler().kernels();
    keep_explained(engine, kernels,
                   [&](const KernelProfile& kernel) { return std::ranges::count(unit.files, kernel.place.file) > 0; });
    notes_.clear();
    for (const KernelProfile& kernel : kernels) {
        if (kernel.explanation.result) add(*kernel.explanation.result);
    }
    for (const KernelProfile& kernel : kernels) {
        for (const Examination& each : kernel.examinations.result.value_or(std::vector<Examination>())) add(each);
    }
    return notes_;
}

float note_height(const LineNote& note) {
    return ImGui::CalcTextSize(note.detail.c_str(), nullptr, false, ImGui::GetContentRegionAvail().x).y +
           2 * ImGui::GetStyle().ItemSpacing.y + (note.example ? request_height() : 0);
}

void draw_note(const LineNote& note) {
    wrapped_text(note.level == LineNote::Level::error     ? error_color
                 : note.level == LineNote::Level::warning ? warning_color
                                                          : ImGui::GetStyleColorVec4(ImGuiCol_Text),
                 note.detail);
    if (note.example) draw_request(*note.example);
}

}  // namespace heddle::overlay

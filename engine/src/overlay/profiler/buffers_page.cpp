#include <algorithm>

#include "../plot.h"
#include "pages.h"

namespace heddle::overlay {
namespace {

constexpr std::size_t shown_rows = 16, shown_fields = 48;
/// A larger buffer takes long enough to read that it is read only when asked.
constexpr std::size_t followed_bytes = 2U << 20U;

const char* name_of(const std::string& field) {
    return field.empty() ? "value" : field.c_str();
}

void draw_histogram(const FieldSummary& field) {
    if (field.finite == 0) return;
    const double step = (field.high - field.low) / FieldSummary::bins;
    if (!(step > 0) || !std::isfinite(step)) return;
    const auto tallest = static_cast<double>(std::ranges::max(field.histogram));
    const Plot plot({name_of(field.field), field.low, field.high}, {"elements", 0, tallest}, 10);
    for (std::size_t bin = 0; bin < FieldSummary::bins; ++bin) {
        const double from = field.low + step * static_cast<double>(bin);
        // A single stray value is often what is being looked for.
        const double height =
            field.histogram[bin] == 0 ? 0 : std::max(static_cast<double>(field.histogram[bin]), tallest / 50);
        plot.list.AddRectFilled(plot.at(from, height), plot.at(from + step * 0.9, 0), series_color(1));
    }
}

}  // namespace

void BuffersPage::read(const Inspector& inspector, const BufferInfo& buffer) {
    summaries_ = inspector.summarise(buffer.name);
    summarised_ = buffer.name;
    field_ = std::min(field_, summaries_.size() - 1);
}

void BuffersPage::draw_summary() {
    if (!ImGui::BeginTable("summary", 6, ImGuiTableFlags_SizingStretchSame)) return;
    for (const char* heading : {"field", "low", "high", "mean", "NaN", "infinite"}) ImGui::TableSetupColumn(heading);
    ImGui::TableHeadersRow();
    for (std::size_t i = 0; i < std::min(summaries_.size(), shown_fields); ++i) {
        const FieldSummary& field = summaries_[i];
        ImGui::TableNextColumn();
        if (ImGui::Selectable(name_of(field.field), i == field_, ImGuiSelectableFlags_SpanAllColumns)) field_ = i;
        for (const double value : {field.low, field.high, field.mean}) {
            ImGui::TableNextColumn();
            if (field.finite > 0) ImGui::Text("%.6g", value);
        }
        for (const std::size_t count : {field.nans, field.infinities}) {
            ImGui::TableNextColumn();
            ImGui::TextColored(count > 0 ? error_color : ImGui::GetStyleColorVec4(ImGuiCol_TextDisabled), "%zu", count);
        }
    }
    ImGui::EndTable();
    draw_histogram(summaries_[field_]);
}

void BuffersPage::draw_values(const BufferInfo& buffer) const {
    const std::size_t fields = buffer.fields.size(), columns = std::min(fields, shown_fields);
    const ImVec2 size{0, ImGui::GetFrameHeight() * (shown_rows + 1)};
    if (!ImGui::BeginTable("values", static_cast<int>(columns) + 1,
                           ImGuiTableFlags_ScrollX | ImGuiTableFlags_SizingFixedFit, size))
        return;
    const float width = ImGui::CalcTextSize("0").x * 13;
    ImGui::TableSetupColumn("index", ImGuiTableColumnFlags_WidthFixed, width * 0.8F);
    for (std::size_t f = 0; f < columns; ++f)
        ImGui::TableSetupColumn(name_of(buffer.fields[f].name), ImGuiTableColumnFlags_WidthFixed, width);
    ImGui::TableHeadersRow();
    for (std::size_t row = 0; row < values_.size() / fields; ++row) {
        ImGui::TableNextColumn();
        ImGui::TextDisabled("%zu", static_cast<std::size_t>(first_) + row);
        for (std::size_t f = 0; f < columns; ++f) {
            const double value = values_[row * fields + f];
            ImGui::TableNextColumn();
            ImGui::TextColored(std::isfinite(value) ? ImGui::GetStyleColorVec4(ImGuiCol_Text) : error_color, "%.*g",
                               value == std::floor(value) ? 10 : 7, value);
        }
    }
    ImGui::EndTable();
}

void BuffersPage::draw(Engine& engine) {
    const Inspector& inspector = engine.inspector();
    const bool is_due = refresh_.is_due();
    if (is_due) buffers_ = inspector.buffers();
    if (buffers_.empty()) return ImGui::TextDisabled("There are no buffers.");
    const auto found = std::ranges::find(buffers_, selected, &BufferInfo::name);
    const BufferInfo& buffer = found != buffers_.end() ? *found : buffers_.front();

    ImGui::SetNextItemWidth(ImGui::GetFontSize() * 18);
    if (ImGui::BeginCombo("##buffer", buffer.name.c_str(), ImGuiComboFlags_HeightLarge)) {
        for (const BufferInfo& each : buffers_) {
            if (!selectable_text(each.owner + ": " + each.name, &each, &each == &buffer)) continue;
            selected = each.name;
            refresh_.at_once();
        }
        ImGui::EndCombo();
    }
    const std::size_t size_bytes = buffer.count * buffer.element_bytes;
    ImGui::SameLine();
    const bool asked = ImGui::Button("Read again");
    tooltip("The range and histogram of a buffer over 2 MiB are read only when asked");
    same_line_if_room(em(12));
    ImGui::TextDisabled("%zu of %s, %s", buffer.count, buffer.type.c_str(),
                        size_text(static_cast<double>(size_bytes)).c_str());
    save_.draw(engine, "Export", [&](const std::filesystem::path& path) { inspector.save_npy(buffer.name, path); });

    try {
        if (asked || summarised_ != buffer.name || (is_due && size_bytes <= followed_bytes)) read(inspector, buffer);
        if (is_due) values_ = inspector.values(buffer.name, static_cast<std::size_t>(first_), shown_rows);
    } catch (const Error& error) {
        // The buffer has gone since the list was read.
        if (error.blame() == Blame::system) throw;
        return refresh_.at_once();
    }
    draw_summary();
    if (buffer.shape.y > 0) picture_.draw(engine, buffer, field_, summaries_[field_], is_due);
    ImGui::SetNextItemWidth(ImGui::GetFontSize() * 12);
    if (ImGui::InputInt("first index", &first_, shown_rows, 1024)) refresh_.at_once();
    first_ = std::clamp(first_, 0, static_cast<int>(std::clamp<std::size_t>(buffer.count, 1, 0x7FFFFFFF)) - 1);
    draw_values(buffer);
}

}  // namespace heddle::overlay

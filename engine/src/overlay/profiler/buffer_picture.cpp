#include <algorithm>

#include "pages.h"

namespace heddle::overlay {
namespace {

/// Each cell is a rectangle, since a host program's ImGui may not take Heddle's textures, or over 65,536 vertices.
constexpr int max_side = 96;

}  // namespace

void BufferPicture::read(const Inspector& inspector, const BufferInfo& buffer, std::size_t field) {
    const auto width = static_cast<std::size_t>(buffer.shape.x), height = static_cast<std::size_t>(buffer.shape.y);
    step_ = (std::max(buffer.shape.x, buffer.shape.y) - 1) / max_side + 1;
    const auto step = static_cast<std::size_t>(step_);
    columns_ = (width - 1) / step + 1;
    values_.clear();
    for (std::size_t y = 0; y < height; y += step) {
        const std::vector<double> row =
            inspector.values(buffer.name, (static_cast<std::size_t>(layer_) * height + y) * width, width);
        for (std::size_t at = field; at < row.size(); at += step * buffer.fields.size()) values_.push_back(row[at]);
    }
}

void BufferPicture::follow_full(Engine& engine, const BufferInfo& buffer, std::size_t field) {
    if (full_ && full_->state.expired()) full_.reset();
    if (wants_full_ && !full_) {
        const std::string& member = buffer.fields[field].name;
        full_ = engine.add_field({.data = engine.inspector().data(buffer.name, member),
                                  .look = {.map = ColorMap::viridis},
                                  .name = buffer.name + (member.empty() || member[0] == '[' ? "" : ".") + member});
    }
    if (full_) full_->look().at = (static_cast<float>(layer_) + 0.5F) / static_cast<float>(std::max(buffer.shape.z, 1));
}

void BufferPicture::draw(Engine& engine, const BufferInfo& buffer, std::size_t field, const FieldSummary& summary,
                         bool is_due) {
    const bool is_other =
        std::exchange(subject_, buffer.name + '\n' + summary.field) != buffer.name + '\n' + summary.field;
    const bool is_toggled = ImGui::Checkbox("Show in place of the scene", &wants_full_);
    if (buffer.shape.z > 1) {
        ImGui::SameLine();
        ImGui::SetNextItemWidth(ImGui::GetFontSize() * 12);
        is_due |= ImGui::SliderInt("z", &layer_, 0, buffer.shape.z - 1);
    }
    layer_ = std::clamp(layer_, 0, std::max(buffer.shape.z - 1, 0));
    try {
        if (is_other || is_toggled) {
            error_.clear();
            if (full_ && !full_->state.expired()) engine.remove(*full_);
        }
        follow_full(engine, buffer, field);
        if (is_due || is_other) read(engine.inspector(), buffer, field);
    } catch (const Error& error) {
        if (error.blame() == Blame::system) throw;
        error_ = error.what();
        wants_full_ = false;
    }
    if (!error_.empty()) wrapped_text(error_color, error_);

    const std::size_t rows = values_.size() / columns_;
    if (rows == 0) return;
    const float cell =
        std::max(std::floor(ImGui::GetFontSize() * 16 / static_cast<float>(std::max(rows, columns_))), 1.0F);
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    ImGui::InvisibleButton("picture", {cell * static_cast<float>(columns_), cell * static_cast<float>(rows)});
    const std::vector<uchar4> colors = color_table(ColorMap::viridis);
    const double range = summary.high / 2 - summary.low / 2;
    for (std::size_t i = 0; i < values_.size(); ++i) {
        const std::size_t x = i % columns_, y = i / columns_;
        const double place = clamp((values_[i] / 2 - summary.low / 2) / range * 256, 0.0, 255.0);
        const uchar4 color =
            std::isnan(values_[i]) ? uchar4{255, 0, 255, 255} : colors[static_cast<std::size_t>(place)];
        const ImVec2 from{corner.x + cell * static_cast<float>(x), corner.y + cell * static_cast<float>(y)},
            to{from.x + cell, from.y + cell};
        ImGui::GetWindowDrawList()->AddRectFilled(from, to, IM_COL32(color.x, color.y, color.z, 255));
        if (ImGui::IsItemHovered() && ImGui::IsMouseHoveringRect(from, to))
            ImGui::SetTooltip("x %d, y %d: %.7g", static_cast<int>(x) * step_, static_cast<int>(y) * step_, values_[i]);
    }
}

}  // namespace heddle::overlay

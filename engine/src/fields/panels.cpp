#include "fields/panels.h"

#include "fields/glyphs.h"
#include "fields/plot.h"

namespace heddle::fields {
namespace {

/// The part of a cell that a drawing fills. An image keeps its proportions, and leaves room for its legend and axes.
float4 fit(const Drawing& drawing, float4 cell, Size picture) {
    const Plane* image = as_image(drawing);
    if (image == nullptr) return cell;
    const float em = is_annotated(picture) && image->has_color_map() ? text_size(picture) : 0;
    const float side = drawing.look().axes ? 4 * em : 0, top = drawing.look().legend ? 4.5F * em : side / 4;
    const float2 room{std::max(cell.z - 1.5F * side, 1.0F), std::max(cell.w - top - side / 2, 1.0F)};
    const float2 size = image->size() * std::min(room.x / image->size().x, room.y / image->size().y);
    return {cell.x + side + (room.x - size.x) / 2, cell.y + top + (room.y - size.y) / 2, size.x, size.y};
}

float4 cell_of(std::size_t index, std::size_t count, std::size_t columns, Size picture) {
    const std::size_t rows = (count - 1) / columns + 1, row = index / columns;
    const float2 size = float2{static_cast<float>(picture.width), static_cast<float>(picture.height)} /
                        float2{static_cast<float>(columns), static_cast<float>(rows)};
    const float gap = count > 1 ? 2 : 0;
    return {static_cast<float>(index % columns) * size.x + gap, static_cast<float>(row) * size.y + gap,
            size.x - 2 * gap, size.y - 2 * gap};
}

}  // namespace

void lay_out(Drawings drawings, Size picture, bool is_flat) {
    std::vector<Drawing*> panels;
    for (const auto& drawing : drawings) {
        if (drawing->kind() == FieldKind::image || drawing->kind() == FieldKind::plot) panels.push_back(drawing.get());
        if (drawing->kind() != FieldKind::arrows && drawing->kind() != FieldKind::streamlines) continue;
        std::vector<const Plane*>& images = static_cast<Glyphs&>(*drawing).images = {};
        for (const auto& other : drawings) {
            const uint3 own = drawing->shape(), its = other->shape();
            if (as_image(*other) != nullptr && own.x == its.x && own.y == its.y && own.z == 1 && its.z == 1)
                images.push_back(as_image(*other));
        }
    }
    // The grid in which the smallest panel is largest. A plot counts as an image twice as wide as high.
    std::pair<float, std::size_t> best{0, 1};
    for (std::size_t columns = 1; columns <= panels.size(); ++columns) {
        float least = 3e38F;
        for (const Drawing* panel : panels) {
            const float4 place = fit(*panel, cell_of(0, panels.size(), columns, picture), picture);
            const float height = std::min(place.w, place.z / 2);
            least = std::min(least, as_image(*panel) != nullptr ? place.z * place.w : 2 * height * height);
        }
        best = std::max(best, {least, columns});
    }
    const float em = text_size(picture);
    for (std::size_t i = 0; i < panels.size(); ++i) {
        const float4 corner{static_cast<float>(picture.width) - 24.5F * em,
                            static_cast<float>(picture.height) - 12.5F * em * static_cast<float>(panels.size() - i),
                            24 * em, 12 * em};
        const float4 place =
            is_flat ? fit(*panels[i], cell_of(i, panels.size(), best.second, picture), picture) : corner;
        (as_image(*panels[i]) != nullptr ? static_cast<Plane*>(panels[i])->place
                                         : static_cast<Plot*>(panels[i])->place) = place;
    }
}

void steer_images(Drawings drawings, const Input& input) {
    for (const auto& drawing : drawings) {
        if (as_image(*drawing) == nullptr) continue;
        auto& image = static_cast<Plane&>(*drawing);
        const float2 within = input.mouse - float2{image.place.x, image.place.y};
        image.probe.reset();
        if (input.mouse_taken ||
            !(within.x >= 0 && within.y >= 0 && within.x < image.place.z && within.y < image.place.w))
            continue;
        const bool is_dragged = input.held(MouseButton::middle);
        if (input.wheel != 0 || is_dragged)
            image.zoom_by(std::pow(1.25F, input.wheel), input.mouse, is_dragged ? input.mouse_moved : float2{});
        const float2 cell = image.uv_at(input.mouse) * image.size();
        image.probe = {static_cast<int>(clamp(cell.x, 0.0F, image.size().x - 1)),
                       static_cast<int>(clamp(cell.y, 0.0F, image.size().y - 1))};
    }
}

}  // namespace heddle::fields

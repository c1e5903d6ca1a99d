#include "frame/hud_list.h"

#include <heddle/error.h>
#include <utf8.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "core/text.h"

namespace heddle::frame {
namespace {

constexpr float line_spacing = 1.25F, baseline = 0.98F;  // In ems.
constexpr float run_pixels = 1024;

void add_to(Canvas& canvas, std::vector<Canvas::Batch>& batches, const std::shared_ptr<const Image>& image,
            float2 position, float2 size, uchar4 color, float2 along = {1, 0}) {
    if (batches.empty() || batches.back().texture != image)
        batches.push_back({image, {0, 0, 3e38F, 3e38F}, static_cast<unsigned>(canvas.indices.size()), 0});
    const auto first = static_cast<unsigned>(canvas.corners.size());
    for (const float2 uv : {float2{0, 0}, float2{1, 0}, float2{1, 1}, float2{0, 1}})
        canvas.corners.push_back(
            {position + along * (size.x * uv.x) + float2{-along.y, along.x} * (size.y * uv.y), uv, color});
    canvas.indices.insert(canvas.indices.end(), {first, first + 1, first + 2, first, first + 2, first + 3});
    batches.back().index_count += 6;
}

}  // namespace

std::vector<HudList::Line*> HudList::lay_out(std::string_view text, const TextStyle& style) {
    if (!(style.size >= 1 && style.size <= 2048))
        throw Error(Blame::input, "draw text", "its size is out of range", "Give it from 1 to 2,048 pixels.");
    if (!built_in_) built_in_ = detail::FontFace::built_in();
    const std::shared_ptr<detail::FontFace>& face = style.font.face ? style.font.face : built_in_;
    std::vector<Line*> lines;
    for (const std::string_view part : core::split(text, '\n')) {
        const auto [entry, is_new] = lines_.try_emplace({face, style.size, std::string(part)}, Line{style.size, 0});
        Line& line = *lines.emplace_back(&entry->second);
        line.is_used = true;
        if (!is_new) continue;
        const auto [glyphs, width] = face->lay_out(utf8::utf8to32(utf8::replace_invalid(part)), style.size, *built_in_);
        line.width = width;
        for (detail::FontFace::Glyph glyph : glyphs) {
            if (line.runs.empty() || std::abs(glyph.x - line.runs.back().x) > run_pixels)
                line.runs.push_back({std::floor(glyph.x)});
            glyph.x -= line.runs.back().x;
            line.runs.back().glyphs.push_back(glyph);
        }
    }
    return lines;
}

float2 HudList::measure(std::string_view text, const TextStyle& style) {
    float2 size{};
    for (const Line* line : lay_out(text, style))
        size = {std::max(size.x, line->width), size.y + line_spacing * style.size};
    return size;
}

void HudList::add_text(std::string_view text, float2 position, const std::optional<float3>& world,
                       const TextStyle& style, float2 anchor) {
    const std::vector<Line*> lines = lay_out(text, style);
    const float drop = std::max(std::round(style.size / 16), 1.0F);
    for (const auto& [color, offset] : {std::pair(style.shadow, drop), std::pair(style.color, 0.0F)}) {
        float y = (baseline - anchor.y * line_spacing * static_cast<float>(lines.size())) * style.size;
        for (Line* line : lines) {
            if (color.w > 0)
                items_.push_back({position + float2{-anchor.x * line->width, y} + offset, {}, color, {}, line, world});
            y += line_spacing * style.size;
        }
    }
}

void HudList::add_quad(const std::shared_ptr<const Image>& image, float2 position, float2 size, uchar4 color) {
    items_.push_back({position, size, color, image});
}

void HudList::add_line(float2 from, float2 to, float width, uchar4 color) {
    const float2 along = length(to - from) > 0 ? normalize(to - from) : float2{1, 0};
    const float2 corner = from - (along + float2{-along.y, along.x}) * (width / 2);
    items_.push_back({corner, {length(to - from) + width, width}, color, nullptr, nullptr, std::nullopt, along});
}

void HudList::draw(Canvas& canvas, const scene::CameraView& camera, int2 picture_corner) {
    const std::size_t first_corner = canvas.corners.size();
    std::vector<Canvas::Batch> batches;
    for (const Item& item : items_) {
        if (item.line == nullptr) {
            add_to(canvas, batches, item.image, item.position, item.size, item.color, item.along);
            continue;
        }
        const std::optional<float2> origin = item.world ? camera.to_screen(*item.world) : float2{};
        if (!origin) continue;
        // On whole pixels, each texel is one pixel.
        const float2 start{std::round(origin->x + item.position.x), std::round(origin->y + item.position.y)};
        const float margin = 3 * item.line->size;
        if (!(start.y > -margin && start.y < static_cast<float>(camera.size.height) + margin)) continue;
        for (Run& run : item.line->runs) {
            const float x = start.x + run.x;
            if (!(x > -run_pixels - margin && x < static_cast<float>(camera.size.width) + margin)) continue;
            if (!run.image) {
                auto [image, corner] = detail::FontFace::rasterise(run.glyphs, item.line->size);
                run.image = std::make_shared<const Image>(std::move(image));
                run.corner = corner;
            }
            const auto [width, height] = run.image->size;
            if (width == 0) continue;
            add_to(canvas, batches, run.image, float2{x, start.y} + run.corner,
                   {static_cast<float>(width), static_cast<float>(height)}, item.color);
        }
    }
    for (std::size_t i = first_corner; i < canvas.corners.size(); ++i)
        canvas.corners[i].position += to_float2(picture_corner);
    canvas.batches.insert(canvas.batches.begin(), batches.begin(), batches.end());
}

void HudList::clear() {
    items_.clear();
    for (auto line = lines_.begin(); line != lines_.end();)
        line = std::exchange(line->second.is_used, false) ? std::next(line) : lines_.erase(line);
}

}  // namespace heddle::frame

#include "frame/annotations.h"

#include <fmt/core.h>

#include <set>

#include "core/text.h"
#include "fields/plot.h"
#include "frame/ticks.h"

namespace heddle::frame {
namespace {

using fields::Drawing;

constexpr std::array<uchar4, 3> lane_colors{{{230, 126, 34, 255}, {52, 152, 219, 255}, {39, 174, 96, 255}}};

class Annotator {
public:
    Annotator(HudList& hud, const AnnotatedScene& scene) : hud_(hud), scene_(scene) {
        // A transparent picture is likeliest to be put on white.
        const uchar4 behind = scene.background.value_or(uchar4{});
        const bool is_light = scene.background && (behind.w == 0 || dot(to_float3(behind), {0.3F, 0.55F, 0.15F}) > 128);
        style_.color = is_light ? uchar4{20, 20, 20, 255} : uchar4{235, 235, 235, 255};
        if (has_sky()) style_.shadow = {0, 0, 0, 200};
    }

    void run() {
        const bool has_room = fields::is_annotated(scene_.camera.size);
        for (const auto& drawing : scene_.drawings) {
            if (drawing->kind() == FieldKind::plot) add_plot(static_cast<const fields::Plot&>(*drawing));
            if (!has_room) continue;
            if (const fields::Plane* image = fields::as_image(*drawing)) add_image(*image);
            if (scene_.is_flat) continue;
            if (drawing->has_box() && drawing->look().axes) add_box(*drawing);
            if (drawing->has_color_map() && drawing->look().legend) add_corner_legend(*drawing);
        }
    }

private:
    [[nodiscard]] bool has_sky() const { return !scene_.background && !scene_.is_flat; }

    void text(const std::string& words, float2 at, float2 anchor) {
        hud_.add_text(words, at, std::nullopt, style_, anchor);
    }
    /// Darkens the sky behind text.
    void plate(float2 corner, float2 size) {
        if (has_sky()) hud_.add_quad(nullptr, corner, size, {12, 14, 18, 190});
    }

    /// It is 3.6 lines high.
    void add_legend(const Drawing& drawing, float2 corner, float width) {
        corner = {std::round(corner.x), std::round(corner.y)};
        text(drawing.name(), corner, {0, 0});
        const float top = corner.y + std::round(1.35F * em_), height = std::round(0.9F * em_);
        const auto columns = static_cast<std::size_t>(width);
        for (std::size_t x = 0; x < columns; ++x)
            hud_.add_quad(nullptr, {corner.x + static_cast<float>(x), top}, {1, height},
                          drawing.colors[x * 255 / std::max<std::size_t>(columns - 1, 1)]);
        const double step = std::abs(drawing.high / 2 - drawing.low / 2) / 5;
        text(tick_text(drawing.low, step), {corner.x, top + height}, {0, 0});
        text(tick_text(drawing.high, step), {corner.x + width, top + height}, {1, 0});
        if (!drawing.has_nan) return;
        hud_.add_quad(nullptr, {corner.x + width - height, corner.y + em_ / 4}, {height, height}, fields::nan_color);
        text("NaN", {corner.x + width - 1.3F * em_, corner.y}, {1, 0});
    }

    void add_corner_legend(const Drawing& drawing) {
        if (!shown_
                 .insert(fmt::format("{} {} {} {}", drawing.name(), to_string(drawing.look().map), drawing.low,
                                     drawing.high))
                 .second)
            return;
        const float2 corner{static_cast<float>(scene_.camera.size.width) - 17.5F * em_, em_ / 2 + 5 * em_ * legends_++};
        plate(corner, float2{17, 4.5F} * em_);
        add_legend(drawing, corner + em_ / 2, 16 * em_);
    }

    /// Ticks along the bottom and the left of a rectangle, whose values start at its top left.
    void add_axes(float4 place, std::pair<double, double> across, std::pair<double, double> down) {
        const float bottom = place.y + place.w, length = em_ / 3;
        for (const Tick& tick : ticks_between(across.first, across.second, place.z / (6 * em_))) {
            const float x = place.x + tick.share * place.z;
            hud_.add_line({x, bottom + 1}, {x, bottom + length}, 1, style_.color);
            text(tick.text, {x, bottom + length}, {0.5F, 0});
        }
        for (const Tick& tick : ticks_between(down.first, down.second, place.w / (2.5F * em_))) {
            const float y = place.y + tick.share * place.w;
            hud_.add_line({place.x - length, y}, {place.x - 1, y}, 1, style_.color);
            text(tick.text, {place.x - 1.5F * length, y}, {1, 0.5F});
        }
    }

    void add_image(const fields::Plane& image) {
        const float4 place = image.place, window = image.window;
        const FieldLook& look = image.look();
        if (image.has_color_map() && look.legend)
            add_legend(image, {place.x, place.y - 4 * em_}, std::clamp(place.z, 10 * em_, 24 * em_));
        const double width = image.size().x * look.spacing, height = image.size().y * look.spacing;
        if (image.has_color_map() && look.axes)
            add_axes(place, {window.x * width, (window.x + window.z) * width},
                     {window.y * height, (window.y + window.w) * height});
        // An image of colours may be a game or a painting, so it is left alone until it is zoomed.
        if (!image.probe || image.probed.empty() || (!image.has_color_map() && window.z == 1)) return;
        std::vector<std::string> numbers;
        for (const double value : image.probed) numbers.push_back(fmt::format("{:.7g}", value));
        const std::string words =
            fmt::format("x {}, y {}: {}", image.probe->x, image.probe->y, core::join(numbers, ", "));
        const TextStyle light{.size = em_};
        const float2 size = hud_.measure(words, light) + em_ / 2,
                     corner = float2{place.x + place.z, place.y + place.w} - size;
        hud_.add_quad(nullptr, corner, size, {0, 0, 0, 200});
        hud_.add_text(words, corner + em_ / 4, std::nullopt, light, {0, 0});
    }

    /// Each axis has its ticks on one of its four edges: of the two on the box's outline, the lower or the left.
    void add_box(const Drawing& drawing) {
        const float3 low = drawing.box().low, size = drawing.box_size();
        if (!shown_.insert(fmt::format("{} {} {} {} {} {}", low.x, low.y, low.z, size.x, size.y, size.z)).second)
            return;
        const std::array sides{float3{size.x, 0, 0}, float3{0, size.y, 0}, float3{0, 0, size.z}};
        const std::array cells{drawing.shape().x, drawing.shape().y, drawing.shape().z};
        const std::optional<float2> middle = scene_.camera.to_screen(low + size / 2);
        for (std::size_t axis = 0; axis < 3 && middle; ++axis) {
            struct {
                float score = 0, pixels = 0;
                float3 start{};
                float2 outwards{};
            } best;
            for (const float2 side : {float2{0, 0}, float2{1, 0}, float2{0, 1}, float2{1, 1}}) {
                const float3 start = low + sides[(axis + 1) % 3] * side.x + sides[(axis + 2) % 3] * side.y;
                const auto from = scene_.camera.to_screen(start), to = scene_.camera.to_screen(start + sides[axis]);
                if (!from || !to) continue;
                const float2 along = normalize(*to - *from);
                float2 outwards{-along.y, along.x};
                outwards *= (std::abs(outwards.y) > 0.4F ? outwards.y : -outwards.x) < 0 ? -1.0F : 1.0F;
                const float score = dot(*from - *middle, outwards);
                if (score > best.score) best = {score, length(*to - *from), start, outwards};
            }
            if (cells[axis] == 1 || best.pixels < 4 * em_) continue;
            const auto label = [&](const std::string& words, float share, float lines) {
                hud_.add_text(words, best.outwards * (lines * em_), best.start + sides[axis] * share, style_,
                              0.5F - best.outwards / 2);
            };
            // The corners are left out, since two axes meet there.
            for (const Tick& tick : ticks_between(0, cells[axis] * drawing.look().spacing, best.pixels / (5 * em_))) {
                if (std::min(tick.share, 1 - tick.share) * best.pixels > em_) label(tick.text, tick.share, 0.4F);
            }
            label(std::string(1, "xyz"[axis]), 0.5F, 2.4F);
        }
    }

    void add_plot(const fields::Plot& plot) {
        if (plot.samples.empty()) return;
        const float4 whole = plot.place;
        const float4 place{whole.x + 5.5F * em_, whole.y + 2 * em_, whole.z - 7 * em_, whole.w - 4.2F * em_};
        if (place.z < em_ || place.w < em_) return;
        plate({whole.x, whole.y}, {whole.z, whole.w});
        std::vector<std::string> latest;
        for (unsigned lane = 0; plot.is_history() && lane < plot.lanes(); ++lane) {
            const auto [least, greatest] = plot.samples.back().lanes[lane];
            latest.push_back(least > greatest ? "not finite" : fmt::format("{:.5g}", least));
        }
        const std::string title = plot.name() + (latest.empty() ? "" : " = " + core::join(latest, ", "));
        text(title, {place.x, whole.y + em_ / 3}, {0, 0});
        if (plot.is_history() && (0.6F * static_cast<float>(title.size()) + 4) * em_ < place.z)
            text("seconds", {place.x + place.z, whole.y + em_ / 3}, {1, 0});
        const double first = plot.samples.front().x, last = plot.samples.back().x;
        hud_.add_line({place.x, place.y}, {place.x, place.y + place.w}, 1, style_.color);
        hud_.add_line({place.x, place.y + place.w}, {place.x + place.z, place.y + place.w}, 1, style_.color);
        add_axes(place, {first, last}, {plot.high, plot.low});
        const auto at = [&](double x, double y) {
            const double up = (y / 2 - plot.low / 2) / (plot.high / 2 - plot.low / 2);
            return float2{place.x + place.z * static_cast<float>(last > first ? (x - first) / (last - first) : 0),
                          place.y + place.w * static_cast<float>(1 - clamp(up, 0.0, 1.0))};
        };
        const float width = std::round(em_ / 7);
        for (unsigned lane = 0; lane < plot.lanes(); ++lane) {
            std::optional<float2> before;
            for (const fields::Plot::Sample& sample : plot.samples) {
                const auto [least, greatest] = sample.lanes[lane];
                if (least > greatest) {
                    hud_.add_line(at(sample.x, plot.low), at(sample.x, plot.low) - float2{0, em_ / 2}, width,
                                  fields::nan_color);
                    before.reset();
                    continue;
                }
                if (before) hud_.add_line(*before, at(sample.x, least), width, lane_colors[lane]);
                if (!before || least < greatest)
                    hud_.add_line(at(sample.x, least), at(sample.x, greatest), width, lane_colors[lane]);
                before = at(sample.x, greatest);
            }
        }
    }

    HudList& hud_;
    const AnnotatedScene& scene_;
    const float em_ = fields::text_size(scene_.camera.size);
    TextStyle style_{.size = em_};
    std::set<std::string> shown_;  ///< The legends and boxes so far, since drawings of one field share theirs.
    float legends_ = 0;
};

}  // namespace

void annotate(HudList& hud, const AnnotatedScene& scene) {
    Annotator(hud, scene).run();
}

}  // namespace heddle::frame

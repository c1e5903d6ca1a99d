// The public Hud.
#include <cmath>

#include "api/engine_state.h"
#include "assets/images.h"

namespace heddle {
namespace {

frame::HudList& list_of(detail::EngineState& engine, float sum_of_numbers) {
    engine.require_thread();
    if (!std::isfinite(sum_of_numbers))
        throw Error(Blame::input, "draw on the HUD", "a position, a size or an anchor is NaN or infinite",
                    "Leave out what has no place.");
    return engine.display.hud;
}

}  // namespace

void Hud::text(std::string_view text, float2 position, const TextStyle& style, float2 anchor) {
    list_of(engine_, length(position) + length(anchor)).add_text(text, position, {}, style, anchor);
}

void Hud::label(std::string_view text, float3 position, const TextStyle& style, float2 anchor) {
    list_of(engine_, length(position) + length(anchor)).add_text(text, {}, position, style, anchor);
}

void Hud::rectangle(float2 position, float2 size, uchar4 color) {
    list_of(engine_, length(position) + length(size)).add_quad(nullptr, position, size, color);
}

void Hud::image(const std::shared_ptr<const Image>& image, float2 position, float2 size, uchar4 tint) {
    if (!image || !assets::is_whole(*image))
        throw Error(Blame::input, "draw an image", "it is null, empty, or has pixels that do not match its size",
                    "Get one from `load_texture`, or give it width times height pixels.");
    list_of(engine_, length(position) + length(size)).add_quad(image, position, size, tint);
}

float2 Hud::measure(std::string_view text, const TextStyle& style) const {
    return list_of(engine_, 0).measure(text, style);
}

}  // namespace heddle

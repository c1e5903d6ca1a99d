// A head-up display (HUD): text, rectangles and images over the picture, with no ImGui. Places and sizes are in pixels
// from the top left, and colours are sRGB with straight alpha. See docs/hud.md.
#pragma once

#include <heddle/image.h>

#include <memory>
#include <string_view>

namespace heddle {

namespace detail {
class EngineState;
class FontFace;
}  // namespace detail

/// By default, the built-in font. Use a font on one thread at a time.
struct Font {
    std::shared_ptr<detail::FontFace> face = {};
};

/// Loads a TrueType or OpenType file. Characters that it lacks come from the built-in font.
HEDDLE_API Font load_font(const std::filesystem::path& path);

/// The bytes of the fonts that are in the library: Inter for text, and DejaVu Sans Mono for code.
HEDDLE_API std::string_view text_font_file();
HEDDLE_API std::string_view code_font_file();

struct TextStyle {
    float size = 24;  ///< The em, from 1 to 2,048 pixels. Lines are 1.25 times that apart.
    uchar4 color = {255, 255, 255, 255};
    uchar4 shadow = {0, 0, 0, 0};  ///< The colour of a drop shadow.
    Font font = {};
};

/// Immediate mode: each call draws in the next frame only, over what was called before it, and under any layers.
class HEDDLE_API Hud {
public:
    explicit Hud(detail::EngineState& engine) : engine_(engine) {}
    Hud(const Hud&) = delete;
    Hud& operator=(const Hud&) = delete;

    /// `text` is UTF-8, and may have several lines. `anchor` is the point of its box that goes at `position`: {0, 0} is
    /// the top left, and {0.5, 0.5} the middle. Each line is aligned by the same x.
    void text(std::string_view text, float2 position, const TextStyle& style = {}, float2 anchor = {0, 0});
    /// Text at a point of the world, as the frame's camera sees that. Objects do not hide it.
    void label(std::string_view text, float3 position, const TextStyle& style = {}, float2 anchor = {0.5F, 1});
    void rectangle(float2 position, float2 size, uchar4 color);
    /// The image must not change, unless it is that of a WrittenTexture. `tint` multiplies it.
    void image(const std::shared_ptr<const Image>& image, float2 position, float2 size,
               uchar4 tint = {255, 255, 255, 255});

    /// The size of the box that `text` would fill.
    [[nodiscard]] float2 measure(std::string_view text, const TextStyle& style = {}) const;

private:
    detail::EngineState& engine_;
};

}  // namespace heddle

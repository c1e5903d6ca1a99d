#pragma once

#include <heddle/layer.h>

#include <map>
#include <tuple>

#include "assets/font_face.h"
#include "scene/camera_view.h"

namespace heddle::frame {

/// Collects a frame's HUD calls, and turns them into textured quads of a Canvas. Each line of text is rasterised at its
/// own size into images, which are kept for as long as every frame shows that line.
class HudList {
public:
    /// `world`, if set, is projected, and added to `position`.
    void add_text(std::string_view text, float2 position, const std::optional<float3>& world, const TextStyle& style,
                  float2 anchor);
    /// A null image is white.
    void add_quad(const std::shared_ptr<const Image>& image, float2 position, float2 size, uchar4 color);
    void add_line(float2 from, float2 to, float width, uchar4 color);
    [[nodiscard]] float2 measure(std::string_view text, const TextStyle& style);

    /// Puts everything under what `canvas` already has.
    void draw(Canvas& canvas, const scene::CameraView& camera, int2 picture_corner = {});
    /// At the end of each frame, whether or not it was drawn.
    void clear();

private:
    /// Enough of a line for one image. It is rasterised when it is first in view.
    struct Run {
        float x;
        std::vector<detail::FontFace::Glyph> glyphs = {};
        std::shared_ptr<const Image> image = {};
        float2 corner = {};
    };
    struct Line {
        float size, width;
        std::vector<Run> runs = {};
        bool is_used = true;
    };
    struct Item {
        float2 position, size;
        uchar4 color;
        std::shared_ptr<const Image> image = {};
        Line* line = nullptr;  ///< If set, `position` is the start of its baseline.
        std::optional<float3> world = {};
        float2 along = {1, 0};  ///< The direction of its width.
    };

    std::vector<Line*> lay_out(std::string_view text, const TextStyle& style);

    std::shared_ptr<detail::FontFace> built_in_;
    std::map<std::tuple<std::shared_ptr<detail::FontFace>, float, std::string>, Line> lines_;
    std::vector<Item> items_;
};

}  // namespace heddle::frame

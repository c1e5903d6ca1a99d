#include "assets/font_face.h"

#include <ft2build.h>
#include <heddle/error.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <utility>

#include "core/os/files.h"
#include "core/resources.h"

#include FT_FREETYPE_H
#include FT_ADVANCES_H
#include FT_OUTLINE_H

namespace heddle {

std::string_view text_font_file() {
    return core::find_resource("font.otf").value_or("");
}

std::string_view code_font_file() {
    return core::find_resource("code_font.ttf").value_or("");
}

Font load_font(const std::filesystem::path& path) {
    constexpr std::size_t limit_bytes = 256U << 20U;
    return {std::make_shared<detail::FontFace>(os::read_file(path, limit_bytes), path.string())};
}

namespace detail {
namespace {

constexpr FT_Int32 outlines_as_drawn = FT_LOAD_NO_HINTING | FT_LOAD_NO_BITMAP;

/// FreeType counts in 64ths of a pixel.
FT_Pos to_fixed(float pixels) {
    return std::lround(pixels * 64);
}

/// Loads the glyph's outline, and moves it to its place. Null if it is blank, broken or absurdly large.
FT_Outline* load_outline(FT_Face face, unsigned index, float x, float size) {
    if (FT_Load_Glyph(face, index, outlines_as_drawn) != 0 || face->glyph->outline.n_points == 0) return nullptr;
    FT_Outline& outline = face->glyph->outline;
    FT_BBox box;
    FT_Outline_Get_CBox(&outline, &box);
    if (std::max({-box.xMin, -box.yMin, box.xMax, box.yMax}) > to_fixed(3 * size)) return nullptr;
    FT_Outline_Translate(&outline, to_fixed(x), 0);
    return &outline;
}

}  // namespace

FontFace::FontFace(std::string bytes, const std::string& name)
    : bytes_(std::move(bytes)), library_(nullptr, FT_Done_FreeType) {
    FT_Library library = nullptr;
    if (FT_Init_FreeType(&library) != 0) throw Error(Blame::system, "load " + name, "FreeType did not start");
    library_.reset(library);
    const auto* data = reinterpret_cast<const FT_Byte*>(bytes_.data());
    if (FT_New_Memory_Face(library, data, static_cast<FT_Long>(bytes_.size()), 0, &face_) != 0 ||
        !FT_IS_SCALABLE(face_))
        throw Error(Blame::input, "load " + name, "it is not a font with outlines, or it is damaged",
                    "Use a TrueType or OpenType file.");
}

std::shared_ptr<FontFace> FontFace::built_in() {
    return std::make_shared<FontFace>(std::string(text_font_file()), "the built-in font");
}

void FontFace::set_size(float size) {
    if (std::exchange(size_, size) != size) FT_Set_Char_Size(face_, 0, to_fixed(size), 72, 72);
}

FontFace::Line FontFace::lay_out(std::u32string_view text, float size, FontFace& fallback) {
    Line line;
    for (const char32_t given : text) {
        if (given < ' ' && given != '\t') continue;
        const char32_t code = given == '\t' ? U'\u2003' : given;  // An em space.
        FontFace& own = FT_Get_Char_Index(face_, code) != 0 ? *this : fallback;
        const unsigned index = FT_Get_Char_Index(own.face_, code);
        own.set_size(size);
        FT_Vector kerning{};
        if (!line.glyphs.empty() && line.glyphs.back().face == &own)
            FT_Get_Kerning(own.face_, line.glyphs.back().index, index, FT_KERNING_UNFITTED, &kerning);
        FT_Fixed advance = 0;
        FT_Get_Advance(own.face_, index, outlines_as_drawn, &advance);
        line.glyphs.push_back({&own, index, line.width + static_cast<float>(kerning.x) / 64});
        line.width = line.glyphs.back().x + static_cast<float>(advance) / 65536;
    }
    return line;
}

FontFace::Bitmap FontFace::rasterise(const std::vector<Glyph>& glyphs, float size) {
    const auto each_outline = [&](const auto& visit) {
        for (const Glyph& glyph : glyphs) {
            glyph.face->set_size(size);
            if (FT_Outline* outline = load_outline(glyph.face->face_, glyph.index, glyph.x, size))
                visit(*outline, glyph.face->library_.get());
        }
    };
    std::optional<FT_BBox> all;
    each_outline([&](FT_Outline& outline, FT_Library /*unused*/) {
        FT_BBox box;
        FT_Outline_Get_CBox(&outline, &box);
        const FT_BBox before = all.value_or(box);
        all = {std::min(before.xMin, box.xMin), std::min(before.yMin, box.yMin), std::max(before.xMax, box.xMax),
               std::max(before.yMax, box.yMax)};
    });
    if (!all) return {};

    const FT_Pos left = all->xMin >> 6, bottom = all->yMin >> 6;
    const Size pixels{static_cast<int>((all->xMax >> 6) + 1 - left), static_cast<int>((all->yMax >> 6) + 1 - bottom)};
    Bitmap made{{pixels, {}}, {static_cast<float>(left), static_cast<float>(-bottom - pixels.height)}};
    made.image.pixels.assign(static_cast<std::size_t>(pixels.width) * static_cast<std::size_t>(pixels.height),
                             {255, 255, 255, 0});
    FT_Raster_Params params{};
    params.flags = FT_RASTER_FLAG_AA | FT_RASTER_FLAG_DIRECT | FT_RASTER_FLAG_CLIP;
    params.clip_box = {0, 0, pixels.width, pixels.height};
    params.user = &made.image;
    params.gray_spans = [](int y, int count, const FT_Span* spans, void* user) {
        Image& image = *static_cast<Image*>(user);
        const auto row = image.pixels.begin() + std::ptrdiff_t{image.size.height - 1 - y} * image.size.width;
        for (const FT_Span& span : std::span(spans, static_cast<std::size_t>(count))) {
            for (uchar4& pixel : std::span(row + span.x, span.len))
                pixel.w = static_cast<unsigned char>(std::min(pixel.w + span.coverage, 255));
        }
    };
    each_outline([&](FT_Outline& outline, FT_Library library) {
        FT_Outline_Translate(&outline, -64 * left, -64 * bottom);
        FT_Outline_Render(library, &outline, &params);
    });
    return made;
}

}  // namespace detail
}  // namespace heddle

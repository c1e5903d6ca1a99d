#pragma once

#include <heddle/hud.h>

#include <string>
#include <vector>

struct FT_LibraryRec_;  // NOLINT(readability-identifier-naming): FreeType's
struct FT_FaceRec_;     // NOLINT(readability-identifier-naming)

namespace heddle::detail {

/// A scalable font, through FreeType. Text is laid out from left to right, a glyph for each code point, and is
/// rasterised at the size at which it is shown.
class FontFace {
public:
    struct Glyph {
        FontFace* face;
        unsigned index;
        float x;  ///< Pixels from the start of the line.
    };
    struct Line {
        std::vector<Glyph> glyphs;
        float width = 0;
    };
    /// White, with the coverage in its alpha. It is empty for blank text.
    struct Bitmap {
        Image image;
        float2 corner;  ///< Its top left, from the start of the line's baseline.
    };

    /// Throws, naming `name`, unless the bytes are a scalable font.
    FontFace(std::string bytes, const std::string& name);
    static std::shared_ptr<FontFace> built_in();

    /// `text` is one line. Characters that this font lacks come from `fallback`.
    Line lay_out(std::u32string_view text, float size, FontFace& fallback);
    static Bitmap rasterise(const std::vector<Glyph>& glyphs, float size);

private:
    void set_size(float size);

    std::string bytes_;
    std::unique_ptr<FT_LibraryRec_, int (*)(FT_LibraryRec_*)> library_;
    FT_FaceRec_* face_ = nullptr;  ///< The library owns it.
    float size_ = 0;
};

}  // namespace heddle::detail

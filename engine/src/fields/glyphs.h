#pragma once

#include "fields/plane.h"

namespace heddle::fields {

/// Arrows, streamlines, points or lines. A kernel of fields/glyphs.cu writes marks, and passes/glyphs.glsl makes a
/// disc of each, or a strip of some width between two.
class Glyphs final : public Drawing {
public:
    Glyphs(Services services, Description described);

    void prepare() override;
    void extract(const Moment& moment) override;
    [[nodiscard]] bool has_color_map() const override;
    [[nodiscard]] bool is_drawn_in(Stage stage) const override;
    void draw(gl::PassContext& context, Stage stage, const scene::View& view, Pictures pictures) const override;

    interop::Pool<float4> marks = pool<float4>("marks", interop::Role::to_gl);
    /// In a frame of images: those of the same shape, over which it is drawn.
    std::vector<const Plane*> images;

private:
    /// How many arrows there are along each axis, if they are that many cells apart.
    [[nodiscard]] uint3 arrow_counts(unsigned spacing) const;

    unsigned spacing_ = 1;
};

}  // namespace heddle::fields

#pragma once

#include "fields/drawing.h"

namespace heddle::fields {

/// One plane of a grid, with a flat colour for each cell: an image over the picture, or a slice in the 3D scene.
class Plane final : public Drawing {
public:
    Plane(Services services, Description described);

    void prepare() override;
    void extract(const Moment& moment) override;
    [[nodiscard]] bool has_color_map() const override;
    [[nodiscard]] bool is_drawn_in(Stage stage) const override;
    void draw(gl::PassContext& context, Stage stage, const scene::View& view, Pictures pictures) const override;

    /// The axes along its rows and its columns, and then the one that it is across.
    [[nodiscard]] std::array<std::size_t, 3> axes() const;
    /// Its width and height, in cells.
    [[nodiscard]] float2 size() const;
    /// Where a pixel of the picture is in an image, from 0 to 1.
    [[nodiscard]] float2 uv_at(float2 pixel) const;
    /// Zooms in by that factor about a pixel, and then moves the image by some pixels.
    void zoom_by(float factor, float2 pixel, float2 moved);

    // For an image.
    float4 place = {};             ///< Left, top, width and height in the picture.
    float4 window = {0, 0, 1, 1};  ///< The same for the part of it that is shown, from 0 to 1.
    std::optional<int2> probe;     ///< The cell under the pointer.
    std::vector<double> probed;    ///< Its numbers.

private:
    [[nodiscard]] unsigned layer() const;
    [[nodiscard]] kernels::Cells cells() const;

    interop::Pool<kernels::Level> levels_ = pool<kernels::Level>("levels", interop::Role::to_gl);
    interop::Pool<ushort4> pixels_ = pool<ushort4>("pixels", interop::Role::to_gl);
};

}  // namespace heddle::fields

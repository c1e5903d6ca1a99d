// How a field is drawn, for scene files and for the C++ API. docs/fields.md is the manual.
#pragma once

#include <heddle/vector_types.h>

namespace heddle {

enum class ColorMap {
    heat,       ///< Dark red, through orange, to white.
    ocean,      ///< Violet, through blue and green, to yellow. It brightens all the way.
    diverging,  ///< Blue, through grey, to red.
    // These are Matplotlib's maps of the same names.
    viridis,
    plasma,
    inferno,
    magma,
    cividis,
    turbo,
    coolwarm,
    grey,
    /// Viridis, except that an image of three or four numbers a pixel is taken for colours.
    automatic,
};

/// One end of a range. Unless it is given a number, it follows the data.
struct RangeLimit {
    constexpr RangeLimit() = default;
    HEDDLE_FN constexpr RangeLimit(double number) : value(number), is_given(true) {}

    double value = 0;
    bool is_given = false;
};

/// Give members in this order. Each kind of drawing reads those that apply to it.
struct FieldLook {
    static constexpr unsigned opacity_points = 8;

    ColorMap map = ColorMap::automatic;
    RangeLimit low = {}, high = {};  ///< The values at the two ends of the colour map, or of a plot's axis.

    float3 center = {0, 0, 0};  ///< Of the grid's box.
    float size = 2;             ///< The box's longest side, in metres.
    double spacing = 1;         ///< What a cell measures on the axes.

    int axis = 2;      ///< The axis that a slice is across, from 0 for x.
    float at = 0.5F;   ///< Where the slice is along it, from 0 to 1.
    double level = 0;  ///< The value that an isosurface follows.

    float density = 4;  ///< A volume's extinction coefficient, per metre, where its opacity is 1.
    /// A volume's transfer function: opacities at even steps from `low` to `high`.
    float opacity[opacity_points] = {0, 1 / 7.0F, 2 / 7.0F, 3 / 7.0F, 4 / 7.0F, 5 / 7.0F, 6 / 7.0F, 1};

    unsigned count = 500;  ///< How many streamlines there are, or at most how many arrows.
    /// The corners of the part of the box in which streamlines are seeded, from 0 to 1.
    float3 seeds_from = {0, 0, 0}, seeds_to = {1, 1, 1};
    float width = 2;           ///< Of a line, in pixels.
    float point_size = 0.03F;  ///< In metres.

    Color color = {0.8F, 0.8F, 0.8F};  ///< Linear. For an isosurface, and for points or lines with no values.
    bool lit = false;                  ///< Shades a coloured mesh, whose colours are then no longer the legend's.
    bool legend = true, axes = true;
    bool linear = true;  ///< Whether an image's floats, as colours, are linear light and not sRGB.
};

}  // namespace heddle

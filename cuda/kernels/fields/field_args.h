// The arguments of the kernels that turn fields into what GL draws.
#pragma once

#include <heddle/vertex.h>

#include "../common/column.h"

namespace heddle::kernels {

/// An array with a number or a vector in each cell of a grid, x fastest. A list has the shape {count, 1, 1}.
struct FieldArray {
    Column column;  ///< The first lane. The others follow it.
    unsigned lanes;
    uint3 shape;

    [[nodiscard]] HEDDLE_FN unsigned count() const { return shape.x * shape.y * shape.z; }
};

/// Maps a value to its place in a range: 0 at `low`, and 1 at the other end.
struct Scale {
    double low, inverse_range;
};

/// A value's place in its range, in 15 bits, of which the top 8 index a colour map. NaN is negative.
using Level = short;
inline constexpr Level max_level = 32767, nan_level = -32767;

/// Where a grid is. Each value is at the centre of its cell.
struct GridBox {
    float3 low;
    float cell;  ///< Its side, in metres.
};

/// The greatest and the least finite values, as keys that start at zero and only grow. See `key_of` in colors.cu.
struct RangeKeys {
    unsigned long long high, inverted_low;
    unsigned has_nan, unused;
};

struct RangeArgs {
    FieldArray field;
    Span<RangeKeys> keys;
};

/// The cells of an array that are wanted: all of them, or a plane of rows.
struct Cells {
    unsigned first, step, row_step;
    unsigned width;  ///< Zero if they are consecutive.

    [[nodiscard]] HEDDLE_FN unsigned operator[](unsigned i) const {
        return first + (width == 0 ? i : i % width * step + i / width * row_step);
    }
};

struct LevelArgs {
    FieldArray field;
    Cells cells;
    Scale scale;
    Span<Level> levels;
};

struct PixelArgs {
    FieldArray field;
    Cells cells;
    Span<ushort4> pixels;
};

struct CurveArgs {
    FieldArray field;
    Span<double> extremes;  ///< By lane and then by bin: the least value and the greatest.

    [[nodiscard]] HEDDLE_FN unsigned bins() const { return extremes.size / 2 / field.lanes; }
};

/// Marks are the points and the ends of lines: a position, and in w a value's place in its range, or -1 for NaN.
struct MarkArgs {
    FieldArray positions, values;
    Scale scale;
    Span<float4> marks;
};

struct ArrowArgs {
    FieldArray field;
    GridBox box;
    Scale scale;
    double inverse_longest;  ///< A vector of the longest length gets an arrow of `spacing` cells.
    uint3 counts;
    unsigned spacing;
    Span<float4> marks;
};

struct StreamlineArgs {
    /// For each line: the seed is in the middle, and the last is NaN, which parts it from the next.
    static constexpr unsigned marks_each = 256;

    FieldArray field;
    GridBox box;
    Scale scale;
    float3 seeds_from, seeds_to;
    Span<float4> marks;
};

/// One triangle of marching cubes.
struct FoundTriangle {
    unsigned cell;   ///< The index of its cube's first corner.
    unsigned edges;  ///< Four bits for each vertex. An edge is 4 * its axis + its place on the other two.
};

struct IsosurfaceArgs {
    FieldArray field;
    double level;
    /// By the set of corners that are above the level: 12 bits for each triangle, and their number in the top 4.
    Span<const unsigned long long> cases;
    Span<unsigned> count;  ///< It may come to more than `found` holds.
    Span<FoundTriangle> found;
};

struct TriangleArgs {
    FieldArray field;
    double level;
    GridBox box;
    Span<const FoundTriangle> found;
    Span<Vertex> vertices;
};

}  // namespace heddle::kernels

// Rasterisation in homogeneous coordinates (Olano and Greer, "Triangle Scan Conversion using 2D Homogeneous
// Coordinates", 1997): from a LargeTriangle to its depth at each pixel of one tile. It needs no clipping, since edge
// functions of (x, y, w) are right even if a corner is behind the eye.
#pragma once

#include "triangle.cuh"

namespace heddle::kernels {

/// Where a tile is: its view, and its pixels from `first` up to `end`.
struct Tile {
    __device__ Tile(const RasterArgs& a, unsigned index) {
        for (unsigned high = a.views.size; high - view > 1;) {
            const unsigned middle = (view + high) / 2;
            (a.views[middle].first_tile <= index ? view : high) = middle;
        }
        const RasterView& own = a.views[view];
        const int number = static_cast<int>(index - own.first_tile), columns = raster_tiles_in(own.projection.size).x;
        first = {number % columns * raster_tile_side, number / columns * raster_tile_side};
        end = {min(first.x + raster_tile_side, own.projection.size.x),
               min(first.y + raster_tile_side, own.projection.size.y)};
        const LargeList list = a.scene.large_lists[view];
        first_slot = own.first_large + min(list.first, own.large_room);
        end_slot = own.first_large + min(list.count, own.large_room);
    }

    [[nodiscard]] __device__ bool meets(ushort4 box) const {
        return box.x < end.x && box.y < end.y && box.z > first.x && box.w > first.y;
    }

    unsigned view = 0;
    int2 first, end;
    unsigned first_slot, end_slot;  ///< Of the view's large triangles in this pass.
};

/// a x + b y + c, for a point in subpixels. Products of floats are exact in a double, so swapping the corners gives
/// exactly the negative, and two triangles that share an edge agree on it.
struct Line {
    __device__ static Line through(float4 p, float4 q) {
        const auto minor = [](double s, double t, double u, double v) { return s * t - u * v; };
        return {minor(p.y, q.w, q.y, p.w), minor(q.x, p.w, p.x, q.w), minor(p.x, q.y, p.y, q.x)};
    }

    [[nodiscard]] __device__ double at_centre_of(int2 pixel) const {
        return fma(a, subpixels * (pixel.x + 0.5), fma(b, subpixels * (pixel.y + 0.5), c));
    }

    double a, b, c;
};

/// An edge function within one tile, in 32 bits. A pixel is inside if it is not negative there.
struct TileEdge {
    TileEdge() = default;
    /// It is scaled by a power of two, so an edge that is short enough to have a small triangle on its other side stays
    /// exact. The fill rule is that of `Edge`.
    __device__ TileEdge(const Line& line, double sign, int2 first) {
        int exponent = 0;
        frexp(fmax(fabs(line.a), fabs(line.b)), &exponent);
        const double scale = ldexp(sign, 22 - exponent);
        per_column = static_cast<int>(rint(line.a * scale));
        per_row = static_cast<int>(rint(line.b * scale));
        const double start = fmin(fmax(line.at_centre_of(first) * scale / subpixels, -0x1p30), 0x1p30);
        const bool takes_ties = per_column > 0 || (per_column == 0 && per_row > 0);
        at_first = static_cast<int>(takes_ties ? floor(start) : ceil(start) - 1);
    }

    [[nodiscard]] __device__ int at(int column, int row) const {
        return at_first + per_column * column + per_row * row;
    }

    int per_column, per_row, at_first;
};

/// Triangle setup for one tile. Columns and rows count from the tile's first pixel.
struct TileCoverage {
    TileCoverage() = default;
    __device__ TileCoverage(const LargeTriangle& t, const Projection& projection, const Tile& tile) : id(t.id) {
        const float4 p = t.corners[0], q = t.corners[1], r = t.corners[2];
        const Line u = Line::through(q, r), v = Line::through(r, p), w = Line::through(p, q);
        const double determinant = p.w * u.c + q.w * v.c + r.w * w.c, sign = determinant > 0 ? 1 : -1;
        edges[0] = {u, sign, tile.first};
        edges[1] = {v, sign, tile.first};
        edges[2] = {w, sign, tile.first};
#ifndef __CUDA_ARCH__
        // An infinite corner makes the edge functions overflow, which on a GPU only wraps.
        if (!(fabs(determinant) < 1e300)) edges[0] = edges[1] = edges[2] = {};
#endif

        // A triangle that is edge on or infinite has no usable depth, and so covers nothing.
        const auto mixed = [&](double i, double j, double k) { return (p.z * i + q.z * j + r.z * k) / determinant; };
        const Line plane{mixed(u.a, v.a, w.a), mixed(u.b, v.b, w.b), mixed(u.c, v.c, w.c)};
        depth = {static_cast<float>(plane.a * subpixels), static_cast<float>(plane.b * subpixels),
                 static_cast<float>(plane.at_centre_of(tile.first))};
        // What is between the sun and its shadow map's near plane still casts a shadow. Other views clip there.
        max_depth = tile.view > 0 && !projection.is_lamp ? 3e38F : 1;
    }

    /// False if the rectangle from `low` to `high`, which it includes, is wholly outside an edge.
    [[nodiscard]] __device__ bool may_cover(int2 low, int2 high) const {
        int signs = 0;
        for (const TileEdge& e : edges)
            signs |= e.at(e.per_column > 0 ? high.x : low.x, e.per_row > 0 ? high.y : low.y);
        return signs >= 0;
    }

    /// Returns the bits of its depth, or zero if it does not cover that pixel.
    [[nodiscard]] __device__ unsigned depth_bits(int column, int row) const {
        const int signs = edges[0].at(column, row) | edges[1].at(column, row) | edges[2].at(column, row);
        const float z = fmaf(static_cast<float>(row), depth.y, fmaf(static_cast<float>(column), depth.x, depth.z));
        const bool is_in = (signs >= 0) & (z > 0) & (z <= max_depth);  // NOLINT(readability-implicit-bool-conversion)
        return is_in ? __float_as_uint(z < 1 ? z : 1) : 0;
    }

    TileEdge edges[3];
    float3 depth;  ///< Its change with each column and row, and its value at the first pixel.
    float max_depth;
    unsigned id;
};

}  // namespace heddle::kernels
